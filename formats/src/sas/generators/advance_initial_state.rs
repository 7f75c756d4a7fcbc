//! `advance-initial-state`: an applicable operator is applied to the initial state, and removed.
//!
//! The edits begin with the steps of one walk, so that a run of them goes a long way at once. The
//! other operators that are applicable at the start follow.

use std::sync::Arc;

use super::removal::{Listed, listed_on};
use crate::naming::listed;
use crate::sas::simulation::Simulation;
use crate::sas::{Cuts, Marks, Task, measure};
use crate::{About, Edits, Generator, Key, Stage, counted};

/// Each step of the walk may look at the whole task. This bounds its steps times the task's lines.
const WALK_BUDGET: usize = 1 << 20;

pub(super) struct AdvanceInitialState;

impl Generator for AdvanceInitialState {
    type State = Task;
    type Edit = Listed<usize>;

    fn about(&self) -> About {
        let description = "Apply operators to the initial state, and remove them";
        About::new("advance-initial-state", Stage::Fine, description)
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        let count = task.operators.len();
        let (mut edits, mut walked) = (Vec::new(), Marks::default());
        let mut walk = Simulation::new(task);
        for _ in 0..WALK_BUDGET / measure::lines(task) {
            let step = walked.others(count).find(|&index| walk.apply(&task.operator(index)));
            let Some(step) = step else { break };
            walked.insert(step);
            edits.push(step);
        }
        let mut start = Simulation::new(task);
        edits.extend(walked.others(count).filter(|&at| start.is_applicable(&task.operator(at))));
        listed_on(task, edits.into())
    }

    /// An operator that is not applicable when its turn comes stays as it is.
    fn apply(&self, task: &Task, edits: &[Self::Edit]) -> Option<Task> {
        let mut walk = Simulation::new(task);
        let applied =
            edits.iter().map(|edit| edit.1).filter(|&index| walk.apply(&task.operator(index)));
        let cuts = Cuts { operators: applied.collect(), ..Cuts::default() };
        if cuts.is_empty() {
            return None;
        }
        Some(Task { initial_state: walk.into_initial_state(), ..task.without(&cuts)? })
    }

    fn key(&self, task: &Task, &(_, index): &Self::Edit) -> Key {
        Key::of(task.operator(index).name)
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let left = after.operators.len();
        let steps = counted(before.operators.len().saturating_sub(left), "operator");
        let names = listed(edits, |(task, index)| task.operator(*index).name.to_vec());
        format!("Advanced the initial state by {steps}: {names}. That leaves {left}.")
    }
}
