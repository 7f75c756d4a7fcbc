//! Reads the start of a file, `(define (domain`, which says what the file is.

use std::fmt;

use bstr::ByteSlice;

use super::lexer::{Lexer, Token, TokenKind};

/// One of the texts of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// What starts with `(define (domain`.
    Domain,
    /// What starts with `(define (problem`.
    Problem,
    /// The steps of a plan.
    Plan,
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Domain => "domain",
            Self::Problem => "problem",
            Self::Plan => "plan",
        })
    }
}

/// What is wrong with a file, and at which byte.
#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

impl SyntaxError {
    /// `found` stands where `expected` should. `None` is the end of `text`.
    pub(super) fn unexpected(text: &[u8], expected: &str, found: Option<Token>) -> Self {
        const LONGEST_QUOTE: usize = 40;
        let quote = |token: Token| {
            let shown: String = token.text.chars().take(LONGEST_QUOTE).collect();
            format!("`{}`", shown.escape_debug())
        };
        Self {
            offset: found.map_or(text.len(), |token| token.start),
            message: format!(
                "expected {expected}, found {}",
                found.map_or_else(|| "the end of the file".into(), quote)
            ),
        }
    }
}

pub struct Head<'t> {
    pub part: Part,
    /// Where `(define` starts.
    pub(super) start: usize,
    /// The symbol `domain` or `problem`.
    pub(super) keyword: Token<'t>,
    pub(super) rest: Cursor<'t>,
}

pub fn read_head(text: &[u8]) -> Result<Head<'_>, SyntaxError> {
    let mut rest = Cursor { text, lexer: Lexer::new(text) };
    let start = loop {
        let open = rest.expect("`(define`", |token| token.is("("))?;
        let word = rest.expect("`define`", |token| token.is("define") || token.is("in-package"))?;
        if word.is("define") {
            break open.start;
        }
        while !rest.expect("a package name or `)`", |token| !token.is("("))?.is(")") {}
    };
    rest.expect("`(domain` or `(problem`", |token| token.is("("))?;
    let keyword =
        rest.expect("`domain` or `problem`", |token| token.is("domain") || token.is("problem"))?;
    let part = if keyword.is("domain") { Part::Domain } else { Part::Problem };
    Ok(Head { part, start, keyword, rest })
}

/// Where the second definition starts, in a file that has both a domain and a problem.
pub fn second_definition(text: &[u8]) -> Option<usize> {
    let first = read_head(text).ok()?;
    let mut depth = 2;
    let mut tokens = first.rest.lexer;
    while depth > 0 {
        match tokens.next()?.kind {
            TokenKind::Open => depth += 1,
            TokenKind::Close => depth -= 1,
            TokenKind::Symbol | TokenKind::Comment => {}
        }
    }
    let line = text[tokens.position()..].lines_with_terminator().next()?;
    let start = tokens.position() + if line.trim_ascii().is_empty() { line.len() } else { 0 };
    (read_head(&text[start..]).ok()?.part != first.part).then_some(start)
}

pub(super) struct Cursor<'t> {
    text: &'t [u8],
    lexer: Lexer<'t>,
}

impl<'t> Cursor<'t> {
    pub fn expect(
        &mut self,
        expected: &str,
        fits: impl Fn(&Token) -> bool,
    ) -> Result<Token<'t>, SyntaxError> {
        let found = self.lexer.find(|token| token.kind != TokenKind::Comment);
        found.filter(fits).ok_or_else(|| SyntaxError::unexpected(self.text, expected, found))
    }
}
