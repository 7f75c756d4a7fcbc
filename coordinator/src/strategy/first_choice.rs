//! First-choice hill climbing: one edit a successor in shuffled order, the generators in turn, and
//! back to the first generator after every commit. A lazy generator keeps its own order.

use std::rc::Rc;

use panga_formats::State;

use super::shuffle::Shuffle;
use super::{Generators, Outcome, Strategy};
use crate::candidate::{Candidate, Selection};
use crate::snapshot::Snapshot;

pub struct FirstChoice<S> {
    generators: Generators<S>,
    current: Rc<Snapshot<S>>,
    seed: u64,
    commits: u64,
    /// The generator after the last lazy one that has ended on the current state.
    first: usize,
    /// How many edits have been tried on the current state, across generators from `first` on.
    tried: usize,
}

impl<S> FirstChoice<S> {
    pub fn new(generators: Generators<S>, original: Rc<Snapshot<S>>, seed: u64) -> Self {
        Self { generators, current: original, seed, commits: 0, first: 0, tried: 0 }
    }
}

impl<S: State> Strategy<S> for FirstChoice<S> {
    fn current(&self) -> &Rc<Snapshot<S>> {
        &self.current
    }

    fn candidate(&self) -> Option<Candidate<S>> {
        let mut index = self.tried;
        for generator in self.first..self.generators.len() {
            if let Some(item) = self.current.lazy_item(&self.generators, generator, index) {
                return Some(Candidate::Lazy(item));
            }
            let listing = self.current.listing(&self.generators, generator);
            let count = listing.edits.count();
            match Shuffle::new(count, self.seed, self.commits).get(index) {
                Some(edit) => {
                    return Some(Candidate::Edits(Selection::alone(listing, edit..edit + 1)));
                }
                None => index -= count,
            }
        }
        None
    }

    fn after(&self, outcome: Outcome<S>) -> Rc<dyn Strategy<S>> {
        let (current, commits, first, tried) = match outcome {
            Outcome::Present(state) => (state, self.commits + 1, 0, 0),
            Outcome::Ended => {
                let next = self.candidate().map_or(self.first, |last| last.generator() + 1);
                (self.current.clone(), self.commits, next, 0)
            }
            _ => (self.current.clone(), self.commits, self.first, self.tried + 1),
        };
        Rc::new(Self {
            generators: self.generators.clone(),
            seed: self.seed,
            current,
            commits,
            first,
            tried,
        })
    }
}
