//! Why a reduction gives no result.

use std::io;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use panga_broker::{BadPoolName, BrokerError};
use panga_coordinator::pool::{PoolError, ShipError};
use panga_coordinator::{JournalError, SearchError};
use panga_formats::input::InputError;
use panga_formats::{ReadError, UnknownName};
use panga_proto::Verdict;
use panga_worker::StartError;

use crate::command::UnknownPlaceholder;
use crate::config::ConfigError;
use crate::output::FolderError;

/// Why a reduction gives no result, or did not get to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The initial check has failed.
    #[error("the original input does not show a behaviour to keep.{}", on_new_line(run))]
    NoBehaviour {
        /// The evaluator's verdict. For a command without conditions, it is by Machetli's codes.
        verdict: Verdict,
        /// How a command ended, what it printed, and what to do about it.
        run: String,
    },
    /// The search ended early.
    #[error("{cause}{}", std::error::Error::source(cause).map_or(String::new(), |it| format!(": {it}")))]
    Unfinished {
        /// Why.
        cause: SearchError,
        /// The files of the last state committed, or else of the initial one.
        best: Vec<Bytes>,
    },
    /// The budget of this option was spent before there was any result.
    #[error("the run has reached its {0}")]
    OutOfBudget(&'static str),
    /// A command without conditions exits 0 on the smallest valid input too.
    #[error(
        "the command exits 0 on the original, but also on the smallest valid input, so it is most \
         likely the program itself and not a test for its behaviour.\n\
         Say what goes wrong with --stdout REGEX, --stderr REGEX or --exit-code N, or give a script \
         that exits 0 only where the behaviour is present.\n\
         If exit code 0 is really all that matters, give --exit-code 0."
    )]
    BareProgram,
    /// The command reads this input where the user has it.
    #[error(
        "the command reads the original {0} instead of the candidate, so it shows the behaviour \
         whatever the candidate holds.\n\
         Each candidate lies in a fresh folder, in which the command runs. Have the command use the \
         path that it is given, which is \"$1\" in a shell script."
    )]
    ReadsOriginal(String),
    /// Without an initial check, no state has shown the behaviour. This is the run on the original.
    #[error("neither the original nor any successor showed the behaviour. On the original:\n{0}")]
    NeverShown(String),
    /// A result did not show the behaviour when it was evaluated again, and none can replace it.
    #[error("{0}")]
    Unconfirmed(String),
    /// The translator gave no SAS+ task, as this says.
    #[error("{0}")]
    Translation(String),
    /// The settings cannot be used.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The user's files are no input.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The output folder cannot be used.
    #[error(transparent)]
    Folder(#[from] FolderError),
    /// A file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A file is not what its state type takes.
    #[error("{}:{cause}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// Where and why.
        cause: ReadError,
    },
    /// A state type does not read what it has written.
    #[error("a state cannot be read from its own files: {0}")]
    Unreadable(ReadError),
    /// The input has no element of a name that is to be protected.
    #[error(
        "--protect takes an action, object, predicate, function or type of PDDL, or the whole name \
         of a SAS+ operator: {0}"
    )]
    Protection(UnknownName),
    /// A plug-in cannot be used.
    #[error("the plug-in `{command}` {fault}")]
    Plugin {
        /// The command that starts it.
        command: String,
        /// What is wrong, as the rest of a sentence.
        fault: String,
    },
    /// A command has no words.
    #[error("the command names no program")]
    EmptyCommand,
    /// The names of the candidate's files do not fit the state.
    #[error("the state needs a name of its own for each of its files ({files}), and got {names:?}")]
    FileNames {
        /// The names that were given.
        names: Vec<PathBuf>,
        /// How many files the state has.
        files: usize,
    },
    /// A command has a placeholder that the input lacks.
    #[error(transparent)]
    Placeholder(#[from] UnknownPlaceholder),
    /// A hang means nothing without a time.
    #[error("say with `Options::timeout` after how long the command counts as hanging")]
    HangWithoutTimeout,
    /// Relative paths have nothing to start from.
    #[error("cannot find the working folder: {0}")]
    WorkingFolder(io::Error),
    /// Workers run only commands.
    #[error("a closure cannot run on a pool: make it a program with `panga::evaluator_main`")]
    ClosureOnPool,
    /// A plug-in is a program, and a server runs none.
    #[error(
        "a submitted run cannot have plug-ins, since a plug-in would run on the server, and a \
         submission runs nothing there. Leave out --generator-command, or use `panga reduce`."
    )]
    PluginOnServer,
    /// A submission cannot be packed, or is not as `panga submit` makes them.
    #[error("the submission cannot be used: {0}")]
    Submission(String),
    /// Commands cannot be run on this machine.
    #[error(transparent)]
    Local(#[from] StartError),
    /// The broker's URL or certificates cannot be used.
    #[error(transparent)]
    Broker(#[from] BrokerError),
    /// The pool's name cannot be used.
    #[error("the pool's name cannot be used: {0}")]
    PoolName(String),
    /// Something cannot be sent to the workers.
    #[error(transparent)]
    Ship(#[from] ShipError),
    /// The pool cannot be reached.
    #[error(transparent)]
    Pool(#[from] PoolError),
}

impl Error {
    /// Whether the caller or the user asked for the run to stop.
    pub fn is_stop(&self) -> bool {
        matches!(self, Self::Unfinished { cause: SearchError::Stopped, .. })
    }

    pub(crate) fn journal(path: &Path, cause: JournalError) -> Self {
        FolderError::Journal { path: path.into(), cause }.into()
    }
}

impl From<SearchError> for Error {
    fn from(cause: SearchError) -> Self {
        match cause {
            SearchError::ControlFailed => Self::BareProgram,
            cause => Self::Unfinished { cause, best: Vec::new() },
        }
    }
}

impl From<BadPoolName> for Error {
    fn from(cause: BadPoolName) -> Self {
        Self::PoolName(cause.to_string())
    }
}

fn on_new_line(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\n{}", text.trim_start()) }
}
