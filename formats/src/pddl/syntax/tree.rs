//! The tree of one file: its symbols and lists in a flat array, in the order in which they start.
//!
//! A node takes 13 bytes and points into the text, which is never copied.

use std::ops::Range;
use std::sync::OnceLock;

use bytes::Bytes;
use foldhash::HashSet;

use super::head::Part;
use super::role::{Kind, Role};
use super::words::{Word, Words};

pub(super) struct Entry {
    start: u32,
    end: u32,
    /// A symbol's word, or [`LIST`] and the index of the first node after the list.
    link: u32,
}

const LIST: u32 = 1 << 31;
const OCCURS: u16 = 1 << 15;

impl Entry {
    pub fn symbol(span: Range<usize>, word: Word) -> Self {
        Self { start: span.start as u32, end: span.end as u32, link: word.0 }
    }

    pub fn open(start: usize) -> Self {
        Self { start: start as u32, end: 0, link: LIST }
    }

    pub fn close(&mut self, end: usize, next: usize) {
        self.end = end as u32;
        self.link |= next as u32;
    }

    pub fn start(&self) -> usize {
        self.start as usize
    }
}

pub struct Tree {
    text: Bytes,
    part: Part,
    words: Words,
    entries: Vec<Entry>,
    roles: Vec<Role>,
    /// An `(in-package)` before `(define`, and then the children of `(define` after its keyword.
    /// A plan has no `(define`, and its steps are its sections.
    sections: Vec<u32>,
    /// The words that occur in what is not understood.
    opaque: HashSet<Word>,
    /// By word: the [bits](Kind::bit) of the kinds as which it occurs, and [`OCCURS`].
    kinds: OnceLock<Vec<u16>>,
}

impl Tree {
    pub(super) fn new(
        text: Bytes,
        part: Part,
        words: Words,
        mut entries: Vec<Entry>,
        define: Option<usize>,
    ) -> Self {
        entries.shrink_to_fit();
        let (roles, sections, opaque, kinds) = Default::default();
        let mut tree = Self { text, part, words, entries, roles, sections, opaque, kinds };
        let preamble =
            Nodes { tree: &tree, next: 0, end: define.unwrap_or(tree.entries.len()) as u32 };
        let body = define.into_iter().flat_map(|define| tree.node(define).arguments());
        tree.sections = preamble.chain(body).map(|node| node.id).collect();
        tree
    }

    /// Completes the tree with the role of each node.
    pub(super) fn with_roles(mut self, roles: Vec<Role>) -> Self {
        self.roles = roles;
        let opaque = self.nodes().filter(|node| node.role() == Role::Opaque);
        self.opaque = opaque.filter_map(Node::word).collect();
        self
    }

    pub fn node(&self, index: usize) -> Node<'_> {
        Node { tree: self, id: index as u32 }
    }

    /// Every node, each list before its children.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> {
        (0..self.entries.len()).map(|index| self.node(index))
    }

    pub fn sections(&self) -> impl Iterator<Item = Node<'_>> {
        self.sections.iter().map(|&id| Node { tree: self, id })
    }

    /// The word for a name in lower case, if the file has it.
    pub fn find(&self, name: &[u8]) -> Option<Word> {
        self.words.find(name)
    }

    pub fn word_count(&self) -> usize {
        self.words.count()
    }

    /// Whether something that is not understood mentions `name`.
    pub fn pins(&self, name: &[u8]) -> bool {
        !self.opaque.is_empty() && self.find(name).is_some_and(|word| self.opaque.contains(&word))
    }

    /// Whether the file declares or uses `name` as a name of `kind`, or else has it at all.
    pub fn mentions(&self, name: &[u8], kind: Option<Kind>) -> bool {
        let kinds = self.kinds.get_or_init(|| {
            let mut kinds = vec![0; self.word_count()];
            for (word, role) in self.nodes().filter_map(|node| Some((node.word()?, node.role()))) {
                let own = role.uses().iter().copied().chain(role.declares());
                kinds[word.index()] |= own.fold(OCCURS, |bits, kind| bits | kind.bit());
            }
            kinds
        });
        self.find(name)
            .is_some_and(|word| kinds[word.index()] & kind.map_or(OCCURS, Kind::bit) != 0)
    }
}

