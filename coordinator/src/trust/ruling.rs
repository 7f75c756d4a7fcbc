//! What follows from a failed check, once an inquiry has found the cause.

use std::rc::Rc;

use foldhash::HashMap;
use panga_proto::names::PeerId;
use panga_proto::{Evaluation, Limits};

use super::inquiry::{Health, Inquiry, Step, Truth};
use super::{Effect, Probe, Purpose, Sample, Trust};
use crate::Worker;

/// With this many wrong answers that cannot be reproduced, the behaviour counts as flaky, unless
/// they all came from one worker of a pool.
const FLAKY_LAPSES: usize = 3;
/// Further ones void nothing, or a search for a flaky behaviour would never end.
const MOST_LAPSES: usize = 6;

/// An evaluation of a check that did not give the expected verdict.
pub struct Dispute {
    pub worker: Worker,
    pub sample: Rc<Sample>,
    pub evaluation: Evaluation,
}

/// A wrong verdict and its cause, for the user.
#[derive(Clone, Debug)]
pub struct FailedCheck {
    /// The worker that gave it.
    pub worker: Worker,
    /// The cause.
    pub diagnosis: Diagnosis,
    /// The wrong evaluation and its limits. A verdict of the search has kept no output to show.
    pub mistake: Option<(Evaluation, Limits)>,
    /// How many verdicts count no longer.
    pub voided: usize,
}

/// Why a check failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    /// The worker is wrong every time. It gets no more of the run's jobs.
    Broken,
    /// The worker contradicts itself and others do not. It gets no more of the run's jobs.
    Erratic,
    /// The worker is right again: it had a passing fault, or the behaviour is flaky.
    Lapse,
    /// No worker is to blame, as the behaviour does not always show.
    Flaky,
}

impl Trust {
    pub(super) fn inquire(&mut self, workers: &[Worker]) {
        let dispute = &self.disputes[0];
        let inquiry = self.inquiry.get_or_insert_with(|| {
            let same = self.disputes.iter().filter(|it| it.sample.id == dispute.sample.id);
            let source = self.log.latest(dispute.sample.id);
            let source = source.and_then(|entry| self.standings.get(&entry.worker));
            let parties = same.map(|it| &it.worker).chain(source.map(|it| &it.worker)).cloned();
            Inquiry::new(dispute.sample.clone(), self.samples.references(), parties)
        });
        match inquiry.next(workers) {
            None => {}
            Some(Step::Ask(questions)) => {
                self.probes.extend(questions.into_iter().map(|(worker, at)| {
                    let sample = inquiry.samples[at].clone();
                    Probe { worker, sample, purpose: Purpose::Inquiry(at) }
                }));
            }
            Some(Step::Decided(truth)) => {
                let inquiry = self.inquiry.take().expect("it has just decided");
                self.rule(&inquiry, truth, workers);
            }
        }
    }

    fn rule(&mut self, inquiry: &Inquiry, truth: Truth, workers: &[Worker]) {
        let dispute = self.disputes.pop_front().expect("an inquiry is about a dispute");
        let sample = dispute.sample.clone();
        let source = self.log.latest(sample.id).map(|entry| entry.worker);
        let mut unsteady = self.exclude_the_broken(inquiry);
        match truth {
            Truth::Present(present) if present == sample.present => {
                let mistake = Some((dispute.evaluation.clone(), sample.limits));
                unsteady.insert(0, (dispute.worker.id, mistake));
            }
            Truth::Present(_) => {
                self.disputes.retain(|it| it.sample.id != sample.id);
                self.discard(&sample);
                unsteady.extend(source.map(|worker| (worker, None)));
            }
            Truth::Flaky => {
                self.disputes.retain(|it| it.sample.id != sample.id);
                self.samples.retire(sample.id);
                self.declare_flaky(dispute);
            }
            Truth::Unknown => {
                // What they have in common, such as a network drive, may have failed for others too.
                self.void_unchecked();
                let is_healthy = |worker: &Worker| {
                    inquiry.panel.iter().all(|answers| answers.worker.id != worker.id)
                };
                if !inquiry.panel.is_empty() && !workers.iter().any(is_healthy) {
                    self.effects.push(Effect::NoHealthyWorker);
                }
            }
        }
        unsteady.retain(|(worker, _)| self.standings.contains_key(worker));
        if let Some((worker, mistake)) = unsteady.into_iter().next() {
            self.lapse(worker, mistake, workers.len() > 1);
        }
    }

