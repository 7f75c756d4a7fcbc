//! Files of one record a line, such as `e 1 2`, that hold an instance and a solution to it.
//!
//! A [`Parser`] says which lines are records, and a [`Schema`] is the one that a TOML file
//! describes. [`Records`] is the state that either gives.

mod entities;
mod field;
mod input;
mod parser;
mod removal;
mod renumber;
mod schema;
mod state;

pub(crate) use input::RecordsFormat;
pub use parser::{Discard, EntityField, Parser, Reason, Record};
pub use schema::Schema;
pub use state::Records;
