//! Runs tree-sitter on a file, and copies what it finds into a [`Tree`] with the roles filled in.

use std::iter::successors;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, TreeCursor};

use super::Language;
use super::grammar::Grammar;
use super::role::{Role, Roles};
use super::scanner::{self, is_in_word};
use super::tree::{Entry, Node, Tree};
use crate::text::Span;
use crate::{BYTE_ORDER_MARK, Bytes};

/// Recovery from an error takes time in proportion to the brackets that are open.
const MOST_OPEN_BRACKETS: usize = 2000;
/// The scanners of Python and YAML overflow a buffer when about 250 levels are open.
const MOST_INDENTATIONS: usize = 100;
/// The scanner of XML copies all open tags for each token.
const MOST_OPEN_TAGS: usize = 500;
/// The parser reports every hundred steps. Ordinary files take less than two steps a byte.
const BYTES_PER_REPORT: usize = 10;

/// The tree of a file. It has no nodes if the file is too large or too deep to parse.
pub fn parse(language: &'static Language, bytes: &Bytes) -> Tree {
    let grammar = Grammar::of(language);
    let mut builder = Builder { grammar, tree: Tree { bytes: bytes.clone(), ..Tree::default() } };
    match is_within_limits(language, bytes).then(|| run_parser(grammar, bytes)).flatten() {
        Some(parsed) => {
            builder.copy(parsed.walk());
            // A missing token of a hidden kind has no node.
            builder.tree.errors = builder.tree.errors.max(parsed.root_node().has_error().into());
        }
        None => builder.tree.errors = 1,
    }
    builder.tree
}

fn is_within_limits(language: &Language, bytes: &[u8]) -> bool {
    bytes.len() <= language.most_bytes
        && scanner::bracket_depth(bytes) <= MOST_OPEN_BRACKETS
        && !(language.has_tags && scanner::tag_depth(bytes) > MOST_OPEN_TAGS)
        && !(language.indentation_matters && scanner::indentation_depth(bytes) > MOST_INDENTATIONS)
}

/// Gives up after a number of steps, and not after a time, which would differ between machines.
fn run_parser(grammar: &Grammar, bytes: &[u8]) -> Option<tree_sitter::Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar.parser).expect("the grammar's version suits the parser");
    let mut reports = 0..bytes.len() / BYTES_PER_REPORT + 100;
    let mut report = |_: &ParseState| {
        reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
    };
    let options = ParseOptions::new().progress_callback(&mut report);
    parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options))
}

struct Builder {
    grammar: &'static Grammar,
    tree: Tree,
}

/// A node whose children are being copied.
struct Open {
    id: usize,
    last_child: Option<usize>,
}

impl Builder {
    fn copy(&mut self, mut cursor: TreeCursor) {
        let mut open: Vec<Open> = Vec::new();
        loop {
            if let Some(entry) = self.entry(&cursor, open.last()) {
                let id = self.push(entry, open.last_mut());
                if !entry.roles.has(Role::Comment) && cursor.goto_first_child() {
                    open.push(Open { id, last_child: None });
                    continue;
                }
                if entry.roles.has(Role::Words) {
                    self.push_words(id);
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return };
                cursor.goto_parent();
                self.close(parent.id);
            }
        }
    }

