//! `remove-tasks`. `:htn` counts as one, in a problem that has a goal to fall back on.

use crate::pddl::generators::prelude::*;

pub struct RemoveTasks;

impl Cut for RemoveTasks {
    const NOUN: &'static str = "task";

    fn about(&self) -> About {
        let description =
            "Removes compound tasks, with their methods and the subtasks that name them";
        About::new("remove-tasks", Stage::Coarse, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let has_goal = task.sections(Role::Goal).next().is_some();
        task.sections(Role::CompoundTask)
            .chain(task.sections(Role::Network).filter(move |_| has_goal))
    }
}
