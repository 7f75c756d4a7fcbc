//! What can be told of a file without parsing it, whatever its language.

use std::iter::from_fn;

use bstr::ByteSlice;

/// Bytes beyond ASCII count as letters, which keeps the characters of UTF-8 whole.
pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Recognises strings and comments as C and its relatives write them.
struct Literals {
    /// Strings end on their line, so after one that does not, no other is looked for until here.
    /// Otherwise a long line of quotes would be scanned again for each.
    plain_until: usize,
}

impl Literals {
    fn length(&mut self, text: &[u8], at: usize) -> Option<usize> {
        let rest = &text[at..];
        match rest {
            [b'/', b'/', ..] => Some(rest.find_byte(b'\n').unwrap_or(rest.len())),
            [b'/', b'*', inside @ ..] => Some(inside.find(b"*/").map_or(rest.len(), |end| end + 4)),
            [b'\'', b'\\', _, b'\'', ..] => Some(4),
            [b'\'', _, b'\'', ..] => Some(3),
            [b'"', ..] if at >= self.plain_until => {
                let mut end = 1;
                loop {
                    match rest.get(end) {
                        Some(b'"') => return Some(end + 1),
                        Some(b'\\') => end += 2,
                        Some(b'\n') | None => break,
                        Some(_) => end += 1,
                    }
                }
                self.plain_until = at + end;
                None
            }
            _ => None,
        }
    }
}

/// The offset and length of each string and comment, and of each other byte with length zero.
fn pieces(text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let (mut at, mut literals) = (0, Literals { plain_until: 0 });
    from_fn(move || {
        let may_open = matches!(text.get(at)?, b'/' | b'\'' | b'"');
        let piece = (at, if may_open { literals.length(text, at).unwrap_or(0) } else { 0 });
        at += piece.1.max(1);
        Some(piece)
    })
}

/// The bytes outside strings and comments, with their offsets.
pub fn code(text: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    pieces(text).filter(|&(_, length)| length == 0).map(|(at, _)| (at, text[at]))
}

/// The strings and comments.
pub fn literals(text: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    pieces(text).filter(|&(_, length)| length > 0).map(|(at, length)| at..at + length)
}

/// The most brackets that are open at once.
pub fn bracket_depth(text: &[u8]) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for (_, byte) in code(text) {
        match byte {
            b'(' | b'[' | b'{' => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

/// The most tags of XML that are open at once.
pub fn tag_depth(text: &[u8]) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for pair in text.array_windows() {
        match *pair {
            [b'<', b'/'] | [b'/', b'>'] => depth = depth.saturating_sub(1),
            [b'<', next] if is_in_word(next) => {
                (depth, deepest) = (depth + 1, deepest.max(depth + 1))
            }
            _ => {}
        }
    }
    deepest
}

/// A bound on the levels of indentation that are open at once. In YAML, `- ` and `? ` each open
/// one within a line, and so does `: ` where it follows them.
pub fn indentation_depth(text: &[u8]) -> usize {
    let (mut columns, mut deepest) = (Vec::new(), 0);
    for line in text.split(|byte| matches!(byte, b'\n' | b'\r')) {
        let content = line.trim_ascii_start();
        if content.is_empty() || content.starts_with(b"#") {
            continue;
        }
        let start = line.len() - content.len();
        columns.truncate(columns.partition_point(|&column| column < start));
        columns.push(start);
        let mut is_leading = true;
        for (column, &[byte, next]) in (start + 1..).zip(content.array_windows()) {
            let may_open = matches!(byte, b'-' | b'?') || byte == b':' && is_leading;
            if may_open && next.is_ascii_whitespace() {
                columns.push(column);
            } else {
                is_leading &= byte.is_ascii_whitespace();
            }
        }
        deepest = deepest.max(columns.len());
    }
    deepest
}
