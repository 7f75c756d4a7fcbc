//! Lets runs of successes grow, whatever generators they come from. Where several candidates in a
//! row are likely to succeed, all but the last are assumed to, and only the last is evaluated. If
//! that fails, the strategy goes back and takes them one at a time.

use std::rc::Rc;

use panga_formats::{Key, Stage, State};

use super::{Generators, Outcome, Strategy};
use crate::build::{Bounds, Built};
use crate::candidate::{Candidate, Selection};
use crate::snapshot::Snapshot;

/// A batch grows for as long as it has this chance of success. Bolder ones save hardly any calls,
/// and make the search's path hard to predict.
const LEAST_CHANCE: f64 = 0.7;
/// A generator's own success rate counts for this many calls, against the successes in a row.
const RATE_WEIGHT: f64 = 4.0;
/// Each state of a batch is parsed and kept in memory, which does not pay for larger ones.
const MOST_BYTES: u64 = 256 << 10;
const MOST_ASSUMED: usize = 16;

pub struct Batching<S> {
    generators: Generators<S>,
    /// The strategy after the real verdicts and the assumed successes. The next candidate is its own.
    ahead: Rc<dyn Strategy<S>>,
    assumed: Vec<Rc<Assumed<S>>>,
    /// How many candidates have succeeded since the last failure.
    streak: usize,
    /// How many of the next candidates are evaluated in any case.
    unbatched: usize,
}

/// A candidate that is assumed to succeed.
struct Assumed<S> {
    /// The strategy whose candidate it is.
    before: Rc<dyn Strategy<S>>,
    key: Key,
    chance: f64,
    message: String,
}

impl<S: State> Batching<S> {
    pub fn new(inner: Rc<dyn Strategy<S>>, generators: Generators<S>) -> Self {
        Self { generators, ahead: inner, assumed: Vec::new(), streak: 0, unbatched: 0 }
    }

    /// The strategy after the real verdicts alone.
    fn confirmed(&self) -> &Rc<dyn Strategy<S>> {
        self.assumed.first().map_or(&self.ahead, |first| &first.before)
    }

    /// The chance of the next candidate, or zero if it cannot be part of a batch.
    fn next_chance(&self) -> f64 {
        let state = self.ahead.current();
        let is_sure_to_shrink = |candidate: &Candidate<S>| {
            state.measure.is_some()
                && !candidate.may_keep_measure()
                && self.generators[candidate.generator()].about().stage != Stage::Detour
        };
        let chance = |candidate: Candidate<S>| {
            let (rate, streak) = (self.ahead.chance(candidate.generator()), self.streak as f64);
            (rate * RATE_WEIGHT + streak) / (RATE_WEIGHT + streak)
        };
        self.ahead.candidate().filter(is_sure_to_shrink).map_or(0.0, chance)
    }

    /// Whether the batch is still likely with further candidates of this chance.
    fn has_room_for(&self, chance: f64) -> bool {
        self.assumed.iter().map(|it| it.chance).product::<f64>() * chance >= LEAST_CHANCE
    }

    /// Whether the next candidate leaves room for another like it.
    fn assumes_next(&self) -> bool {
        let chance = self.next_chance();
        self.unbatched == 0
            && self.assumed.len() < MOST_ASSUMED
            && self.ahead.current().bytes <= MOST_BYTES
            && self.has_room_for(chance * chance)
    }

    fn assume(&mut self, candidate: Candidate<S>) -> Outcome<S> {
        match Built::of(&candidate, &self.ahead.bounds(&candidate)) {
            Ok(built) => {
                let successor = Rc::new(Snapshot::of(candidate.clone(), built.summary));
                let message = self.ahead.message(&candidate, &successor.state());
                let (before, chance) = (self.ahead.clone(), self.next_chance());
                self.assumed.push(Rc::new(Assumed {
                    before,
                    key: candidate.key(),
                    chance,
                    message,
                }));
                Outcome::Present(successor)
            }
            Err(unfit) => unfit.into(),
        }
    }

    /// Takes the outcome of a candidate that was not assumed to succeed.
    fn advance(&mut self, outcome: Outcome<S>) {
        let is_last = self.unbatched > 0;
        match outcome {
            Outcome::Present(_) => {
                self.streak += self.assumed.drain(..).count() + 1;
                self.unbatched = self.unbatched.saturating_sub(1);
            }
            Outcome::Rejected(_) if self.assumed.is_empty() => {
                (self.streak, self.unbatched) = (0, 0)
            }
            Outcome::Skipped | Outcome::Deferred if !is_last => {}
            _ if self.assumed.is_empty() => {}
            _ => {
                self.ahead = self.confirmed().clone();
                self.unbatched = self.assumed.drain(..).count() + 1;
                return;
            }
        }
        self.ahead = self.ahead.after(outcome);
    }
}

impl<S: State> Strategy<S> for Batching<S> {
    fn current(&self) -> &Rc<Snapshot<S>> {
        self.confirmed().current()
    }

    fn is_between_passes(&self) -> bool {
        self.ahead.is_between_passes() || self.assumes_next()
    }

    fn candidate(&self) -> Option<Candidate<S>> {
        self.ahead.candidate().filter(|_| !self.assumes_next())
    }

    fn bounds(&self, candidate: &Candidate<S>) -> Bounds {
        self.ahead.bounds(candidate)
    }

    fn assumed(&self) -> Vec<Key> {
        self.assumed.iter().map(|it| it.key).collect()
    }

    fn message(&self, candidate: &Candidate<S>, after: &S) -> String {
        let earlier = self.assumed.iter().map(|it| it.message.clone());
        Vec::from_iter(earlier.chain([self.ahead.message(candidate, after)])).join(" ")
    }

    fn after(&self, outcome: Outcome<S>) -> Rc<dyn Strategy<S>> {
        let (generators, ahead) = (self.generators.clone(), self.ahead.clone());
        let mut next = Self { generators, ahead, assumed: self.assumed.clone(), ..*self };
        match self.ahead.candidate().filter(|_| self.assumes_next()) {
            Some(candidate) => next.ahead = self.ahead.after(next.assume(candidate)),
            None => next.advance(outcome),
        }
        // Where nothing likely follows an assumed success, that one ends the batch.
        if next.unbatched == 0
            && !next.ahead.is_between_passes()
            && !next.has_room_for(next.next_chance())
            && let Some(last) = next.assumed.pop()
        {
            (next.ahead, next.unbatched) = (last.before.clone(), 1);
        }
        Rc::new(next)
    }

    fn chance(&self, generator: usize) -> f64 {
        self.ahead.chance(generator) * self.assumed.iter().map(|it| it.chance).product::<f64>()
    }

    fn generators_ahead(&self) -> Vec<(usize, f64)> {
        self.ahead.generators_ahead()
    }

    fn complete(&self, selection: Selection<S>) -> Candidate<S> {
        self.ahead.complete(selection)
    }

    fn chunks_ahead(&self, generator: usize, limit: usize) -> Vec<Selection<S>> {
        self.ahead.chunks_ahead(generator, limit)
    }
}
