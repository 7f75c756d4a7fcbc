//! What a worker is asked to do: run the user's command on some files, within limits.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{Behaviour, Condition};

/// The number of a job within its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Sequence(pub u64);

/// One evaluation of one candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// The command, and what to look for.
    pub evaluator: Arc<Evaluator>,
    /// The contents of the files that [`Evaluator::files`] describes.
    pub files: Vec<Bytes>,
    /// When to stop the command.
    pub limits: Limits,
    /// How many bytes of each output stream to send back.
    pub kept_output: u32,
}

/// The user's commands, and the behaviour to look for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evaluator {
    /// The commands. Each runs only if all before it have shown their part of the behaviour. They
    /// share one fresh folder, and each gets the same standard input.
    pub steps: Vec<Step>,
    /// Where and how the candidate's files are put into that folder.
    pub files: Vec<FileSpec>,
    /// The subfolder that the commands run in, if any. Their output files are found from there.
    #[serde(with = "crate::raw_path")]
    pub directory: PathBuf,
    /// The file of the candidate that is the commands' standard input. Otherwise that is empty.
    pub stdin: Option<usize>,
    /// Variables to add to the commands' environment.
    pub env: Vec<(OsString, OsString)>,
    /// What the commands may write to, besides their own folder.
    #[serde(with = "crate::raw_path::list")]
    pub writable: Vec<PathBuf>,
    /// Whether the commands may use the network.
    pub network: bool,
    /// Files that the commands write to their folder, and that come back with the evaluation.
    #[serde(with = "crate::raw_path::list")]
    pub outputs: Vec<PathBuf>,
    /// Whether an evaluation that fails or runs out of resources sends back its folder.
    pub keep_failed: bool,
}

impl Evaluator {
    /// The command of each step.
    pub fn commands(&self) -> impl Iterator<Item = &[OsString]> {
        self.steps.iter().map(|step| &step.command[..])
    }

    /// All that may name a path: the words of every command, and the values of variables.
    pub fn words_mut(&mut self) -> impl Iterator<Item = &mut OsString> {
        let words = self.steps.iter_mut().flat_map(|step| &mut step.command);
        words.chain(self.env.iter_mut().map(|(_, value)| value))
    }
}

/// One command of an evaluator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// The program and its arguments, with every placeholder filled in.
    pub command: Vec<OsString>,
    /// How the command's outcome becomes a verdict.
    pub behaviour: Behaviour,
}

impl Step {
    /// A command of which all these conditions have to hold.
    pub fn new(command: Vec<OsString>, conditions: Vec<Condition>) -> Self {
        Self { command, behaviour: Behaviour::Conditions(conditions) }
    }
}

/// The place and the kind of one of a job's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSpec {
    /// Relative to the job's folder.
    #[serde(with = "crate::raw_path")]
    pub name: PathBuf,
    /// What is made of its content.
    pub kind: FileKind,
}

/// A name alone stands for a plain file.
impl<P: Into<PathBuf>> From<P> for FileSpec {
    fn from(name: P) -> Self {
        Self { name: name.into(), kind: FileKind::Plain }
    }
}

/// What a worker makes of the content of one of a job's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    /// A file without its run bit.
    #[default]
    Plain,
    /// A file with its run bit.
    Executable,
    /// A folder. The content is a tar archive of files, folders and symbolic links, whose modes are
    /// 644 or 755.
    Folder,
}

/// What each command, together with all its descendants, may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Time on the wall clock.
    pub wall_time: Option<Duration>,
    /// Time as in [`Usage::unloaded_time`](crate::Usage::unloaded_time).
    pub unloaded_time: Option<Duration>,
    /// Processor time.
    pub cpu_time: Option<Duration>,
    /// Bytes of resident memory.
    pub memory: u64,
    /// Processes at any one time.
    pub processes: u32,
    /// Bytes written to the command's folder.
    pub disk: u64,
    /// Bytes printed.
    pub output: u64,
}

impl Limits {
    /// Whether a command that exceeds `other` is sure to exceed these limits too.
    pub fn no_higher_than(&self, other: &Self) -> bool {
        let within = |own: Option<Duration>, other: Option<Duration>| {
            own.unwrap_or(Duration::MAX) <= other.unwrap_or(Duration::MAX)
        };
        within(self.wall_time, other.wall_time)
            && within(self.unloaded_time, other.unloaded_time)
            && within(self.cpu_time, other.cpu_time)
            && self.memory <= other.memory
            && self.processes <= other.processes
            && self.disk <= other.disk
            && self.output <= other.output
    }
}
