//! Strategies are pure state machines: each names its next candidate and takes the verdict.
//! They never see a clock or the number of workers, so any branch of their future can be played.

mod adaptive;
mod batching;
mod cleanups;
mod deferral;
mod detours;
mod excursion;
mod first_choice;
mod matching;
mod priors;
mod shuffle;
mod wide;

use std::rc::Rc;

use panga_formats::{AnyGenerator, Key, State};
use serde::{Deserialize, Serialize};

use crate::SearchOptions;
use crate::build::{Bounds, Unfit};
use crate::candidate::{Candidate, Selection};
use crate::snapshot::Snapshot;

/// Raised whenever a strategy comes to try candidates in another order, so that a resumed run knows
/// that a replay may not lead to its result.
pub const SEARCH_VERSION: u32 = 3;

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

/// The strategy that `options` ask for, before its first candidate.
pub fn start<S: State>(
    options: SearchOptions,
    generators: Generators<S>,
    original: Rc<Snapshot<S>>,
) -> Rc<dyn Strategy<S>> {
    let (all, seed) = (generators.clone(), options.seed);
    let strategy: Rc<dyn Strategy<S>> = match (options.width, options.strategy) {
        (Some(width), _) => Rc::new(wide::Wide::new(all, original, width.get() as usize, seed)),
        (None, StrategyKind::Adaptive) => {
            let adaptive = Rc::new(adaptive::Adaptive::new(all.clone(), original));
            Rc::new(batching::Batching::new(adaptive, all))
        }
        (None, StrategyKind::FirstChoice) => {
            Rc::new(first_choice::FirstChoice::new(all, original, seed))
        }
    };
    detours::Detours::around(strategy, generators)
}

type Generators<S> = Rc<[AnyGenerator<S>]>;

/// A candidate that is known to be worth an evaluation.
pub struct Prepared<S> {
    pub candidate: Candidate<S>,
    pub successor: Rc<Snapshot<S>>,
}

/// What became of a candidate.
pub enum Outcome<S> {
    /// It was invalid or no smaller, and was not evaluated.
    Skipped,
    /// It was too costly or degenerate for now, and was not evaluated.
    Deferred,
    /// It did not show the behaviour.
    Rejected(Rc<Snapshot<S>>),
    /// There is no such candidate: its lazy list has ended before it.
    Ended,
    /// It showed the behaviour, and is the new state if the strategy [said so](Strategy::commits).
    Present(Rc<Snapshot<S>>),
}

impl<S> From<Unfit> for Outcome<S> {
    fn from(unfit: Unfit) -> Self {
        match unfit {
            Unfit::Useless => Self::Skipped,
            Unfit::Deferred => Self::Deferred,
        }
    }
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

    /// The candidates whose verdicts it will need whatever they are, its next one first. Only a
    /// strategy that works in rounds has any.
    fn round(&self) -> &[Prepared<S>] {
        &[]
    }

    /// Whether it has had the verdict on its candidate before, and names it again to commit it.
    fn is_repeating(&self) -> bool {
        false
    }

    /// What the successor of `candidate` has to meet to be evaluated.
    fn bounds(&self, _candidate: &Candidate<S>) -> Bounds {
        self.current().bounds()
    }

    /// Whether the successor of its candidate is committed if it shows the behaviour.
    fn commits(&self, _successor: &Snapshot<S>) -> bool {
        true
    }

    /// The keys of the candidates that its next one includes, as it assumes that they succeed.
    fn assumed(&self) -> Vec<Key> {
        Vec::new()
    }

    /// What to tell the user when its `candidate` is committed, and gives the state `after`.
    fn message(&self, candidate: &Candidate<S>, after: &S) -> String
    where
        S: State,
    {
        candidate.message(&self.current().state(), after)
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

    /// The candidate that it would make of a chunk.
    fn complete(&self, selection: Selection<S>) -> Candidate<S> {
        Candidate::Edits(selection)
    }

    /// Up to `limit` chunks that `generator` will try next, each on the current state. Where one
    /// fails, its halves follow.
    fn chunks_ahead(&self, _generator: usize, _limit: usize) -> Vec<Selection<S>> {
        Vec::new()
    }
}
