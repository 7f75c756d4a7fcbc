//! What a generator has gained so far, and the gain per evaluation to expect of it from here on.
//!
//! The constants only order the work. They were chosen with `bench/tune.py`, and changing
//! one changes which minimal result a run ends at, but not that it is minimal.

use std::rc::Rc;

use panga_formats::Stage;

use super::groups::{Group, Plan, Remembered};
use crate::candidate::Listing;
use crate::snapshot::ContentId;
use crate::strategy::priors::{LEAST_GAIN, SMALL_GAIN, removes_little, untried_chance};

/// How much of a success rate survives each further evaluation.
const DECAY: f64 = 0.9;
/// The share of a state that all edits of an untried generator are taken to remove.
const UNTRIED_SHARE: f64 = 0.3;
/// The chance that an edit which failed alone succeeds once nearly all of the state has gone.
const RETRY_CHANCE: f64 = 0.2;
/// Below this success rate, halving a group of up to [`SMALL_GROUP`] edits costs more than it saves.
const MOSTLY_NEEDED: f64 = 0.2;
const SMALL_GROUP: usize = 4;

/// Sums in which each evaluation counts less than the next.
#[derive(Clone, Copy, Default)]
struct Recent {
    evaluations: f64,
    successes: f64,
    edits: f64,
    /// What the candidates would have removed had they all succeeded.
    removed: f64,
}

#[derive(Clone)]
pub struct Statistics {
    stage: Stage,
    remembered: Option<Rc<Remembered>>,
    /// The edits in each of the next chunks, over the state's size, since other generators take
    /// edits away as it shrinks. Zero when a new sweep is next.
    granularity: f64,
    recent: Recent,
    /// The state on which the latest sweep of single edits began.
    sweep_began: Option<ContentId>,
    /// The size of the state when the edits that have failed alone began to be tried.
    singles_began: u64,
    /// Where a lazy generator goes on, as long as the state stays the same.
    next_item: usize,
    /// Whether an edit has been deferred since the latest sweep began.
    has_deferred: bool,
}

impl Statistics {
    pub fn new(stage: Stage) -> Self {
        let recent = Recent::default();
        Self {
            stage,
            remembered: None,
            granularity: 0.0,
            recent,
            sweep_began: None,
            singles_began: 0,
            next_item: 0,
            has_deferred: false,
        }
    }

    /// Whether every single edit has failed on this very state.
    pub fn is_exhausted(&self, state: ContentId) -> bool {
        self.granularity == 0.0 && self.sweep_began == Some(state)
    }

    /// Whether it has finished a pass.
    pub fn has_run(&self) -> bool {
        self.remembered.is_some()
    }

    /// Whether a sweep of single edits has begun on this very state.
    pub fn is_sweeping(&self, state: ContentId) -> bool {
        self.sweep_began == Some(state)
    }

    pub fn has_deferred(&self) -> bool {
        self.has_deferred
    }

    pub fn defer(&mut self) {
        self.has_deferred = true;
    }

    /// Makes it sweep again if it has deferred an edit.
    pub fn admit_deferred(&mut self) {
        if std::mem::take(&mut self.has_deferred) {
            self.sweep_began = None;
        }
    }

    /// Counts the evaluation of a chunk of `edits` that would gain `removed`.
    pub fn count(&mut self, edits: usize, removed: f64, success: bool) {
        let recent = self.recent;
        self.recent = Recent {
            evaluations: recent.evaluations * DECAY + 1.0,
            successes: recent.successes * DECAY + f64::from(success),
            // Chunks halve from pass to pass, and the latest say most about the next.
            edits: recent.edits / 2.0 + edits as f64,
            removed: recent.removed / 2.0 + removed,
        };
    }

    pub fn success_rate(&self) -> f64 {
        (self.recent.successes + untried_chance(self.stage)) / (self.recent.evaluations + 1.0)
    }

