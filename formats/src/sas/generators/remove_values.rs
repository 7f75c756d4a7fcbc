//! `remove-values`: a value goes with the operators, effects and axioms that need or set it.

use super::removal::Removal;
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Edits, Key, Stage};

pub(super) struct RemoveValues;

impl Removal for RemoveValues {
    const NOUN: &'static str = "value";

    fn about() -> About {
        About::new("remove-values", Stage::Fine, "Remove values, with whatever needs or sets them")
    }

    fn count(task: &Task) -> usize {
        task.variables.fact_count()
    }

    /// Initial and goal values stay, and derived variables have to keep both of theirs.
    fn removable(task: &Task) -> Edits<usize> {
        let variables = &task.variables;
        let derived = variables.facts().filter(|fact| variables.is_derived(fact.variable));
        let fixed = task.initial_facts().chain(task.goal.iter().copied()).chain(derived);
        let fixed: Marks = fixed.map(|fact| variables.id(fact)).collect();
        fixed.others(variables.fact_count()).collect()
    }

    fn cuts(values: Marks) -> Cuts {
        Cuts { values, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        Key::of(task.fact_names(task.variables.fact(position)))
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        task.value_name(task.variables.fact(position)).into()
    }
}
