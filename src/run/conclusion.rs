//! The end of a process's work: its reports, and what it tells the user.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use bytes::Bytes;
use clap::ValueEnum;
use panga_coordinator::{ContentId, SearchError, Shortfall, Tally};
use panga_formats::{AnyState, counted};
use panga_proto::Evaluator;

use super::Run;
use super::history::Record;
use super::originals::ReadsOriginal;
use crate::behaviour::BARE_PROGRAM;
use crate::output::resume_command;
use crate::report::{self, Report};
use crate::{describe, doubts};

const FELL_BACK: &str =
    "the behaviour is flaky, and the result is the latest state that showed it again";

impl Run<'_, '_> {
    pub(super) fn conclude(mut self, ended: Result<()>) -> Result<()> {
        let cause = ended.as_ref().err().and_then(|error| error.downcast_ref::<SearchError>());
        let is_stopped = matches!(cause, Some(SearchError::Stopped));
        let is_bare = matches!(cause, Some(SearchError::ControlFailed));
        let is_refused = is_bare || ended.as_ref().is_err_and(|error| error.is::<ReadsOriginal>());
        let spent = self.recorder.borrow_mut().watch.spent().filter(|_| is_stopped);
        let ended = match spent {
            Some(option) => Err(anyhow!("the run has reached its {option}")),
            None if is_bare => Err(anyhow!(BARE_PROGRAM)),
            None => ended,
        };
        let resume = resume_command(self.recorder.borrow().output.path());

        let Some(files) = self.best().filter(|_| !is_refused) else {
            let has_work =
                cause_keeps_work(&ended) && self.recorder.borrow().history.evaluations > 0;
            if is_stopped || has_work {
                self.warn(&format!("There is no result yet. To go on: {resume}"));
            } else if self.is_new {
                self.recorder.borrow().output.discard();
            }
            return ended;
        };

        let error = ended.as_ref().err().map(|error| format!("{error:#}"));
        let written = self.write(&files, error.or(self.fell_back.then(|| FELL_BACK.into())));
        let page = self.recorder.borrow().output.report("html");
        if page.exists() {
            self.say(&format!("Report: {}", describe::command(&[page.into()])));
        }
        let paths = self.recorder.borrow().output.files();
        let result = describe::command(&paths.into_iter().map(Into::into).collect::<Vec<_>>());
        if ended.is_err() {
            self.tell(&format!("Best result so far: {result}\nTo go on: {resume}"));
        } else if self.fell_back {
            let repeat = self.options.repeat.get().saturating_mul(3);
            self.say(&format!("Result: {result}"));
            self.warn(&format!(
                "That is the latest state that showed the behaviour again. To go on from it, and \
                 confirm each step several times: {resume} --repeat {repeat}"
            ));
        } else {
            self.say(&format!("Result: {result}"));
        }
        match spent {
            Some(option) => written.map(|()| self.say(&format!("Stopped at {option}."))),
            None => ended.and(written),
        }
    }

    /// Prints what the user needs to know even under `--quiet`.
    fn tell(&self, text: &str) {
        if self.options.quiet { self.warn(text) } else { self.say(text) }
    }

    /// Leaves the result as plain files. A process that has not caught up with an earlier one
    /// leaves the reports as they are.
    fn write(&mut self, files: &[Bytes], error: Option<String>) -> Result<()> {
        let searched = self.searched.take();
        let report = searched.map(|(best, tally)| self.report(&best, files, tally, error));
        report.iter().for_each(|report| self.sum_up(report));
        let write = || {
            let mut recorder = self.recorder.borrow_mut();
            recorder.output.finish()?;
            let seconds = recorder.seconds();
            recorder.record(Record::End { seconds })?;
            let output = &recorder.output;
            let Some(report) = &report else { return Ok(()) };
            output.replace(&output.report("json"), &serde_json::to_vec_pretty(report)?)?;
            let shown =
                self.subject.input.result_files(files).into_iter().map(|(_, content)| content);
            output.replace(
                &output.report("html"),
                report::page(report, &Vec::from_iter(shown)).as_bytes(),
            )
        };
        write().with_context(|| {
            format!("cannot write to {}", self.recorder.borrow().output.path().display())
        })
    }

