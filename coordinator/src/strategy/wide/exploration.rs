//! Explorations are the candidates that try something new: runs of neighbouring edits at several
//! levels of risk, and single edits.

use std::cmp::Reverse;

use foldhash::HashSet;
use panga_formats::{Key, State};

use super::model::Model;
use super::proposal::{Cut, Proposal};
use super::table::{Status, Table};
use crate::strategy::priors::{LEAST_GAIN, SMALL_GAIN, removes_little};

/// The risks of runs, which then succeed with chances of about 70%, 35% and 8%.
const SAFE_RUN: f64 = 0.35;
const EVEN_RUN: f64 = 1.0;
const BOLD_RUN: f64 = 2.5;
/// An edit with this much risk is left out of runs.
const MOST_IN_RUN: f64 = 1.0;
/// A cut with less risk is tried with the clean-ups.
const MOST_CLEANED: f64 = 2.0;
/// What a single edit is then worth without them. The search cannot end before it is tried so.
const UNCLEANED_WORTH: f64 = 0.1;
/// A generator that has a whole round to itself divides the worth of its next cut by this.
const CROWDING: f64 = 16.0;

impl<S: State> Model<S> {
    /// The expected gain of a cut.
    pub fn worth(&self, cut: &Cut) -> f64 {
        libm::exp(-self.risk(cut)) * cut.gain.max(LEAST_GAIN)
    }

    /// How much less a cut is worth if this many of its generator's are in the round already.
    pub fn crowding(&self, others: usize) -> f64 {
        1.0 + others as f64 * CROWDING / self.width as f64
    }

    /// Up to `count` explorations that are not `known`, those worth most first.
    pub fn explorations(&self, count: usize, known: &HashSet<Key>) -> Vec<Proposal> {
        let has_cleanups = !self.cleanups().is_empty();
        let mut all = Vec::new();
        for table in &self.tables {
            let mut own = Vec::new();
            for cut in self.cuts_of(table, count + known.len()) {
                let cleans_up =
                    has_cleanups && table.listing().is_some() && self.risk(&cut) < MOST_CLEANED;
                let worth = self.worth(&cut);
                if cleans_up && cut.edits.len() == 1 {
                    own.push((worth * UNCLEANED_WORTH, Proposal::of(vec![cut.clone()], false)));
                }
                own.push((worth, Proposal::of(vec![cut], cleans_up)));
            }
            let mut seen = HashSet::default();
            own.retain(|(_, it)| !known.contains(&it.key()) && seen.insert(it.key()));
            own.sort_by(|a, b| b.0.total_cmp(&a.0));
            let ranked = own.into_iter().take(count).enumerate();
            all.extend(ranked.map(|(rank, (worth, it))| (worth / self.crowding(rank), it)));
        }
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        all.into_iter().take(count).map(|(_, proposal)| proposal).collect()
    }

    /// The safest single edits, and the longest runs at each level of risk, at most `most` of each.
    fn cuts_of(&self, table: &Table<S>, most: usize) -> Vec<Cut> {
        let size = self.state.size() as f64;
        let untried = match removes_little(table.stage) {
            true => SMALL_GAIN,
            false => size / table.keys.len().max(1) as f64,
        };
        let cut = |edits: &[usize]| {
            let gain = (table.gain.unwrap_or(untried) * edits.len() as f64).min(size);
            Cut { generator: table.generator, edits: edits.into(), gain }
        };
        let mut is_open = Vec::from_iter(table.statuses.iter().map(|&it| it == Status::Untried));
        let mut singles = Vec::from_iter((0..is_open.len()).filter(|&edit| is_open[edit]));
        singles.sort_by(|&a, &b| table.risks[a].total_cmp(&table.risks[b]));
        let mut cuts = Vec::from_iter(singles.chunks(1).take(most).map(cut));

        for success in self.successes.iter().filter(|it| it.generator == table.generator) {
            success.edits.iter().for_each(|&edit| is_open[edit] = false);
        }
        for level in [SAFE_RUN, EVEN_RUN, BOLD_RUN].into_iter().filter(|_| table.has_runs()) {
            let fits = |&edit: &usize| is_open[edit] && table.risks[edit] < level.min(MOST_IN_RUN);
            let mut runs = runs((0..is_open.len()).filter(fits), &table.risks, level);
            runs.sort_by_key(|run| Reverse(run.len()));
            cuts.extend(runs.iter().take(most).map(|run| cut(run)));
        }
        cuts
    }
}

/// Divides `edits` into runs whose risk is about `level`, and leaves out those of one edit.
fn runs(edits: impl Iterator<Item = usize>, risks: &[f64], level: f64) -> Vec<Vec<usize>> {
    let (mut runs, mut run, mut risk) = (Vec::new(), Vec::new(), 0.0);
    for edit in edits {
        if risk + risks[edit] / 2.0 > level {
            runs.push(std::mem::take(&mut run));
            risk = 0.0;
        }
        risk += risks[edit];
        run.push(edit);
    }
    runs.push(run);
    runs.retain(|run| run.len() > 1);
    runs
}
