//! Finds the bytes that go with removed nodes: separators, punctuation and white space.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::rewrite::Patch;
use super::role::Role;
use super::tree::{Node, NodeId, Tree};
use crate::text::Span;

/// What introduces an optional part, as in `let a: Type = value`.
const INTRODUCERS: &[&str] = &[":", "=", "->", "as", "else", "from", "if"];
/// What ties an optional part to the next, as in `path::name` and `impl Trait for Type`.
const CONNECTORS: &[&str] = &[",", "::", "for"];
/// What ends an element of a block without being part of it.
const TERMINATORS: &[&str] = &[",", ";", ":"];

/// The patches that remove these nodes.
pub fn patches(tree: &Tree, removed: &[NodeId]) -> Vec<Patch> {
    let mut by_parent: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
    let note = |by_parent: &mut BTreeMap<_, Vec<_>>, node: Node| {
        if let Some(parent) = node.parent() {
            by_parent.entry(parent.id).or_default().push(node.id);
        }
    };
    removed.iter().for_each(|&id| note(&mut by_parent, tree.node(id)));
    let mut patches = Vec::new();
    while let Some((parent, mut removed)) = by_parent.pop_last() {
        removed.sort_unstable();
        let parent = tree.node(parent);
        let child = |node: Node<'_>| removed.binary_search(&node.id).is_ok();
        let mut family =
            Family { tree, children: parent.children().map(|it| (it, child(it))).collect() };
        if family.loses_required_list() && !parent.is(Role::Block) {
            // `int a, b;` without its names goes altogether.
            if let Some(owner) = parent.ancestry().take(3).find(|it| it.is(Role::Element)) {
                note(&mut by_parent, owner);
                continue;
            }
        }
        if parent.is(Role::NonEmpty) {
            patches.extend(family.fill());
        }
        family.take_punctuation(parent.is(Role::Block));
        family.cut(&mut patches);
    }
    patches
}

/// The children of one node, each with whether it goes.
struct Family<'t> {
    tree: &'t Tree,
    children: Vec<(Node<'t>, bool)>,
}

impl<'t> Family<'t> {
    fn loses_required_list(&self) -> bool {
        let mut gone = self.children.iter().filter(|(_, goes)| *goes);
        let slot = gone.find_map(|(node, _)| node.slot().filter(|slot| slot.is_required));
        let stays_in = |slot, &(node, goes): &(Node, bool)| {
            !goes && node.slot().is_some_and(|own| std::ptr::eq(own, slot))
        };
        slot.is_some_and(|slot| !self.children.iter().any(|child| stays_in(slot, child)))
    }

    /// Turns the first element into the language's filler if no other stays.
    fn fill(&mut self) -> Option<Patch> {
        let counts = |node: Node| node.is(Role::Named) && !node.is(Role::Comment);
        if self.children.iter().any(|&(node, goes)| counts(node) && !goes) {
            return None;
        }
        let (first, goes) = self.children.iter_mut().find(|(node, _)| counts(*node))?;
        *goes = false;
        let filler = first.language().filler;
        (!filler.is_empty() && first.is_longer_than(filler)).then(|| (first.span(), filler.into()))
    }

    fn take_punctuation(&mut self, is_block: bool) {
        let mut code: Vec<_> =
            self.children.iter_mut().filter(|(node, _)| !node.is(Role::Comment)).collect();
        for index in (0..code.len()).rev() {
            let (node, goes) = *code[index];
            if !goes || !node.is(Role::Named) {
                continue;
            }
            let followers = if is_block { TERMINATORS } else { CONNECTORS };
            let next = code.get_mut(index + 1).filter(|(next, _)| next.is_token(followers));
            let has_follower = next.map(|(_, goes)| *goes = true).is_some();
            if let Some((previous, goes)) = code[..index].last_mut() {
                let introduces = !has_follower && !node.is(Role::Element) && index > 1;
                *goes |= previous.is(Role::Prefix) || introduces && previous.is_token(INTRODUCERS);
            }
        }
        // The comma before the last elements goes with them.
        let (mut is_last, mut next_goes) = (true, false);
        for (node, goes) in code.into_iter().rev() {
            *goes |= is_last && next_goes && node.is_token(&[","]);
            if !*goes {
                is_last = !node.is(Role::Named) && !node.is_token(&["...", "*"]);
            }
            next_goes = *goes;
        }
    }

    /// Cuts each run of children that go, with the white space on one side of it.
    fn cut(&self, patches: &mut Vec<Patch>) {
        let breaks = |start: u32, end: u32| {
            self.tree
                .bytes
                .get(start as usize..end as usize)
                .is_some_and(|it| it.contains_str("\n"))
        };
        for run in self.children.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
            let (first, last) = (run[0].0, run[run.len() - 1].0);
            let mut span = Span { start: first.span().start, end: last.span().end };
            match (first.previous(), last.next().map(|next| next.span().start)) {
                (None, None) => {}
                (None, Some(next)) => span.end = next,
                // A backslash that continues a line takes the line end with it.
                (_, Some(next)) if last.is(Role::Comment) && last.text() == b"\\" => {
                    span.end = next
                }
                (Some(previous), Some(next))
                    if !breaks(span.end, next)
                        && (breaks(previous.span().end, span.start)
                            || previous.is_token(&["(", "[", "{", "<"])) =>
                {
                    span.end = next;
                }
                (Some(previous), _) => span.start = previous.span().end,
            }
            patches.push((span, Vec::new()));
        }
    }
}
