//! An evaluator that is a program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use panga_engine::Error;
use panga_engine::config::{RunConfig, StepConfig, UserPath, Variable, Word};
use panga_proto::Condition;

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
    /// The first is this program.
    steps: Vec<StepConfig>,
    names: Vec<PathBuf>,
    stdin: bool,
    env: Vec<Variable>,
    writable: Vec<UserPath>,
    network: bool,
}

impl Command {
    /// The program and its arguments. `{}` stands for the candidate's files, which are appended if
    /// no argument names one. The program and scripts are found from the working folder.
    pub fn new(words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let command = words.into_iter().map(Word::from).collect();
        let (names, stdin, env, writable, network) = Default::default();
        Self {
            steps: vec![StepConfig { command, ..Default::default() }],
            names,
            stdin,
            env,
            writable,
            network,
        }
    }

    /// What the candidate's files are called, in the order of [`State::write`](crate::State::write).
    /// The default is `input-1`, `input-2` and so on.
    pub fn files(self, names: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Adds a condition on this program. The behaviour is present where all of them hold.
    pub fn when(mut self, condition: Condition) -> Self {
        self.steps[0].conditions.others.push(condition);
        self
    }

    /// Runs `next` afterwards in the same folder, as `--then` does. Without conditions of its own it
    /// has to exit 0. Its variables and permissions hold for all the programs.
    pub fn then(mut self, next: Self) -> Self {
        self.steps.extend(next.steps);
        self.env.extend(next.env);
        self.writable.extend(next.writable);
        Self { stdin: self.stdin || next.stdin, network: self.network || next.network, ..self }
    }

    /// Like [`Self::then`], but the values of `other` are called `reference.NAME`, as with
    /// `--reference`.
    pub fn reference(self, mut other: Self) -> Self {
        other.steps[0].is_reference = true;
        self.then(other)
    }

    /// Gives the program the candidate's first file on its standard input, and appends no file.
    pub fn stdin(self) -> Self {
        Self { stdin: true, ..self }
    }

    /// Sets a variable for the program.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.env.push(Variable { name: name.into(), value: Some(value.into()) });
        self
    }

    /// Lets the program write here, besides its own folder.
    pub fn writable(mut self, path: impl Into<PathBuf>) -> Self {
        self.writable.push(path.into().into());
        self
    }

    /// Lets the program use the network.
    pub fn network(self) -> Self {
        Self { network: true, ..self }
    }

    /// Returns the names of the candidate's files.
    pub(super) fn add_to(self, config: &mut RunConfig) -> Result<Vec<PathBuf>, Error> {
        let Self { mut steps, names, stdin, env, writable, network } = self;
        for StepConfig { command, conditions, .. } in &steps {
            let program = Path::new(&command.first().ok_or(Error::EmptyCommand)?.0);
            if conditions.others.contains(&Condition::Hangs) && config.limits.timeout.is_none() {
                return Err(Error::HangWithoutTimeout);
            }
            // An evaluator program that was built along with the caller is on no worker.
            if config.environment.broker.is_set()
                && std::env::current_exe().is_ok_and(|caller| caller.parent() == program.parent())
            {
                config.environment.ship.push(program.into());
            }
        }
        let StepConfig { command, conditions, .. } = steps.remove(0);
        let (behaviour, environment) = (&mut config.behaviour, &mut config.environment);
        (behaviour.command, behaviour.conditions) = (command, conditions);
        (behaviour.then, behaviour.stdin) = (steps, stdin);
        (environment.env, environment.writable, environment.network) = (env, writable, network);
        Ok(names)
    }
}
