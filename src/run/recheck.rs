//! Evaluates a result again without the cache, and falls back where the behaviour proves flaky.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_proto::{Evaluation, Job, Limits, Verdict};

use super::history::Start;
use super::trail::Trail;
use super::{NOT_SAVED, Run};
use crate::describe;
use crate::output::work_file;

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

impl Run<'_, '_> {
    /// Runs the command as often as `--repeat` says, or until it fails to show the behaviour.
    /// Without `limits`, they are those for an original.
    pub(super) fn evaluate(&mut self, files: &[Bytes], limits: Option<Limits>) -> Result<Check> {
        self.evaluate_repeatedly(files, limits, self.options.repeat.get())
    }

    fn evaluate_repeatedly(
        &mut self,
        files: &[Bytes],
        limits: Option<Limits>,
        times: u32,
    ) -> Result<Check> {
        let job = |caps| {
            let limits = limits.unwrap_or_else(|| self.options.evaluator.first_limits(caps));
            Job { kept_output: KEPT_OUTPUT, ..self.subject.job(files.into(), limits) }
        };
        let shows = |it: &Evaluation| (it.verdict == Verdict::Present).then_some(());
        let mut left = times;
        loop {
            let (evaluation, limits) = self.dispatcher.survey(job, self.smallest.clone(), shows)?;
            let check = Check { id: ContentId::of(files), evaluation, limits };
            left -= 1;
            if left == 0 || !check.holds() {
                return Ok(check);
            }
        }
    }

    pub(super) fn describe(&self, check: &Check) -> String {
        describe::evaluation(&check.evaluation, &self.subject.evaluator, &check.limits)
    }

    /// The last step of a search that has ended.
    pub(super) fn check_result(&mut self) -> Result<()> {
        let best = self.best();
        let files = best.clone().unwrap_or_else(|| self.subject.input.contents());
        if self.check.as_ref().is_some_and(|check| check.id == ContentId::of(&files)) {
            return Ok(());
        }
        self.recorder.borrow_mut().progress.doing("checking the result");
        let limits = Some(self.limits().highest());
        let check = self.evaluate(&files, limits)?;
        let (holds, run) = (check.holds(), self.describe(&check));
        self.check = Some(check);
        match (holds, best) {
            (true, Some(_)) => return Ok(()),
            (true, None) => return self.save(&files),
            (false, Some(_)) => {}
            (false, None) => bail!(
                "neither the original nor any successor showed the behaviour. On the original:\n{run}"
            ),
        }

        self.warn(&format!(
            "The result did not show the behaviour when it was evaluated again, so the behaviour \
             is flaky.\n{run}"
        ));
        let doubtful = self.recorder.borrow().history.findings.iter().map(|it| it.id).collect();
        self.recorder.borrow_mut().void(doubtful).context(NOT_SAVED)?;
        let trail = std::mem::take(&mut self.recorder.borrow_mut().trail);
        let Some((earlier, check)) = self.latest_that_holds(trail, &files, limits)? else {
            bail!(
                "no earlier state showed the behaviour again either, not even the original, so the \
                 result is not confirmed. --repeat N commits only what shows it N times in a row."
            );
        };
        self.set_aside(&files)?;
        self.start_from(&earlier, Start { keeps_verdicts: false, ..self.start() })?;
        let earlier = self.parse(earlier)?;
        if let Some((best, _)) = &mut self.searched {
            *best = Arc::new(earlier);
        }
        (self.check, self.fell_back) = (Some(check), true);
        Ok(())
    }

    /// Goes back along `trail` to where the search started, and from there to the original.
    pub(super) fn latest_that_holds(
        &mut self,
        trail: Trail,
        failed: &[Bytes],
        limits: Option<Limits>,
    ) -> Result<Option<(Vec<Bytes>, Check)>> {
        self.recorder.borrow_mut().progress.doing("checking earlier states");
        let last_resorts = [self.first_files()?, self.subject.input.contents()];
        let mut states: Vec<_> = trail.latest_first().chain(last_resorts).collect();
        states.dedup();
        let times = self.options.repeat.get().max(FALL_BACK_RUNS);
        for files in states.into_iter().filter(|files| files != failed) {
            let check = self.evaluate_repeatedly(&files, limits, times)?;
            if check.holds() {
                return Ok(Some((files, check)));
            }
        }
        Ok(None)
    }

    /// A result that did not hold this time may still be of use.
    pub(super) fn set_aside(&self, files: &[Bytes]) -> Result<()> {
        self.recorder.borrow().output.keep(SET_ASIDE, files).context(NOT_SAVED)?;
        let path = work_file(self.recorder.borrow().output.path(), SET_ASIDE);
        self.warn(&format!("The result that did not hold is kept in {}.", path.display()));
        Ok(())
    }
}
