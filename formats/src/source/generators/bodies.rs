//! `empty-bodies`: a function keeps its signature, so that its callers stay as they are.

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::{About, Key, Stage};

pub struct EmptyBodies;

impl TreeRule for EmptyBodies {
    type Edit = (NodeId, &'static str);

    fn about(&self) -> About {
        About::new("empty-bodies", Stage::Coarse, "Empty the bodies of functions")
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let is_body = |node: &Node| node.is(Role::Block) && node.parent_is(Role::Function);
        let shorter = |body: Node| {
            let text =
                body.language().empty_bodies.iter().find(|text| body.is_longer_than(text))?;
            Some((body.id, *text))
        };
        source.tree().nodes().rev().filter(is_body).filter_map(shorter).collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        for &(body, text) in edits {
            rewrite.replace(rewrite.tree.node(body).span(), text);
        }
    }

    fn key(&self, source: &Source, &(body, text): &Self::Edit) -> Key {
        let body = source.tree().node(body);
        Key::of((body.parent().map(|function| identity(source, function)), text))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Emptied", "function")
    }
}
