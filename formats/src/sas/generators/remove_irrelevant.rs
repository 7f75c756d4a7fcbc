//! `remove-irrelevant`: one edit for all that is unreachable, constant or irrelevant to the goal,
//! and for what that leaves unused.

use std::sync::Arc;

use super::remove_unused::{if_any, sweep_key, sweep_message, unused};
use crate::sas::{Cuts, Task, relevance};
use crate::{About, Edits, Generator, Key, Stage};

pub(super) struct RemoveIrrelevant;

impl Generator for RemoveIrrelevant {
    type State = Task;
    type Edit = Arc<Cuts>;

    fn about(&self) -> About {
        let description = "Remove everything unreachable or irrelevant to the goal";
        About::new("remove-irrelevant", Stage::Shortcut, description).cleanup()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Arc<Cuts>> {
        if_any(relevance::needless(task))
    }

    fn apply(&self, task: &Task, edits: &[Arc<Cuts>]) -> Option<Task> {
        let relevant = task.without(edits.first()?)?;
        relevant.without(&unused(&relevant))
    }

    fn key(&self, task: &Task, _: &Arc<Cuts>) -> Key {
        sweep_key(task)
    }

    fn message(&self, _: &[Arc<Cuts>], before: &Task, after: &Task) -> String {
        sweep_message("irrelevant", before, after)
    }
}
