//! Lays a file out the usual way, by changing only the white space between its tokens.

use bstr::ByteSlice;

use super::rewrite::Patch;
use super::role::Role;
use super::scanner::is_in_word;
use super::tree::{Node, Tree};
use crate::BYTE_ORDER_MARK;
use crate::text::Span;

/// Deeper levels are not indented further where that is only for the eye.
const MOST_LEVELS: usize = 20;

/// The changes that lay out the tree of one file. There are none if it is laid out already.
pub fn patches(tree: &Tree) -> Vec<Patch> {
    let is_token =
        |node: Node| node.count() == 1 || node.is(Role::String) || node.is(Role::Verbatim);
    let mut patches = Vec::new();
    let mut set = |start: u32, end: u32, new: Vec<u8>| {
        let old = tree.bytes.get(start as usize..end as usize);
        let is_blank = |old: &[u8]| without_mark(old).trim_ascii().is_empty();
        if old.is_some_and(|old| old != new && is_blank(old)) {
            patches.push((Span { start, end }, new));
        }
    };
    let (mut blocks, mut last, mut starts_line) = (Vec::<Node>::new(), None::<Node>, false);
    // The lines of a string would have to move with the line that it starts on.
    let is_long = |node: Node| is_token(node) && node.text().contains(&b'\n');
    let mut columns = (tree.errors == 0 && !tree.nodes().any(is_long)).then(Columns::default);
    for node in tree.walk(is_token) {
        while blocks.pop_if(|block| !block.contains(node.id)).is_some() {}
        starts_line |= is_first_on_line(node);
        let is_indenting = node.is(Role::Block) && !node.is(Role::Flat) && node.parent().is_some();
        if !is_token(node) {
            blocks.extend(is_indenting.then_some(node));
            continue;
        }
        let span = Span { start: last.map_or(0, |it| it.span().end), end: node.span().start };
        let old = tree.bytes.get(span.range()).unwrap_or_default();
        let language = node.language();
        // Where indentation matters, a tree with errors cannot be trusted to say what it is.
        let indent = language.indent.filter(|_| !language.indentation_matters || tree.errors == 0);
        let new = match (last, indent) {
            (_, None)
                if let Some(columns) = columns.as_mut().filter(|_| language.indent.is_none()) =>
            {
                columns.gap(last, without_mark(old), node)
            }
            (None, None) => last_line(without_mark(old)).to_vec(),
            (None, Some(_)) => Vec::new(),
            (Some(_), None) if old.contains(&b'\n') => [b"\n", last_line(old)].concat(),
            (Some(_), None) => old.to_vec(),
            (Some(last), Some(_)) if last.is(Role::Text) || node.is(Role::Text) => old.to_vec(),
            (Some(last), Some(indent)) if starts_line || is_break(last, old, node) => {
                let inside = blocks.iter().rev().take_while(|block| is_edge(**block, node)).count();
                let most = if language.indentation_matters { usize::MAX } else { MOST_LEVELS };
                ["\n", &indent.repeat(most.min(blocks.len() - inside))].concat().into()
            }
            (Some(last), Some(_)) => b" "[..usize::from(is_spaced(last, old, node))].to_vec(),
        };
        let trails = node.is(Role::Comment) && last.is_some() && !old.contains(&b'\n');
        set(span.start, span.end, if trails { b" ".to_vec() } else { new });
        (last, starts_line) = (Some(node), false);
    }
    if let Some(last) = last {
        set(last.span().end, tree.bytes.len() as u32, b"\n".to_vec());
    }
    patches
}

/// Indents by two blanks a level where the old columns say what the levels are, as in YAML.
#[derive(Default)]
struct Columns {
    /// The old and the new column of each level that is open.
    levels: Vec<(usize, usize)>,
    /// Whether the last token opened the innermost level, or stands in its column.
    is_at_level: bool,
}

