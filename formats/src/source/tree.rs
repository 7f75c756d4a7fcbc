//! Syntax trees as one array in preorder, so that nothing needs recursion however deep they are.

use std::iter::successors;

use super::Language;
use super::grammar::{Grammar, Kind, Slot};
use super::role::{Role, Roles};
use crate::Bytes;
use crate::text::Span;

/// A node's position in its tree.
pub type NodeId = u32;

/// The trees of any number of files.
#[derive(Default)]
pub struct Tree {
    /// What the spans refer to.
    pub bytes: Bytes,
    pub entries: Vec<Entry>,
    /// How many places the grammar rejects.
    pub errors: usize,
    /// How many nodes the grammar accepts where the language does not.
    pub misplaced: usize,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub grammar: &'static Grammar,
    /// The place that it fills. Punctuation, comments and what lies in an error have none.
    pub slot: Option<&'static Slot>,
    pub roles: Roles,
    /// Without white space at its ends.
    pub span: Span,
    /// How many entries back its parent is. Zero for the root of a file.
    pub to_parent: u32,
    /// The same for its previous sibling.
    pub to_previous: u32,
    /// The number of nodes in its subtree.
    pub count: u32,
    pub kind: Kind,
}

impl Tree {
    /// One tree of those of several files, each given with its offset in `bytes`.
    pub fn joined<'t>(bytes: Bytes, parts: impl Iterator<Item = (u32, &'t Self)>) -> Self {
        let mut whole = Self { bytes, ..Self::default() };
        for (offset, part) in parts {
            whole.entries.extend(part.entries.iter().map(|entry| Entry {
                span: Span { start: entry.span.start + offset, end: entry.span.end + offset },
                ..*entry
            }));
            whole.errors += part.errors;
            whole.misplaced += part.misplaced;
        }
        whole
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    /// Every node, in preorder.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.entries.len() as NodeId).map(|id| self.node(id))
    }

    /// The nodes in preorder, without what lies inside those for which `is_closed` holds.
    pub fn walk(&self, is_closed: impl Fn(Node) -> bool) -> impl Iterator<Item = Node<'_>> {
        let at = |id| ((id as usize) < self.entries.len()).then(|| self.node(id));
        successors(at(0), move |&node| at(if is_closed(node) { node.end() } else { node.id + 1 }))
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    pub id: NodeId,
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.id as usize]
    }

    pub fn is(self, role: Role) -> bool {
        self.entry().roles.has(role)
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// What the grammar calls its kind.
    pub fn kind_name(self) -> &'static str {
        self.grammar().name(self.kind())
    }

    /// Its first child in the field of this name.
    pub fn field(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.slot().is_some_and(|slot| slot.field == name))
    }

    pub fn slot(self) -> Option<&'static Slot> {
        self.entry().slot
    }

    pub fn grammar(self) -> &'static Grammar {
        self.entry().grammar
    }

    pub fn language(self) -> &'static Language {
        self.grammar().language
    }

    pub fn span(self) -> Span {
        self.entry().span
    }

    pub fn text(self) -> &'t [u8] {
        &self.tree.bytes[self.span().range()]
    }

    /// The number of nodes in its subtree.
    pub fn count(self) -> u32 {
        self.entry().count
    }

    /// The first node after its subtree.
    pub fn end(self) -> NodeId {
        self.id + self.count()
    }

    pub fn contains(self, other: NodeId) -> bool {
        (self.id..self.end()).contains(&other)
    }

    pub fn parent(self) -> Option<Self> {
        self.back(self.entry().to_parent)
    }

    pub fn previous(self) -> Option<Self> {
        self.back(self.entry().to_previous)
    }

    fn back(self, distance: u32) -> Option<Self> {
        (distance > 0).then(|| self.tree.node(self.id - distance))
    }

    pub fn next(self) -> Option<Self> {
        self.parent()?.contains(self.end()).then(|| self.tree.node(self.end()))
    }

    /// The node itself, then its parent, and so on.
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.parent())
    }

    /// The node itself and all inside it.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.id..self.end()).map(|id| self.tree.node(id))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        successors((self.count() > 1).then(|| self.tree.node(self.id + 1)), |child| child.next())
    }

    /// Its children other than keywords, punctuation and comments.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is(Role::Named) && !child.is(Role::Comment))
    }

    pub fn only_operand(self) -> Option<Self> {
        let mut operands = self.operands();
        operands.next().filter(|_| operands.next().is_none())
    }

    pub fn child(self, role: Role) -> Option<Self> {
        self.children().find(|child| child.is(role))
    }

    pub fn parent_is(self, role: Role) -> bool {
        self.parent().is_some_and(|parent| parent.is(role))
    }

    /// Whether it is one of these keywords or signs.
    pub fn is_token(self, tokens: &[&str]) -> bool {
        !self.is(Role::Named) && tokens.iter().any(|token| token.as_bytes() == self.text())
    }

    /// Whether it is an element of a block.
    pub fn is_statement(self) -> bool {
        self.is(Role::Element) && self.parent_is(Role::Block)
    }

    /// The statement that consists of this expression alone.
    pub fn as_statement(self) -> Option<Self> {
        let is_wrapper = |parent: &Self| parent.kind() == self.grammar().expression_statement;
        let wrapper = self.parent().filter(is_wrapper).filter(|it| it.only_operand().is_some());
        Some(wrapper.unwrap_or(self)).filter(|node| node.is_statement())
    }

    /// From the first to the last element of a block.
    pub fn contents(self) -> Option<Span> {
        let mut elements = self.operands().filter(|operand| operand.is(Role::Element));
        let first = elements.next()?;
        let last = elements.last().unwrap_or(first);
        let last = last.next().filter(|next| next.is_token(&[";"])).unwrap_or(last);
        Some(Span { start: first.span().start, end: last.span().end })
    }

    /// Whether a node of this kind could stand in its place.
    pub fn could_be(self, kind: Kind) -> bool {
        !self.is(Role::Fixed)
            && self.slot().is_some_and(|slot| slot.accepts(kind))
            && self.parent().is_some_and(|it| !self.grammar().is_misplaced(it.kind(), kind))
    }

    /// The smallest texts that fit its place.
    pub fn smallest(self) -> impl Iterator<Item = &'static str> {
        let is_open = !self.is(Role::Place) && !self.is(Role::Binding);
        let has_semicolon = self.text().ends_with(b";");
        let fits = move |&&(kind, text): &&(Kind, &str)| {
            is_open && self.could_be(kind) && (!has_semicolon || text.ends_with(';'))
        };
        self.grammar().smallest.iter().filter(fits).map(|(_, text)| *text)
    }

    /// Whether it has more bytes other than white space than `text` has.
    pub fn is_longer_than(self, text: &str) -> bool {
        self.text().iter().filter(|byte| !byte.is_ascii_whitespace()).nth(text.len()).is_some()
    }
}
