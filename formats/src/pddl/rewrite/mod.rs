//! The core that all generators share. A [`Change`] names what is to go; applying it removes
//! every use too, simplifies what is left, and splices the text, so a valid task stays valid.

mod apply;
mod change;
mod conditions;
mod declarations;
mod decompositions;
mod durations;
mod effects;
mod networks;
mod rewriter;
mod sections;
mod splice;
mod terms;
mod types;

pub use change::{Change, Truth};
pub use splice::{Patches, patched};
