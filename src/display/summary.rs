//! The last lines of a run: its figures, where the result is, and how to go on.

use panga_engine::report::Report;
use panga_engine::{Ending, Outcome, describe};
use panga_formats::counted;

use super::{Display, Place};
use crate::host::way_to_resume;

impl Display {
    pub(super) fn sum_up(&self, outcome: &Outcome) {
        if let Place::Server(_) = self.place {
            return self.sum_up_without_paths(outcome);
        }
        let Some(resume) = outcome.folder.as_deref().map(way_to_resume) else { return };
        if outcome.result.is_none() {
            return self.warn(&format!("There is no result yet. To go on: {resume}"));
        }
        outcome.report.iter().for_each(|report| self.figures(report, outcome));
        if let Some(page) = &outcome.page {
            self.say(&format!("Report: {}", describe::command(&[page.into()])));
        }
        let result = describe::command(&Vec::from_iter(outcome.paths.iter().map(Into::into)));
        if matches!(outcome.ending, Ending::Complete | Ending::FellBack) {
            self.say(&format!("Result: {result}"));
        } else {
            // The user needs to know this even under `--quiet`.
            let text = format!("Best result so far: {result}\nTo go on: {resume}");
            if self.quiet { self.warn(&text) } else { self.say(&text) }
        }
        match outcome.ending {
            Ending::OutOfBudget(option) => self.say(&format!("Stopped at {option}.")),
            Ending::FellBack => {
                let repeat = outcome.report.as_ref().map_or(1, |it| it.repeat).saturating_mul(3);
                self.warn(&format!(
                    "That is the latest state that showed the behaviour again. To go on from it, and \
                     confirm each step several times: {resume} --repeat {repeat}"
                ));
            }
            Ending::Complete | Ending::Unfinished => {}
        }
    }

    /// The paths on a server mean nothing to the user.
    fn sum_up_without_paths(&self, outcome: &Outcome) {
        let report = outcome.report.as_ref().filter(|_| outcome.result.is_some());
        report.inspect(|report| self.figures(report, outcome));
        match outcome.ending {
            Ending::OutOfBudget(option) => self.say(&format!("Stopped at {option}.")),
            Ending::FellBack => {
                self.warn("That is the latest state that showed the behaviour again.")
            }
            Ending::Complete | Ending::Unfinished => {}
        }
    }

    fn figures(&self, report: &Report, outcome: &Outcome) {
        self.say(&format!(
            "Reduced {} to {} in {:.1} s and {}: {}.",
            self.in_unit(report.size_before),
            report.size,
            report.seconds,
            counted(report.tally.evaluations as usize, "evaluation"),
            report.summary,
        ));
        if report.evaluations_out_of_resources > 0 {
            let candidates = counted(report.evaluations_out_of_resources as usize, "candidate");
            let limits = match &outcome.limits_reached[..] {
                [] => String::new(),
                options => format!(" ({})", options.join(", ")),
            };
            let advice = match &outcome.limits_to_raise[..] {
                [] => String::new(),
                options => format!(" A higher {} may give a smaller result.", options.join(" or ")),
            };
            self.say(&format!("{candidates} ran out of resources{limits}.{advice}"));
        }
        if report.evaluations_failed > 0 && !report.tally.has_mostly_failed() {
            let candidates = counted(report.evaluations_failed as usize, "candidate");
            self.say(&format!("The evaluator failed on {candidates}."));
        }
        report.warnings.iter().for_each(|warning| self.warn(warning));
    }
}
