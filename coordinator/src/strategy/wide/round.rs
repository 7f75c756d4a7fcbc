//! Fills a round with candidates that are valid, smaller, new and different from each other.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use panga_formats::{Key, Stage, State};
use rand_chacha::ChaCha8Rng;

use super::model::Model;
use super::proposal::{Cut, Proposal};
use super::table::Status;
use crate::build::{Bounds, Built, Summary, Unfit, in_parallel};
use crate::ranked::Ranked;
use crate::snapshot::{ContentId, Snapshot};
use crate::strategy::{Prepared, priors};

/// To choose by their real gains, this many explorations are built for each place in a round.
const OVERSAMPLING: f64 = 2.0;
/// The bytes of all candidates that are built for a round only to be measured.
const MEASURED_BYTES: u64 = 64 << 20;
/// What a generator's expected gain for one edit keeps of its old value at each new measurement.
const GAIN_DECAY: f64 = 0.7;
/// An earlier success is dropped when its risk has risen to this.
const MOST_SUCCESS_RISK: f64 = 1.2;
/// Merges take up to this share of a round, and up to this many places for each earlier success.
const MERGE_SHARE: f64 = 0.5;
const MERGES_PER_SUCCESS: usize = 3;
/// What an exploration's worth is multiplied by if one in the round has the same edits.
const OVERLAP_WORTH: f64 = 0.3;
/// Of a cut's edits, this many are looked at to see how far it overlaps with others.
const OVERLAP_SAMPLE: usize = 16;
/// How often random candidates are drawn again in place of those that were of no use.
const DRAWS: usize = 4;
/// How many degenerate candidates a round has when it is time to try them.
const MOST_DEGENERATE: usize = 2;

pub struct Round<S> {
    pub candidates: Vec<Prepared<S>>,
    /// The proposals that gave each candidate.
    pub proposals: Vec<Vec<Proposal>>,
}

type Fit<S> = (Proposal, Prepared<S>);

pub struct Planner<'a, S> {
    model: &'a mut Model<S>,
    random: ChaCha8Rng,
    round: Round<S>,
    positions: HashMap<ContentId, usize>,
    /// The explorations that have been built.
    explored: HashSet<Key>,
    /// How many degenerate candidates have been let through.
    degenerate: usize,
}

impl<'a, S: State> Planner<'a, S> {
    /// The round is empty if every single edit has been tried on the model's state.
    pub fn plan(model: &'a mut Model<S>, random: ChaCha8Rng) -> Round<S> {
        let round = Round { candidates: Vec::new(), proposals: Vec::new() };
        let (positions, explored) = Default::default();
        let mut planner = Self { model, random, round, positions, explored, degenerate: 0 };
        planner.check_successes();
        let mut explorations = planner.explorations();
        // This round may be the last, unless what has waited is left for another.
        while planner.model.successes.is_empty() && distinct(&explorations) < planner.free()
            || explorations.is_empty()
        {
            if !planner.admit_deferred() && !planner.model.fall_back() {
                break;
            }
            explorations.extend(planner.explorations());
        }
        if !explorations.is_empty() {
            planner.merge(&explorations);
            planner.explore(explorations);
            planner.walk();
        }
        planner.round
    }

    fn free(&self) -> usize {
        self.model.width - self.round.candidates.len()
    }

    /// How many candidates can be built only to be measured.
    fn affordable(&self) -> usize {
        (MEASURED_BYTES / self.model.state.bytes.max(1)) as usize
    }

    fn add(&mut self, (proposal, candidate): Fit<S>) {
        if let Some(&position) = self.positions.get(&candidate.successor.id) {
            self.round.proposals[position].push(proposal);
        } else if self.free() > 0 {
            self.positions.insert(candidate.successor.id, self.round.candidates.len());
            self.round.candidates.push(candidate);
            self.round.proposals.push(vec![proposal]);
        }
    }

