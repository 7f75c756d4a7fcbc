//! Empties strings, or cuts words and characters out of them. Equal strings change together, as a
//! key and the references to it must.

use std::sync::Arc;

use bstr::ByteSlice;

use super::equal_tokens;
use crate::source::Source;
use crate::source::role::Role;
use crate::source::scanner::is_in_word;
use crate::source::tree::{Node, NodeId};
use crate::text::{Span, Textual};
use crate::{About, Edits, Generator, Key, Stage};

/// Up to this length a string loses single characters, and beyond it whole words.
const SHORT: usize = 24;

/// A string of fewer bytes is not emptied at once. It is often a key, and soon cut down otherwise.
const WORTH_EMPTYING: usize = 12;

#[derive(Clone, Copy)]
pub enum ShrinkStrings {
    Whole,
    Pieces,
}

/// Equal strings, and a piece of them by its offsets from their start.
type Piece = (Arc<[NodeId]>, Span);

impl Generator for ShrinkStrings {
    type State = Source;
    type Edit = Piece;

    fn about(&self) -> About {
        match self {
            Self::Whole => About::new("empty-strings", Stage::Fine, "Empty equal strings"),
            Self::Pieces => {
                let description = "Remove words and characters from equal strings";
                About::new("shrink-strings", Stage::Blind, description)
            }
        }
    }

    fn edits(&self, source: &Arc<Source>) -> Edits<Piece> {
        let tree = source.tree();
        let of = |equal: Arc<[NodeId]>| {
            let mut pieces = pieces(tree.node(equal[0]));
            if let Self::Whole = self {
                let whole = pieces.first().zip(pieces.last());
                let whole = whole.map(|(first, last)| Span { end: last.end, ..*first });
                pieces = Vec::from_iter(whole.filter(|it| it.range().len() >= WORTH_EMPTYING));
            }
            pieces.into_iter().map(move |piece| (equal.clone(), piece))
        };
        equal_tokens(tree, Role::String).into_iter().flat_map(of).collect()
    }

    fn apply(&self, source: &Source, pieces: &[Piece]) -> Option<Source> {
        let spans = pieces.iter().flat_map(|(equal, piece)| {
            let starts = equal.iter().map(|&id| source.tree().node(id).span().start);
            starts.map(|at| Span { start: at + piece.start, end: at + piece.end })
        });
        source.checked(source.text().without(spans))
    }

    fn key(&self, source: &Source, (equal, piece): &Piece) -> Key {
        Key::of(source.text().origin(source.tree().node(equal[0]).span().start + piece.start))
    }

    fn message(&self, _: &[Piece], before: &Source, after: &Source) -> String {
        let removed = before.text().size() - after.text().size();
        format!("Removed {} from strings.", crate::counted(removed, "byte"))
    }
}

/// The pieces between a string's quotes, outside any code in it. Without quotes, or as a single
/// character in single quotes, it keeps its first character.
fn pieces(string: Node) -> Vec<Span> {
    let text = string.text();
    let closed = text.trim_end_with(|it| it == '#');
    let (mut at, end) = match closed.last().filter(|last| b"\"'`".contains(last)) {
        Some(&quote) if closed.find_byte(quote) < Some(closed.len() - 1) => {
            let first = closed.find_byte(quote).unwrap_or(0);
            let is_triple = closed[first..].starts_with(&[quote; 3]) && closed.len() >= first + 6;
            let quotes = if is_triple { 3 } else { 1 };
            let is_character = quote == b'\''
                && string.language().has_brackets
                && string.language().needs_declarations;
            (if is_character { text.len() } else { first + quotes }, closed.len() - quotes)
        }
        _ => (text.chars().next().map_or(0, char::len_utf8), text.len()),
    };
    let mut code = string.children().map(|child| child.span()).peekable();
    let (start, mut pieces) = (string.span().start as usize, Vec::new());
    let is_short = text.len() <= SHORT;
    while at < end {
        let rest = &text[at..end];
        let word = |from: usize| {
            from + rest[from..].iter().take(SHORT).take_while(|&&it| is_in_word(it)).count()
        };
        let length = match (code.next_if(|span| span.start as usize <= start + at), rest) {
            (Some(span), _) => span.range().len(),
            (_, [b'\\', b'u' | b'U' | b'x' | b'0'..=b'7', ..]) => word(1),
            (_, [b'\\', _, ..]) => 2,
            (_, [b'{', b'}', ..]) => 2,
            (_, [b'&', ..]) if rest.get(word(1)) == Some(&b';') => word(1) + 1,
            _ if is_short || word(0) == 0 || !rest[..word(0)].is_ascii() => {
                bstr::decode_utf8(rest).1
            }
            _ => word(0),
        };
        let piece = at..end.min(at + length);
        at = piece.end;
        // In YAML, the white space of a string of several lines is its indentation.
        if !(string.language().indentation_matters
            && text[piece.clone()].trim_ascii().is_empty()
            && !is_short)
        {
            pieces.push(piece.into());
        }
    }
    pieces
}