    fn sum_up(&self, report: &Report) {
        self.say(&format!(
            "Reduced {} to {} in {:.1} s and {}: {}.",
            self.original.in_unit(report.size_before),
            report.size,
            report.seconds,
            counted(report.tally.evaluations as usize, "evaluation"),
            report.summary,
        ));
        let Tally { out_of_resources, failed, .. } = report.tally;
        if out_of_resources > 0 {
            let candidates = counted(out_of_resources as usize, "candidate");
            self.say(&format!("{candidates} ran out of resources.{}", self.limits_to_raise()));
        }
        if failed > 0 && !doubts::mostly_failed(&report.tally) {
            self.say(&format!(
                "The evaluator failed on {}.",
                counted(failed as usize, "candidate")
            ));
        }
        report.warnings.iter().for_each(|warning| self.warn(warning));
    }

    /// Advice on the limits that have stopped a candidate, if it was not the evaluator's own word.
    fn limits_to_raise(&self) -> String {
        let findings = &self.recorder.borrow().history.findings;
        let exceeded = findings.iter().filter_map(|finding| finding.exceeded);
        let options = Vec::from_iter(BTreeSet::from_iter(exceeded.map(describe::option_for)));
        match options.is_empty() {
            true => String::new(),
            false => format!(" A higher {} may give a smaller result.", options.join(" or ")),
        }
    }

    fn report(
        &self,
        best: &AnyState,
        files: &[Bytes],
        tally: Tally,
        error: Option<String>,
    ) -> Report {
        let recorder = self.recorder.borrow();
        let Self { options, subject, .. } = self;
        let check = self.check.as_ref().filter(|check| check.id == ContentId::of(files));
        let tally = self.with_earlier_searches(tally);
        let name = |(name, _): &(PathBuf, _)| name.display().to_string();
        let variables = subject.evaluator.env.iter().map(|(name, _)| name.display().to_string());
        Report {
            format_version: report::FORMAT_VERSION,
            panga_version: env!("CARGO_PKG_VERSION"),
            complete: error.is_none(),
            warnings: warnings(self.smallest_passes, &tally),
            error,
            format: subject.input.format_name(),
            files: subject.input.result_files(files).iter().map(name).collect(),
            summary: best.summary(),
            command: describe::command(&subject.line.steps[0].command),
            behaviour: describe::behaviour(&subject.evaluator),
            reproduce: self.reproduction(),
            variables: variables.collect(),
            confirmed: check.is_some_and(|check| check.holds()),
            final_run: check.map(|check| self.describe(check)),
            strategy: options
                .strategy
                .to_possible_value()
                .expect("none is hidden")
                .get_name()
                .into(),
            seed: options.seed,
            repeat: options.repeat.get(),
            unit: self.original.unit(),
            size_before: self.size_before,
            size: best.size(),
            seconds: recorder.seconds(),
            tally,
            commits: recorder.history.commits.iter().map(|(_, step)| step.clone()).collect(),
        }
    }

    /// A replay counts verdicts again. Evaluations, and the commits that stand, are the journal's.
    fn with_earlier_searches(&self, mut tally: Tally) -> Tally {
        let history = &self.recorder.borrow().history;
        (tally.evaluations, tally.present) = (history.evaluations, history.commits.len() as u64);
        for generator in &mut tally.generators {
            let counted = std::mem::take(&mut generator.commits);
            let mut size = self.size_before;
            generator.gain = 0;
            for (_, step) in &history.commits {
                if step.generator == generator.name {
                    generator.commits += 1;
                    generator.gain += size.saturating_sub(step.size);
                }
                size = step.size;
            }
            generator.candidates += generator.commits.saturating_sub(counted);
        }
        tally
    }

    /// A shell command that runs the evaluator on the result, from the output folder. It holds no value of `--env`.
    fn reproduction(&self) -> String {
        let evaluator = Evaluator { env: Vec::new(), ..self.subject.evaluator.clone() };
        describe::repetition(&evaluator, &self.recorder.borrow().output.copying())
    }
}

/// Whether it is the environment that failed, so that the verdicts so far are worth keeping.
fn cause_keeps_work(ended: &Result<()>) -> bool {
    ended.as_ref().is_err_and(|error| error.is::<SearchError>())
}

/// What suggests that the evaluator or a plug-in is at fault.
fn warnings(smallest_passes: bool, tally: &Tally) -> Vec<String> {
    let mut warnings = doubts::about_search(tally, smallest_passes);
    for Shortfall { generator, fault } in &tally.not_minimal_for {
        warnings.push(format!("The result is not minimal for `{generator}`, which {fault}."));
    }
    warnings
}
