//! `remove-axioms`: an axiom goes. A variable that loses its last one keeps its default.

use super::removal::{Removal, facts_key};
use crate::sas::relaxed_plan::RelaxedPlan;
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Edits, Key, Stage};

pub(super) struct RemoveAxioms;

impl Removal for RemoveAxioms {
    const NOUN: &'static str = "axiom";

    fn about() -> About {
        About::new("remove-axioms", Stage::Coarse, "Remove axioms")
    }

    fn count(task: &Task) -> usize {
        task.axioms.len()
    }

    /// In the same order of need as operators.
    fn removable(task: &Task) -> Edits<usize> {
        let mut axioms = Vec::from_iter(0..Self::count(task));
        if !axioms.is_empty() {
            let plan = RelaxedPlan::of(task);
            axioms.sort_by_key(|&axiom| plan.axioms.contains(axiom));
        }
        axioms.into()
    }

    fn cuts(axioms: Marks) -> Cuts {
        Cuts { axioms, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        let axiom = task.axioms.get(position);
        Key::of((task.fact_names(axiom.change.after), facts_key(task, axiom.conditions)))
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        task.value_name(task.axioms.changes[position].after).into()
    }
}