    /// Returns the workers that were wrong now and then, each with a mistake.
    fn exclude_the_broken(
        &mut self,
        inquiry: &Inquiry,
    ) -> Vec<(PeerId, Option<(Evaluation, Limits)>)> {
        let mut unsteady = Vec::new();
        for answers in &inquiry.panel {
            let mistake = inquiry.mistake(answers).map(|(on, wrong)| (wrong.clone(), on.limits));
            match inquiry.health(answers) {
                Health::Healthy => {}
                Health::Unsteady => unsteady.push((answers.worker.id, mistake)),
                Health::Broken => self.condemn(&answers.worker, Diagnosis::Broken, mistake),
                Health::Erratic => self.condemn(&answers.worker, Diagnosis::Erratic, mistake),
            }
        }
        unsteady
    }

    fn condemn(
        &mut self,
        worker: &Worker,
        diagnosis: Diagnosis,
        mistake: Option<(Evaluation, Limits)>,
    ) {
        let mut since = self.standing(worker).checked;
        if diagnosis == Diagnosis::Erratic {
            // It may have passed its checks by luck, and so may others like it.
            (since, self.has_met_erratic_worker) = (0, true);
            self.standings.values_mut().for_each(|standing| standing.audited = 0);
        }
        let voided = self.void(None, |it| it.worker == worker.id && it.position >= since);
        self.exclude(worker.id);
        self.tell(FailedCheck { worker: worker.clone(), diagnosis, mistake, voided });
    }

    pub(super) fn exclude(&mut self, worker: PeerId) {
        self.drop_check(worker);
        self.standings.remove(&worker);
        self.anomalies.retain(|anomaly| anomaly.entry.worker != worker);
        self.disputes.retain(|dispute| dispute.worker.id != worker);
        self.confirmed.take_if(|(_, by)| by.contains(&worker));
        self.effects.push(Effect::Exclude(worker));
    }

    /// The verdict that was expected on `sample` is wrong, so no check may use it any more.
    fn discard(&mut self, sample: &Sample) {
        let is_reference = [&self.samples.original, &self.samples.smallest].map(|it| it.id);
        let may_void = self.lapses.len() < MOST_LAPSES;
        if is_reference.contains(&sample.id) || !may_void {
            self.samples.retire(sample.id);
        }
        if !sample.is_guess && may_void {
            self.void(Some(sample.id), |_| false);
        }
        let checking = self.standings.values().filter(|standing| standing.check.is_some());
        for worker in Vec::from_iter(checking.map(|standing| standing.worker.id)) {
            self.drop_check(worker);
        }
    }

    /// The worker was wrong and is right again. The cause may have touched other workers too.
    fn lapse(&mut self, worker: PeerId, mistake: Option<(Evaluation, Limits)>, is_pool: bool) {
        self.lapses.push(worker);
        if self.lapses.len() > MOST_LAPSES {
            return self.accept(worker, self.log.len(), true);
        }
        let is_pattern = self.lapses.len() == FLAKY_LAPSES && !self.is_flaky;
        let is_alone = is_pool && self.lapses.iter().all(|other| *other == worker);
        let (voided, worker) = (self.void_unchecked(), self.standings[&worker].worker.clone());
        if is_pattern && is_alone {
            self.lapses.clear();
            self.condemn(&worker, Diagnosis::Erratic, mistake);
        } else if !self.is_flaky {
            self.is_flaky = is_pattern;
            let diagnosis = if is_pattern { Diagnosis::Flaky } else { Diagnosis::Lapse };
            self.tell(FailedCheck { worker, diagnosis, mistake, voided });
        }
    }

    fn declare_flaky(&mut self, Dispute { worker, sample, evaluation }: Dispute) {
        self.accept(worker.id, self.log.len(), true);
        if !std::mem::replace(&mut self.is_flaky, true) {
            let mistake = Some((evaluation, sample.limits));
            self.tell(FailedCheck { worker, diagnosis: Diagnosis::Flaky, mistake, voided: 0 });
        }
    }

    fn void_unchecked(&mut self) -> usize {
        let checked: HashMap<_, _> =
            self.standings.iter().map(|(worker, standing)| (*worker, standing.checked)).collect();
        self.void(None, |it| checked.get(&it.worker).is_some_and(|&since| it.position >= since))
    }

    fn tell(&mut self, failure: FailedCheck) {
        self.effects.push(Effect::Failed(failure.into()));
    }
}
