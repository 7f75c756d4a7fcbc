//! When a worker is checked, and what a check consists of.

use std::collections::BTreeSet;
use std::rc::Rc;

use panga_proto::names::PeerId;
use panga_proto::{Evaluation, Refusal, Verdict};

use super::ruling::Dispute;
use super::{Confirmation, Effect, Probe, Purpose, Sample, Signature, Trust};
use crate::Worker;

/// A worker is due for a check after this many equal verdicts in a row, or this many of any kind.
const LONG_STREAK: usize = 16;
const MOST_UNCHECKED: usize = 100;
/// Routine checks get two evaluations, and one more for this many candidates.
const ROUTINE_SHARE: usize = 40;
/// Checks of anomalies get more, but so that the total stays within 5% of a run of 200 candidates.
const ANOMALY_SHARE: usize = 25;
const ANOMALY_ALLOWANCE: usize = 8;
/// The pairs of evaluations in a pool worker's last check, which has to expose one that answers at
/// random. It gets more once such a worker has been found.
const AUDIT_PAIRS: usize = 5;
const WARY_AUDIT_PAIRS: usize = 8;
/// With more jobs than this, a last check has at most one pair for each of the worker's slots. The
/// search itself takes few rounds there, and the check then adds no more than two.
const SMALL_WINDOW: usize = 32;
/// How often an evaluation of a check may be wrong before it counts, where the behaviour is flaky.
const FLAKY_RETRIES: u32 = 3;
/// A worker that refuses this many checks in a row cannot be trusted.
const MOST_REFUSALS: u32 = 3;

/// A check that is under way.
pub struct Check {
    number: u64,
    /// The length of the log when it began. It says nothing of later verdicts.
    began: usize,
    /// Without a state that shows the behaviour, nothing exposes a worker that always says "absent".
    is_conclusive: bool,
    is_audit: bool,
    awaited: usize,
}

impl Trust {
    pub(super) fn check_if_due(&mut self, worker: PeerId, workers: &[Worker], window: usize) {
        let Some(standing) = self.standings.get(&worker).filter(|it| it.check.is_none()) else {
            return;
        };
        let (spent, heard) = (self.spent, self.log.len());
        let is_routine = (standing.streak.1 >= LONG_STREAK || standing.unchecked >= MOST_UNCHECKED)
            && spent < 2 + heard / ROUTINE_SHARE;
        // Before the first commit, a check would have to evaluate the original.
        let is_unusual = self.anomalies.iter().any(|it| it.entry.worker == worker)
            && self.samples.has_commit()
            && (window > 1 || spent < ANOMALY_ALLOWANCE.max(heard / ANOMALY_SHARE));
        if !standing.is_admitted {
            self.begin_check(worker, workers, None);
        } else if is_routine || is_unusual {
            self.spent += self.begin_check(worker, workers, None);
        }
    }

    /// Checks every worker whose verdicts the result rests on, and has two workers confirm the
    /// result unless that `is_confirmed` already. Returns whether all this is done.
    pub fn close(&mut self, workers: &[Worker], window: usize, is_confirmed: bool) -> bool {
        if self.is_in_dispute() {
            return false;
        }
        self.has_overlapping_jobs |= window > 1;
        let pairs = self.audit_pairs(workers.len(), window);
        let owing = self.standings.values().filter(|it| {
            it.check.is_none() && it.used > it.audited && (pairs > 1 || it.used > it.checked)
        });
        for worker in Vec::from_iter(owing.map(|it| it.worker.id)) {
            self.begin_check(worker, workers, Some(pairs));
        }
        if !self.is_checking() && !is_confirmed {
            self.seek_confirmation(workers);
        }
        !self.is_checking()
    }

    fn is_checking(&self) -> bool {
        self.standings.values().any(|standing| standing.check.is_some())
    }

    fn audit_pairs(&self, workers: usize, window: usize) -> usize {
        match window {
            _ if self.is_flaky => 1,
            _ if self.has_met_erratic_worker => WARY_AUDIT_PAIRS,
            _ if window <= 1 || workers <= 1 => 1,
            ..=SMALL_WINDOW => AUDIT_PAIRS,
            _ => (window / workers).clamp(1, AUDIT_PAIRS),
        }
    }

