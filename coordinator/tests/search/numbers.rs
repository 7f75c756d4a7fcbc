//! A toy format: a list of numbers, with generators of several stages.

use std::sync::Arc;

use bytes::Bytes;
use panga_formats::{About, AnyGenerator, Edits, Generator, Key, Measure, ReadError, Stage, State};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbers(pub Vec<u16>);

impl State for Numbers {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(Self(files[0].chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect()))
    }

    fn write(&self) -> Vec<Bytes> {
        vec![self.0.iter().flat_map(|number| number.to_le_bytes()).collect()]
    }

    fn measure(&self) -> Option<Measure> {
        Some(Measure::new(self.0.len() as u64, [self.0.iter().copied().map(u64::from).sum()]))
    }
}

/// Has an edit for each position, which replaces the number there or removes it.
struct AtEach(&'static str, Stage, fn(&[u16], usize) -> Option<u16>);

impl Generator for AtEach {
    type State = Numbers;
    type Edit = usize;

    fn about(&self) -> About {
        About::new(self.0, self.1, "")
    }

    fn edits(&self, state: &Arc<Numbers>) -> Edits<usize> {
        (0..state.0.len()).collect()
    }

    fn apply(&self, state: &Numbers, edits: &[usize]) -> Option<Numbers> {
        let mut numbers: Vec<_> = state.0.iter().copied().map(Some).collect();
        for &at in edits {
            numbers[at] = self.2(&state.0, at);
        }
        let numbers: Vec<_> = numbers.into_iter().flatten().collect();
        (!numbers.is_empty()).then_some(Numbers(numbers))
    }

    fn key(&self, state: &Numbers, edit: &usize) -> Key {
        Key::of(state.0[*edit])
    }

    fn message(&self, edits: &[usize], _: &Numbers, _: &Numbers) -> String {
        format!("{} {edits:?}", self.0)
    }
}

pub fn remove() -> AnyGenerator<Numbers> {
    AnyGenerator::new(AtEach("remove", Stage::Coarse, |_, _| None))
}

/// Lowers each number by one, so the same edit is on offer again after a commit.
pub fn decrement() -> AnyGenerator<Numbers> {
    let lower = |numbers: &[u16], at: usize| Some(numbers[at].saturating_sub(1));
    AnyGenerator::new(AtEach("decrement", Stage::Fine, lower))
}

pub fn all_generators() -> Vec<AnyGenerator<Numbers>> {
    vec![
        remove(),
        AnyGenerator::new(AtEach("halve", Stage::Fine, |numbers, at| Some(numbers[at] / 2))),
        // Some of its successors are larger, and must be skipped.
        AnyGenerator::new(AtEach("copy-first", Stage::Quadratic, |numbers, _| Some(numbers[0]))),
        AnyGenerator::new(AtEach("make-even", Stage::Polish, |numbers, at| Some(numbers[at] & !1))),
    ]
}
