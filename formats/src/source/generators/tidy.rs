//! `lay-out`: gives a small file the usual line breaks and indentation.

use std::sync::Arc;

use crate::source::Source;
use crate::source::rewrite::Patch;
use crate::text::{Span, Textual};
use crate::{About, Edits, Generator, Key, Stage, counted};

pub struct LayOut;

impl Generator for LayOut {
    type State = Source;
    /// The position of a file.
    type Edit = usize;

    fn about(&self) -> About {
        About::new("lay-out", Stage::Polish, "Lay files out with the usual lines and indentation")
    }

    fn edits(&self, source: &Arc<Source>) -> Edits<usize> {
        let is_untidy =
            |&file: &usize| source.files()[file].layout().is_some_and(|it| !it.is_empty());
        (0..source.files().len()).filter(is_untidy).collect()
    }

    fn apply(&self, source: &Source, files: &[usize]) -> Option<Source> {
        let starts: Vec<_> = source.text().files().map(|file| file.start).collect();
        let patches = |&file: &usize| {
            let at = starts[file];
            let moved = move |(span, text): Patch| {
                (Span { start: at + span.start, end: at + span.end }, text)
            };
            source.files()[file].layout().into_iter().flatten().map(moved)
        };
        source.patched(files.iter().flat_map(patches).collect())
    }

    fn key(&self, _: &Source, file: &usize) -> Key {
        Key::of(file)
    }

    fn message(&self, files: &[usize], _: &Source, _: &Source) -> String {
        format!("Laid out {}.", counted(files.len(), "file"))
    }
}
