//! The bounded search from a detour. It tries single edits, the most promising first, and favours
//! those that the detour has made possible: the others have mostly been tried without it.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use panga_formats::{Key, Stage, State};

use super::Generators;
use super::priors::{LEAST_GAIN, untried_chance};
use crate::build::{Bounds, Built, in_parallel};
use crate::candidate::{Candidate, Selection};
use crate::chain::{Pick, Step};
use crate::snapshot::Snapshot;

/// An excursion ends after this many failures in a row, or this many evaluations in all.
const MOST_FAILURES: u32 = 10;
const MOST_EVALUATIONS: u32 = 40;
/// The chance of an edit that was possible before the detour, against that of a new one.
const OLD_EDIT: f64 = 0.1;
/// To learn their gains, this many edits are applied, or as many as make this many bytes.
const MOST_MEASURED: u64 = 256;
const MEASURED_BYTES: u64 = 16 << 20;

pub struct Excursion<S> {
    /// The detour, and the steps that have succeeded since.
    path: Candidate<S>,
    /// Where they lead.
    state: Rc<Snapshot<S>>,
    /// The edits on `state`, the most promising first.
    steps: Rc<[(Key, Step<S>)]>,
    next: usize,
    failed: Rc<HashSet<Key>>,
    failures: u32,
    evaluations: u32,
}

impl<S: State> Excursion<S> {
    /// The search from `state`, which `path` has made of `home`.
    pub fn begin(
        generators: &Generators<S>,
        home: &Snapshot<S>,
        path: Candidate<S>,
        state: Rc<Snapshot<S>>,
    ) -> Self {
        let steps = ranked_steps(generators, home, &state, &HashSet::default());
        Self { path, state, steps, next: 0, failed: Rc::default(), failures: 0, evaluations: 0 }
    }

    pub fn goes_on(&self) -> bool {
        self.next < self.steps.len()
            && self.failures < MOST_FAILURES
            && self.evaluations < MOST_EVALUATIONS
    }

    pub fn candidate(&self) -> Candidate<S> {
        self.path.then([self.steps[self.next].1.clone()])
    }

    pub fn bounds(&self) -> Bounds {
        self.state.bounds()
    }

    pub fn after_success(
        &self,
        generators: &Generators<S>,
        home: &Snapshot<S>,
        state: Rc<Snapshot<S>>,
    ) -> Self {
        let steps = ranked_steps(generators, home, &state, &self.failed);
        let (path, failed) = (self.candidate(), self.failed.clone());
        Self { path, state, steps, next: 0, failed, failures: 0, evaluations: self.evaluations + 1 }
    }

    /// Its candidate has come to nothing, at the price of this many evaluations.
    pub fn after_failure(&self, evaluations: u32) -> Self {
        let mut failed = self.failed.clone();
        Rc::make_mut(&mut failed).insert(self.steps[self.next].0);
        Self {
            path: self.path.clone(),
            state: self.state.clone(),
            steps: self.steps.clone(),
            next: self.next + 1,
            failed,
            failures: self.failures + evaluations,
            evaluations: self.evaluations + evaluations,
        }
    }
}

/// The single edits of `state` that make it smaller, by chance times gain.
fn ranked_steps<S: State>(
    generators: &Generators<S>,
    home: &Snapshot<S>,
    state: &Snapshot<S>,
    failed: &HashSet<Key>,
) -> Rc<[(Key, Step<S>)]> {
    let mut edits = Vec::new();
    for (index, generator) in generators.iter().enumerate() {
        let stage = generator.about().stage;
        if stage == Stage::Quadratic || generator.about().is_fallback {
            continue;
        }
        let listing = state.listing(generators, index);
        // A copy of an old edit is new too, and cannot be told from its original.
        let mut added = HashMap::<Key, i64>::default();
        for (keys, sign) in [(listing.keys(), 1), (home.listing(generators, index).keys(), -1)] {
            keys.iter().for_each(|&key| *added.entry(key).or_default() += sign);
        }
        for (position, key) in listing.keys().iter().enumerate() {
            let is_new = added[key] > 0 || generator.about().is_cleanup;
            let chance = untried_chance(stage) * if is_new { 1.0 } else { OLD_EDIT };
            if !failed.contains(&Key::of((index, key))) {
                edits.push((chance, Selection::alone(listing.clone(), position..position + 1)));
            }
        }
    }
    edits.sort_by(|a, b| b.0.total_cmp(&a.0));
    let affordable = MEASURED_BYTES / state.bytes.max(1);
    edits.truncate(affordable.clamp(MOST_FAILURES.into(), MOST_MEASURED) as usize);

    let (bounds, start) = (state.bounds(), (**state).clone());
    let values = in_parallel(&edits, state.bytes, |(chance, edit)| {
        let built = Built::of(&Candidate::Edits(edit.with(edit.chunk.clone())), &bounds).ok()?;
        let gain = start.size().saturating_sub(built.summary.size()) as f64;
        built.summary.is_smaller_than(&start).then(|| chance * gain.max(LEAST_GAIN))
    });
    let valued =
        values.into_iter().zip(edits).filter_map(|(value, (_, edit))| value.zip(Some(edit)));
    let mut valued = Vec::from_iter(valued);
    valued.sort_by(|a, b| b.0.total_cmp(&a.0));
    let step = |(_, Selection { listing, chunk, .. }): (f64, Selection<S>)| {
        let generator = generators[listing.generator].clone();
        let key = Key::of((listing.generator, listing.keys()[chunk.start]));
        (key, Step { generator, pick: Pick::At(chunk.start) })
    };
    valued.into_iter().map(step).collect()
}
