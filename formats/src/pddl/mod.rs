//! PDDL tasks: a domain and a problem, in any dialect that is written as S-expressions.
//!
//! `syntax` reads a file into a tree that points into its text. The `generators` say which nodes
//! are to go, and `rewrite` works out what goes with them and splices the text.

mod format;
mod generators;
mod input;
mod layout;
mod locate;
mod measure;
mod plain;
mod rewrite;
mod syntax;
mod task;
mod types;

pub(crate) use input::PddlFormat;
pub use locate::{domain_candidates, part_of};
pub use syntax::{MAX_BYTES, MAX_NESTING, Part};
pub use task::Task;
