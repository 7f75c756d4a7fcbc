//! `merge-declarations`: `int a; int b;` becomes `int a, b;`.

use foldhash::HashMap;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::{DanglingUses, Rewrite};
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::text::Span;
use crate::{About, Key, Stage};

pub struct MergeDeclarations;

impl TreeRule for MergeDeclarations {
    /// A declaration, and the first one in its block that starts alike.
    type Edit = (NodeId, NodeId);

    fn about(&self) -> About {
        About::new("merge-declarations", Stage::Polish, "Declare names of one type together")
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let mut firsts = HashMap::default();
        let merge = |node: Node| {
            let head = Span { start: node.span().start, end: declarators(node)?.start };
            let head = source.tree().bytes[head.range()].trim_ascii_end();
            let first = *firsts.entry((node.parent()?.id, head)).or_insert(node.id);
            (first != node.id).then_some((node.id, first))
        };
        source.tree().nodes().filter_map(merge).collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        let tree = rewrite.tree;
        rewrite.dangling_uses = DanglingUses::Keep;
        for &(node, first) in edits {
            if let (Some(moved), Some(Span { end, .. })) =
                (declarators(tree.node(node)), declarators(tree.node(first)))
            {
                rewrite.replace(
                    Span { start: end, end },
                    [b", ", &tree.bytes[moved.range()]].concat(),
                );
                rewrite.remove(node);
            }
        }
    }

    fn key(&self, source: &Source, &(node, _): &Self::Edit) -> Key {
        Key::of(identity(source, source.tree().node(node)))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Merged", "declaration")
    }
}

/// What a statement declares, if that is a list which runs up to its semicolon.
fn declarators(statement: Node) -> Option<Span> {
    if !statement.is_statement() || !statement.text().ends_with(b";") {
        return None;
    }
    let declares = |it: &Node| {
        it.is(Role::Binding) || it.children().next().is_some_and(|name| name.is(Role::Binding))
    };
    let first = statement
        .operands()
        .filter(|it| it.slot().is_some_and(|slot| slot.is_list))
        .find(declares)?;
    let is_list = first.previous().is_some() && !first.text().ends_with(b";");
    is_list.then(|| Span { start: first.span().start, end: statement.span().end - 1 })
}
