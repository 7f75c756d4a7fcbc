//! PDDL tasks: a domain, a problem and a plan, in any dialect that is written as S-expressions.
//!
//! `syntax` reads a file into a tree that points into its text. The `generators` say which nodes
//! are to go, and `rewrite` works out what goes with them and splices the text.

mod arrangement;
mod format;
mod generators;
mod grounding;
mod input;
mod layout;
mod locate;
mod measure;
mod plain;
mod rewrite;
mod simulation;
mod syntax;
mod task;
mod types;
mod typing;

pub(crate) use input::{PddlFormat, add_kept_task, holds_plan, take_plan};
pub use locate::{domain_candidates, is_plan, is_whole_task, part_of};
pub use syntax::{MAX_BYTES, MAX_NESTING, Part};
pub use task::Task;
