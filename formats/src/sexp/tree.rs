//! The atoms and lists of a file in one flat array, each list before its children. Nothing here
//! recurses, so lists may nest to any depth.

use std::ops::Range;

use super::lexer::{Dialect, Token, tokens};
use crate::text::Span;
use crate::{BYTE_ORDER_MARK, Bytes};

/// A position in the tree. Nodes are numbered in the order in which they start.
pub type NodeId = usize;

/// The whole file: a list without brackets.
pub const ROOT: NodeId = 0;

pub struct Tree {
    text: Bytes,
    nodes: Vec<Node>,
    pub comments: Vec<Span>,
    /// How many brackets and quotes lack their partner.
    pub errors: usize,
}

struct Node {
    span: Span,
    parent: u32,
    /// The first node after its descendants.
    next: u32,
    /// The length of the opening bracket with its prefix. An atom has none.
    opener: u32,
    is_closed: bool,
}

impl Tree {
    pub fn parse(text: Bytes, dialect: Dialect) -> Self {
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let span = Span::from(start..text.len());
        let mut nodes = vec![Node { span, parent: 0, next: 0, opener: 0, is_closed: false }];
        let (mut comments, mut errors) = (Vec::new(), 0);
        let mut open: Vec<(NodeId, u8)> = Vec::new();
        let mut end = span.start;
        for (token, span) in tokens(&text, start, dialect) {
            let (parent, id) = (open.last().map_or(ROOT, |&(list, _)| list), nodes.len());
            let next = id as u32 + 1;
            let atom = Node { span, parent: parent as u32, next, opener: 0, is_closed: false };
            end = span.end;
            match token {
                Token::Comment => comments.push(span),
                Token::Open(closer) => {
                    open.push((id, closer));
                    nodes.push(Node { opener: span.end - span.start, ..atom });
                }
                Token::Close(closer) if open.pop_if(|(_, due)| *due == closer).is_some() => {
                    let list = &mut nodes[parent];
                    (list.span.end, list.next, list.is_closed) = (end, id as u32, true);
                }
                Token::Atom => nodes.push(atom),
                Token::Close(_) | Token::Unclosed => {
                    errors += 1;
                    nodes.push(atom);
                }
            }
        }
        let next = nodes.len() as u32;
        for &(list, _) in &open {
            (nodes[list].span.end, nodes[list].next) = (end, next);
        }
        nodes[ROOT].next = next;
        Self { text, nodes, comments, errors: errors + open.len() }
    }

    /// `node` and all that it holds.
    pub fn subtree(&self, node: NodeId) -> Range<NodeId> {
        node..self.nodes[node].next as usize
    }

    /// Every node but the root.
    pub fn nodes(&self) -> Range<NodeId> {
        ROOT + 1..self.nodes.len()
    }

    pub fn children(&self, list: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        let end = self.subtree(list).end;
        let within = move |node: NodeId| (node < end).then_some(node);
        std::iter::successors(within(list + 1), move |&child| within(self.subtree(child).end))
    }

    /// The children of a list that has exactly `N`.
    pub fn exactly<const N: usize>(&self, list: NodeId) -> Option<[NodeId; N]> {
        let mut children = self.children(list);
        let found = [(); N].map(|()| children.next().unwrap_or(ROOT));
        (!found.contains(&ROOT) && children.next().is_none()).then_some(found)
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        self.nodes[node].parent as usize
    }

    pub fn is_list(&self, node: NodeId) -> bool {
        self.nodes[node].opener > 0
    }

    /// Whether it is a list that has its closing bracket.
    pub fn is_closed(&self, node: NodeId) -> bool {
        self.nodes[node].is_closed
    }

    /// Whether it is the first child of a list in brackets.
    pub fn is_head(&self, node: NodeId) -> bool {
        self.parent(node) != ROOT && self.parent(node) + 1 == node
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.nodes[node].span
    }

    /// What lies between the brackets of a list.
    pub fn inside(&self, list: NodeId) -> Span {
        let Node { span, opener, is_closed, .. } = self.nodes[list];
        Span { start: span.start + opener, end: span.end - u32::from(is_closed) }
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        &self.text[span.range()]
    }

    pub fn text(&self, node: NodeId) -> &[u8] {
        self.slice(self.span(node))
    }

    /// The text of an atom.
    pub fn atom(&self, node: NodeId) -> Option<&[u8]> {
        (!self.is_list(node)).then(|| self.text(node))
    }

    /// The atom with which a list begins, or else nothing.
    pub fn head(&self, list: NodeId) -> &[u8] {
        self.children(list).next().and_then(|first| self.atom(first)).unwrap_or_default()
    }

    pub fn number(&self, node: NodeId) -> Option<u64> {
        str::from_utf8(self.atom(node)?).ok()?.parse().ok()
    }

    /// The comments, and the atoms in which a bracket may stand for itself, in order.
    pub fn literals(&self) -> Vec<Span> {
        let is_quoted = |&node: &NodeId| {
            self.atom(node).is_some_and(|atom| memchr::memchr3(b'"', b'|', b'\\', atom).is_some())
        };
        let mut spans = self.comments.clone();
        spans.extend(self.nodes().filter(is_quoted).map(|node| self.span(node)));
        spans.sort();
        spans
    }
}
