//! Any files as plain bytes, and the generators that cut pieces out of them.
//!
//! A format with more structure wraps a [`Text`], implements [`Textual`], and adds its own
//! [`Rule`]s to [`generators`].

mod blocks;
mod brackets;
mod bytes;
mod content;
mod cut;
mod input;
mod lines;
mod spacing;
mod span;
#[cfg(test)]
mod tests;
mod tokens;

pub use content::Text;
pub use cut::{Rule, Textual, cutting};
pub(crate) use input::TextFormat;
pub(crate) use lines::lines_of;
pub(crate) use spacing::{Gap, Spaced, lay_out};
pub use span::Span;

use crate::{AnyGenerator, Bytes, Format, counted};

/// The generators of plain text, for any state that holds some.
pub fn generators<S: Textual>() -> Vec<AnyGenerator<S>> {
    vec![
        cutting(blocks::RemoveBlocks::Outer),
        cutting(lines::RemoveLines),
        cutting(blocks::RemoveBlocks::All),
        cutting(brackets::RemoveSpans),
        cutting(brackets::EmptySpans),
        cutting(brackets::UnwrapSpans),
        cutting(tokens::RemoveTokens),
        cutting(bytes::RemoveBytes),
    ]
}

/// The same as [fallbacks](AnyGenerator::as_fallback), for a format whose own generators keep a
/// file valid. They reach what those cannot, and the result is never larger than they would leave it.
pub fn fallback_generators<S: Textual>() -> Vec<AnyGenerator<S>> {
    generators().into_iter().map(AnyGenerator::as_fallback).collect()
}

impl Format for Text {
    const NAME: &'static str = "text";
    const UNIT: &'static str = "byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        generators()
    }

    fn summary(&self) -> String {
        format!("{}, {}", counted(self.line_count(), "line"), counted(self.size(), "byte"))
    }

    fn smallest(&self) -> Vec<Bytes> {
        self.files().map(|_| Bytes::new()).collect()
    }
}
