//! Evaluates a result again without the cache, and falls back where the behaviour proves flaky.

use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_coordinator::SearchError::NotSaved;
use panga_formats::State;
use panga_proto::{Evaluation, Job, Limits, Verdict};

use super::pipeline::Pipeline;
use super::recent::RecentStates;
use crate::output::{Start, work_file};
use crate::{Error, Event, Phase, describe};

/// How much of each output stream the report shows.
const KEPT_OUTPUT: u32 = 16 << 10;
/// Once a result has failed, one success of an earlier state may be just as much of an accident.
const FALL_BACK_RUNS: u32 = 3;
/// Where a result goes that did not hold.
const SET_ASIDE: &str = "unconfirmed";

/// An evaluation that the cache had no part in.
pub struct Check {
    pub id: ContentId,
    pub evaluation: Evaluation,
    pub limits: Limits,
}

impl Check {
    pub fn holds(&self) -> bool {
        self.evaluation.verdict == Verdict::Present
    }
}

impl<S: State> Pipeline<'_, '_, '_, S> {
    /// Runs the command as often as `--repeat` says, or until it fails to show the behaviour.
    /// Without `limits`, they are those for an original.
    pub(super) fn evaluate(
        &mut self,
        files: &[Bytes],
        limits: Option<Limits>,
    ) -> Result<Check, Error> {
        self.evaluate_repeatedly(files, limits, self.config.search.repeat().get())
    }

    fn evaluate_repeatedly(
        &mut self,
        files: &[Bytes],
        limits: Option<Limits>,
        times: u32,
    ) -> Result<Check, Error> {
        let job = |caps| {
            let limits = limits.unwrap_or_else(|| self.prepared.first_limits(caps));
            Job { kept_output: KEPT_OUTPUT, ..self.prepared.job(files.into(), limits) }
        };
        let shows = |it: &Evaluation| (it.verdict == Verdict::Present).then_some(());
        let mut left = times;
        loop {
            let (evaluation, limits) =
                self.dispatcher.survey(job, self.subject.smallest_or_empty(), shows)?;
            let check = Check { id: self.subject.id(files), evaluation, limits };
            left -= 1;
            if left == 0 || !check.holds() {
                return Ok(check);
            }
        }
    }

    pub(super) fn describe(&self, check: &Check) -> String {
        describe::evaluation(&check.evaluation, &self.prepared.evaluator, &check.limits)
    }

    /// The last step of a search that has ended.
    pub(super) fn confirm_result(&mut self) -> Result<(), Error> {
        let best = self.best();
        let files = best.clone().unwrap_or_else(|| self.subject.input.contents());
        if self.check.as_ref().is_some_and(|check| check.id == self.subject.id(&files)) {
            return Ok(());
        }
        self.emit(Event::Phase(Phase::CheckingResult));
        let limits = Some(self.limits().highest());
        let check = self.evaluate(&files, limits)?;
        let (holds, run) = (check.holds(), self.describe(&check));
        self.check = Some(check);
        match (holds, best) {
            (true, Some(_)) => return Ok(()),
            (true, None) => return self.set_best(&files),
            (false, Some(_)) => {}
            (false, None) => return Err(Error::NeverShown(run)),
        }

        self.notice(&format!(
            "The result did not show the behaviour when it was evaluated again, so the behaviour \
             is flaky.\n{run}"
        ));
        let doubtful = self.tracker.borrow().history.findings.iter().map(|it| it.id).collect();
        self.tracker.borrow_mut().void(doubtful).map_err(NotSaved)?;
        let recent = std::mem::take(&mut self.tracker.borrow_mut().recent);
        let Some((earlier, check)) = self.latest_that_holds(recent, &files, limits)? else {
            return Err(Error::Unconfirmed("no earlier state showed the behaviour again either, not even the original, so the \
                 result is not confirmed. --repeat N commits only what shows it N times in a row.".into()));
        };
        self.set_aside(&files)?;
        self.start_from(&earlier, Start { keeps_verdicts: false, ..self.start() })?;
        let earlier = self.subject.parse(earlier)?;
        if let Some((best, _)) = &mut self.searched {
            *best = earlier;
        }
        (self.check, self.fell_back) = (Some(check), true);
        Ok(())
    }

    /// Goes back through the `recent` states to where the search started, and from there to the original.
    pub(super) fn latest_that_holds(
        &mut self,
        recent: RecentStates,
        failed: &[Bytes],
        limits: Option<Limits>,
    ) -> Result<Option<(Vec<Bytes>, Check)>, Error> {
        self.emit(Event::Phase(Phase::CheckingEarlierStates));
        let last_resorts = [self.first_files(), self.subject.input.contents()];
        let mut states: Vec<_> = recent.latest_first().chain(last_resorts).collect();
        states.dedup();
        let times = self.config.search.repeat().get().max(FALL_BACK_RUNS);
        for files in states.into_iter().filter(|files| files != failed) {
            let check = self.evaluate_repeatedly(&files, limits, times)?;
            if check.holds() {
                return Ok(Some((files, check)));
            }
        }
        Ok(None)
    }

    /// A result that did not hold this time may still be of use.
    pub(super) fn set_aside(&self, files: &[Bytes]) -> Result<(), Error> {
        let tracker = self.tracker.borrow();
        let Some(folder) = tracker.store.as_ref().map(|store| &store.folder) else { return Ok(()) };
        folder.keep(SET_ASIDE, files).map_err(NotSaved)?;
        let path = work_file(folder.path(), SET_ASIDE);
        drop(tracker);
        self.notice(&format!("The result that did not hold is kept in {}.", path.display()));
        Ok(())
    }
}
