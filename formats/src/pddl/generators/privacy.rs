//! `remove-privacy`.

use super::prelude::*;

pub struct RemovePrivacy;

impl Cut for RemovePrivacy {
    const NOUN: &'static str = "private block";

    fn about(&self) -> About {
        let description = "Makes the members of a `:private` block public";
        About::new("remove-privacy", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.all_sections().flat_map(|section| {
            let has_types = move || section.subtree().any(|node| node.role() == Role::Dash);
            let blocks = section
                .children()
                .zip(section.arguments())
                .filter(|(_, it)| it.role() == Role::Private);
            // An item without a type would get that of the next one.
            let is_typed = |last: Node| !matches!(last.role(), Role::ObjectName | Role::Signature);
            let is_safe = move |&(before, block): &(Node, Node)| {
                let is_closed = block.children().last().is_some_and(is_typed)
                    || section.children().last() == Some(block);
                section.role() == Role::Predicates
                    || (is_typed(before) && is_closed)
                    || !has_types()
            };
            blocks.filter(is_safe).map(|(_, block)| block)
        })
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let mut change = Change::new(task, Truth::Dynamic);
        for block in nodes {
            let [_, members] = block.owner_and_members();
            match members.clone().next().zip(members.last()) {
                Some((first, last)) => {
                    change
                        .patches(block.part())
                        .unwrap(block.span(), first.span().start..last.span().end);
                }
                None => change.remove(block),
            }
        }
        change.apply()
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        format!("Made {} public.", named(nodes))
    }
}
