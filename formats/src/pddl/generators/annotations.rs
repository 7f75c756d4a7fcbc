//! `remove-annotations`. It turns `?a - dock ?b - dock` into `?a ?b - dock`.

use super::prelude::*;
use crate::pddl::syntax::{Annotation, Group};

pub struct RemoveAnnotations;

impl Cut for RemoveAnnotations {
    const NOUN: &'static str = "type annotation";

    fn about(&self) -> About {
        let description =
            "Removes a `- type` that says nothing, or that ends a predicate's arguments";
        About::new("remove-annotations", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.all_sections()
            .filter(|section| section.role() != Role::Init)
            .flat_map(Node::subtree)
            .flat_map(needless_dashes)
    }
}

fn needless_dashes(list: Node) -> Vec<Node> {
    let items = match list.role() {
        Role::Variables => list.children(),
        Role::Types | Role::Objects | Role::Functions | Role::Signature => list.arguments(),
        Role::Private => list.owner_and_members()[1].clone(),
        _ => return Vec::new(),
    };
    let default = if list.role() != Role::Signature && list.section().role() == Role::Functions {
        Word::NUMBER
    } else {
        Word::OBJECT
    };
    // Arguments may get a wider type, since every atom still fits them.
    let may_widen = list.role() == Role::Signature && list.section().role() != Role::Derived;

    let groups: Vec<_> = items.groups().collect();
    let has_block = |group: &Group| group.items.clone().any(|it| it.role() == Role::Private);
    let is_needless = |position: usize, annotation: Annotation| {
        match groups.get(position + 1).and_then(|next| next.annotation) {
            _ if groups.get(position + 1).is_some_and(has_block) => false,
            // An empty group's own annotation may go in the same candidate.
            Some(_) if groups[position + 1].items.is_empty() => false,
            Some(next) => annotation.types().map(Node::word).eq(next.types().map(Node::word)),
            None => may_widen || annotation.of_type.word() == Some(default),
        }
    };
    let annotated = groups.iter().enumerate().filter_map(|(position, group)| {
        let is_idle = group.items.is_empty() && list.role() != Role::Types;
        group.annotation.filter(|&annotation| is_idle || is_needless(position, annotation))
    });
    annotated.map(|annotation| annotation.dash).collect()
}