/// A symbol or a list.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    id: u32,
}

impl<'t> Node<'t> {
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    pub fn part(self) -> Part {
        self.tree.part
    }

    pub fn index(self) -> usize {
        self.id as usize
    }

    pub fn role(self) -> Role {
        self.tree.roles[self.index()]
    }

    pub fn span(self) -> Range<usize> {
        self.entry().start as usize..self.entry().end as usize
    }

    /// The node as it is written.
    pub fn text(self) -> &'t [u8] {
        &self.tree.text[self.span()]
    }

    pub fn is_list(self) -> bool {
        self.entry().link & LIST != 0
    }

    /// The word of a symbol.
    pub fn word(self) -> Option<Word> {
        (!self.is_list()).then(|| Word(self.entry().link))
    }

    /// A symbol in lower case. A list has the empty name.
    pub fn name(self) -> &'t [u8] {
        self.word().map_or(&[], |word| self.tree.words.name(word))
    }

    pub fn children(self) -> Nodes<'t> {
        Nodes { tree: self.tree, next: self.id + 1, end: self.after() }
    }

    pub fn head(self) -> Option<Self> {
        self.children().next()
    }

    /// The word that a list starts with.
    pub fn keyword(self) -> Option<Word> {
        self.head()?.word()
    }

    /// The name of an action, a task or a method, or the predicate that a rule derives.
    pub fn label(self) -> Option<Self> {
        let first = self.arguments().next()?;
        let is_named =
            matches!(self.role(), Role::Action | Role::CompoundTask | Role::Method | Role::Derived);
        is_named.then(|| first.head().unwrap_or(first))
    }

    /// The children after the first.
    pub fn arguments(self) -> Nodes<'t> {
        let mut children = self.children();
        children.next();
        children
    }

    /// The node and everything within it, each list before its children.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.id..self.after()).map(move |id| Self { id, ..self })
    }

    /// The nodes that start before this one, the nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        (0..self.id).rev().map(move |id| Self { id, ..self })
    }

    /// The list around the node. Finding it takes a step for each node that lies between them.
    pub fn parent(self) -> Option<Self> {
        self.preceding().find(|list| list.after() > self.id)
    }

    /// The section that holds the node, or is it.
    pub fn section(self) -> Self {
        let sections = &self.tree.sections;
        Self { id: sections[sections.partition_point(|&id| id <= self.id).max(1) - 1], ..self }
    }

    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index()]
    }

    fn after(self) -> u32 {
        if self.is_list() { self.entry().link & !LIST } else { self.id + 1 }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tree, other.tree)
    }
}

/// A run of siblings.
#[derive(Clone)]
pub struct Nodes<'t> {
    tree: &'t Tree,
    next: u32,
    end: u32,
}

impl<'t> Nodes<'t> {
    /// The nodes, if there are just `N`.
    pub fn exactly<const N: usize>(mut self) -> Option<[Node<'t>; N]> {
        let mut nodes = [Node { tree: self.tree, id: self.next }; N];
        for node in &mut nodes {
            *node = self.next()?;
        }
        self.is_empty().then_some(nodes)
    }

    pub fn is_empty(&self) -> bool {
        self.next >= self.end
    }

    /// Those before `sibling`.
    pub(super) fn before(self, sibling: Node) -> Self {
        Self { end: sibling.id, ..self }
    }
}

impl<'t> Iterator for Nodes<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        if self.is_empty() {
            return None;
        }
        let node = Node { tree: self.tree, id: self.next };
        self.next = node.after();
        Some(node)
    }
}
