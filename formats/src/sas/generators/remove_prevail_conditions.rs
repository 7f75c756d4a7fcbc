//! `remove-prevail-conditions`: an operator loses a condition on a variable that it leaves alone.

use super::removal::{Removal, fact_in};
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Key, Stage};

pub(super) struct RemovePrevailConditions;

impl Removal for RemovePrevailConditions {
    const NOUN: &'static str = "prevail condition";

    fn about() -> About {
        About::new("remove-prevail-conditions", Stage::Fine, "Remove operators' prevail conditions")
    }

    fn count(task: &Task) -> usize {
        task.operators.prevails.items.len()
    }

    fn cuts(prevail_conditions: Marks) -> Cuts {
        Cuts { prevail_conditions, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        let prevails = &task.operators.prevails;
        let operator = task.operator(prevails.bounds.owner(position));
        Key::of((operator.name, task.fact_names(prevails.items[position])))
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        let prevails = &task.operators.prevails;
        fact_in(task, prevails.items[position], task.operator(prevails.bounds.owner(position)).name)
    }
}
