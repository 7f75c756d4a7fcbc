//! `remove-axiom-conditions`: an axiom loses one of its conditions, which no layering forbids.

use super::removal::{Removal, fact_in, facts_key};
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Key, Stage};

pub(super) struct RemoveAxiomConditions;

impl Removal for RemoveAxiomConditions {
    const NOUN: &'static str = "axiom condition";

    fn about() -> About {
        About::new("remove-axiom-conditions", Stage::Fine, "Remove conditions from axioms")
    }

    fn count(task: &Task) -> usize {
        task.axioms.conditions.items.len()
    }

    fn cuts(axiom_conditions: Marks) -> Cuts {
        Cuts { axiom_conditions, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        let conditions = &task.axioms.conditions;
        let head = task.axioms.changes[conditions.bounds.owner(position)].after;
        facts_key(task, &[head, conditions.items[position]])
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        let conditions = &task.axioms.conditions;
        let head = task.axioms.changes[conditions.bounds.owner(position)].after;
        fact_in(task, conditions.items[position], task.value_name(head))
    }
}
