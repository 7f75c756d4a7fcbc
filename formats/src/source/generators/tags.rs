//! `close-tags`: `<a></a>` becomes `<a/>`, in XML and in JSX.

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::tree::{Node, NodeId};
use crate::text::Span;
use crate::{About, Key, Stage};

pub struct CloseTags;

impl TreeRule for CloseTags {
    /// An end tag that follows its start tag.
    type Edit = NodeId;

    fn about(&self) -> About {
        About::new("close-tags", Stage::Fine, "Write empty elements as one tag")
    }

    fn edits(&self, source: &Source) -> Vec<NodeId> {
        let is_start = |tag: Node| tag.previous().is_none() && tag.text().ends_with(b">");
        let is_end = |tag: &Node| {
            tag.count() > 1 && tag.text().starts_with(b"</") && tag.previous().is_some_and(is_start)
        };
        source.tree().nodes().filter(is_end).map(|tag| tag.id).collect()
    }

    fn apply(&self, tags: &[NodeId], rewrite: &mut Rewrite) {
        for end_tag in tags.iter().map(|&id| rewrite.tree.node(id)) {
            if let Some(start_tag) = end_tag.previous() {
                rewrite.replace(Span { start: start_tag.span().end - 1, ..end_tag.span() }, "/>");
            }
        }
    }

    fn key(&self, source: &Source, &tag: &NodeId) -> Key {
        Key::of(identity(source, source.tree().node(tag)))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Closed", "tag")
    }
}
