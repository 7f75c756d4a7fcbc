//! `remove-subtasks`.

use crate::pddl::generators::prelude::*;

pub struct RemoveSubtasks;

impl Cut for RemoveSubtasks {
    const NOUN: &'static str = "subtask";

    fn about(&self) -> About {
        let description =
            "Removes subtasks of methods and of `:htn`, and keeps the order of the others";
        About::new("remove-subtasks", Stage::Coarse, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.sections(Role::Network).chain(task.sections(Role::Method)).flat_map(Node::subtasks)
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        // Keeping a partial order can take more orderings than went.
        if_smaller(task, without(task, nodes, Truth::Dynamic))
    }
}
