//! Applies actions to the initial state as a validator does.
//!
//! It serves edits, which the user's command checks anyway, so it may give up: on what is
//! uncertain or not understood, and when the work gets too much. Processes, events and timed
//! literals do not take place.

mod actions;
mod formulas;
mod world;

pub use actions::Instance;
pub use formulas::calculate;
pub use world::{Ground, World, written, written_like};
