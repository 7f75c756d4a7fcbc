//! Layout for formats in which white space only separates words.

use super::{Span, Text, Textual};
use crate::fn_generator::FnGenerator;
use crate::{About, AnyGenerator, Key, Measure, Stage};

/// The size up to which a file is laid out. Its measure then takes a parse.
const MOST_BYTES: usize = 256 << 10;

/// The white space before a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    None,
    Space,
    /// A line end, and so many spaces.
    Line(usize),
}

/// A state of one file that has a standard layout.
pub(crate) trait Spaced: Textual {
    /// Everything but white space and a byte-order mark, in order, with the gap that it should have.
    fn words(&self) -> Vec<(Gap, Span)>;

    /// The bytes other than white space, then the `tie_breakers`, and then the layout. Nothing
    /// beats the standard layout, so a cut that only removes white space from it is not tried.
    fn spaced_measure<const N: usize>(&self, tie_breakers: impl FnOnce() -> [u64; N]) -> Measure {
        let text = self.text();
        let size = text.joined().iter().filter(|byte| !byte.is_ascii_whitespace()).count();
        if size > MOST_BYTES {
            return Measure::new(size as u64, [text.size() as u64]);
        }
        let is_tidy = changes(text, self.words()).is_empty();
        let layout = if is_tidy { 0 } else { text.size() as u64 };
        Measure::new(size as u64, tie_breakers().into_iter().chain([layout]))
    }
}

/// The generator that gives a state its standard layout.
pub(crate) fn lay_out<S: Spaced>(description: &'static str) -> AnyGenerator<S> {
    FnGenerator {
        about: About::new("lay-out", Stage::Polish, description),
        message: ("Laid out", "file"),
        edits: |_| vec![()],
        apply: |state: &S, _| {
            let changes = changes(state.text(), state.words());
            (!changes.is_empty()).then(|| state.with_text(state.text().replacing(changes)))
        },
        key: |_, _| Key::of(()),
    }
    .into_any()
}

/// The gaps that are not as they should be, each with what belongs there.
fn changes(text: &Text, words: Vec<(Gap, Span)>) -> Vec<(Span, Vec<u8>)> {
    let (mut changes, mut wanted, mut end) = (Vec::new(), Vec::new(), 0);
    for (gap, word) in words {
        wanted.clear();
        match gap {
            _ if end == 0 => {}
            Gap::None => {}
            Gap::Space => wanted.push(b' '),
            Gap::Line(indentation) => {
                wanted.push(b'\n');
                wanted.resize(1 + indentation, b' ');
            }
        }
        let found = Span { start: end, end: word.start };
        if text[found] != wanted {
            changes.push((found, wanted.clone()));
        }
        end = word.end;
    }
    let rest = Span { start: end, end: text.size() as u32 };
    let wanted: &[u8] = if end == 0 { b"" } else { b"\n" };
    if text[rest] != *wanted {
        changes.push((rest, wanted.into()));
    }
    changes
}
