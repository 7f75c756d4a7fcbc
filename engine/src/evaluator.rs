//! The user's commands, made ready for jobs. Settles which behaviour they keep, from the user's
//! conditions or the run on the original, and explains what to do when the original shows none.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use panga_coordinator::LimitOptions;
use panga_formats::input::{FileKind, Input, InputFile, InputRequest};
use panga_proto::{
    Behaviour, Caps, Condition, Ending, Evaluation, Evaluator, Job, Limits, Resource, Step,
    Verdict, machetli,
};

use crate::command::{ResolvedCommands, as_argument, file_specs};
use crate::config::{ConfigError, RunConfig, Variable};
use crate::environment::machine_memory;
use crate::{Error, describe, diagnosis};

/// An evaluator for the files of one input.
pub struct PreparedEvaluator<'a> {
    pub input: &'a Input,
    pub evaluator: Evaluator,
    pub limits: LimitOptions,
    /// The programs and scripts that workers need from here.
    pub found: Vec<PathBuf>,
    /// What in the user's files may keep the commands from working, each on a new line.
    pub hints: String,
    /// The memory of the user's machine, which the default limit follows.
    pub memory: u64,
}

impl<'a> PreparedEvaluator<'a> {
    /// `{}` stands for the files of `input` at the positions `arguments`.
    pub fn new(config: &RunConfig, input: &'a Input, arguments: &[usize]) -> Result<Self, Error> {
        let lack = ConfigError::new(
            "stdin",
            "--stdin takes an input of one file. Name the file in the command, as in sh -c 'program < FILE'",
        );
        let stdin = config.behaviour.stdin.then(|| input.stdin().ok_or(lack)).transpose()?;
        let steps = config.behaviour.steps(&config.limits)?;
        let commands = ResolvedCommands::resolve(&steps, input, arguments, stdin)?;
        let environment = &config.environment;
        let writable = environment.writable.iter().map(|path| std::path::absolute(&**path));
        let mut evaluator = Evaluator {
            env: environment.env.iter().map(with_value).collect::<Result<_, _>>()?,
            writable: writable.collect::<Result<_, _>>().map_err(Error::WorkingFolder)?,
            network: environment.network,
            ..commands.evaluator(input)
        };
        if !environment.ship.is_empty() {
            // Paths into `--ship` become absolute, so that one command works with and without a pool.
            evaluator = environment.shipments(&input.base, &[])?.for_here(&evaluator);
        }
        let ResolvedCommands { found, left_behind, .. } = commands;
        let mut hints = diagnosis::of_scripts(&evaluator);
        for path in left_behind {
            let _ = write!(
                hints,
                "\nThe command runs in a fresh folder. If it reads {}, give that with --keep, or as an absolute path.",
                path.display()
            );
        }
        let (limits, memory) = (config.limits.options(), machine_memory());
        Ok(Self { input, evaluator, limits, found, hints, memory })
    }

    /// Stands in for a closure. Its behaviour is fixed, so no convention is looked for.
    pub fn for_closure(input: &'a Input) -> Self {
        let steps = vec![Step { command: Vec::new(), behaviour: Behaviour::MachetliCodes }];
        let evaluator = Evaluator { steps, files: file_specs(&input.files), ..Default::default() };
        let (limits, found, hints) = Default::default();
        Self { input, evaluator, limits, found, hints, memory: machine_memory() }
    }

    pub fn has_conditions(&self) -> bool {
        !self.evaluator.steps[0].behaviour.is_open()
    }

    /// The limits for the original, within an environment's caps.
    pub fn first_limits(&self, caps: Caps) -> Limits {
        self.limits.for_original_within(self.memory, caps)
    }

    /// An evaluation outside the search, which `--keep-failed` does not save.
    pub fn job(&self, files: Vec<Bytes>, limits: Limits) -> Job {
        let evaluator = Arc::new(Evaluator { keep_failed: false, ..self.evaluator.clone() });
        Job { evaluator, files, limits, kept_output: describe::SHOWN_OUTPUT }
    }

    /// The behaviour that an evaluation shows: the evaluator's own, or else the one by [`convention`].
    pub fn shown_behaviour(&self, evaluation: &Evaluation) -> Option<Behaviour> {
        match &self.evaluator.steps[0].behaviour {
            open if open.is_open() => evaluation.ending().and_then(convention),
            given => (evaluation.verdict == Verdict::Present).then(|| given.clone()),
        }
    }

