//! The adaptive strategy. Each generator bisects its edits breadth first and then sweeps them one
//! by one; the turn goes to whichever promises the largest gain for an evaluation.

mod groups;
mod pass;
mod statistics;

use std::rc::Rc;

use panga_formats::{Stage, State};

use self::groups::Group;
use self::pass::Pass;
use self::statistics::Statistics;
use super::deferral::Deferral;
use super::{Generators, Outcome, Strategy, cleanups, priors};
use crate::build::Bounds;
use crate::candidate::{Candidate, Chunk, LazyItem, Selection};
use crate::chain::Step;
use crate::snapshot::Snapshot;

/// A pass is left unfinished only for a generator that promises this many times as much.
const SWITCH_FACTOR: f64 = 3.0;

pub struct Adaptive<S> {
    generators: Generators<S>,
    current: Rc<Snapshot<S>>,
    statistics: Vec<Statistics>,
    /// `None` between passes and when the search is over.
    turn: Option<Turn<S>>,
    deferral: Deferral,
    /// The clean-ups that go on top of the candidates of the pass.
    cleanups: Rc<[Step<S>]>,
}

/// The generator that is at work, and how far it has got.
enum Turn<S> {
    Edits(Pass<S>),
    Lazy(LazyItem<S>),
}

impl<S: State> Adaptive<S> {
    pub fn new(generators: Generators<S>, original: Rc<Snapshot<S>>) -> Self {
        let statistics =
            generators.iter().map(|each| Statistics::new(each.about().stage)).collect();
        let deferral = Deferral::new(&original);
        Self {
            generators,
            current: original,
            statistics,
            turn: None,
            deferral,
            cleanups: Rc::new([]),
        }
    }

    /// The generators that have work left, with what they promise, the next one first.
    fn ranking(&self) -> Vec<(usize, f64)> {
        let mut ranking: Vec<_> = (self.statistics.iter().enumerate())
            .filter(|(_, each)| !each.is_exhausted(self.current.id))
            .map(|(generator, each)| (generator, each.expected_gain(self.current.size())))
            .collect();
        let is_fallback = |generator: usize| self.generators[generator].about().is_fallback;
        let has_fallen_back =
            (0..self.generators.len()).any(|it| is_fallback(it) && self.statistics[it].has_run());
        if !has_fallen_back && ranking.iter().any(|&(generator, _)| !is_fallback(generator)) {
            ranking.retain(|&(generator, _)| !is_fallback(generator));
        }
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranking
    }

    /// Applies the edits of clean-ups that are new, and so follow from a cut. Those that the
    /// current state has already may well be needed.
    fn new_cleanups(&self) -> Rc<[Step<S>]> {
        let old = |index| self.current.listing(&self.generators, index).keys().to_vec();
        let all = cleanups::all(&self.generators, &self.current);
        all.map(|index| cleanups::step(&self.generators[index], old(index))).collect()
    }

    fn begin_pass(&mut self) {
        if self.ranking().is_empty() {
            self.deferral.relax();
            self.statistics.iter_mut().for_each(Statistics::admit_deferred);
        }
        while let Some(&(generator, _)) = self.ranking().first() {
            if let Some(first) = self.current.lazy_item(&self.generators, generator, 0) {
                let next =
                    self.statistics[generator].begin_lazy(self.current.id, self.current.size());
                self.turn = Some(Turn::Lazy(first.at(next)));
                return;
            }
            let listing = self.current.listing(&self.generators, generator);
            let (groups, sweep) = self.statistics[generator].groups_in(&listing, self.current.id);
            self.statistics[generator].begin(self.current.id, self.current.size(), sweep);
            let pass = Pass::new(listing, groups);
            if pass.chunk().is_some() {
                // A sweep may be the last, which has to try each edit as it is.
                let is_sweep = self.statistics[generator].is_sweeping(self.current.id);
                self.cleanups = if is_sweep { Rc::new([]) } else { self.new_cleanups() };
                self.turn = Some(Turn::Edits(pass));
                return;
            }
            self.end_pass(&pass);
        }
    }

    fn end_pass(&mut self, pass: &Pass<S>) {
        let (mut groups, ahead) = pass.groups();
        groups.extend(ahead);
        self.statistics[pass.listing.generator].end(&pass.listing, groups, self.current.size());
    }

    /// Whether another generator promises far more than the next `edits` of `generator`.
    fn is_outranked(&self, generator: usize, edits: usize) -> bool {
        let own = self.statistics[generator].expected_gain_of(edits, self.current.size());
        let outdoes =
            |&(other, gain): &(usize, f64)| other != generator && gain > own * SWITCH_FACTOR;
        self.ranking().iter().any(outdoes)
    }

