//! The generators for hierarchical tasks.

mod inline;
mod methods;
mod orderings;
mod subtasks;
mod tasks;

pub use inline::InlineMethods;
pub use methods::RemoveMethods;
pub use orderings::RemoveOrderings;
pub use subtasks::RemoveSubtasks;
pub use tasks::RemoveTasks;
