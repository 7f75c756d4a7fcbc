//! Where and why a file could not be read.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use bstr::ByteSlice;

/// How many characters of a line are shown on either side of an error.
const SHOWN: usize = 50;

/// The first place at which an input is malformed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ReadError {
    /// The position of the file among those given.
    pub file: usize,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// What was expected there, and what was found.
    pub message: String,
}

impl ReadError {
    /// An error at byte `offset` of `content`, which is file number `file`.
    pub fn at(file: usize, content: &[u8], offset: usize, message: impl Into<String>) -> Self {
        let before = &content[..offset.min(content.len())];
        let before = before.strip_prefix(crate::BYTE_ORDER_MARK).unwrap_or(before);
        let line_start = before.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        Self {
            file,
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: before[line_start..].chars().count() + 1,
            message: message.into(),
        }
    }

    /// The line of `content` that the error is in, with a mark under its place. A long line is cut,
    /// and no control character gets through.
    pub fn excerpt(&self, content: &[u8]) -> String {
        let content = content.strip_prefix(crate::BYTE_ORDER_MARK).unwrap_or(content);
        let line = content.lines().nth(self.line.saturating_sub(1)).unwrap_or_default();
        let column = self.column.saturating_sub(1);
        let skipped = column.saturating_sub(SHOWN);
        let visible =
            |c: char| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c };
        let mut characters = line.chars().skip(skipped).map(visible);

        let mut shown = String::from(if skipped > 0 { "..." } else { "" });
        shown.extend(characters.by_ref().take(column - skipped));
        let place = shown.len();
        shown.extend(characters.by_ref().take(SHOWN));
        shown.extend(characters.next().map(|_| "..."));
        let mark = AnnotationKind::Primary.span(place..place);
        let snippet = Snippet::source(&shown).line_start(self.line).annotation(mark);
        Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)])
    }
}
