//! `remove-detours`: the operators go that one way to the goal does without, in two edits.

use std::sync::Arc;

use crate::naming::{listed, named_removal};
use crate::sas::relaxed_plan::RelaxedPlan;
use crate::sas::{Cuts, Task};
use crate::{About, Edits, Generator, Key, Stage};

pub(super) struct RemoveDetours;

#[derive(Clone)]
pub(super) struct Detours {
    /// Which of [`RelaxedPlan::detours`] they are.
    kind: usize,
    operators: Arc<[usize]>,
    /// The first few, for the message.
    names: String,
}

impl Generator for RemoveDetours {
    type State = Task;
    type Edit = Detours;

    fn about(&self) -> About {
        let description = "Remove the operators that one way to the goal does without";
        About::new("remove-detours", Stage::Shortcut, description)
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Detours> {
        let kinds = RelaxedPlan::of(task).detours(task).into_iter().enumerate();
        let kinds = kinds.filter(|(_, operators)| !operators.is_empty());
        kinds
            .map(|(kind, operators)| {
                let names = listed(&operators, |&index| task.operator(index).name);
                Detours { kind, operators: operators.into(), names }
            })
            .collect()
    }

    fn apply(&self, task: &Task, edits: &[Detours]) -> Option<Task> {
        let operators = edits.iter().flat_map(|edit| edit.operators.iter().copied()).collect();
        task.without(&Cuts { operators, ..Cuts::default() })
    }

    fn key(&self, _: &Task, edit: &Detours) -> Key {
        Key::of(edit.kind)
    }

    fn message(&self, edits: &[Detours], before: &Task, after: &Task) -> String {
        let names = Vec::from_iter(edits.iter().map(|edit| &*edit.names)).join("; ");
        named_removal("operator", &names, before.operators.len(), after.operators.len())
    }
}
