//! `remove-operators`: an operator goes, and nothing else changes.

use super::removal::Removal;
use crate::sas::relaxed_plan::RelaxedPlan;
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Edits, Key, Stage};

pub(super) struct RemoveOperators;

impl Removal for RemoveOperators {
    const NOUN: &'static str = "operator";

    fn about() -> About {
        About::new("remove-operators", Stage::Coarse, "Remove operators")
    }

    fn count(task: &Task) -> usize {
        task.operators.len()
    }

    /// Those that are likely to be needed come last and together, so that large runs can go.
    fn removable(task: &Task) -> Edits<usize> {
        let plan = RelaxedPlan::of(task);
        plan.detours(task).into_iter().flatten().chain(plan.operators.positions()).collect()
    }

    fn cuts(operators: Marks) -> Cuts {
        Cuts { operators, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        Key::of(task.operator(position).name)
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        task.operator(position).name.into()
    }
}
