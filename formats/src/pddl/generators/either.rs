//! `shorten-either`. An edit is a member, or the keyword. That stands for the only member, or else
//! for `object`.

use super::prelude::*;
use super::transform::if_well_typed;

pub struct ShortenEither;

impl Cut for ShortenEither {
    const NOUN: &'static str = "member";

    fn about(&self) -> About {
        let description = "Removes a member of an `either`, or widens it to `object`";
        About::new("shorten-either", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let sections =
            task.all_sections().filter(|it| !matches!(it.role(), Role::Types | Role::Init));
        let lists = sections.flat_map(Node::subtree).filter(|&node| is_either(node));
        lists.flat_map(|either| {
            let is_wide = either.arguments().nth(1).is_some();
            let may_widen = either.parent().is_some_and(|list| list.role() == Role::Signature);
            let members = either.arguments().filter(move |_| is_wide);
            members.chain(either.head().filter(|_| may_widen || !is_wide))
        })
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let mut change = Change::new(task, Truth::Dynamic);
        for chosen in Vec::from_iter(nodes).chunk_by(|a, b| a.parent() == b.parent()) {
            let either = chosen[0].parent()?;
            let mut kept = Vec::from_iter(either.arguments());
            for member in chosen {
                let is_last = kept.len() == 1;
                kept.retain(|other| is_last || other != member);
            }
            let texts = Vec::from_iter(either.head().iter().chain(&kept).map(|it| it.text()));
            match kept[..] {
                [only] => change.replace(either, only.text()),
                _ if chosen[0].role() == Role::Syntax => change.replace(either, b"object"),
                _ => change.replace(either, shown(&texts)),
            }
        }
        if_well_typed(task, change.apply())
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        format!("Shortened `either`: {}.", named(nodes))
    }
}

fn is_either(node: Node) -> bool {
    node.role() == Role::Syntax
        && node.keyword() == Some(Word::EITHER)
        && !node.arguments().is_empty()
}
