//! Builds the tree of a file in one pass over its tokens, without recursion.

use bytes::Bytes;

use super::classify::classify;
use super::head::{Part, SyntaxError, read_head};
use super::lexer::{Lexer, Token, TokenKind};
use super::plan;
use super::role::Role;
use super::tree::{Entry, Tree};
use super::words::Words;
use crate::ReadError;

/// How deeply the lists of a PDDL file may nest.
pub const MAX_NESTING: usize = 1000;
/// How long a PDDL file may be.
pub const MAX_BYTES: usize = 1 << 30;

pub fn parse(text: &Bytes, part: Part) -> Result<Tree, SyntaxError> {
    if text.len() > MAX_BYTES {
        let message = format!("expected at most {MAX_BYTES} bytes, found {}", text.len());
        return Err(SyntaxError { offset: 0, message });
    }
    if part == Part::Plan {
        return Ok(plan::parse(text));
    }
    let define = check_head(text, part)?;
    let mut words = Words::new();
    let mut entries: Vec<Entry> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    // A section within a section is the best hint at where a `)` is missing.
    let mut nested_section = None;

    let mut tokens = Lexer::new(text).filter(|token| token.kind != TokenKind::Comment);
    while let Some(token) = tokens.next() {
        match token.kind {
            TokenKind::Open if open.len() == MAX_NESTING => {
                let message = format!(
                    "expected lists nested at most {MAX_NESTING} deep, found one that is deeper"
                );
                return Err(SyntaxError { offset: token.start, message });
            }
            TokenKind::Open => {
                open.push(entries.len());
                entries.push(Entry::open(token.start));
            }
            TokenKind::Close => {
                let list = open.pop().expect("the loop ends when `(define` is closed");
                let next = entries.len();
                entries[list].close(token.span().end, next);
                if entries[list].start() == define {
                    return match tokens.next() {
                        None => {
                            let tree = Tree::new(text.clone(), part, words, entries, Some(list));
                            let roles = classify(tree.node(list));
                            Ok(tree.with_roles(roles))
                        }
                        found => Err(trailing(text, token, found)),
                    };
                }
            }
            _ => {
                let word = words.intern(token.text);
                if open.len() > 2 && nested_section.is_none() && Role::of_section(word).is_some() {
                    nested_section = Some((entries[open[1]].start(), token));
                }
                entries.push(Entry::symbol(token.span(), word));
            }
        }
    }
    let innermost = open.last().map_or(define, |&list| entries[list].start());
    let (start, found) = nested_section.map_or((innermost, None), |(at, token)| (at, Some(token)));
    let expected = format!("`)` for the `(` at {}", position(text, start));
    Err(SyntaxError::unexpected(text, &expected, found))
}

/// The tree of a part that a task lacks.
pub fn absent(part: Part) -> Tree {
    Tree::new(Bytes::new(), part, Words::new(), Vec::new(), None)
}

/// Returns where `(define` starts.
fn check_head(text: &[u8], part: Part) -> Result<usize, SyntaxError> {
    let mut head = read_head(text)?;
    if head.part != part {
        return Err(SyntaxError::unexpected(text, &format!("`{part}`"), Some(head.keyword)));
    }
    head.rest.expect(&format!("the {part}'s name"), |token| token.kind == TokenKind::Symbol)?;
    head.rest.expect(&format!("`)` after the {part}'s name"), |token| token.is(")"))?;
    Ok(head.start)
}

fn trailing(text: &[u8], close: Token, found: Option<Token>) -> SyntaxError {
    let closed = position(text, close.start);
    let expected = format!("the end of the file, since the `)` at {closed} closes `(define`");
    SyntaxError::unexpected(text, &expected, found)
}

fn position(text: &[u8], offset: usize) -> String {
    let ReadError { line, column, .. } = ReadError::at(0, text, offset, "");
    format!("line {line}, column {column}")
}
