//! The end of a stage: its report, and what it leaves in the output folder.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use panga_coordinator::{Shortfall, Tally};
use panga_formats::State;
use panga_proto::{Evaluator, Limits, Resource, Usage};

use super::fingerprint::VERSION;
use super::pipeline::{Destination, Pipeline};
use super::subject::size;
use crate::output::{FolderError, Record};
use crate::report::{self, Report};
use crate::{Ending, Error, Event, Outcome, describe, diagnosis};

const FELL_BACK: &str =
    "the behaviour is flaky, and the result is the latest state that showed it again";

impl<S: State> Pipeline<'_, '_, '_, S> {
    pub(super) fn conclude(
        mut self,
        ended: Result<(), Error>,
    ) -> Result<(Outcome, Option<Arc<S>>), Error> {
        let is_stopped = ended.as_ref().is_err_and(Error::is_stop);
        let spent = self.tracker.borrow_mut().session.spent_budget().filter(|_| is_stopped);
        let mut error = spent.map(Error::OutOfBudget).or(ended.err());
        let is_refused = matches!(error, Some(Error::BareProgram | Error::ReadsOriginal(_)));
        let result = self.best().filter(|_| !is_refused);
        let files = result.clone().unwrap_or_else(|| self.subject.input.contents());

        let shortfall =
            error.as_ref().map(Error::to_string).or(self.fell_back.then(|| FELL_BACK.into()));
        let (best, tally) = self.searched.take().unzip();
        let report = best
            .as_ref()
            .zip(tally)
            .map(|(best, tally)| self.report(best, &files, tally, shortfall));
        let mut written = Ok(());
        if result.is_some() {
            written = self.write(report.as_ref(), &files);
        } else if !is_stopped && !self.has_verdicts_worth_keeping(error.as_ref()) {
            self.discard();
        }

        let ending = match (&error, spent) {
            (None, _) if self.fell_back => Ending::FellBack,
            (None, _) => Ending::Complete,
            (Some(_), Some(option)) if result.is_some() => Ending::OutOfBudget(option),
            (Some(_), _) => Ending::Unfinished,
        };
        let outcome = self.outcome(ending, result, report);
        self.emit(Event::Ended(&outcome));
        if let Some(Error::Unfinished { best, .. }) = &mut error {
            *best = files;
        }
        match error.filter(|_| ending == Ending::Unfinished) {
            Some(error) => Err(error),
            None => written.map(|()| (outcome, best)),
        }
    }

    /// They are, if it is the environment that has failed and not the evaluator.
    fn has_verdicts_worth_keeping(&self, error: Option<&Error>) -> bool {
        matches!(error, Some(Error::Unfinished { .. }))
            && self.tracker.borrow().history.evaluations > 0
    }

    /// Leaves nothing of a new run, so that it can be tried again as it was typed.
    fn discard(&self) {
        let store = self.tracker.borrow_mut().store.take();
        if let (Some(store), Destination::New(_)) = (store, self.destination) {
            store.folder.discard();
        }
    }

    /// Leaves the result as plain files. A process that has not caught up with an earlier one has
    /// no report, and leaves the old ones as they are.
    fn write(&self, report: Option<&Report>, files: &[Bytes]) -> Result<(), Error> {
        let tracker = &mut *self.tracker.borrow_mut();
        let path = tracker.store.as_ref().map(|it| it.folder.path().to_owned()).unwrap_or_default();
        let mut write = || -> io::Result<()> {
            tracker.store.iter().try_for_each(|store| store.folder.finish())?;
            tracker.record(Record::End { seconds: tracker.seconds() })?;
            report.map_or(Ok(()), |report| tracker.publish(Event::Reported(report, files)))
        };
        Ok(write().map_err(FolderError::io("write to", &path))?)
    }

    fn outcome(
        &self,
        ending: Ending,
        result: Option<Vec<Bytes>>,
        report: Option<Report>,
    ) -> Outcome {
        let tracker = self.tracker.borrow();
        let folder = tracker.store.as_ref().map(|store| &store.folder);
        let exceeded = || tracker.history.findings.iter().filter_map(|finding| finding.exceeded);
        let original = tracker.history.start.as_ref().and_then(|it| it.usage.zip(Some(it.limits)));
        let last = self.check.as_ref().map(|check| (check.evaluation.usage, check.limits));
        let is_tight = |&resource: &Resource| {
            original.iter().chain(&last).any(|(usage, limits)| comes_close(usage, limits, resource))
        };
        Outcome {
            ending,
            result,
            report,
            folder: folder.map(|folder| folder.path().into()),
            paths: folder.map(|folder| folder.files()).unwrap_or_default(),
            page: folder.map(|folder| folder.report("html")).filter(|page| page.exists()),
            limits_reached: options_for(exceeded()),
            limits_to_raise: options_for(exceeded().filter(is_tight)),
        }
    }

    fn report(&self, best: &S, files: &[Bytes], tally: Tally, error: Option<String>) -> Report {
        let tracker = self.tracker.borrow();
        let (subject, evaluator, history) =
            (self.subject, &self.prepared.evaluator, &tracker.history);
        let check = self.check.as_ref().filter(|check| check.id == subject.id(files));
        let tally = self.with_earlier_searches(tally);
        let names = subject.input.result_files(files).into_iter().map(|(name, _)| name);
        let variables = evaluator.env.iter().map(|(name, _)| name.display().to_string());
        let options = self.config.search.options();
        // The report holds no value of `--env`.
        let public = Evaluator { env: Vec::new(), ..evaluator.clone() };
        let copying = tracker.store.as_ref().map(|store| store.folder.copying());
        let copying = copying.filter(|_| !evaluator.steps[0].command.is_empty());
        Report {
            format_version: report::FORMAT_VERSION,
            panga_version: VERSION,
            complete: error.is_none(),
            warnings: warnings(self.smallest_passes, &tally),
            error,
            format: subject.format,
            files: names.map(|name| name.display().to_string()).collect(),
            summary: (subject.summary)(best),
            command: describe::command(&evaluator.steps[0].command),
            behaviour: describe::behaviour(evaluator),
            reproduce: copying.map(|it| describe::repetition(&public, &it)).unwrap_or_default(),
            variables: variables.collect(),
            confirmed: check.is_some_and(|check| check.holds()),
            first_run: self.first_run(),
            final_run: check.map(|check| self.describe(check)),
            strategy: options.strategy,
            width: options.width.map(Into::into),
            seed: options.seed,
            repeat: self.config.search.repeat().get(),
            unit: subject.unit,
            size_before: self.size_before,
            size: size(best),
            seconds: tracker.seconds(),
            tally,
            evaluations_out_of_resources: history.out_of_resources,
            evaluations_failed: history.failed,
            commits: history.commits.iter().map(|(_, summary)| summary.clone()).collect(),
        }
    }

    fn first_run(&self) -> Option<String> {
        self.tracker.borrow().history.start.as_ref()?.first_run.clone()
    }

    /// A replay counts verdicts again. Evaluations, and the commits that stand, are the journal's.
    fn with_earlier_searches(&self, mut tally: Tally) -> Tally {
        let history = &self.tracker.borrow().history;
        (tally.evaluations, tally.present) = (history.evaluations, history.commits.len() as u64);
        for generator in &mut tally.generators {
            let counted = std::mem::take(&mut generator.commits);
            let mut size = self.size_before;
            generator.gain = 0;
            for (_, commit) in &history.commits {
                if commit.generator == generator.name {
                    generator.commits += 1;
                    generator.gain += size.saturating_sub(commit.size);
                }
                size = commit.size;
            }
            generator.candidates += generator.commits.saturating_sub(counted);
        }
        tally
    }
}

