//! Collects the changes that a set of edits makes to a tree, and turns them into a successor.

use std::cmp::Reverse;
use std::iter::from_fn;

use bstr::ByteSlice;

use super::names::is_scalar;
use super::role::Role;
use super::scanner::is_in_word;
use super::tree::{Node, NodeId, Tree};
use super::{Language, Source, removal};
use crate::text::{Span, Textual};

/// New bytes in the place of a span.
pub type Patch = (Span, Vec<u8>);

/// How often the removal of a use may take further declarations with it.
const MOST_ROUNDS: usize = 8;
/// How far above a use something that can go is looked for.
const MOST_LEVELS: usize = 16;

/// Changes to one state. Those inside a node that is removed or replaced have no effect, and of
/// two replacements of one node the first wins.
pub struct Rewrite<'s> {
    pub source: &'s Source,
    pub tree: &'s Tree,
    removed: Vec<NodeId>,
    patches: Vec<Patch>,
    pub dangling_uses: DanglingUses,
}

/// What becomes of the uses of a name when all its declarations go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DanglingUses {
    Keep,
    /// They go in languages where they would be an error.
    RemoveIfInvalid,
    Remove,
}

impl<'s> Rewrite<'s> {
    pub fn new(source: &'s Source) -> Self {
        let tree = source.tree();
        let dangling_uses = DanglingUses::RemoveIfInvalid;
        Self { source, tree, removed: Vec::new(), patches: Vec::new(), dangling_uses }
    }

    /// Removes a node with its separator.
    pub fn remove(&mut self, node: NodeId) {
        self.removed.push(node);
    }

    pub fn replace(&mut self, span: Span, text: impl Into<Vec<u8>>) {
        self.patches.push((span, text.into()));
    }

    /// Replaces a node by a part of it and a suffix. Changes inside that part still have effect.
    pub fn narrow(&mut self, node: Node, part: Span, suffix: &str) {
        let whole = node.span();
        self.replace(Span { end: part.start, ..whole }, "");
        self.replace(Span { start: part.end, ..whole }, suffix);
        let bytes = &self.tree.bytes;
        if !node.language().indentation_matters || !bytes[part.range()].contains(&b'\n') {
            return;
        }
        let (from, to) = (self.source.column(whole.start), self.source.column(part.start));
        // A quoted string's lines are its contents, while those of YAML's other strings move along.
        let is_quoted =
            |it: &Node| it.is(Role::String) && matches!(it.text().last(), Some(b'"' | b'\''));
        let mut strings = node
            .subtree()
            .filter(is_quoted)
            .filter(|_| node.language().indent.is_some())
            .peekable();
        for newline in bytes[part.range()].find_iter("\n") {
            let line = part.start + newline as u32 + 1;
            while strings.next_if(|string| string.span().end <= line).is_some() {}
            if strings.peek().is_none_or(|string| string.span().start >= line) {
                let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
                let blanks = bytes[line as usize..].iter().take_while(is_blank).count() as u32;
                let (start, end) = (line + from, line + to.min(blanks));
                self.patches.extend((start < end).then(|| (Span { start, end }, Vec::new())));
            }
        }
    }

    /// The successor, unless it has a syntax error that this state lacks.
    pub fn finish(mut self) -> Option<Source> {
        self.remove_dangling_uses();
        let mut patches = removal::patches(self.tree, &self.removed);
        patches.append(&mut self.patches);
        patches.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let (mut rest, mut all) = (patches.into_iter().peekable(), Vec::new());
        for body in self.source.text().bodies() {
            let own = from_fn(|| rest.next_if(|(span, _)| span.end <= body.end));
            for mut patch in disjoint(own.collect()) {
                keep_words_apart(&self.tree.bytes, body, &mut patch);
                all.push(patch);
            }
        }
        self.source.patched(all)
    }

    fn remove_dangling_uses(&mut self) {
        let (tree, policy) = (self.tree, self.dangling_uses);
        let removes_in = |language: &Language| match policy {
            DanglingUses::RemoveIfInvalid => language.needs_declarations,
            _ => policy == DanglingUses::Remove,
        };
        if !self.source.languages().any(removes_in) {
            return;
        }
        for _ in 0..MOST_ROUNDS {
            let removed = self.removed.iter().map(|&id| tree.node(id).span());
            let spans = removed.chain(self.patches.iter().map(|(span, _)| *span));
            let gone = disjoint(spans.map(|span| (span, Vec::new())).collect());
            let is_gone = |&id: &NodeId| {
                let name = tree.node(id).span();
                let index = gone.partition_point(|(span, _)| span.end < name.end);
                gone.get(index).is_some_and(|(span, _)| span.start <= name.start)
            };
            let dangling = (self.source.symbols().iter())
                .filter(|symbol| !symbol.uses.is_empty() && !symbol.declarations.is_empty())
                .filter(|symbol| symbol.declarations.iter().all(is_gone))
                .flat_map(|symbol| {
                    let is_scalar = is_scalar(tree.node(symbol.declarations[0]));
                    let uses = symbol.uses.iter().filter(|id| !is_gone(id));
                    uses.map(move |&id| (tree.node(id), is_scalar))
                })
                .filter(|(name, _)| removes_in(name.language()));
            if dangling.filter(|&(name, is_scalar)| self.remove_use(name, is_scalar)).count() == 0 {
                return;
            }
        }
    }

    /// Replaces the least around a name that a literal can stand in for, or else removes it. A
    /// number stands in for no object, so that takes the whole statement with it.
    fn remove_use(&mut self, name: Node, is_scalar: bool) -> bool {
        for node in name.ancestry().take(MOST_LEVELS) {
            let is_qualifier = node.next().is_some_and(|next| next.is_token(&["::"]));
            let is_item = node.is(Role::Element) && !node.parent_is(Role::Arguments);
            if let Some(statement) = node.as_statement() {
                self.remove(statement.id);
            } else if is_qualifier || is_item {
                self.remove(node.id);
            } else if let Some(text) = node.smallest().next().filter(|_| is_scalar) {
                self.replace(node.span(), text);
            } else {
                continue;
            }
            return true;
        }
        false
    }
}

/// Sorts patches, joins those that touch, and drops those that lie inside another.
fn disjoint(mut patches: Vec<Patch>) -> Vec<Patch> {
    patches.retain(|(span, text)| span.start < span.end || !text.is_empty());
    patches.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    patches.dedup_by(|(span, text), (earlier, earlier_text)| {
        let touches = span.start <= earlier.end;
        if touches && (span.end > earlier.end || span.start == earlier.end) {
            earlier.end = span.end;
            earlier_text.append(text);
        }
        touches
    });
    patches
}

fn keep_words_apart(bytes: &[u8], file: Span, (span, text): &mut Patch) {
    let before = bytes[Span { end: span.start, ..file }.range()].last();
    let after = bytes[Span { start: span.end, ..file }.range()].first();
    let touch = |left: Option<&u8>, right: Option<&u8>| {
        left.zip(right).is_some_and(|(&left, &right)| is_in_word(left) && is_in_word(right))
    };
    if touch(text.last().or(before), after) {
        text.push(b' ');
    }
    if touch(before, text.first()) {
        text.insert(0, b' ');
    }
}
