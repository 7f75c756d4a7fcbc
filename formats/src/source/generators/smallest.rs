//! `replace-nodes`: puts the smallest expression, type or statement in the place of a larger one.

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::{About, Key, Stage};

pub struct ReplaceNodes;

impl TreeRule for ReplaceNodes {
    type Edit = (NodeId, &'static str);

    fn about(&self) -> About {
        let description = "Replace nodes by the smallest that fit their place, such as 0 or int";
        About::new("replace-nodes", Stage::Fine, description)
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let mut edits = Vec::new();
        for node in source.tree().nodes().filter(|&node| is_worth_replacing(node)) {
            let shorter = node.smallest().filter(|text| node.is_longer_than(text));
            edits.extend(shorter.enumerate().map(|(rank, text)| (rank, (node.id, text))));
        }
        // Two texts for one node cannot be tried together, so all first choices come first.
        edits.sort_by_key(|&(rank, _)| rank);
        edits.into_iter().map(|(_, edit)| edit).collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        for &(node, text) in edits {
            rewrite.replace(rewrite.tree.node(node).span(), text);
        }
    }

    fn key(&self, source: &Source, &(node, text): &Self::Edit) -> Key {
        Key::of((identity(source, source.tree().node(node)), text))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Replaced", "node")
    }
}

/// A statement is better removed, unless its block needs it.
fn is_worth_replacing(node: Node) -> bool {
    let is_code = node.slot().is_some_and(|slot| slot.accepts(node.grammar().expression_statement));
    let is_needed =
        || node.parent_is(Role::NonEmpty) && node.previous().is_none() && node.next().is_none();
    match node.as_statement() {
        Some(statement) if statement.id != node.id => false,
        Some(_) if is_code => is_needed(),
        _ => node.is(Role::Named) && !node.is(Role::Prefix),
    }
}
