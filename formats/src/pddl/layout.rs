//! The tidy layout: a line for each section and each field of an action, and a line for each part
//! of a list that is too long. It changes nothing but blanks, and keeps the file's line ends. A plan
//! only loses its empty lines.

use bstr::ByteSlice;

use super::syntax::{Lexer, Part, Token, TokenKind};

const WIDTH: usize = 80;
const INDENT: usize = 2;
/// Deeper lists are not indented further, which keeps the result's size linear.
const DEEPEST_INDENT: usize = 20;

pub fn tidy(text: &[u8], part: Part) -> Vec<u8> {
    if part == Part::Plan {
        return bstr::concat(text.lines_with_terminator().filter(|line| !is_empty(line)));
    }
    let mut layout = Layout::new(text);
    let mut tidied = text[..layout.lexer.position()].to_vec();
    while let Some(token) = layout.advance(&mut tidied) {
        tidied.extend_from_slice(token.text);
    }
    tidied
}

/// Whether [`tidy`] would change nothing. It stops at the first difference.
pub fn is_tidy(text: &[u8], part: Part) -> bool {
    if part == Part::Plan {
        return !text.lines_with_terminator().any(is_empty);
    }
    let mut layout = Layout::new(text);
    let mut gap = Vec::new();
    loop {
        let start = layout.lexer.position();
        gap.clear();
        match layout.advance(&mut gap) {
            Some(token) if text[start..token.start] == gap => {}
            Some(_) => return false,
            None => return text[start..] == gap,
        }
    }
}

fn is_empty(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// All on one line.
    Flat,
    /// The title on the first line, and then a line for each section.
    Define,
    /// A line for each `:field`.
    Fields,
    /// A line for each list within, and as many symbols on a line as fit.
    Broken,
}

struct Layout<'t> {
    lexer: Lexer<'t>,
    line_end: &'static [u8],
    /// The open lists, each with the number of its children so far.
    open: Vec<(Style, usize)>,
    previous: Option<Token<'t>>,
    column: usize,
}

impl<'t> Layout<'t> {
    fn new(text: &'t [u8]) -> Self {
        let is_crlf = memchr::memchr(b'\n', text).is_some_and(|at| text[..at].ends_with(b"\r"));
        let line_end: &[u8] = if is_crlf { b"\r\n" } else { b"\n" };
        Self { lexer: Lexer::new(text), line_end, open: Vec::new(), previous: None, column: 0 }
    }

    /// Writes the blanks that belong before the next token, or at the end, and returns that token.
    fn advance(&mut self, gap: &mut Vec<u8>) -> Option<Token<'t>> {
        let Some(token) = self.lexer.next() else {
            gap.extend_from_slice(self.line_end);
            return None;
        };
        if let Some(previous) = self.previous.replace(token) {
            if self.breaks_between(previous, token) {
                self.column = INDENT * self.open.len().min(DEEPEST_INDENT);
                gap.extend_from_slice(self.line_end);
                gap.resize(gap.len() + self.column, b' ');
            } else if previous.kind != TokenKind::Open && token.kind != TokenKind::Close {
                self.column += 1;
                gap.push(b' ');
            }
        }
        if let Some((_, children)) = self.open.last_mut() {
            *children += usize::from(token.kind != TokenKind::Comment);
        }
        match token.kind {
            TokenKind::Open => self.open.push((self.style_of_next_list(), 0)),
            TokenKind::Close => drop(self.open.pop()),
            TokenKind::Symbol | TokenKind::Comment => {}
        }
        self.column += token.text.len();
        Some(token)
    }

    fn breaks_between(&self, previous: Token, token: Token) -> bool {
        let Some(&(style, children)) = self.open.last() else { return true };
        if previous.kind == TokenKind::Comment || token.kind == TokenKind::Comment {
            return true;
        }
        if children == 0 || token.kind == TokenKind::Close {
            return false;
        }
        let is_type = previous.is("-") || token.is("-");
        match style {
            Style::Flat => false,
            Style::Define => children > 1,
            Style::Fields => token.text.starts_with(b":"),
            // The variables stay with their quantifier.
            Style::Broken if is_type || previous.is("forall") || previous.is("exists") => false,
            Style::Broken => {
                token.kind == TokenKind::Open || self.column + 1 + token.text.len() > WIDTH
            }
        }
    }

    /// The style of the list whose `(` was the last token.
    fn style_of_next_list(&self) -> Style {
        let has_fields = |head: Token| {
            let hierarchical = [":task", ":method", ":htn"];
            let operators = [":action", ":durative-action", ":process", ":event"];
            operators.iter().chain(&hierarchical).any(|word| head.is(word))
        };
        match self.open[..] {
            [] => Style::Define,
            [_] if self.lexer.clone().next().is_some_and(has_fields) => Style::Fields,
            [.., (Style::Flat, _)] => Style::Flat,
            _ if self.next_list_fits() => Style::Flat,
            _ => Style::Broken,
        }
    }

    fn next_list_fits(&self) -> bool {
        let (mut column, mut depth, mut previous) = (self.column + 1, 1, TokenKind::Open);
        for token in self.lexer.clone() {
            let is_spaced = previous != TokenKind::Open && token.kind != TokenKind::Close;
            column += usize::from(is_spaced) + token.text.len();
            previous = token.kind;
            match token.kind {
                _ if column > WIDTH => return false,
                TokenKind::Comment => return false,
                TokenKind::Open => depth += 1,
                TokenKind::Close if depth == 1 => break,
                TokenKind::Close => depth -= 1,
                TokenKind::Symbol => {}
            }
        }
        true
    }
}
