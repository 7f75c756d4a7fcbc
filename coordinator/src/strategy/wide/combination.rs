//! The candidates that combine cuts: merges of earlier successes, and random walks.

use panga_formats::State;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::model::Model;
use super::proposal::{Cut, Proposal};
use super::table::Status;
use crate::strategy::priors::LEAST_GAIN;

/// The first merges of a round take all successes, the best half, the best quarter and so on.
const PLAIN_MERGES: usize = 4;
/// The others rank the successes with noise, by a factor of up to e to this power.
const NOISE: f64 = 1.5;
/// Below 1, the lengths of random merges lean towards all successes.
const LENGTH_SKEW: f64 = 0.7;
/// Added to a cut's risk when cuts are ranked, so that the gain still counts among safe ones.
const BASE_RISK: f64 = 0.1;
/// The chance that a random merge takes one more untried cut, and that it cleans up.
const EXTENSION_CHANCE: f64 = 0.4;
const MERGE_CLEANUP_CHANCE: f64 = 0.9;

const LONGEST_WALK: usize = 3;
/// Walks choose from this many edits of each generator.
const WALK_SAMPLE: usize = 16;
/// Added to an edit's chance, so that walks also take those that fail alone.
const WALK_BASE_CHANCE: f64 = 0.05;
/// The chance that a later step is listed afresh, and that a walk cleans up.
const BLIND_CHANCE: f64 = 0.5;
const WALK_CLEANUP_CHANCE: f64 = 0.7;

impl<S: State> Model<S> {
    /// The `number`th merge of a round: the safest and largest of the earlier successes, and now
    /// and then some `untried` cuts on top. There has to be a success.
    pub fn merge(&self, number: usize, untried: &[Cut], random: &mut ChaCha8Rng) -> Proposal {
        let is_plain = number < PLAIN_MERGES;
        let mut rank = |cut: &Cut| {
            let noise = if is_plain { 0.0 } else { random.random_range(-NOISE..NOISE) };
            cut.gain.max(LEAST_GAIN) / (self.risk(cut) + BASE_RISK) * libm::exp(noise)
        };
        let mut ranked = Vec::from_iter(self.successes.iter().map(|cut| (rank(cut), cut)));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let length = match is_plain {
            true => (ranked.len() + 1) >> number,
            false => {
                let exponent = libm::pow(random.random(), LENGTH_SKEW);
                libm::pow(ranked.len() as f64 + 1.0, exponent) as usize
            }
        };
        let mut cuts = Vec::from_iter(ranked.iter().take(length.max(1)).map(|it| it.1.clone()));
        while !is_plain && random.random_bool(EXTENSION_CHANCE) {
            cuts.extend(untried.choose_weighted(random, |cut| self.worth(cut)).ok().cloned());
        }
        Proposal::of(cuts, is_plain || random.random_bool(MERGE_CLEANUP_CHANCE))
    }

    /// A few of `steps` in a row. Together they may succeed where each fails alone.
    pub fn walk(&self, steps: &[Cut], random: &mut ChaCha8Rng) -> Option<Proposal> {
        let weight = |cut: &Cut| libm::exp(-self.risk(cut)) + WALK_BASE_CHANCE;
        let mut proposal = Proposal::of(Vec::new(), random.random_bool(WALK_CLEANUP_CHANCE));
        for step in 0..random.random_range(2..=LONGEST_WALK) {
            let cut = steps.choose_weighted(random, weight).ok()?.clone();
            match step > 0 && random.random_bool(BLIND_CHANCE) {
                true => proposal.blind_steps.push((cut.generator, random.random::<u32>() as usize)),
                false => proposal.cuts.push(cut),
            }
        }
        Some(proposal)
    }

    /// A sample of the single edits that a walk may take.
    pub fn walk_steps(&self, random: &mut ChaCha8Rng) -> Vec<Cut> {
        let mut steps = Vec::new();
        for table in self.tables.iter().filter(|table| table.listing().is_some()) {
            let is_valid =
                |&it: &usize| matches!(table.statuses[it], Status::Untried | Status::Failed);
            let valid = Vec::from_iter((0..table.keys.len()).filter(is_valid));
            let (generator, gain) = (table.generator, table.gain.unwrap_or(0.0));
            let cut = |&edit: &usize| Cut { generator, edits: [edit].into(), gain };
            steps.extend(valid.sample(random, WALK_SAMPLE).map(cut));
        }
        steps
    }
}
