//! `remove-variables`: a variable goes with every condition, effect and axiom on it.

use super::removal::Removal;
use crate::sas::{Cuts, Fact, Marks, Task};
use crate::{About, Key, Stage};

pub(super) struct RemoveVariables;

impl Removal for RemoveVariables {
    const NOUN: &'static str = "variable";

    fn about() -> About {
        About::new("remove-variables", Stage::Coarse, "Project variables away")
    }

    fn count(task: &Task) -> usize {
        task.variables.len()
    }

    fn cuts(variables: Marks) -> Cuts {
        Cuts { variables, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        Key::of(task.variable(position).name)
    }

    /// The translator only numbers its variables, so the initial value says what one is about.
    fn name(task: &Task, position: usize) -> Vec<u8> {
        let initial = Fact { variable: position as u32, value: task.initial_state[position] };
        [task.variable(position).name.trim_ascii(), b" = ", task.value_name(initial)].concat()
    }
}