    /// Those of `proposals` that are worth an evaluation. The model learns from the others.
    fn build(&mut self, proposals: Vec<Proposal>) -> Vec<Fit<S>> {
        let (state, cleanups) = (self.model.state.clone(), self.model.cleanups());
        let candidates = proposals.iter().map(|it| self.model.candidate(it, &cleanups));
        let candidates = Vec::from_iter(candidates);
        let bounds = Bounds { admits_degenerate: true, ..self.model.deferral.bounds(&state) };
        let summaries = in_parallel(&candidates, state.bytes, |candidate| {
            Built::of(candidate, &bounds).map(|built| built.summary)
        });
        let all = proposals.into_iter().zip(candidates).zip(summaries);
        let fit = all.filter_map(|((mut proposal, candidate), summary)| {
            let summary = self.judge(&mut proposal, summary)?;
            let successor = Rc::new(Snapshot::of(candidate.clone(), summary));
            Some((proposal, Prepared { candidate, successor }))
        });
        fit.collect()
    }

    /// Returns the successor of `proposal` if that is worth an evaluation, and notes its gain.
    fn judge(&mut self, proposal: &mut Proposal, built: Result<Summary, Unfit>) -> Option<Summary> {
        let model = &mut *self.model;
        let is_detour = model.tables[proposal.cuts[0].generator].stage == Stage::Detour;
        let status = match built {
            Err(Unfit::Deferred) => Status::Deferred,
            Err(Unfit::Useless) => Status::Useless,
            Ok(summary) if is_detour && !summary.is_smaller_than(&model.state) => Status::Useless,
            Ok(summary) if model.failed.contains(&summary.id) => Status::Failed,
            Ok(summary) => return self.measure(proposal, &summary).then_some(summary),
        };
        model.mark(proposal, status);
        if proposal.only_cut().is_some() {
            model.blame(proposal);
        }
        None
    }

    /// Notes the gain of `proposal`, and returns false if it is degenerate and has to wait.
    fn measure(&mut self, proposal: &mut Proposal, successor: &Summary) -> bool {
        let model = &mut *self.model;
        if successor.is_degenerate && !model.state.is_degenerate {
            self.degenerate += 1;
            let is_due = model.deferral.bounds(&model.state).admits_degenerate;
            if !is_due || self.degenerate > MOST_DEGENERATE {
                // It counts as a failure, but single edits still fill the places that are left.
                model.blame(proposal);
                proposal.cuts[0].gain = 0.0;
                return proposal.only_edit().is_some();
            }
        }
        if let ([cut], []) = (&mut proposal.cuts[..], &proposal.blind_steps[..]) {
            cut.gain = priors::gain(&model.state, successor);
            let (table, each) =
                (&mut model.tables[cut.generator], cut.gain / cut.edits.len() as f64);
            table.gain = Some(table.gain.map_or(each, |old| each + GAIN_DECAY * (old - each)));
        }
        true
    }

    /// Drops the earlier successes that have become unlikely or gain nothing, and measures the rest.
    fn check_successes(&mut self) {
        let mut successes = std::mem::take(&mut self.model.successes);
        successes.retain(|cut| self.model.risk(cut) < MOST_SUCCESS_RISK);
        successes.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        successes.truncate(2 * self.model.width);
        let unmeasured = successes.split_off(successes.len().min(self.affordable()));
        let proposals = successes.into_iter().map(|cut| Proposal::of(vec![cut], true)).collect();
        let measured = self.build(proposals).into_iter().flat_map(|(proposal, _)| proposal.cuts);
        self.model.successes = measured.chain(unmeasured).collect();
    }

    /// More explorations than the round has room for, if there are as many.
    fn explorations(&mut self) -> Vec<Fit<S>> {
        let width = self.model.width;
        let spare = (width as f64 * (OVERSAMPLING - 1.0)) as usize + 8;
        let wanted = width + spare.min(self.affordable());
        let (mut fit, mut batch, mut found) = (Vec::new(), wanted.div_ceil(2), 0);
        while found < wanted {
            let proposals = self.model.explorations(batch, &self.explored);
            let tables = self.model.tables.iter_mut();
            if proposals.is_empty() && !tables.fold(false, |grew, table| table.extend() | grew) {
                break;
            }
            self.explored.extend(proposals.iter().map(Proposal::key));
            fit.extend(self.build(proposals));
            let before = std::mem::replace(&mut found, distinct(&fit));
            // Where most edits are invalid, small batches would take quadratic time.
            if found - before <= batch / 4 {
                batch = batch.saturating_mul(2).min(wanted + self.explored.len());
            }
        }
        fit
    }

