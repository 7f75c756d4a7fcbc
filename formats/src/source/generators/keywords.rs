//! `shorten-keywords`: `class` for `typename`, or `struct` for a class that is all public.

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::{About, Key, Stage};

pub struct ShortenKeywords;

impl TreeRule for ShortenKeywords {
    type Edit = NodeId;

    fn about(&self) -> About {
        About::new("shorten-keywords", Stage::Blind, "Replace keywords by shorter ones")
    }

    fn edits(&self, source: &Source) -> Vec<NodeId> {
        let saves = |&node: &Node| {
            synonym(node).is_some_and(|(new, mut needless)| {
                node.is_longer_than(new) || needless.next().is_some()
            })
        };
        source.tree().nodes().filter(saves).map(|node| node.id).collect()
    }

    fn apply(&self, keywords: &[NodeId], rewrite: &mut Rewrite) {
        for keyword in keywords.iter().map(|&id| rewrite.tree.node(id)) {
            if let Some((new, needless)) = synonym(keyword) {
                rewrite.replace(keyword.span(), new);
                needless.for_each(|word| rewrite.remove(word.id));
            }
        }
    }

    fn key(&self, source: &Source, &keyword: &NodeId) -> Key {
        Key::of(identity(source, source.tree().node(keyword)))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Replaced", "keyword")
    }
}

/// What a keyword can be replaced by, and the words in the parts after it that can then go.
fn synonym(keyword: Node<'_>) -> Option<(&'static str, impl Iterator<Item = Node<'_>>)> {
    let &(_, new, needless) =
        keyword.language().synonyms.iter().find(|(old, ..)| keyword.is_token(&[old]))?;
    let words = keyword.parent()?.children().flat_map(|part| part.children());
    Some((new, words.filter(move |it| it.is(Role::Named) && it.text() == needless.as_bytes())))
}
