//! Splits any bytes into brackets, atoms and comments.

use bstr::ByteSlice;

use crate::text::Span;

/// The rules by which a file is split.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Round brackets only, `|quoted symbols|`, and `""` for a quote in a string.
    Smt,
    /// Three kinds of brackets, prefixes such as `'(`, escapes by backslash, and block comments.
    Lisp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    /// An opening bracket with its prefix. The byte is the bracket that closes it.
    Open(u8),
    Close(u8),
    Atom,
    Comment,
    /// A string, quoted symbol or comment that is never closed, and so takes the rest of the file.
    Unclosed,
}

pub fn tokens(text: &[u8], start: usize, dialect: Dialect) -> impl Iterator<Item = (Token, Span)> {
    let mut position = start;
    std::iter::from_fn(move || {
        let rest = text[position..].trim_ascii_start();
        let start = text.len() - rest.len();
        let token = match dialect {
            _ if rest.is_empty() => return None,
            Dialect::Smt => smt_token(rest),
            Dialect::Lisp => lisp_token(rest),
        };
        let (token, length) =
            token.unwrap_or_else(|| (Token::Unclosed, rest.trim_ascii_end().len()));
        position = start + length;
        Some((token, Span::from(start..position)))
    })
}

fn smt_token(rest: &[u8]) -> Option<(Token, usize)> {
    Some(match rest[0] {
        b'(' => (Token::Open(b')'), 1),
        b')' => (Token::Close(b')'), 1),
        b';' => (Token::Comment, line(rest).len()),
        b'|' => (Token::Atom, 2 + rest[1..].find_byte(b'|')?),
        b'"' => {
            let mut length = 0;
            while rest.get(length) == Some(&b'"') {
                length += 2 + rest[length + 1..].find_byte(b'"')?;
            }
            (Token::Atom, length)
        }
        _ => {
            let ends = |byte: &u8| {
                matches!(byte, b'(' | b')' | b';' | b'"' | b'|') || byte.is_ascii_whitespace()
            };
            (Token::Atom, rest.iter().position(ends).unwrap_or(rest.len()))
        }
    })
}

fn lisp_token(rest: &[u8]) -> Option<(Token, usize)> {
    match rest {
        [b';', ..] => return Some((Token::Comment, line(rest).len())),
        [b'#', b'|', ..] => return Some((Token::Comment, 4 + rest[2..].find("|#")?)),
        [b'#', b';', ..] => return Some((Token::Atom, 2)),
        [closer @ (b')' | b']' | b'}'), ..] => return Some((Token::Close(*closer), 1)),
        // In WebAssembly `(;0;)` is a comment. In Lisp a list may begin with a comment.
        [b'(', b';', inside @ ..] => {
            if let Some(length) =
                inside.find_byteset(";\n").filter(|&at| inside[at..].starts_with(b";)"))
            {
                return Some((Token::Comment, length + 4));
            }
        }
        _ => {}
    }
    let ends = |byte: u8| b"()[]{};\"".contains(&byte) || byte.is_ascii_whitespace();
    let length = unescaped(rest, ends).unwrap_or(rest.len());
    let is_prefix = rest[0] == b'#' && rest.get(1) != Some(&b'\\')
        || rest[..length].iter().all(|byte| b"'`,@^~".contains(byte));
    Some(match rest.get(length).filter(|_| is_prefix) {
        Some(b'(') => (Token::Open(b')'), length + 1),
        Some(b'[') => (Token::Open(b']'), length + 1),
        Some(b'{') => (Token::Open(b'}'), length + 1),
        Some(b'"') => {
            (Token::Atom, length + 2 + unescaped(&rest[length + 1..], |byte| byte == b'"')?)
        }
        _ => (Token::Atom, length),
    })
}

/// The position of the first such byte that no backslash escapes.
fn unescaped(text: &[u8], is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    let mut position = 0;
    while !is_wanted(*text.get(position)?) {
        position += if text[position] == b'\\' { 2 } else { 1 };
    }
    Some(position)
}

fn line(rest: &[u8]) -> &[u8] {
    rest[..rest.find_byteset("\r\n").unwrap_or(rest.len())].trim_ascii_end()
}
