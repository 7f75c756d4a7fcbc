//! `remove-facts`.

use super::prelude::*;

pub struct RemoveFacts;

impl Cut for RemoveFacts {
    const NOUN: &'static str = "initial fact";

    fn about(&self) -> About {
        let description =
            "Removes initial facts, values and timed literals, and members of uncertain facts";
        About::new("remove-facts", Stage::Coarse, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.facts().flat_map(|fact| std::iter::once(fact).chain(members(fact)))
    }
}

/// The members of an uncertain fact, at any depth. An only member goes with the list around it.
fn members(fact: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let lists = (fact.role() == Role::Choice).then(|| fact.subtree()).into_iter().flatten();
    let parts = |list: Node<'_>| list.arguments().filter(|part| part.is_list()).count();
    lists
        .filter(move |&list| matches!(list.role(), Role::Choice | Role::Effects) && parts(list) > 1)
        .flat_map(Node::arguments)
        .filter(|member| member.is_list())
}
