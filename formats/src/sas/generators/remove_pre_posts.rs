//! `remove-pre-posts`: an effect goes with its precondition, and an operator with its last effect.

use super::removal::{Removal, effect_key, effect_owner, fact_in};
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Key, Stage};

pub(super) struct RemovePrePosts;

impl Removal for RemovePrePosts {
    const NOUN: &'static str = "effect";

    fn about() -> About {
        About::new("remove-pre-posts", Stage::Fine, "Remove effects, each with its precondition")
    }

    fn count(task: &Task) -> usize {
        task.operators.effects.len()
    }

    fn cuts(effects: Marks) -> Cuts {
        Cuts { effects, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        effect_key(task, position)
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        fact_in(task, task.operators.effects.changes[position].after, effect_owner(task, position))
    }
}