    fn seek_confirmation(&mut self, workers: &[Worker]) {
        let result = self.samples.result().id;
        if self.is_flaky || self.samples.positive(false).is_none_or(|it| it.id != result) {
            return;
        }
        let confirmed = self.confirmed.as_ref().filter(|(it, _)| it.id == result);
        let by = confirmed.map(|(_, by)| by.clone()).unwrap_or_default();
        let mut others = Vec::from_iter(workers.iter().filter(|it| !by.contains(&it.id)));
        others.sort_by_key(|it| !self.standings.get(&it.id).is_some_and(|it| it.is_admitted));
        for worker in others.into_iter().take(2usize.saturating_sub(by.len())) {
            self.standing(worker);
            self.begin_check(worker.id, workers, Some(1));
        }
    }

    /// Returns how many evaluations it takes. The check at the end has so many `pairs` of them.
    fn begin_check(&mut self, worker: PeerId, workers: &[Worker], pairs: Option<usize>) -> usize {
        let samples = self.samples_for(worker, workers.len() > 1, pairs);
        self.checks_begun += 1;
        let (number, awaited) = (self.checks_begun, samples.len());
        let standing = self.standings.get_mut(&worker).expect("only known workers are checked");
        (standing.unchecked, standing.streak.1, standing.first_base) = (0, 0, None);
        standing.check = Some(Check {
            number,
            began: self.log.len(),
            is_conclusive: self.samples.positive(false).is_some()
                || samples.iter().any(|it| it.present),
            is_audit: pairs.is_some(),
            awaited,
        });
        let purpose = Purpose::Check { number, misses: 0 };
        self.probes.extend(samples.into_iter().map(|sample| Probe { worker, sample, purpose }));
        self.pass_if_complete(worker);
        awaited
    }

    /// A broken worker keeps giving one verdict, so a check asks for the opposite of its latest.
    /// Where jobs overlap, the last to end may have begun before the fault, so each verdict counts.
    /// Only a pool is given guesses, as it takes a second worker to find out that one is wrong.
    fn samples_for(&self, worker: PeerId, is_pool: bool, pairs: Option<usize>) -> Vec<Rc<Sample>> {
        let standing = &self.standings[&worker];
        let is_repeatable = |verdict| verdict != Verdict::OutOfResources && !self.is_flaky;
        let anomalies = self.anomalies.iter().filter(|it| it.entry.worker == worker);
        let repeats = anomalies.filter(|it| is_repeatable(it.entry.signature.verdict));
        let mut samples = Vec::from_iter(repeats.map(|it| it.sample.clone()));
        let unchecked = self.log.since(standing.checked).filter(|it| it.worker == worker);
        let mut suspects = Vec::from_iter(unchecked.map(|it| it.signature.is_present()));
        if !self.has_overlapping_jobs {
            suspects.drain(..suspects.len().saturating_sub(1));
        }
        let lacks = |present: bool| {
            (!standing.is_admitted || suspects.contains(&!present))
                && samples.iter().all(|sample| sample.present != present)
        };
        let positives = pairs.unwrap_or(usize::from(lacks(true)));
        let negatives = pairs.filter(|&pairs| pairs > 1).unwrap_or(usize::from(lacks(false)));
        let first_base = standing.first_base.clone().filter(|_| pairs.is_none());
        let positive = first_base.or_else(|| self.samples.positive(is_pool && pairs.is_some()));
        samples.retain(|it| positives == 0 || positive.as_ref().is_none_or(|own| own.id != it.id));
        let negative = self.samples.negative(is_pool);
        let copies = |sample: Option<Rc<Sample>>, count| vec![sample; count].into_iter().flatten();
        copies(positive, positives).chain(samples).chain(copies(negative, negatives)).collect()
    }

    fn current_check(&mut self, worker: PeerId, number: u64) -> Option<&mut Check> {
        self.standings.get_mut(&worker)?.check.as_mut().filter(|check| check.number == number)
    }

