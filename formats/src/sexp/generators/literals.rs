//! `shrink-literals`: digits leave numbers, and characters leave strings.

use bstr::ByteSlice;

use crate::fn_generator::FnGenerator;
use crate::sexp::{Editable, NodeId};
use crate::text::Span;
use crate::{About, AnyGenerator, Key, Stage};

pub fn shrink_literals<S: Editable>() -> AnyGenerator<S> {
    let description = "Remove digits from numbers and characters from strings";
    FnGenerator {
        about: About::new("shrink-literals", Stage::Fine, description),
        message: ("Removed", "character"),
        edits: |state: &S| {
            let values = state.tree().nodes().filter(|&node| state.is_value(node));
            values.flat_map(|node| removable_parts(state, node)).collect()
        },
        apply: |state, parts| state.checked(state.text().without(parts.iter().copied())),
        key: |state, part| Key::of(state.text().origin(part.start)),
    }
    .into_any()
}

/// A number keeps its first digit, and its fraction keeps one or goes as a whole.
fn removable_parts(state: &impl Editable, node: NodeId) -> Vec<Span> {
    let Some(atom) = state.tree().atom(node) else { return Vec::new() };
    let start = state.tree().span(node).start as usize;
    let part = |offset: usize, length: usize| Span::from(start + offset..start + offset + length);
    let mut parts = Vec::new();
    if let [b'"', content @ .., b'"'] = atom {
        let mut offset = 0;
        while offset < content.len() {
            let length = character_length(&content[offset..]);
            parts.push(part(1 + offset, length));
            offset += length;
        }
    } else if is_number(atom) {
        for offset in 1..atom.len() {
            if atom[offset] == b'.' {
                parts.push(part(offset, atom.len() - offset));
            } else if atom[offset - 1].is_ascii_digit() {
                parts.push(part(offset, 1));
            }
        }
    }
    parts
}

fn is_number(atom: &[u8]) -> bool {
    let parts = atom.strip_prefix(b"-").unwrap_or(atom).splitn_str(2, ".");
    parts.into_iter().all(|digits| !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

/// An escape sequence counts as one character.
fn character_length(rest: &[u8]) -> usize {
    let digits = |from: usize, most: usize| {
        from + rest[from..].iter().take(most).take_while(|byte| byte.is_ascii_hexdigit()).count()
    };
    match rest {
        [b'\\', b'u', b'{', ..] if rest.get(digits(3, 6)) == Some(&b'}') => digits(3, 6) + 1,
        [b'\\', b'u', ..] => digits(2, 4),
        [b'\\', b'x', ..] => digits(2, 2),
        [b'\\', b'"', b'"', ..] => 3,
        [b'\\', next, ..] if next.is_ascii() => 2,
        [b'"', b'"', ..] => 2,
        _ => bstr::decode_utf8(rest).1,
    }
}
