//! `remove-effect-conditions`: a conditional effect loses one of its conditions.

use super::removal::{Removal, effect_key, effect_owner, fact_in};
use crate::sas::{Cuts, Marks, Task};
use crate::{About, Key, Stage};

pub(super) struct RemoveEffectConditions;

impl Removal for RemoveEffectConditions {
    const NOUN: &'static str = "effect condition";

    fn about() -> About {
        About::new(
            "remove-effect-conditions",
            Stage::Fine,
            "Remove conditions from conditional effects",
        )
    }

    fn count(task: &Task) -> usize {
        task.operators.effects.conditions.items.len()
    }

    fn cuts(effect_conditions: Marks) -> Cuts {
        Cuts { effect_conditions, ..Cuts::default() }
    }

    fn key(task: &Task, position: usize) -> Key {
        let conditions = &task.operators.effects.conditions;
        let effect = effect_key(task, conditions.bounds.owner(position));
        Key::of((effect, task.fact_names(conditions.items[position])))
    }

    fn name(task: &Task, position: usize) -> Vec<u8> {
        let conditions = &task.operators.effects.conditions;
        fact_in(
            task,
            conditions.items[position],
            effect_owner(task, conditions.bounds.owner(position)),
        )
    }
}
