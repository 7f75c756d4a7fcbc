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

type Mistake = Option<(Evaluation, Limits)>;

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
        let source = self.source_of(&dispute.sample).cloned();
        let inquiry = self.inquiry.get_or_insert_with(|| {
            let expected = dispute.sample.present;
            let same = self.disputes.iter().filter(|it| it.sample.id == dispute.sample.id);
            let parties = same.map(|it| (it.worker.clone(), !expected));
            let parties = parties.chain(source.map(|worker| (worker, expected)));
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

    /// The worker that gave the verdict which is expected on `sample`.
    fn source_of(&self, sample: &Sample) -> Option<&Worker> {
        let entry = self.log.latest(sample.id)?;
        let standing = self.standings.get(&entry.worker)?;
        (entry.signature.is_present() == sample.present).then_some(&standing.worker)
    }

    fn rule(&mut self, inquiry: &Inquiry, truth: Truth, workers: &[Worker]) {
        let dispute = self.disputes.pop_front().expect("an inquiry is about a dispute");
        let sample = dispute.sample.clone();
        let source = self.source_of(&sample).map(|worker| worker.id);
        let mut unsteady = self.judge_panel(inquiry);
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
                let never_present = inquiry.panel.iter().all(|it| it.constant() == Some(false));
                self.void_unchecked(never_present);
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

    /// Excludes the broken workers. Returns those that were wrong now and then, each with a mistake.
    fn judge_panel(&mut self, inquiry: &Inquiry) -> Vec<(PeerId, Mistake)> {
        let mut unsteady = Vec::new();
        for answers in &inquiry.panel {
            let mistake = inquiry.mistake(answers).map(|(on, wrong)| (wrong.clone(), on.limits));
            match inquiry.health(answers) {
                Health::Healthy => {}
                Health::Unsteady => unsteady.push((answers.worker.id, mistake)),
                Health::Broken => {
                    let never_present = answers.constant() == Some(false);
                    self.exclude_broken(&answers.worker, never_present, mistake);
                }
                Health::Erratic => self.exclude_erratic(&answers.worker, mistake),
            }
        }
        unsteady
    }

    /// A fault that hides the behaviour cannot be behind a "present", so those commits stay.
    fn exclude_broken(&mut self, worker: &Worker, never_present: bool, mistake: Mistake) {
        let since = self.standing(worker).checked;
        let voided = self.void(None, |it| {
            it.worker == worker.id
                && it.position >= since
                && !(never_present && it.signature.is_present())
        });
        self.exclude(worker.id);
        self.tell(FailedCheck {
            worker: worker.clone(),
            diagnosis: Diagnosis::Broken,
            mistake,
            voided,
        });
    }

    /// It may have passed its checks by luck, and so may others like it.
    fn exclude_erratic(&mut self, worker: &Worker, mistake: Mistake) {
        self.has_met_erratic_worker = true;
        self.standings.values_mut().for_each(|standing| standing.audited = 0);
        let voided = self.void(None, |it| it.worker == worker.id);
        self.exclude(worker.id);
        self.tell(FailedCheck {
            worker: worker.clone(),
            diagnosis: Diagnosis::Erratic,
            mistake,
            voided,
        });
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
    fn lapse(&mut self, worker: PeerId, mistake: Mistake, is_pool: bool) {
        self.lapses.push(worker);
        if self.lapses.len() > MOST_LAPSES {
            return self.accept(worker, self.log.len(), true);
        }
        let is_pattern = self.lapses.len() == FLAKY_LAPSES && !self.is_flaky;
        let is_alone = is_pool && self.lapses.iter().all(|other| *other == worker);
        let (voided, worker) = (self.void_unchecked(false), self.standings[&worker].worker.clone());
        if is_pattern && is_alone {
            self.lapses.clear();
            self.exclude_erratic(&worker, mistake);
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

    fn void_unchecked(&mut self, keeps_present: bool) -> usize {
        let checked: HashMap<_, _> =
            self.standings.iter().map(|(worker, standing)| (*worker, standing.checked)).collect();
        self.void(None, |it| {
            checked.get(&it.worker).is_some_and(|&since| it.position >= since)
                && !(keeps_present && it.signature.is_present())
        })
    }

    fn tell(&mut self, failure: FailedCheck) {
        self.effects.push(Effect::Failed(failure.into()));
    }
}
