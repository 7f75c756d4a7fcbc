//! A cut often leaves parts that nothing needs any more. Strategies remove those in the same
//! candidate, which saves a call for the clean-up and many for cuts of those parts.

use std::sync::Arc;

use panga_formats::{AnyGenerator, Key};

use crate::build::Summary;
use crate::chain::{Pick, Step};

/// A clean-up parses and analyses each candidate, which on larger states would hold up the workers.
const MOST_BYTES: u64 = 1 << 20;

/// The positions of the generators that clean up after cuts of `state`.
pub fn all<S>(generators: &[AnyGenerator<S>], state: &Summary) -> impl Iterator<Item = usize> {
    let affordable = if state.bytes <= MOST_BYTES { generators.len() } else { 0 };
    (0..affordable).filter(|&index| generators[index].about().is_cleanup)
}

/// Applies all edits of `generator` other than those with the keys `kept`.
pub fn step<S>(generator: &AnyGenerator<S>, kept: impl IntoIterator<Item = Key>) -> Step<S> {
    Step { generator: generator.clone(), pick: Pick::Except(Arc::new(kept.into_iter().collect())) }
}
