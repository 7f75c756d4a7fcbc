//! What runs and workers say to each other. Any message may be lost, late or repeated.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::blob::{Blob, BlobId};
use crate::delta::Delta;
use crate::names::PeerId;
use crate::{Caps, Evaluation, Evaluator, Limits, Refusal, Sequence};

/// Stands for the folder that holds a job's shipments, in its arguments and variables. No real
/// argument can contain this byte.
pub const SHIPMENT_ROOT: u8 = 0;

/// The most slots that one worker may have.
pub const MAX_SLOTS: u32 = 4096;

/// A message as it arrived.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Envelope {
    /// One of this version of the protocol.
    Message { sender: PeerId, message: Message },
    /// One of which only the header can be read. `subject` is the job that it is about.
    OtherVersion { sender: PeerId, version: u32, subject: Option<Attempt> },
}

/// One sending of a job. A job that is sent again gets the next number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Attempt {
    pub sequence: Sequence,
    pub number: u32,
}

/// Everything that goes through a pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Message {
    /// From a run: evaluate this. Without a free slot, the worker returns it unless it `may_wait`.
    Job { attempt: Attempt, job: Arc<PackedJob>, may_wait: bool },
    /// From a worker: it has taken these jobs, or still has them. This renews their leases.
    Running(Vec<Attempt>),
    /// From a worker: it is done with a job. If it `repeats` this, it does so until cancelled.
    Finished { attempt: Attempt, report: Report, repeats: bool },
    /// From a run: stop these jobs, or stop repeating their reports.
    Cancel(Vec<Attempt>),
    /// A step in moving a blob.
    Transfer(Transfer),
    /// A worker announces itself.
    Worker(WorkerPresence),
    /// A run announces itself.
    Run(RunPresence),
    /// Asks for an announcement now.
    Discover,
    /// The sender leaves for good.
    Goodbye,
    /// From a run, to the queue that autoscalers watch: one of its jobs waits for a slot.
    Backlog,
    /// From a worker: it cannot read the recipient's version of the protocol.
    WrongVersion,
}

impl Message {
    pub(crate) fn subject(&self) -> Option<Attempt> {
        match self {
            Self::Job { attempt, .. } | Self::Finished { attempt, .. } => Some(*attempt),
            Self::Backlog | Self::WrongVersion => {
                Some(Attempt { sequence: Sequence(0), number: 0 })
            }
            _ => None,
        }
    }
}

/// What the owner of a blob and its readers say to each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Transfer {
    /// To the owner: send the chunk that starts here.
    Fetch { blob: BlobId, offset: u64 },
    /// To a reader: that chunk, or `None` if the blob is no longer on offer.
    Chunk { blob: BlobId, offset: u64, bytes: Option<Bytes> },
    /// To the owner: put the blob on the broker, unless it is there.
    Upload { blob: BlobId },
    /// To a reader: the broker has the blob, or is getting it.
    Available { blob: BlobId },
    /// To the owner: the broker does not provide the blob. `is_lasting` if none has come for long.
    Unreadable { blob: BlobId, is_lasting: bool },
}

/// A [`Job`](crate::Job) as it travels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedJob {
    /// The evaluator, with [`SHIPMENT_ROOT`] before every path that points into a shipment.
    pub evaluator: Arc<Evaluator>,
    /// Tar archives, to be unpacked into one folder.
    pub shipments: Vec<Blob>,
    /// The candidate.
    pub files: Vec<File>,
    /// When to stop the command.
    pub limits: Limits,
    /// How many bytes of each output stream to send back.
    pub kept_output: u32,
}

/// One file of a candidate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum File {
    /// A small one.
    Whole(Bytes),
    /// A large one, as its difference from a base that each worker fetches once.
    Derived { base: Blob, delta: Delta, patch: Payload },
}

/// Bytes that come with a message, or are too many for that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Payload {
    Inline(Bytes),
    Blob(Blob),
}

/// What became of a job on a worker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Report {
    /// It ran.
    Evaluated(Box<Evaluation>),
    /// It ran, and the encoded evaluation is too large for a message. The worker offers it as this
    /// blob, and repeats the report until it is cancelled.
    Stored(Blob),
    /// This worker cannot run it.
    Refused(Refusal),
    /// It was stopped or never started, through no fault of its own.
    Returned,
}

/// What a worker says of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkerPresence {
    /// Its host and process, for people.
    pub name: String,
    /// How many jobs it runs at once.
    pub slots: u32,
    /// Whether it takes no more jobs, and leaves when these are done.
    pub draining: bool,
    /// The highest limits that it accepts.
    pub caps: Caps,
    /// What it has of each run that it knows.
    pub runs: BTreeMap<PeerId, RunOnWorker>,
}

impl WorkerPresence {
    /// How many of its slots are in use.
    pub fn busy(&self) -> u32 {
        self.runs.values().fold(0, |sum, run| run.jobs.saturating_add(sum)).min(self.slots)
    }
}

/// What one worker has of one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunOnWorker {
    /// How many jobs.
    pub jobs: u32,
    /// The version of the latest [`Manifest`] whose files it has downloaded.
    pub files: u32,
}

/// The large files that a worker downloads before it is given any of a run's jobs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// Goes up with each change. Version 0 has no files.
    pub version: u32,
    /// As in [`PackedJob::shipments`].
    pub shipments: Vec<Blob>,
    /// What candidates are sent as differences from.
    pub bases: Vec<Blob>,
}

/// What a run says of itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunPresence {
    /// Its host and process, for people.
    pub name: String,
    /// What the runs divide the slots by.
    pub demand: Demand,
    /// How many of its jobs are on workers.
    pub running: u32,
    /// How many are waiting for one.
    pub waiting: u32,
    /// How many have been evaluated.
    pub evaluated: u64,
    /// What its jobs need.
    pub manifest: Manifest,
}

/// What a run asks of the pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    /// How many slots it could use.
    pub slots: u32,
    /// Whether it lately had less than its share while jobs waited. Other runs then make room.
    pub is_starved: bool,
    /// How many slot-milliseconds it has had beyond its share, or below it.
    pub lead: i64,
}
