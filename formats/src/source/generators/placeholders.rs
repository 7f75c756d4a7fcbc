//! `remove-placeholders`: a `%d` or `{}` goes from a format string with the value that fills it.

use std::iter::successors;

use bstr::ByteSlice;

use super::TreeRule;
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::text::{Span, Textual};
use crate::{About, Key, Stage};

/// A placeholder has at most this many bytes.
const LONGEST: usize = 12;

pub struct RemovePlaceholders;

impl TreeRule for RemovePlaceholders {
    type Edit = (Span, NodeId);

    fn about(&self) -> About {
        let description = "Remove placeholders from format strings, with their values";
        About::new("remove-placeholders", Stage::Blind, description)
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let strings = source.tree().nodes().filter(|node| node.is(Role::String));
        strings.flat_map(|string| placeholders(string).zip(values(string))).collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        for &(placeholder, value) in edits {
            rewrite.replace(placeholder, "");
            rewrite.remove(value);
        }
    }

    fn key(&self, source: &Source, (placeholder, _): &Self::Edit) -> Key {
        Key::of(source.text().origin(placeholder.start))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Removed", "placeholder")
    }
}

/// The placeholders that are filled by position.
fn placeholders(string: Node<'_>) -> impl Iterator<Item = Span> {
    let (text, offset, mut at) = (string.text(), string.span().start as usize, 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find_byteset(b"%{")?;
            let rest = &text[start..text.len().min(start + LONGEST)];
            let last = match rest {
                [b'%', b'%', ..] | [b'{', b'{', ..] => {
                    at = start + 2;
                    continue;
                }
                [b'%', ..] => rest.find_byteset(b"acdefgiopsruxEGX"),
                [b'{', b'}' | b':' | b'!', ..] => rest.find_byte(b'}'),
                _ => None,
            };
            at = start + last.unwrap_or(0) + 1;
            if last.is_some() {
                return Some(Span::from(offset + start..offset + at));
            }
        }
    })
}

/// The arguments after a string, or else those of its method or the tuple after its `%`.
fn values(string: Node<'_>) -> impl Iterator<Item = NodeId> {
    let first = match string.next() {
        _ if string.parent_is(Role::Arguments) => string.next(),
        Some(next) if next.is_token(&["%"]) => next.next().and_then(|it| it.children().next()),
        Some(next) if next.is_token(&["."]) => {
            let list = string.parent().and_then(Node::next).filter(|it| it.is(Role::Arguments));
            list.and_then(|it| it.children().next())
        }
        _ => None,
    };
    let items = successors(first, |node| node.next());
    items.filter(|it| it.is(Role::Element) && !it.is(Role::Comment)).map(|item| item.id)
}