    /// Counts the outcome of a chunk of `edits`. Returns whether it was committed, if it was evaluated.
    fn count(&mut self, generator: usize, edits: usize, outcome: Outcome<S>) -> Option<bool> {
        let (successor, committed) = match outcome {
            Outcome::Skipped | Outcome::Ended => return None,
            Outcome::Deferred => {
                self.statistics[generator].defer();
                return None;
            }
            Outcome::Rejected(successor) => (successor, false),
            Outcome::Present(successor) => (successor, true),
        };
        self.statistics[generator].count(edits, priors::gain(&self.current, &successor), committed);
        self.deferral.evaluated(&successor);
        if committed {
            self.deferral.committed(&successor);
            self.current = successor;
        }
        Some(committed)
    }

    fn advance_pass(&mut self, mut pass: Pass<S>, outcome: Outcome<S>) {
        let generator = pass.listing.generator;
        let committed = self.count(generator, pass.chunk().map_or(0, |it| it.len()), outcome);
        pass.advance(committed == Some(true));
        // A skipped candidate cost nothing, and is no reason to turn to another generator.
        let goes_on = |chunk: Chunk| {
            committed.is_none() || !pass.can_pause() || !self.is_outranked(generator, chunk.len())
        };
        // The state after a detour may hold other edits than those of the pass.
        let has_left_base =
            committed == Some(true) && self.generators[generator].about().stage == Stage::Detour;
        if !has_left_base && pass.chunk().is_some_and(goes_on) {
            self.turn = Some(Turn::Edits(pass));
        } else {
            self.end_pass(&pass);
        }
    }

    fn advance_lazy(&mut self, item: &LazyItem<S>, outcome: Outcome<S>) {
        let next = (!matches!(outcome, Outcome::Ended)).then_some(item.position + 1);
        // A lazy successor cannot be added to another, so a commit ends the turn.
        let committed = self.count(item.generator, 1, outcome);
        let goes_on = committed.is_none_or(|yes| !yes && !self.is_outranked(item.generator, 1));
        match next {
            Some(next) if goes_on => self.turn = Some(Turn::Lazy(item.at(next))),
            _ => self.statistics[item.generator].end_lazy(next, self.current.size()),
        }
    }
}

impl<S: State> Strategy<S> for Adaptive<S> {
    fn current(&self) -> &Rc<Snapshot<S>> {
        &self.current
    }

    fn is_between_passes(&self) -> bool {
        let is_done =
            |each: &Statistics| each.is_exhausted(self.current.id) && !each.has_deferred();
        self.turn.is_none() && !self.statistics.iter().all(is_done)
    }

    fn candidate(&self) -> Option<Candidate<S>> {
        Some(match self.turn.as_ref()? {
            Turn::Edits(pass) => self.complete(pass.selection(pass.chunk()?)),
            Turn::Lazy(item) => Candidate::Lazy(item.at(item.position)),
        })
    }

    fn complete(&self, selection: Selection<S>) -> Candidate<S> {
        Candidate::Edits(selection).then(self.cleanups.iter().cloned())
    }

    fn bounds(&self, _: &Candidate<S>) -> Bounds {
        self.deferral.bounds(&self.current)
    }

    fn after(&self, outcome: Outcome<S>) -> Rc<dyn Strategy<S>> {
        let mut next = Self {
            generators: self.generators.clone(),
            current: self.current.clone(),
            statistics: self.statistics.clone(),
            turn: None,
            cleanups: self.cleanups.clone(),
            ..*self
        };
        match &self.turn {
            None => next.begin_pass(),
            Some(Turn::Edits(pass)) => next.advance_pass(pass.clone(), outcome),
            Some(Turn::Lazy(item)) => next.advance_lazy(item, outcome),
        }
        Rc::new(next)
    }

    fn chance(&self, generator: usize) -> f64 {
        self.statistics[generator].success_rate()
    }

    fn generators_ahead(&self) -> Vec<(usize, f64)> {
        let Some(next) = self.candidate() else { return Vec::new() };
        let (at_work, edits) = (next.generator(), next.selection().map_or(1, |it| it.chunk.len()));
        let own =
            self.statistics[at_work].expected_gain_of(edits, self.current.size()) * SWITCH_FACTOR;
        let mut ahead = vec![(at_work, own)];
        ahead.extend(self.ranking().into_iter().filter(|&(other, _)| other != at_work));
        let total: f64 = ahead.iter().map(|(_, gain)| gain).sum();
        ahead.into_iter().map(|(generator, gain)| (generator, gain / total)).collect()
    }

    fn chunks_ahead(&self, generator: usize, limit: usize) -> Vec<Selection<S>> {
        if let Some(Turn::Edits(pass)) = &self.turn
            && pass.listing.generator == generator
        {
            let (behind, ahead) = pass.groups();
            let chunks = ahead.iter().chain(&behind).flat_map(Group::chunks);
            return chunks.take(limit).map(|chunk| pass.selection(chunk)).collect();
        }
        let listing = self.current.listing(&self.generators, generator);
        let (groups, _) = self.statistics[generator].groups_in(&listing, self.current.id);
        let chunks = groups.iter().flat_map(Group::chunks);
        chunks.take(limit).map(|chunk| Selection::alone(listing.clone(), chunk)).collect()
    }
}