    /// Takes the behaviour from how the command ended on the original, unless the user gave
    /// conditions. Where the original was not run, that is Machetli's codes.
    pub fn settle(&mut self, ending: Option<Ending>) {
        if !self.has_conditions() {
            self.evaluator.steps[0].behaviour =
                ending.and_then(convention).unwrap_or(Behaviour::MachetliCodes);
        }
    }

    /// The error for an original that shows no behaviour.
    pub fn no_behaviour(&self, original: &Evaluation, limits: &Limits) -> Error {
        let run = match original.steps.is_empty() {
            true => String::new(),
            false => format!(
                "{}\n\n{}{}",
                describe::evaluation(original, &self.evaluator, limits),
                self.repetition().unwrap_or_default(),
                self.advice(original),
            ),
        };
        let verdict = match original.ending() {
            Some(ending @ Ending::Exited(_)) if !self.has_conditions() => machetli::verdict(ending),
            _ => original.verdict,
        };
        Error::NoBehaviour { verdict, run }
    }

    /// A paragraph with a shell command that runs the evaluator on the original.
    fn repetition(&self) -> Option<String> {
        let Input { files, settings_file, base, request, .. } = self.input;
        let is_flat =
            |file: &InputFile| file.kind != FileKind::Folder && file.name.iter().count() == 1;
        let words = input_words(request.as_ref()?, files);
        let copying = if settings_file.is_none() && files.iter().all(is_flat) {
            let paths = Vec::from_iter(files.iter().map(|file| base.join(&file.path).into()));
            format!(r#"cp {} "$d""#, describe::command(&paths))
        } else {
            let [base, words] = [vec![base.into()], words].map(|it| describe::command(&it));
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
            Some(Ending::Exited(code)) if !self.has_conditions() && code == i32::from(machetli::ABSENT) => {
                "By Machetli's codes, 33 says that the behaviour is absent.".into()
            }
            Some(Ending::Exited(code)) if !self.has_conditions() => format!(
                "Without conditions, a behaviour is exit code 0, exit code 42 or death by a signal.\n\
                 If this run is the behaviour, give --exit-code {code}, best with --stdout REGEX or \
                 --stderr REGEX for its message."
            ),
            _ => "Check the conditions against this run, or go on regardless with --no-initial-check.".into(),
        };
        if let Some(hint) = self.input.format().and_then(|format| format.absence_hint()) {
            let _ = write!(advice, "\n{hint}");
        }
        advice + &self.hints + &diagnosis::of_evaluation(original)
    }
}

/// The behaviour that a command without conditions shows by ending so on the original.
fn convention(ending: Ending) -> Option<Behaviour> {
    match ending {
        Ending::Exited(0) => Some(Behaviour::Conditions(vec![Condition::ExitCode(0)])),
        Ending::Exited(code) if code == i32::from(machetli::PRESENT) => {
            Some(Behaviour::MachetliCodes)
        }
        Ending::Signalled(signal) => Some(Behaviour::Conditions(vec![Condition::Signal(signal)])),
        _ => None,
    }
}

fn with_value(Variable { name, value }: &Variable) -> Result<(OsString, OsString), ConfigError> {
    let unset =
        || ConfigError::new("env", format!("--env {}: no such variable is set", name.display()));
    Ok((name.clone(), value.clone().or_else(|| std::env::var_os(name)).ok_or_else(unset)?))
}

/// The words after `panga inspect` that read an input again.
fn input_words(request: &InputRequest, files: &[InputFile]) -> Vec<OsString> {
    let InputRequest { inputs, format, settings, .. } = request;
    let option = |name: &str, value: &Path| OsString::from_iter([name.as_ref(), value.as_os_str()]);
    let kept = files.iter().filter(|file| file.is_kept);
    let mut words: Vec<_> = kept.map(|file| option("--keep=", &file.path)).collect();
    words.extend(format.iter().map(|format| format!("--format={format}").into()));
    words.extend(settings.schema.iter().map(|schema| option("--schema=", schema)));
    words.extend(settings.instance_size.map(|size| format!("--instance-size={size}").into()));
    words.extend(inputs.iter().cloned().map(as_argument));
    words
}
