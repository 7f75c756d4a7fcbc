//! Reads typed lists such as `a b - crate c - dock d`, which declare nearly everything in PDDL.

use super::tree::{Node, Nodes};
use super::words::Word;

/// Items that share a type.
pub struct Group<'t> {
    pub items: Nodes<'t>,
    /// Only the last group of a list can lack one.
    pub annotation: Option<Annotation<'t>>,
}

/// `- crate`, or `- (either crate dock)`.
#[derive(Clone, Copy)]
pub struct Annotation<'t> {
    pub dash: Node<'t>,
    pub of_type: Node<'t>,
}

impl<'t> Annotation<'t> {
    /// The type, or the members of an `either`.
    pub fn types(self) -> impl Iterator<Item = Node<'t>> {
        let single = Some(self.of_type).filter(|node| !node.is_list());
        single.into_iter().chain(self.of_type.arguments())
    }
}

impl<'t> Nodes<'t> {
    /// The items of a typed list, each with its type.
    pub fn typed(self) -> impl Iterator<Item = (Node<'t>, Option<Annotation<'t>>)> {
        self.groups().flat_map(|group| group.items.map(move |item| (item, group.annotation)))
    }

    /// Reads the nodes as a typed list.
    pub fn groups(mut self) -> impl Iterator<Item = Group<'t>> {
        std::iter::from_fn(move || {
            let items = Some(self.clone()).filter(|rest| !rest.is_empty())?;
            let dash = self.find(|node| node.word() == Some(Word::MINUS));
            Some(match dash.zip(self.next()) {
                Some((dash, of_type)) => Group {
                    items: items.before(dash),
                    annotation: Some(Annotation { dash, of_type }),
                },
                None => Group { items, annotation: None },
            })
        })
    }
}
