//! Adds detours to any strategy. A single edit of a [`Stage::Detour`] generator is evaluated even
//! if it does not make the state smaller. If it keeps the behaviour, an [`Excursion`] looks for a
//! net gain, and the strategy is told only whether there was one.

use std::rc::Rc;

use foldhash::HashMap;
use panga_formats::{Key, Stage, State};

use super::excursion::Excursion;
use super::{Generators, Outcome, Prepared, Strategy};
use crate::build::Bounds;
use crate::candidate::{Candidate, Selection};
use crate::snapshot::Snapshot;

/// A detour may double the size, and add this much more.
const SLACK: u64 = 64;
/// A detour that led nowhere is followed again once the state has shrunk to this share.
const RETRY_SHARE: f64 = 0.7;
/// Most steps of an excursion fail, so spare jobs are best spent on the next ones.
const EXCURSION_CHANCE: f64 = 0.05;

pub struct Detours<S> {
    inner: Rc<dyn Strategy<S>>,
    generators: Generators<S>,
    /// The detours that led nowhere, with the size of the state at the time.
    failed: Rc<HashMap<Key, u64>>,
    /// The search from the candidate of `inner`, which waits for its outcome meanwhile.
    excursion: Option<Excursion<S>>,
}

impl<S: State> Detours<S> {
    pub fn around(inner: Rc<dyn Strategy<S>>, generators: Generators<S>) -> Rc<dyn Strategy<S>> {
        if generators.iter().all(|generator| generator.about().stage != Stage::Detour) {
            return inner;
        }
        Rc::new(Self { inner, generators, failed: Rc::default(), excursion: None })
    }

    fn is_detour(&self, candidate: &Candidate<S>) -> bool {
        self.generators[candidate.generator()].about().stage == Stage::Detour
    }

    fn may_grow(&self, candidate: &Candidate<S>) -> bool {
        let Candidate::Edits(selection) = candidate else { return false };
        let size = self.current().size() as f64;
        let is_due = |&then: &u64| size < then as f64 * RETRY_SHARE;
        self.is_detour(candidate)
            && selection.chunk.len() == 1
            && self.failed.get(&candidate.key()).is_none_or(is_due)
    }

    /// The candidate of the inner strategy, if it is a detour that has not come to a net gain.
    fn open_detour(&self, successor: &Snapshot<S>) -> Option<Candidate<S>> {
        let is_gain = successor.is_smaller_than(self.current());
        self.inner.candidate().filter(|candidate| !is_gain && self.is_detour(candidate))
    }

    /// The inner strategy while it is at work.
    fn at_work(&self) -> Option<&dyn Strategy<S>> {
        self.excursion.is_none().then_some(&*self.inner)
    }
}

impl<S: State> Strategy<S> for Detours<S> {
    fn current(&self) -> &Rc<Snapshot<S>> {
        self.inner.current()
    }

    fn is_between_passes(&self) -> bool {
        self.inner.is_between_passes()
    }

    fn candidate(&self) -> Option<Candidate<S>> {
        self.excursion.as_ref().map(Excursion::candidate).or_else(|| self.inner.candidate())
    }

    fn round(&self) -> &[Prepared<S>] {
        self.inner.round()
    }

    fn is_repeating(&self) -> bool {
        self.inner.is_repeating()
    }

    fn bounds(&self, candidate: &Candidate<S>) -> Bounds {
        let bounds = self.inner.bounds(candidate);
        match &self.excursion {
            Some(excursion) => {
                let Bounds { id, measure, .. } = excursion.bounds();
                Bounds { id, measure, ..bounds }
            }
            None if self.may_grow(candidate) => {
                Bounds { measure: None, most_size: 2 * self.current().size() + SLACK, ..bounds }
            }
            // Without a measure, the size alone tells a detour from a gain.
            None if self.is_detour(candidate) && bounds.measure.is_none() => {
                Bounds { most_size: self.current().size().saturating_sub(1), ..bounds }
            }
            None => bounds,
        }
    }

    fn commits(&self, successor: &Snapshot<S>) -> bool {
        self.open_detour(successor).is_none() && self.inner.commits(successor)
    }

    fn assumed(&self) -> Vec<Key> {
        self.inner.assumed()
    }

    fn message(&self, candidate: &Candidate<S>, after: &S) -> String {
        self.inner.message(candidate, after)
    }

    fn after(&self, outcome: Outcome<S>) -> Rc<dyn Strategy<S>> {
        let (generators, mut failed) = (self.generators.clone(), self.failed.clone());
        let home = self.current();
        let excursion = match (&outcome, &self.excursion) {
            (Outcome::Present(state), _) if self.open_detour(state).is_none() => None,
            (Outcome::Present(state), None) => self
                .open_detour(state)
                .map(|detour| Excursion::begin(&generators, home, detour, state.clone())),
            (Outcome::Present(state), Some(excursion)) => {
                Some(excursion.after_success(&generators, home, state.clone()))
            }
            (Outcome::Rejected(_), Some(excursion)) => Some(excursion.after_failure(1)),
            (_, Some(excursion)) => Some(excursion.after_failure(0)),
            (_, None) => None,
        };
        let (inner, excursion) = match excursion {
            None => (self.inner.after(outcome), None),
            Some(excursion) if excursion.goes_on() => (self.inner.clone(), Some(excursion)),
            Some(_) => {
                let detour = self.inner.candidate().map(|detour| (detour.key(), home.size()));
                Rc::make_mut(&mut failed).extend(detour);
                (self.inner.after(Outcome::Rejected(home.clone())), None)
            }
        };
        Rc::new(Self { inner, generators, failed, excursion })
    }

    fn chance(&self, generator: usize) -> f64 {
        self.at_work().map_or(EXCURSION_CHANCE, |inner| inner.chance(generator))
    }

    fn generators_ahead(&self) -> Vec<(usize, f64)> {
        self.at_work().map(Strategy::generators_ahead).unwrap_or_default()
    }

    fn complete(&self, selection: Selection<S>) -> Candidate<S> {
        self.inner.complete(selection)
    }

    fn chunks_ahead(&self, generator: usize, limit: usize) -> Vec<Selection<S>> {
        self.inner.chunks_ahead(generator, limit)
    }
}
