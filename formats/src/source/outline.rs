//! `remove-chunks`: cuts a large file by its brackets and separators, which takes a hundredth of
//! the time that parsing it does.

use std::sync::Arc;

use super::{Source, scanner};
use crate::text::{Span, Textual};
use crate::{About, Edits, Generator, Key, Stage, counted};

/// The size from which a file has chunks.
pub const LARGE_FILE: usize = 512 << 10;
/// A chunk of more than one part in this many of its file stands for the chunks inside it.
const LARGE_CHUNK: usize = 16;

pub struct RemoveChunks;

/// An element of a list, with the white space before it and its separator.
#[derive(Clone, Copy)]
pub struct Chunk {
    span: Span,
    /// Whether it ends with its list, and so has no separator.
    is_last: bool,
}

impl Generator for RemoveChunks {
    type State = Source;
    type Edit = Chunk;

    fn about(&self) -> About {
        let description = format!(
            "Remove elements of a file over {} KiB, found without parsing it",
            LARGE_FILE >> 10
        );
        About::new("remove-chunks", Stage::Shortcut, description)
    }

    fn edits(&self, source: &Arc<Source>) -> Edits<Chunk> {
        let mut all = Vec::new();
        for (body, language) in source.bodies() {
            if language.has_brackets && body.range().len() > LARGE_FILE {
                all.extend(chunks(
                    &source.text()[body],
                    body.start,
                    language.terminator.is_empty(),
                ));
            }
        }
        all.reverse();
        all.into()
    }

    fn apply(&self, source: &Source, chunks: &[Chunk]) -> Option<Source> {
        let text = source.text();
        let runs = chunks.chunk_by(|later, earlier| earlier.span.end == later.span.start);
        let spans = runs.map(|run| {
            let (start, Chunk { span, is_last }) = (run[run.len() - 1].span.start, run[0]);
            let takes_comma = is_last && text.joined()[..start as usize].ends_with(b",");
            Span { start: start - u32::from(takes_comma), ..span }
        });
        Some(source.with_text(text.without(spans)))
    }

    fn key(&self, source: &Source, chunk: &Chunk) -> Key {
        Key::of(source.text().origin(chunk.span.start))
    }

    fn message(&self, chunks: &[Chunk], _: &Source, _: &Source) -> String {
        format!("Removed {}.", counted(chunks.len(), "chunk"))
    }
}

/// A list whose end has not been reached.
struct List {
    bracket: u8,
    /// Where its current element starts.
    start: usize,
    /// How many chunks had been found then.
    found: usize,
}

/// The largest elements that are not large, in order. Commas separate those in round and square
/// brackets, and all those of data. A statement ends with a semicolon or with its block.
fn chunks(text: &[u8], offset: u32, is_data: bool) -> Vec<Chunk> {
    let mut chunks: Vec<Chunk> = Vec::new();
    let mut end_element = |list: &mut List, end: usize, is_last: bool| {
        let element = &text[list.start..end];
        if element.len() * LARGE_CHUNK <= text.len() && !element.trim_ascii_start().is_empty() {
            chunks.truncate(list.found);
            let span = Span { start: offset + list.start as u32, end: offset + end as u32 };
            chunks.push(Chunk { span, is_last });
        }
        (list.start, list.found) = (end, chunks.len());
        chunks.len()
    };
    let (mut list, mut outer, mut found) =
        (List { bracket: b'{', start: 0, found: 0 }, Vec::new(), 0);
    for (at, byte) in scanner::code(text) {
        match byte {
            b'(' | b'[' | b'{' => {
                outer.push(std::mem::replace(
                    &mut list,
                    List { bracket: byte, start: at + 1, found },
                ));
            }
            b')' | b']' | b'}' => {
                let Some(parent) = outer.pop() else { continue };
                found = end_element(&mut list, at, true);
                list = parent;
                let ends_statement =
                    byte == b'}' && list.bracket == b'{' && (!is_data || outer.is_empty());
                if ends_statement && matches!(text.get(at + 1), Some(b'\n' | b'\r')) {
                    found = end_element(&mut list, at + 1, false);
                }
            }
            b';' if list.bracket == b'{' => found = end_element(&mut list, at + 1, false),
            b',' if is_data || list.bracket != b'{' => {
                found = end_element(&mut list, at + 1, false)
            }
            _ => {}
        }
    }
    chunks
}
