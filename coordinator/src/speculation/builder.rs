//! Builds the candidates of large states on all cores, and each only once.
//!
//! The planner asks for candidates one at a time, as each may decide the next. So the builder
//! guesses which will follow, and makes them beside the one that is asked for. Nothing here can
//! change the search's path.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use foldhash::HashSet;
use panga_formats::{Key, State};

use crate::build::{Bounds, Built, Summary, Unfit, batch_size, in_parallel};
use crate::candidate::{Candidate, Chunk, Listing, halves};
use crate::chain::Pick;
use crate::strategy::Strategy;

/// A candidate of a smaller state is built in about the time that it takes to wake a thread.
const LEAST_BYTES: u64 = 32 << 10;
/// How many candidates are remembered, and how many chunks are looked at to find new ones.
const MOST_KNOWN: usize = 256;

/// Tells apart the candidates that are a chunk and its clean-ups, and keeps no state in memory.
struct Recipe<S> {
    listing: Weak<Listing<S>>,
    accepted: Arc<Vec<Chunk>>,
    chunk: Chunk,
    cleanups: Vec<Arc<HashSet<Key>>>,
    bounds: Bounds,
}

impl<S: State> Recipe<S> {
    fn of(candidate: &Candidate<S>, strategy: &dyn Strategy<S>) -> Option<Self> {
        let steps = if let Candidate::Chain(chain) = candidate { &chain.steps[..] } else { &[] };
        let cleanups = steps.iter().map(|step| match &step.pick {
            Pick::Except(keys) => Some(keys.clone()),
            Pick::At(_) | Pick::Keys(_) => None,
        });
        let selection = candidate.selection()?;
        Some(Self {
            listing: Arc::downgrade(&selection.listing),
            accepted: selection.accepted.clone(),
            chunk: selection.chunk.clone(),
            cleanups: cleanups.collect::<Option<_>>()?,
            bounds: strategy.bounds(candidate),
        })
    }
}

impl<S> PartialEq for Recipe<S> {
    fn eq(&self, other: &Self) -> bool {
        self.chunk == other.chunk
            && self.listing.ptr_eq(&other.listing)
            && self.bounds == other.bounds
            && self.cleanups.iter().map(Arc::as_ptr).eq(other.cleanups.iter().map(Arc::as_ptr))
            && self.accepted == other.accepted
    }
}

struct Known<S> {
    recipe: Recipe<S>,
    summary: Result<Summary, Unfit>,
    /// Until they are handed out, or the guess turns out to be wrong.
    files: Option<Vec<Bytes>>,
}

pub struct Builder<S> {
    /// The latest first.
    known: RefCell<VecDeque<Known<S>>>,
    /// How many candidates could be started now.
    pub free_slots: Cell<usize>,
}

impl<S: State> Builder<S> {
    pub fn new() -> Self {
        Self { known: RefCell::default(), free_slots: Cell::new(0) }
    }

    /// The successor of `candidate`, with its files unless they have been handed out before.
    pub fn build(
        &self,
        candidate: &Candidate<S>,
        strategy: &dyn Strategy<S>,
    ) -> Result<(Summary, Option<Vec<Bytes>>), Unfit> {
        let is_large = strategy.current().bytes >= LEAST_BYTES;
        let Some(recipe) = is_large.then(|| Recipe::of(candidate, strategy)).flatten() else {
            let Built { summary, files } = Built::of(candidate, &strategy.bounds(candidate))?;
            return Ok((summary, Some(files)));
        };
        let position = self.position(&recipe).unwrap_or_else(|| {
            self.build_batch(candidate, recipe, strategy);
            0
        });
        let known = &mut self.known.borrow_mut()[position];
        Ok((known.summary.clone()?, known.files.take()))
    }

    fn position(&self, recipe: &Recipe<S>) -> Option<usize> {
        self.known.borrow().iter().position(|known| known.recipe == *recipe)
    }

    /// Builds `first`, and beside it the new chunks of its generator in breadth-first order.
    fn build_batch(&self, first: &Candidate<S>, recipe: Recipe<S>, strategy: &dyn Strategy<S>) {
        let bytes = strategy.current().bytes;
        let size = batch_size(bytes).min(self.free_slots.get());
        let mut batch = vec![(first.clone(), recipe)];
        let mut ahead = VecDeque::new();
        if size > 1 {
            ahead.extend(strategy.chunks_ahead(first.generator(), MOST_KNOWN));
        }
        for _ in 0..MOST_KNOWN {
            let Some(selection) = ahead.pop_front().filter(|_| batch.len() < size) else { break };
            if selection.chunk.len() > 1 {
                ahead.extend(halves(&selection.chunk).map(|half| selection.with(half)));
            }
            let candidate = strategy.complete(selection);
            let is_new = |it: &Recipe<S>| *it != batch[0].1 && self.position(it).is_none();
            if let Some(recipe) = Recipe::of(&candidate, strategy).filter(is_new) {
                batch.push((candidate, recipe));
            }
        }

        let known = &mut *self.known.borrow_mut();
        known.truncate(MOST_KNOWN);
        known.iter_mut().skip(size).for_each(|stale| stale.files = None);
        let built = in_parallel(&batch, bytes, |(it, recipe)| Built::of(it, &recipe.bounds));
        for ((_, recipe), built) in batch.into_iter().zip(built).rev() {
            let (summary, files) = match built {
                Ok(Built { summary, files }) => (Ok(summary), Some(files)),
                Err(unfit) => (Err(unfit), None),
            };
            known.push_front(Known { recipe, summary, files });
        }
    }
}
