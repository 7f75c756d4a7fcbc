//! `remove-steps`.

use crate::pddl::generators::prelude::*;

pub struct RemoveSteps;

impl Cut for RemoveSteps {
    const NOUN: &'static str = "step";

    fn about(&self) -> About {
        let description = "Removes steps of the plan";
        About::new("remove-steps", Stage::Coarse, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.tree(Part::Plan).sections().filter(|line| line.child(Role::Invocation).is_some())
    }
}
