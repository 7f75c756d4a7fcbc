//! `remove-orderings`. An edit is an ordering, or the key `:subtasks`, which becomes
//! `:ordered-subtasks`. That keeps the order total, which many planners insist on.

use crate::naming::named_removal;
use crate::pddl::generators::prelude::*;

pub struct RemoveOrderings;

impl Cut for RemoveOrderings {
    const NOUN: &'static str = "ordering";

    fn about(&self) -> About {
        let description = "Removes orderings, or replaces them all by `:ordered-subtasks`";
        About::new("remove-orderings", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.sections(Role::Network).chain(task.sections(Role::Method)).flat_map(|section| {
            let is_ordered = section.orderings().next().is_some();
            let keys = section.fields().map(|(key, _)| key);
            let key = keys.filter(move |key| {
                is_ordered && matches!(key.word(), Some(Word::SUBTASKS | Word::TASKS))
            });
            key.chain(section.orderings())
        })
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let mut change = Change::new(task, Truth::Dynamic);
        for node in nodes {
            if node.role() == Role::Ordering {
                change.remove(node);
            } else {
                change.replace(node, b":ordered-subtasks");
                node.section().orderings().for_each(|ordering| change.remove(ordering));
            }
        }
        change.apply()
    }

    fn message(&self, nodes: &[Node], before: &Task, after: &Task) -> String {
        let count = |task: &Task| task.all_sections().flat_map(Node::orderings).count();
        named_removal(Self::NOUN, &named(nodes), count(before), count(after))
    }
}
