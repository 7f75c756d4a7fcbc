//! `hoist-nodes`: replaces a node by a descendant that fits its place.

use std::cmp::Reverse;
use std::collections::VecDeque;

use foldhash::HashSet;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::{About, Key, Stage};

/// How many descendants of one node are looked at, nearest first. Deeper ones come within reach
/// as those above them are hoisted.
const MOST_VISITS: usize = 32;
/// How many of them are offered.
const MOST_CHOICES: usize = 6;

pub struct HoistNodes;

#[derive(Clone, Copy)]
pub struct Hoist {
    node: NodeId,
    descendant: NodeId,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Whole,
    /// The elements of a block take the place of an element.
    Contents,
    /// An expression takes the place of a statement.
    Statement,
}

impl TreeRule for HoistNodes {
    type Edit = Hoist;

    fn about(&self) -> About {
        About::new("hoist-nodes", Stage::Fine, "Replace nodes by descendants that fit their place")
    }

    fn edits(&self, source: &Source) -> Vec<Hoist> {
        let nodes = source.tree().nodes().filter(|node| node.count() > 1 && node.slot().is_some());
        let mut edits: Vec<_> =
            nodes.flat_map(|node| choices(node).into_iter().enumerate()).collect();
        // Two choices for one node cannot be tried together, so all first choices come first.
        edits.sort_by_key(|&(rank, _)| rank);
        edits.into_iter().map(|(_, edit)| edit).collect()
    }

    fn apply(&self, edits: &[Hoist], rewrite: &mut Rewrite) {
        let (tree, mut opened) = (rewrite.tree, HashSet::default());
        for edit in edits {
            let (node, descendant) = (tree.node(edit.node), tree.node(edit.descendant));
            let path = || {
                let above = descendant.ancestry().skip(usize::from(edit.form != Form::Contents));
                above.map(|it| it.id).take_while(|&id| id >= node.id)
            };
            if path().any(|id| opened.contains(&id)) {
                continue;
            }
            opened.extend(path());
            let contents = descendant.contents().filter(|_| edit.form == Form::Contents);
            let suffix = if edit.form == Form::Statement { node.language().terminator } else { "" };
            rewrite.narrow(node, contents.unwrap_or(descendant.span()), suffix);
        }
    }

    fn key(&self, source: &Source, edit: &Hoist) -> Key {
        Key::of([edit.node, edit.descendant].map(|id| identity(source, source.tree().node(id))))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Hoisted", "node")
    }
}

/// The nearest descendants that fit, the largest first, as it most likely holds what is needed.
fn choices(node: Node) -> Vec<Hoist> {
    let (mut found, mut pending) = (Vec::new(), VecDeque::from([node]));
    for _ in 0..MOST_VISITS {
        let Some(next) = pending.pop_front() else { break };
        match form(node, next) {
            Some(form) => found.push((next, form)),
            None if next.is(Role::Parameters) && next.id != node.id => {}
            None => pending.extend(next.operands().take(MOST_VISITS)),
        }
    }
    found.sort_by_key(|(descendant, _)| Reverse(descendant.count()));
    let hoist =
        |(descendant, form): (Node, _)| Hoist { node: node.id, descendant: descendant.id, form };
    found.into_iter().take(MOST_CHOICES).map(hoist).collect()
}

/// How `descendant` can stand in for `node`.
fn form(node: Node, descendant: Node) -> Option<Form> {
    let fits = |other: Node| {
        node.could_be(other.kind())
            && (!other.is(Role::NeedsFunction) || node.is(Role::InFunction))
            && (!other.is(Role::NeedsLoop) || node.is(Role::InLoop))
    };
    // The commas of an array may not suit the place.
    if node.is_statement() && descendant.is(Role::Block) && !descendant.text().starts_with(b"[") {
        let elements = descendant.operands().filter(|it| it.is(Role::Element));
        let mut elements = elements.take(MOST_VISITS).peekable();
        if elements.peek().is_some() && elements.all(fits) {
            return Some(Form::Contents);
        }
    }
    if descendant.span() == node.span() || makes_no_sense(node, descendant) {
        return None;
    }
    let is_braced = node.text().ends_with(b"}");
    let needs_end = !node.language().terminator.is_empty()
        && (node.text().ends_with(b";") || node.is_statement() && is_braced && is_complete(node));
    if fits(descendant) && (!needs_end || is_complete(descendant)) {
        return Some(Form::Whole);
    }
    let (grammar, statement) = (node.grammar(), node.grammar().expression_statement);
    let is_expression = grammar.slot(statement, 0).is_some_and(|it| it.accepts(descendant.kind()));
    let takes_expression = (node.kind() != statement || needs_end && is_braced)
        && node.could_be(statement)
        && (node.is(Role::InFunction)
            || !grammar.roles(0, None, statement).has(Role::NeedsFunction));
    let is_type_with_body = fits(descendant)
        && descendant.child(Role::Tag).is_some()
        && descendant.text().ends_with(b"}");
    (is_expression && takes_expression && descendant.count() > 1 || is_type_with_body)
        .then_some(Form::Statement)
}

/// Whether a node can be followed by the next statement without a semicolon.
fn is_complete(node: Node) -> bool {
    let has_own_end = node.text().ends_with(b"}") && node.child(Role::Tag).is_none();
    let is_ended_outside = node.next().is_some_and(|next| next.is_token(&[";", ","]));
    node.text().ends_with(b";") || (has_own_end || node.is_statement()) && !is_ended_outside
}

/// Whether the grammar may allow the exchange, but the language hardly ever does.
fn makes_no_sense(node: Node, descendant: Node) -> bool {
    let declares = |it: Node| it.is(Role::Binding) || it.is(Role::Variable);
    let is_called = descendant.next().is_some_and(|next| next.text().starts_with(b"("));
    let is_function = descendant.is(Role::Place) && is_called && node.language().needs_declarations;
    // What one statement holds needs the others, which can be removed in their own time.
    let has_statements =
        node.is(Role::Scope) && node.is(Role::Block) && node.only_operand().is_none();
    declares(node) != declares(descendant)
        || descendant.is(Role::Fixed)
        || descendant.is(Role::Name) && descendant.is(Role::Member) && !declares(node)
        || is_function
        || node.is_statement()
            && descendant.is(Role::Block)
            && descendant.operands().next().is_none()
        || has_statements
}