    /// The entry of the cursor's node, unless that is blank or plain text inside a string.
    fn entry(&mut self, cursor: &TreeCursor, parent: Option<&Open>) -> Option<Entry> {
        let (node, grammar) = (cursor.node(), self.grammar);
        let parent = parent.map(|open| self.tree.entries[open.id]);
        let (above, parent_kind) = parent.map_or((Roles::default(), 0), |it| (it.roles, it.kind));
        let (kind, is_named, is_error) = (node.kind_id(), node.is_named(), node.is_error());
        let field = (cursor.field_id().map(u16::from))
            .or((is_named && !node.is_extra()).then_some(0))
            .filter(|_| !is_error);
        let mut roles = grammar.roles(parent_kind, field, kind);
        let span = self.trimmed(node.byte_range().into());
        let is_blank = span.start == span.end;
        self.tree.errors += usize::from(is_error || node.is_missing());
        if is_blank || above.has(Role::String) && !roles.has(Role::Interpolation) {
            self.tree.misplaced += usize::from(is_blank && roles.has(Role::NonEmpty));
            return None;
        }
        if roles.has(Role::Scalar) && node.child_count() == 0 {
            let text = &self.tree.bytes[span.range()];
            let is_name =
                grammar.language.library_types.iter().any(|it| text.ends_with(it.as_bytes()));
            roles.add(Role::Name, is_name);
            roles.add(Role::TypeName, is_name);
        }
        roles.set(Role::Named, is_named);
        roles.set(Role::Error, is_error);
        roles.set(Role::InFunction, above.has(Role::InFunction) || above.has(Role::Function));
        let in_loop = above.has(Role::InLoop) || above.has(Role::Loop);
        roles.set(Role::InLoop, in_loop && !above.has(Role::Function));
        for role in [Role::Binding, Role::Variable, Role::Tag] {
            roles.add(role, roles.has(Role::Pattern) && above.has(role));
        }
        self.tree.misplaced += usize::from(
            roles.has(Role::Misplaced)
                || roles.has(Role::NeedsFunction) && !roles.has(Role::InFunction)
                || roles.has(Role::NeedsLoop) && !roles.has(Role::InLoop),
        );
        let slot = field.and_then(|field| grammar.slot(parent_kind, field));
        Some(Entry { grammar, slot, roles, span, to_parent: 0, to_previous: 0, count: 1, kind })
    }

    fn trimmed(&self, span: Span) -> Span {
        let mut text = self.tree.bytes.get(span.range()).unwrap_or_default();
        if span.start == 0 {
            text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        }
        let text = text.trim_ascii_start();
        let start = span.end - text.len() as u32;
        Span { start, end: start + text.trim_ascii_end().len() as u32 }
    }

    fn push(&mut self, mut entry: Entry, parent: Option<&mut Open>) -> usize {
        let id = self.tree.entries.len();
        if let Some(parent) = parent {
            entry.to_parent = (id - parent.id) as u32;
            entry.to_previous = parent.last_child.replace(id).map_or(0, |last| (id - last) as u32);
        }
        self.tree.entries.push(entry);
        id
    }

    /// Gives a token a child for each name in it.
    fn push_words(&mut self, id: usize) {
        let (token, bytes) = (self.tree.entries[id], self.tree.bytes.clone());
        let (text, mut open) = (&bytes[token.span.range()], Open { id, last_child: None });
        let mut roles = Roles::default();
        roles.set(Role::Named, true);
        roles.set(Role::Name, true);
        for (at, byte) in scanner::code(text) {
            if is_in_word(byte) && !byte.is_ascii_digit() && (at == 0 || !is_in_word(text[at - 1]))
            {
                let length = text[at..].iter().take_while(|&&byte| is_in_word(byte)).count();
                let start = token.span.start + at as u32;
                let span = Span { start, end: start + length as u32 };
                self.push(Entry { span, roles, slot: None, ..token }, Some(&mut open));
            }
        }
        self.tree.entries[id].count = (self.tree.entries.len() - id) as u32;
    }

    /// Completes a node once all its children are there.
    fn close(&mut self, id: usize) {
        self.tree.entries[id].count = (self.tree.entries.len() - id) as u32;
        let mut next = self.tree.node(id as u32).children().next().map(|child| child.id);
        while let Some(id) = next {
            let child = self.tree.node(id);
            next = child.next().map(|next| next.id);
            let is_element = is_element(child);
            self.tree.entries[id as usize].roles.add(Role::Element, is_element);
        }
    }
}

fn is_element(node: Node) -> bool {
    if !node.is(Role::Named) || node.is(Role::Required) {
        return false;
    }
    let Some(slot) = node.slot().filter(|slot| slot.is_list) else {
        return node.is(Role::Comment) || node.is(Role::Error) || node.parent_is(Role::Error);
    };
    let is_code = |it: &Node| !it.is(Role::Comment);
    let previous = successors(node.previous(), |it| it.previous()).find(is_code);
    let next = successors(node.next(), |it| it.next()).find(is_code);
    let follows = |tokens| previous.is_some_and(|it| it.is_token(tokens));
    node.parent_is(Role::Block)
        || node.parent_is(Role::Parameters)
        || follows(&[","])
        || next.is_some_and(|next| next.is_token(&[","]))
        || !slot.is_required && follows(&["(", "[", "{", "<"])
}
