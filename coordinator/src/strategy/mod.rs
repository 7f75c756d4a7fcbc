//! Strategies are pure state machines: each names its next candidate and takes the verdict.
//! They never see a clock or the number of workers, so any branch of their future can be played.

mod adaptive;
mod detours;
mod excursion;
mod first_choice;
mod priors;
mod shuffle;

use std::rc::Rc;

use panga_formats::{AnyGenerator, State};
use serde::{Deserialize, Serialize};

use crate::build::Bounds;
use crate::candidate::{Candidate, Selection};
use crate::snapshot::Snapshot;

/// Raised whenever a strategy comes to try candidates in another order, so that a resumed run knows
/// that a replay may not lead to its result.
pub const SEARCH_VERSION: u32 = 2;

/// How the search chooses candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StrategyKind {
    /// Many edits at once, halved on failure, from the generator that promises most.
    #[default]
    Adaptive,
    /// One edit at a time in shuffled order, back to the first generator after every commit.
    FirstChoice,
}

impl StrategyKind {
    pub(crate) fn start<S: State>(
        self,
        generators: Generators<S>,
        original: Rc<Snapshot<S>>,
        seed: u64,
    ) -> Rc<dyn Strategy<S>> {
        let strategy: Rc<dyn Strategy<S>> = match self {
            Self::Adaptive => Rc::new(adaptive::Adaptive::new(generators.clone(), original)),
            Self::FirstChoice => {
                Rc::new(first_choice::FirstChoice::new(generators.clone(), original, seed))
            }
        };
        detours::Detours::around(strategy, generators)
    }
}

type Generators<S> = Rc<[AnyGenerator<S>]>;

/// What became of a candidate.
pub enum Outcome<S> {
    /// It was invalid or no smaller, and was not evaluated.
    Skipped,
    /// It did not show the behaviour, and would have lowered the size to this.
    Rejected { size: u64 },
    /// There is no such candidate: its lazy list has ended before it.
    Ended,
    /// It showed the behaviour, and is the new state if the strategy [said so](Strategy::commits).
    Present(Rc<Snapshot<S>>),
}

pub trait Strategy<S> {
    /// The last state committed.
    fn current(&self) -> &Rc<Snapshot<S>>;

    /// Whether it has yet to list the edits for its next candidate, which it does after
    /// [`Outcome::Skipped`]. That is a step of its own, so that the state on which the last edits
    /// were listed can leave memory first.
    fn is_between_passes(&self) -> bool {
        false
    }

    /// What to evaluate next. There is nothing between passes and when the search is over.
    fn candidate(&self) -> Option<Candidate<S>>;

    /// What the successor of `candidate` has to meet to be evaluated.
    fn bounds(&self, _candidate: &Candidate<S>) -> Bounds {
        self.current().bounds()
    }

    /// Whether the successor of its candidate is committed if it shows the behaviour.
    fn commits(&self, _successor: &Snapshot<S>) -> bool {
        true
    }

    /// The strategy once its candidate has had this outcome.
    fn after(&self, outcome: Outcome<S>) -> Rc<dyn Strategy<S>>;

    /// A guess at the probability that a candidate of `generator` shows the behaviour.
    fn chance(&self, _generator: usize) -> f64 {
        0.3
    }

    /// The generators with work left, the one at work first, each with a guess at its share of the
    /// next evaluations.
    fn generators_ahead(&self) -> Vec<(usize, f64)> {
        Vec::new()
    }

    /// Up to `limit` chunks that `generator` will try next, each on the current state. Where one
    /// fails, its halves follow.
    fn chunks_ahead(&self, _generator: usize, _limit: usize) -> Vec<Selection<S>> {
        Vec::new()
    }
}
