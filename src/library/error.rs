//! Why the library gives no state.

use std::io;
use std::path::PathBuf;

use bytes::Bytes;
use panga_broker::BrokerError;
use panga_coordinator::SearchError;
use panga_coordinator::pool::{PoolError, ShipError};
use panga_formats::ReadError;
use panga_proto::Verdict;
use panga_worker::StartError;

/// Why [`search`](crate::search) or [`read`](crate::read) gives no state.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command has a placeholder other than `{}`.
    #[error(transparent)]
    Placeholder(#[from] crate::evaluator_command::UnknownPlaceholder),
    /// The initial check has failed.
    #[error("the initial state does not show a behaviour to keep.{}", on_new_line(run))]
    NoBehaviour {
        /// The evaluator's verdict. It says nothing of a command that was given no conditions.
        verdict: Verdict,
        /// How a command ended, and what it printed.
        run: String,
    },
    /// The search ended early.
    #[error("{cause}")]
    Unfinished {
        /// Why.
        cause: SearchError,
        /// The files of the last state committed, or else of the initial one.
        best: Vec<Bytes>,
    },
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
    #[error("the final state cannot be read from its own files: {0}")]
    Unreadable(ReadError),
    /// [`Command::new`](crate::Command::new) got no words.
    #[error("the command names no program")]
    EmptyCommand,
    /// [`Command::files`](crate::Command::files) does not fit the state.
    #[error("the state needs a name of its own for each of its files ({files}), and got {names:?}")]
    FileNames {
        /// The names that were given.
        names: Vec<PathBuf>,
        /// How many files the state has.
        files: usize,
    },
    /// [`Condition::Hangs`](crate::Condition::Hangs) means nothing without a time.
    #[error("say with `Options::timeout` after how long the command counts as hanging")]
    HangWithoutTimeout,
    /// Relative paths have nothing to start from.
    #[error("cannot find the working folder: {0}")]
    WorkingFolder(io::Error),
    /// Workers run only commands.
    #[error("a closure cannot run on a pool: make it a program with `panga::evaluator_main`")]
    ClosureOnPool,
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

fn on_new_line(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("\n{}", text.trim_start()) }
}
