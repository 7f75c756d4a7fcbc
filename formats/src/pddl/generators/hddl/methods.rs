//! `remove-methods`.

use crate::pddl::generators::prelude::*;

pub struct RemoveMethods;

impl Cut for RemoveMethods {
    const NOUN: &'static str = "method";

    fn about(&self) -> About {
        let description = "Removes methods";
        About::new("remove-methods", Stage::Coarse, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.sections(Role::Method)
    }
}