impl Columns {
    /// The white space that takes the place of `old`, between two tokens.
    fn gap(&mut self, last: Option<Node>, old: &[u8], token: Node) -> Vec<u8> {
        if let Some(last) = last.filter(|_| !old.contains(&b'\n')) {
            self.is_at_level &= last.is_token(&["-", "?", ":"]);
            if let Some(&(from, to)) = self.levels.last().filter(|_| self.is_at_level) {
                self.levels.push((from + 1 + old.len(), to + 2));
            }
            return b" "[..old.len().min(1)].to_vec();
        }
        let column = last_line(old).len();
        self.is_at_level = !token.is(Role::Comment);
        if self.is_at_level {
            while self.levels.pop_if(|(from, _)| *from > column).is_some() {}
            match self.levels.last() {
                Some(&(from, _)) if from == column => {}
                outer => self.levels.push((column, outer.map_or(0, |(_, to)| to + 2))),
            }
        }
        let blanks = " ".repeat(self.levels.last().map_or(0, |&(_, to)| to));
        [if last.is_some() { "\n" } else { "" }, &blanks].concat().into()
    }
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

fn last_line(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.rfind_byte(b'\n').map_or(0, |newline| newline + 1)..]
}

fn is_first_on_line(node: Node) -> bool {
    let closes_block = || {
        node.is_token(&["}", "]"])
            && node.parent().is_some_and(|it| it.is(Role::Block) && it.count() > 3)
    };
    node.is_statement() && !node.is(Role::Error)
        || node.is(Role::Clause)
        || node.is(Role::Line)
        || node.previous().is_some_and(|previous| previous.is(Role::Line))
        || closes_block()
}

/// Whether a token is one of those that open or close a block, such as `{` or `case`.
fn is_edge(block: Node, token: Node) -> bool {
    !token.is(Role::Named) && token.parent().is_some_and(|parent| parent.id == block.id)
}

/// Whether a line has to end between two tokens, although no new element begins.
fn is_break(left: Node, old: &[u8], right: Node) -> bool {
    let is_unknown = |token: Node| token.ancestry().take(3).any(|it| it.is(Role::Error));
    left.is(Role::Comment)
        || left.is(Role::Line)
        || old.contains(&b'\n')
            && (right.is(Role::Comment)
                || (is_unknown(left) || is_unknown(right)) && !right.is_token(&["{"]))
}

fn is_spaced(left: Node, old: &[u8], right: Node) -> bool {
    let (end, start) = (left.text()[left.text().len() - 1], right.text()[0]);
    let is_wordlike = |byte| is_in_word(byte) || matches!(byte, b'"' | b'\'' | b'$');
    let is_sign = |byte: u8| b"+-*/%&|<>=!.:#".contains(&byte);
    let is_infix = |token: Node| {
        let is_arrow =
            token.is_token(&["->"]) && token.next().is_none_or(|it| !it.is(Role::Member));
        is_arrow
            || token.is_token(&["=", "=>"])
            || !token.is(Role::Named) && token.parent_is(Role::Operator)
    };
    let is_keyword = !left.is(Role::Named) && is_in_word(end);
    let is_called = start == b'(' && left.is_token(&["sizeof", "decltype", "static_assert", "pub"]);
    if is_wordlike(end) && is_wordlike(start) {
        return is_keyword || !old.is_empty();
    }
    // Tokens that would merge stay apart.
    if !old.is_empty() && (is_sign(end) && is_sign(start) || left.is(Role::Number) && start == b'.')
    {
        return true;
    }
    if left.is_token(&[","]) && !right.is_token(&[")", "]", "}"]) {
        return true;
    }
    if right.is_token(&[",", ";", ")", "]", "}", "."]) || left.is_token(&["(", "[", "{", ".", "::"])
    {
        return false;
    }
    is_infix(left)
        || is_infix(right)
        || left.is_token(&[";", ":"])
        || left.is_token(&["|"]) && left.next().is_none()
        || right.is_token(&["{"])
        || is_keyword && !right.is_token(&[":", "<", "::", ">"]) && !is_called
        || left.is_token(&[")", "]", "}", ">"]) && is_wordlike(start)
        || (is_in_word(end) || end == b'}') && right.is_token(&["*", "&", "&&"])
}
