//! Turns a rule that finds spans into a generator that cuts them out.

use std::marker::PhantomData;
use std::sync::Arc;

use super::{Span, Text};
use crate::{About, AnyGenerator, Edits, Generator, Key, State};

/// A state that is a [`Text`] and whatever follows from it.
pub trait Textual: State {
    /// Its files.
    fn text(&self) -> &Text;

    /// The successor that holds `text` in place of this state's.
    fn with_text(&self, text: Text) -> Self;

    /// Its strings and comments, in order. Brackets inside them do not count.
    fn literals(&self) -> Vec<Span> {
        Vec::new()
    }
}

impl Textual for Text {
    fn text(&self) -> &Text {
        self
    }

    fn with_text(&self, text: Text) -> Self {
        text
    }
}

/// Finds what may be cut out of a state. Cuts never conflict: a set removes all their bytes.
pub trait Rule<S>: Send + Sync + 'static {
    /// The spans that go together in one edit, such as `[Span; 2]` for a pair of brackets.
    type Cut: AsRef<[Span]> + 'static;

    /// See [`Generator::about`].
    fn about(&self) -> About;

    /// See [`Generator::edits`].
    fn cuts(&self, state: &Arc<S>) -> Edits<Self::Cut>;

    /// What to tell the user when `count` cuts have turned `before` into `after`.
    fn message(&self, count: usize, before: &Text, after: &Text) -> String;
}

/// The generator whose edits are the cuts of `rule`.
pub fn cutting<S: Textual>(rule: impl Rule<S>) -> AnyGenerator<S> {
    AnyGenerator::new(Cutting(rule, PhantomData))
}

struct Cutting<R, S>(R, PhantomData<S>);

impl<S: Textual, R: Rule<S>> Generator for Cutting<R, S> {
    type State = S;
    type Edit = R::Cut;

    fn about(&self) -> About {
        self.0.about()
    }

    fn edits(&self, state: &Arc<S>) -> Edits<R::Cut> {
        self.0.cuts(state)
    }

    fn apply(&self, state: &S, cuts: &[R::Cut]) -> Option<S> {
        Some(state.with_text(state.text().without(cuts.iter().flat_map(R::Cut::as_ref).copied())))
    }

    fn key(&self, state: &S, cut: &R::Cut) -> Key {
        Key::of(cut.as_ref().first().map(|span| state.text().origin(span.start)))
    }

    fn message(&self, cuts: &[R::Cut], before: &S, after: &S) -> String {
        self.0.message(cuts.len(), before.text(), after.text())
    }
}

/// Splits `regions` into pieces and lists them last first, since later text tends to depend on
/// earlier text. `length` measures the piece at the start of a slice that is not empty.
pub(super) fn pieces<S: Textual>(
    state: &Arc<S>,
    regions: impl Iterator<Item = Span>,
    length: impl Fn(&[u8]) -> usize + Send + Sync + 'static,
) -> Edits<[Span; 1]> {
    let mut starts = Vec::new();
    for mut rest in regions {
        while rest.start < rest.end {
            starts.push(rest.start);
            rest.start += length(&state.text()[rest]) as u32;
        }
    }
    let state = state.clone();
    Edits::from_fn(starts.len(), move |position| {
        let start = starts[starts.len() - 1 - position];
        [Span { start, end: start + length(state.text().rest_of_file(start)) as u32 }]
    })
}