    /// Allows a higher cost, if any edit waits for that.
    fn admit_deferred(&mut self) -> bool {
        let mut any = false;
        for table in &mut self.model.tables {
            let statuses = table.statuses.iter_mut().enumerate();
            for (edit, status) in statuses.filter(|it| *it.1 == Status::Deferred) {
                let cut = Cut { generator: table.generator, edits: [edit].into(), gain: 0.0 };
                self.explored.remove(&Proposal::of(vec![cut], false).key());
                (*status, any) = (Status::Untried, true);
            }
        }
        if any {
            self.model.deferral.relax();
        }
        any
    }

    fn merge(&mut self, explorations: &[Fit<S>]) {
        let is_listed = |cut: &&Cut| self.model.tables[cut.generator].listing().is_some();
        let untried = explorations.iter().flat_map(|(proposal, _)| &proposal.cuts);
        let untried = Vec::from_iter(untried.filter(is_listed).cloned());
        let most = (self.model.width as f64 * MERGE_SHARE) as usize;
        let count = most.min(self.model.successes.len() * MERGES_PER_SUCCESS);
        let mut numbers = 0..;
        for _ in 0..DRAWS {
            let missing = numbers.by_ref().take(count - self.round.candidates.len());
            let merges =
                missing.map(|it| self.model.merge(it, &untried, &mut self.random)).collect();
            self.build(merges).into_iter().for_each(|fit| self.add(fit));
        }
    }

    /// Takes the explorations by worth, spread over the generators and their edits.
    fn explore(&mut self, explorations: Vec<Fit<S>>) {
        let mut taken = vec![0; self.model.tables.len()];
        // What each edit is still worth, as a share, now that other candidates have it.
        let shares = self.model.tables.iter().map(|table| vec![1.0; table.keys.len()]);
        let mut shares = Vec::from_iter(shares);
        for cut in &self.model.successes {
            cut.edits.iter().for_each(|&edit| shares[cut.generator][edit] = OVERLAP_WORTH);
        }
        let mut queue = Ranked::default();
        explorations.into_iter().for_each(|fit| queue.push(f64::MAX, fit));
        while let Some((_, fit)) = queue.pop(0.0) {
            let cut = &fit.0.cuts[0];
            let sample = cut.edits.iter().step_by(cut.edits.len().div_ceil(OVERLAP_SAMPLE));
            let share = sample.clone().map(|&edit| shares[cut.generator][edit]).sum::<f64>();
            let share = share / sample.len() as f64 / self.model.crowding(taken[cut.generator]);
            let worth = (self.model.worth(cut) * share).max(f64::MIN_POSITIVE);
            // Worths only fall, so one that is still the highest when updated is the next.
            if worth < queue.highest() {
                queue.push(worth, fit);
                continue;
            }
            taken[cut.generator] += usize::from(!self.positions.contains_key(&fit.1.successor.id));
            cut.edits.iter().for_each(|&edit| shares[cut.generator][edit] *= OVERLAP_WORTH);
            self.add(fit);
        }
    }

    fn walk(&mut self) {
        let steps = self.model.walk_steps(&mut self.random);
        for _ in 0..DRAWS {
            let walks = (0..self.free()).filter_map(|_| self.model.walk(&steps, &mut self.random));
            let walks = walks.collect();
            self.build(walks).into_iter().for_each(|fit| self.add(fit));
        }
    }
}

/// How many different states these are.
fn distinct<S>(candidates: &[Fit<S>]) -> usize {
    HashSet::from_iter(candidates.iter().map(|(_, candidate)| candidate.successor.id)).len()
}