    /// Takes the answer to one part of a check.
    pub(super) fn mark(&mut self, probe: Probe, number: u64, misses: u32, evaluation: Evaluation) {
        let (worker, signature) = (probe.worker, Signature::of(&evaluation));
        let may_retry = self.is_flaky && misses < FLAKY_RETRIES;
        let Some(check) = self.current_check(worker, number) else { return };
        if signature.is_present() == probe.sample.present {
            check.awaited -= 1;
            self.compare_with_anomaly(&probe, signature);
            self.note_confirmation(&probe, evaluation);
            self.pass_if_complete(worker);
        } else if may_retry {
            let purpose = Purpose::Check { number, misses: misses + 1 };
            self.probes.push_front(Probe { purpose, ..probe });
        } else {
            self.drop_check(worker);
            let worker = self.standings[&worker].worker.clone();
            self.disputes.push_back(Dispute { worker, sample: probe.sample, evaluation });
        }
    }

    /// An anomaly that does not recur came from a fault that has passed. Its verdict happened to be
    /// right, but the others like it may not be.
    fn compare_with_anomaly(&mut self, probe: &Probe, repeated: Signature) {
        let mut entries = self.anomalies.iter().map(|anomaly| anomaly.entry);
        if let Some(first) =
            entries.find(|it| (it.id, it.worker) == (probe.sample.id, probe.worker))
            && !repeated.resembles(first.signature)
        {
            let since = first.position.min(self.standings[&probe.worker].checked);
            self.void(None, |it| it.position >= since && it.signature.resembles(first.signature));
            self.usual.learn(repeated);
        }
    }

    fn note_confirmation(&mut self, probe: &Probe, evaluation: Evaluation) {
        let Sample { id, limits, present, .. } = *probe.sample;
        if present && id == self.samples.result().id {
            let earlier = self.confirmed.take().filter(|(it, _)| it.id == id);
            let mut by = earlier.map_or_else(BTreeSet::new, |(_, by)| by);
            by.insert(probe.worker);
            self.confirmed = Some((Confirmation { id, evaluation, limits }, by));
        }
    }

    fn pass_if_complete(&mut self, worker: PeerId) {
        let Some(standing) = self.standings.get_mut(&worker) else { return };
        let Some(check) = standing.check.take_if(|check| check.awaited == 0) else { return };
        if check.is_audit {
            standing.audited = check.began;
        }
        self.accept(worker, check.began, check.is_conclusive);
    }

    /// Admits the worker. If the check `covers` them, its verdicts before `position` stand.
    pub(super) fn accept(&mut self, worker: PeerId, position: usize, covers: bool) {
        let Some(standing) = self.standings.get_mut(&worker) else { return };
        (standing.is_admitted, standing.refusals) = (true, 0);
        if covers {
            standing.checked = position;
            let (worker, except) = (standing.worker.clone(), self.log.len() - position);
            self.effects.push(Effect::Passed { worker, except });
        }
        let explained = self
            .anomalies
            .extract_if(.., |it| it.entry.worker == worker && it.entry.position < position);
        explained.for_each(|anomaly| self.usual.learn(anomaly.entry.signature));
        self.active.insert(worker);
    }

    pub(super) fn drop_check(&mut self, worker: PeerId) {
        self.standings.entry(worker).and_modify(|standing| standing.check = None);
        self.probes.retain(|it| it.worker != worker || matches!(it.purpose, Purpose::Inquiry(_)));
        self.active.insert(worker);
    }

    /// The verdicts of a worker that cannot be checked are evaluated again by others.
    pub(super) fn abandon(
        &mut self,
        worker: PeerId,
        number: u64,
        refusal: Option<Refusal>,
        workers: &[Worker],
    ) {
        if self.current_check(worker, number).is_none() {
            return;
        }
        self.drop_check(worker);
        self.active.remove(&worker);
        let standing = self.standings.get_mut(&worker).expect("it was being checked");
        standing.refusals += u32::from(refusal.is_some());
        let refusal = refusal.filter(|_| standing.refusals >= MOST_REFUSALS);
        let since = if self.has_met_erratic_worker { standing.audited } else { standing.checked };
        (standing.checked, standing.audited) = (self.log.len(), self.log.len());
        self.void(None, |entry| entry.worker == worker && entry.position >= since);
        match refusal {
            Some(_) if workers.iter().any(|other| other.id != worker) => self.exclude(worker),
            Some(refusal) => self.effects.push(Effect::Refused(refusal)),
            None => {}
        }
    }
}