fn options_for(resources: impl Iterator<Item = Resource>) -> Vec<&'static str> {
    Vec::from_iter(BTreeSet::from_iter(resources.map(describe::option_for)))
}

/// Whether `usage` takes more than a third of the limit on `resource`. Processes are not counted,
/// so their limit may always be too low.
fn comes_close(usage: &Usage, limits: &Limits, resource: Resource) -> bool {
    let time = |used: Duration, limit: Option<Duration>| limit.is_some_and(|it| used > it / 3);
    match resource {
        Resource::WallTime => time(usage.wall_time, limits.wall_time),
        Resource::UnloadedTime => time(usage.unloaded_time, limits.unloaded_time),
        Resource::CpuTime => time(usage.cpu_time, limits.cpu_time),
        Resource::Memory => usage.memory > limits.memory / 3,
        Resource::Disk => usage.disk > limits.disk / 3,
        Resource::Output => usage.output > limits.output / 3,
        Resource::Processes => true,
    }
}

/// What suggests that the evaluator or a plug-in is at fault.
fn warnings(smallest_passes: bool, tally: &Tally) -> Vec<String> {
    let mut warnings = diagnosis::of_search(tally, smallest_passes);
    for Shortfall { generator, fault } in &tally.not_minimal_for {
        warnings.push(format!("The result is not minimal for `{generator}`, which {fault}."));
    }
    warnings
}
