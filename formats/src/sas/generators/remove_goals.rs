//! `remove-goals`: a fact of the goal goes, as long as one is left.

use super::removal::Removal;
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Key, Stage};

pub(super) struct RemoveGoals;

impl Removal for RemoveGoals {
    const NOUN: &'static str = "goal";

    fn about() -> About {
        About::new("remove-goals", Stage::Coarse, "Remove facts from the goal")
    }

    fn count(task: &Task) -> usize {
        task.goal.len()
    }

    fn cuts(goals: Marks) -> Cuts {
        Cuts { goals, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        Key::of(task.fact_names(task.goal[position]))
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        task.value_name(task.goal[position]).into()
    }
}