    /// The expected gain of an evaluation in this generator's next pass, on a state of `size`.
    pub fn expected_gain(&self, size: u64) -> f64 {
        let size = size.max(1) as f64;
        if self.recent.evaluations == 0.0 {
            let gain = if removes_little(self.stage) { SMALL_GAIN } else { UNTRIED_SHARE * size };
            return gain * self.success_rate();
        }
        if self.granularity > 0.0 {
            return self.gain(self.granularity * size).min(size) * self.success_rate();
        }
        // Every edit has failed before, so it all depends on how much has changed since.
        let shrunk = 1.0 - size / (self.singles_began as f64).max(size);
        let chance = (shrunk + 0.001).sqrt() * self.success_rate() + shrunk * shrunk * RETRY_CHANCE;
        self.gain(1.0).min(size) * chance
    }

    /// The expected gain of a chunk of `edits` in the pass under way.
    pub fn expected_gain_of(&self, edits: usize, size: u64) -> f64 {
        self.gain(edits as f64).min(size.max(1) as f64) * self.success_rate()
    }

    fn gain(&self, edits: f64) -> f64 {
        (self.recent.removed / self.recent.edits.max(1.0)).max(LEAST_GAIN) * edits.max(1.0)
    }

    /// The groups of the next pass, and whether it is a new sweep.
    pub fn groups_in<S>(&self, listing: &Listing<S>, state: ContentId) -> (Vec<Group>, bool) {
        let edits = 0..listing.edits.count();
        // Quadratic edits are too many to have keys, so a sweep resumes only on the same state.
        let mut groups = match (&self.remembered, self.stage) {
            (Some(old), Stage::Quadratic) if self.sweep_began == Some(state) => old.groups.clone(),
            (_, Stage::Quadratic) => Vec::new(),
            (Some(old), _) => old.groups_in(listing),
            (None, _) => vec![Group { edits: edits.clone(), plan: Plan::Whole }],
        };
        if groups.iter().all(|group| group.granularity() == 0) {
            return (vec![Group { edits, plan: Plan::Singly }], true);
        }
        if self.success_rate() < MOSTLY_NEEDED {
            for group in &mut groups {
                if group.plan == Plan::Halves && group.edits.len() <= SMALL_GROUP {
                    group.plan = Plan::Singly;
                }
            }
        }
        (groups, false)
    }

    /// Notes the state on which a pass begins.
    pub fn begin(&mut self, state: ContentId, size: u64, sweep: bool) {
        if sweep {
            (self.sweep_began, self.has_deferred) = (Some(state), false);
        }
        let is_bisecting =
            self.remembered.is_none() || (self.granularity * size as f64).round() > 1.0;
        if sweep || is_bisecting {
            self.singles_began = size;
        }
    }

    /// Notes the state on which a lazy generator takes its turn, and returns where it goes on.
    pub fn begin_lazy(&mut self, state: ContentId, size: u64) -> usize {
        if self.sweep_began != Some(state) {
            (self.sweep_began, self.singles_began, self.next_item) = (Some(state), size, 0);
        }
        self.next_item
    }

    /// Ends a lazy generator's turn on a state of `size`. Without a `next` item its list has ended.
    pub fn end_lazy(&mut self, next: Option<usize>, size: u64) {
        self.granularity = f64::from(next.is_some()) / size.max(1) as f64;
        self.next_item = next.unwrap_or(0);
    }

    /// Keeps what a pass has learnt. It ended on a state of `size`.
    pub fn end<S>(&mut self, listing: &Listing<S>, groups: Vec<Group>, size: u64) {
        let granularity = groups.iter().map(Group::granularity).max().unwrap_or(0);
        self.granularity = granularity as f64 / size.max(1) as f64;
        let keys = if self.stage == Stage::Quadratic { [].into() } else { listing.keys().clone() };
        self.remembered = Some(Rc::new(Remembered { keys, groups }));
    }
}
