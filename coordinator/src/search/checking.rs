//! Runs the checks that [`Trust`](crate::trust::Trust) asks for, and acts on their outcome.

use bytes::Bytes;
use panga_formats::State;
use panga_proto::{Job, Sequence};

use super::Search;
use crate::dispatcher::Answer;
use crate::speculation::Trial;
use crate::trust::{Confirmation, Diagnosis, Effect, Sample, Signature};
use crate::{Dispatcher, SearchError};

/// How much of each output stream a check keeps, for the report and for a diagnosis.
const KEPT_OUTPUT: u32 = 16 << 10;

pub enum Checks {
    /// There are answers to wait for, or the search is not over.
    Pending,
    /// The last checks have been passed.
    Passed,
    /// Something was decided, and the search has to look at its verdicts again.
    Changed,
}

impl<S: State> Search<S> {
    /// Names the smallest valid input, which helps to expose a worker that always says "present".
    /// Otherwise empty files stand for it.
    pub fn smallest(&mut self, files: Vec<Bytes>) {
        self.trust.samples.smallest = Sample::smallest(files, self.origin.limits.current()).into();
    }

    /// Says that the original was not seen to show the behaviour, so no worker has to reproduce that.
    pub fn skip_original(&mut self) {
        let original = &mut self.trust.samples.original;
        *original = Sample { is_guess: true, ..Sample::clone(original) }.into();
    }

    /// An evaluation that has shown the behaviour on [`Self::best`] once more. After a search that
    /// has ended, a second worker has confirmed it too if the pool has one.
    pub fn confirmation(&self) -> Option<&Confirmation> {
        self.trust.confirmation().filter(|_| self.told.is_level())
    }

    /// Starts the checks that are due, ahead of any candidate. If the search `is_over`, these are
    /// the last ones.
    pub(super) fn check(
        &mut self,
        dispatcher: &mut Dispatcher,
        is_over: bool,
    ) -> Result<Checks, SearchError> {
        let (mut has_passed, was_in_dispute) = (false, self.trust.is_in_dispute());
        if is_over && !was_in_dispute {
            let is_confirmed =
                dispatcher.surveyed.as_ref() == Some(&self.trust.samples.result().files);
            has_passed = self.trust.close(&dispatcher.workers(), dispatcher.window(), is_confirmed);
        } else if self.trust.wants_to_plan() {
            self.trust.plan(&dispatcher.workers(), dispatcher.window());
        }
        if self.apply_effects(dispatcher)? || was_in_dispute && !self.trust.is_inquiring() {
            return Ok(Checks::Changed);
        }
        while dispatcher.free_slots() > 0
            && let Some(probe) = self.trust.next_probe()
        {
            let Sample { files, limits, .. } = Sample::clone(&probe.sample);
            let evaluator = self.origin.evaluator.clone();
            let job = Job { evaluator, files, limits, kept_output: KEPT_OUTPUT };
            self.probes.insert(dispatcher.start_on(probe.worker, job), probe);
        }
        Ok(if has_passed { Checks::Passed } else { Checks::Pending })
    }

    /// Takes the answer to a candidate or to a check.
    pub(super) fn receive(
        &mut self,
        sequence: Sequence,
        answer: Answer,
        dispatcher: &mut Dispatcher,
    ) -> Result<(), SearchError> {
        match (self.probes.remove(&sequence), answer) {
            (Some(probe), Answer::Evaluated(_, evaluation)) => {
                self.tally.checks += 1;
                self.trust.evaluated(probe, evaluation);
            }
            (Some(probe), Answer::GaveUp(refusal)) => {
                self.trust.unanswered(&probe, Some(refusal), &dispatcher.workers());
            }
            (Some(probe), Answer::Cancelled) => self.trust.unanswered(&probe, None, &[]),
            (None, answer) => {
                let source = match &answer {
                    Answer::Evaluated(worker, it) => Some((worker.clone(), Signature::of(it))),
                    _ => None,
                };
                let found =
                    self.jobs.end(sequence, answer, &mut self.tally, dispatcher.observer)?;
                if let Some((id, (worker, signature))) = found.zip(source) {
                    self.trust.heard(&worker, id, signature);
                }
            }
        }
        self.apply_effects(dispatcher).map(drop)
    }

    /// Returns whether there were any.
    fn apply_effects(&mut self, dispatcher: &mut Dispatcher) -> Result<bool, SearchError> {
        let (mut restarts, mut loses_result, mut end) = (false, false, None);
        let effects = self.trust.take_effects();
        let has_effects = !effects.is_empty();
        for effect in effects {
            match effect {
                Effect::Passed { worker, except } => {
                    dispatcher.observer.checked(&worker, except).map_err(SearchError::NotSaved)?;
                }
                Effect::Void { ids, was_used } => {
                    dispatcher.observer.voided(&ids).map_err(SearchError::NotSaved)?;
                    ids.iter().for_each(|id| self.jobs.cache.remove(*id));
                    self.tally.voided += ids.len() as u64;
                    restarts |= was_used;
                    loses_result |= self.told.latest().is_some_and(|id| ids.contains(&id));
                }
                Effect::Exclude(worker) => dispatcher.exclude(worker),
                Effect::Failed(failure) => {
                    if matches!(failure.diagnosis, Diagnosis::Broken | Diagnosis::Erratic) {
                        self.tally.excluded_workers.push(failure.worker.name.clone());
                    }
                    dispatcher.observer.check_failed(&failure, &self.origin.evaluator);
                }
                Effect::NoHealthyWorker => end = Some(SearchError::NoHealthyWorker),
                Effect::Refused(refusal) => end = Some(SearchError::Refused(refusal)),
            }
        }
        if restarts {
            self.restart();
            self.catch_up(!dispatcher.awaits_control(), dispatcher.observer)?;
            if loses_result {
                self.undo(dispatcher.observer)?;
            }
        }
        self.tell_believed(dispatcher.observer)?;
        end.map_or(Ok(has_effects), Err)
    }

    /// The search acts on the trial's verdict.
    pub(super) fn rely_on(&mut self, trial: &Trial<S>) {
        let (state, limits) = (&trial.successor, self.jobs.limits);
        self.trust
            .reached(state.id, |present| Sample::new(state.id, state.files(), limits, present));
    }
}
