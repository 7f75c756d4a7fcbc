//! `remove-preconditions`.

use super::prelude::*;

pub struct RemovePreconditions;

impl Cut for RemovePreconditions {
    const NOUN: &'static str = "precondition";

    fn about(&self) -> About {
        let description =
            "Removes parts of the conditions of actions, methods, conditional effects and rules";
        About::new("remove-preconditions", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.sections(Role::Derived)
            .chain(task.sections(Role::Action))
            .chain(task.sections(Role::Method))
            .chain(task.sections(Role::Network))
            .flat_map(removable_conditions)
    }
}
