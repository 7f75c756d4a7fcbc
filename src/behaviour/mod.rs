//! Settles which behaviour a run keeps, from the user's conditions or the run on the original, and
//! explains what to do when the original does not show one.

mod conditions;
pub mod steps;

use std::fmt::Write;
use std::sync::Arc;

use anyhow::{Result, bail};
use bytes::Bytes;
use panga_coordinator::Dispatcher;
use panga_formats::input::{FileKind, Input, InputFile};
use panga_proto::{Caps, Ending, Evaluation, Evaluator, Job, Limits, Resource, Verdict, machetli};

pub use self::conditions::ConditionOptions;
pub use self::steps::{REFERENCE, THEN, TypedStep, starts_step};
use crate::evaluator_command::ResolvedCommands;
use crate::{describe, doubts, input};

/// Why a run ends whose command shows the behaviour on the smallest input.
pub const BARE_PROGRAM: &str = "the command exits 0 on the original, but also on the smallest valid \
    input, so it is most likely the program itself and not a test for its behaviour.\n\
    Say what goes wrong with --stdout REGEX, --stderr REGEX or --exit-code N, or give a script that \
    exits 0 only where the behaviour is present.\n\
    If exit code 0 is really all that matters, give --exit-code 0.";

/// The input and the command that is tried on it.
pub struct Subject<'a> {
    pub input: &'a Input,
    pub line: &'a ResolvedCommands,
    pub evaluator: Evaluator,
}

impl Subject<'_> {
    pub fn has_conditions(&self) -> bool {
        !self.evaluator.steps[0].behaviour.is_open()
    }

    /// An evaluation outside the search, which `--keep-failed` does not save.
    pub fn job(&self, files: Vec<Bytes>, limits: Limits) -> Job {
        Job {
            evaluator: Arc::new(Evaluator { keep_failed: false, ..self.evaluator.clone() }),
            files,
            limits,
            kept_output: describe::SHOWN_OUTPUT,
        }
    }

    /// Takes the behaviour from how the original ended, unless the user gave conditions. Returns
    /// whether the original shows it.
    pub fn settle(&mut self, original: &Evaluation) -> bool {
        let Some(behaviour) = panga::shown_behaviour(&self.evaluator, original) else {
            return false;
        };
        self.evaluator.steps[0].behaviour = behaviour;
        true
    }

    /// Evaluates the original and settles the behaviour, or says why there is none to keep.
    pub fn check_original(
        &mut self,
        dispatcher: &mut Dispatcher,
        limits: impl Fn(Caps) -> Limits,
        smallest: Vec<Bytes>,
    ) -> Result<(Evaluation, Limits)> {
        let job = |caps| self.job(self.input.contents(), limits(caps));
        let (original, limits) =
            dispatcher.survey(job, smallest, |it| panga::shown_behaviour(&self.evaluator, it))?;
        if !self.settle(&original) {
            bail!(
                "the original input does not show a behaviour to keep.\n{}\n\n{}{}",
                describe::evaluation(&original, &self.evaluator, &limits),
                self.repetition().unwrap_or_default(),
                self.advice(&original),
            );
        }
        Ok((original, limits))
    }

    /// A paragraph with a shell command that runs the evaluator on the original.
    fn repetition(&self) -> Option<String> {
        let Input { files, settings_file, base, .. } = self.input;
        let is_flat =
            |file: &InputFile| file.kind != FileKind::Folder && file.name.iter().count() == 1;
        let copying = if settings_file.is_none() && files.iter().all(is_flat) {
            let paths = Vec::from_iter(files.iter().map(|file| base.join(&file.path).into()));
            format!(r#"cp {} "$d""#, describe::command(&paths))
        } else {
            let [base, words] =
                [vec![base.into()], input::words(self.input)?].map(|it| describe::command(&it));
            format!(r#"cd {base} && panga inspect --write "$d" {words} >/dev/null"#)
        };
        let command = describe::repetition(&self.evaluator, &copying);
        Some(format!("To repeat the run outside the sandbox:\n  {command}\n\n"))
    }

    /// What would make the original's outcome a behaviour.
    pub fn advice(&self, original: &Evaluation) -> String {
        let mut advice = match original.ending() {
            Some(Ending::Exceeded(Resource::WallTime)) if !self.has_conditions() => {
                "If it needs more, raise --timeout. If this run is the behaviour, give --hang.".into()
            }
            Some(Ending::Exceeded(resource)) if original.verdict == Verdict::OutOfResources => {
                format!("If it needs more, raise {}.", describe::option_for(resource))
            }
            Some(Ending::Exited(code)) if code == i32::from(machetli::ABSENT) && !self.has_conditions() => {
                format!("By Machetli's codes, {code} says that the behaviour is absent.")
            }
            Some(Ending::Exited(code)) if !self.has_conditions() => format!(
                "Without conditions, a behaviour is exit code 0, exit code {} or death by a signal.\n\
                 If this run is the behaviour, give --exit-code {code}, best with --stdout REGEX or \
                 --stderr REGEX for its message.",
                machetli::PRESENT
            ),
            _ => "Check the conditions against this run, or go on regardless with --no-initial-check.".into(),
        };
        if let Some(hint) = self.input.format().and_then(|format| format.absence_hint()) {
            let _ = write!(advice, "\n{hint}");
        }
        for path in &self.line.left_behind {
            let _ = write!(
                advice,
                "\nThe command runs in a fresh folder. If it reads {}, give that with --keep, or as an absolute path.",
                path.display()
            );
        }
        advice + &doubts::about_run(original, &self.evaluator)
    }
}
