//! An evaluator that is a program.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use panga_formats::input::{Input, InputFile};
use panga_proto::{Behaviour, Condition, Ending, Evaluation, Evaluator, Step, Verdict, machetli};

use super::Error;
use crate::evaluator_command::{ResolvedCommands, file_specs};

/// A program that is run on each candidate, as `panga reduce` runs it: in the sandbox, in a fresh
/// folder that holds the candidate's files.
///
/// Without [conditions](Command::when), the run on the initial state says what the behaviour is:
/// exit code 0, exit code 42 by Machetli's codes, or death by a signal.
///
/// ```
/// use panga::{Command, Condition, Stream};
///
/// let planner = Command::new(["./fast-downward.py", "{}", "--search", "astar(lmcut())"])
///     .files(["domain.pddl", "problem.pddl"])
///     .when(Condition::ExitCode(32))
///     .when(Condition::Prints(Stream::Stderr, "Assertion .* failed".into()));
/// ```
#[derive(Clone, Debug)]
pub struct Command {
    words: Vec<OsString>,
    names: Vec<PathBuf>,
    conditions: Vec<Condition>,
    /// All but its steps and files.
    evaluator: Evaluator,
}

impl Command {
    /// The program and its arguments. `{}` stands for the candidate's files, which are appended if
    /// no argument names one. The program and scripts are found from the working folder.
    pub fn new(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let words = words.into_iter().map(Into::into).collect();
        Self { words, names: Vec::new(), conditions: Vec::new(), evaluator: Evaluator::default() }
    }

    /// What the candidate's files are called, in the order of [`State::write`](crate::State::write).
    /// The default is `input-1`, `input-2` and so on.
    pub fn files(mut self, names: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Adds a condition. The behaviour is present where all of them hold.
    pub fn when(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Gives the program the candidate's first file on its standard input, and appends no file.
    pub fn stdin(mut self) -> Self {
        self.evaluator.stdin = Some(0);
        self
    }

    /// Sets a variable for the program.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.evaluator.env.push((name.into(), value.into()));
        self
    }

    /// Lets the program write here, besides its own folder.
    pub fn writable(mut self, path: impl Into<PathBuf>) -> Self {
        self.evaluator.writable.push(path.into());
        self
    }

    /// Lets the program use the network.
    pub fn network(mut self) -> Self {
        self.evaluator.network = true;
        self
    }

    pub(super) fn looks_for_a_hang(&self) -> bool {
        self.conditions.contains(&Condition::Hangs)
    }

    /// The evaluator for states of so many files, and the programs that it needs from here.
    pub(super) fn resolve(self, files: usize) -> Result<(Evaluator, Vec<PathBuf>), Error> {
        let Self { words, mut names, conditions, mut evaluator } = self;
        let program = PathBuf::from(words.first().ok_or(Error::EmptyCommand)?);
        if names.is_empty() {
            names.extend((1..=files).map(|number| format!("input-{number}").into()));
        }
        if names.len() != files || HashSet::<_>::from_iter(&names).len() != files {
            return Err(Error::FileNames { names, files });
        }
        let base = std::env::current_dir().map_err(Error::WorkingFolder)?;
        let input =
            Input::plain(names.into_iter().map(|name| InputFile::new(name, "")).collect(), base);
        let steps = [Step::new(words, conditions)];
        let mut line =
            ResolvedCommands::resolve(&steps, &input, &input.arguments(), evaluator.stdin)?;
        // An evaluator program that was built along with the caller is on no worker.
        if program.is_absolute() && is_beside_the_caller(&program) {
            line.found.push(program);
        }
        for path in &mut evaluator.writable {
            *path = std::path::absolute(&path).map_err(Error::WorkingFolder)?;
        }
        let files = file_specs(&input.files);
        Ok((Evaluator { steps: line.steps, files, ..evaluator }, line.found))
    }
}

fn is_beside_the_caller(program: &Path) -> bool {
    std::env::current_exe().is_ok_and(|caller| caller.parent() == program.parent())
}

/// The behaviour that a command without conditions shows by ending so on the original.
pub fn convention(ending: Ending) -> Option<Behaviour> {
    match ending {
        Ending::Exited(0) => Some(Behaviour::Conditions(vec![Condition::ExitCode(0)])),
        Ending::Exited(code) if code == i32::from(machetli::PRESENT) => {
            Some(Behaviour::MachetliCodes)
        }
        Ending::Signalled(signal) => Some(Behaviour::Conditions(vec![Condition::Signal(signal)])),
        _ => None,
    }
}

/// The behaviour that an evaluation shows: the evaluator's own, or else the one by [`convention`].
pub fn shown_behaviour(evaluator: &Evaluator, evaluation: &Evaluation) -> Option<Behaviour> {
    match &evaluator.steps[0].behaviour {
        open if open.is_open() => evaluation.ending().and_then(convention),
        given => (evaluation.verdict == Verdict::Present).then(|| given.clone()),
    }
}
