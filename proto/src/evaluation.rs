//! What a worker answers: how the command ended and the verdict, or why it could not be run.

use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::Number;

/// The evaluator's own outcome. A job that is lost or refused has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Verdict {
    /// The candidate shows the behaviour.
    Present,
    /// The candidate does not show it.
    Absent,
    /// A limit stopped the command, or it said that it ran out of resources.
    OutOfResources,
    /// The command ended in a way that its convention does not provide for.
    Failed,
}

impl From<bool> for Verdict {
    fn from(present: bool) -> Self {
        if present { Self::Present } else { Self::Absent }
    }
}

/// One finished run of the evaluator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evaluation {
    /// What the run says of the candidate.
    pub verdict: Verdict,
    /// The most that any one of its commands used, as limits hold for each on its own.
    pub usage: Usage,
    /// The commands that ran, in their order.
    pub steps: Vec<StepResult>,
    /// The numbers that they gave, by name.
    pub values: Vec<(String, Number)>,
    /// Those of the declared [`outputs`](crate::Evaluator::outputs) that they left as plain files.
    pub outputs: Vec<KeptFile>,
    /// What they wrote to their folder, if [`keep_failed`](crate::Evaluator::keep_failed) applies.
    pub folder: Vec<KeptFile>,
}

impl Evaluation {
    /// A verdict that no command stands behind.
    pub fn new(verdict: Verdict) -> Self {
        let (usage, steps, values, outputs, folder) = Default::default();
        Self { verdict, usage, steps, values, outputs, folder }
    }

    /// How the last command that ran ended.
    pub fn ending(&self) -> Option<Ending> {
        self.steps.last().map(|step| step.ending)
    }

    /// The limit that made the verdict "out of resources", if one did.
    pub fn exceeded(&self) -> Option<Resource> {
        match (self.verdict, self.ending()) {
            (Verdict::OutOfResources, Some(Ending::Exceeded(resource))) => Some(resource),
            _ => None,
        }
    }
}

/// A file that a command left in its folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptFile {
    /// Relative to the folder.
    #[serde(with = "crate::raw_path")]
    pub name: PathBuf,
    /// Unless it was too large to send.
    pub content: Option<Bytes>,
}

/// How one step of an evaluation went.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepResult {
    /// How the command ended.
    pub ending: Ending,
    /// Whether each of its conditions held.
    pub held: Vec<bool>,
    /// What the command used.
    pub usage: Usage,
    /// Its standard output.
    pub stdout: Excerpt,
    /// Its standard error.
    pub stderr: Excerpt,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// It exited with this code.
    Exited(i32),
    /// It died of this signal, which Panga did not send.
    Signalled(i32),
    /// Panga stopped it, as it had used too much of this.
    Exceeded(Resource),
}

/// What each of the [`Limits`](crate::Limits) bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Resource {
    WallTime,
    UnloadedTime,
    CpuTime,
    Memory,
    Processes,
    Disk,
    Output,
}

/// What a command and its descendants used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Time on the wall clock.
    pub wall_time: Duration,
    /// Wall time less the time spent waiting for a processor: about what an idle machine takes.
    pub unloaded_time: Duration,
    /// Processor time.
    pub cpu_time: Duration,
    /// The most resident bytes at one time.
    pub memory: u64,
    /// The most bytes that were seen in its folder, beyond the candidate's.
    pub disk: u64,
    /// Bytes printed.
    pub output: u64,
}

impl Usage {
    /// The higher of each figure.
    pub fn or_more(self, other: Self) -> Self {
        Self {
            wall_time: self.wall_time.max(other.wall_time),
            unloaded_time: self.unloaded_time.max(other.unloaded_time),
            cpu_time: self.cpu_time.max(other.cpu_time),
            memory: self.memory.max(other.memory),
            disk: self.disk.max(other.disk),
            output: self.output.max(other.output),
        }
    }
}

/// The start and the end of an output stream.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The first bytes.
    pub head: Vec<u8>,
    /// How many bytes between the two parts were left out.
    pub omitted: u64,
    /// The last bytes, none of which is in `head`.
    pub tail: Vec<u8>,
}

/// Why a job could not be run. This is never a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// The cause and, where there is one, the remedy, in words for the user.
    pub cause: String,
}
