//! What runs and workers say to each other. Any message may be lost, late or repeated.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::blob::{Blob, BlobId};
use crate::delta::Delta;
use crate::names::PeerId;
use crate::{Caps, Evaluation, Evaluator, Limits, Refusal, Sequence, Verdict};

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
    /// From a worker or the server: it cannot read the recipient's version of the protocol.
    WrongVersion,
    /// To a run: stop and keep the result, as this user asks.
    Stop { by: String },
    /// To a worker: finish the jobs, take no more, and leave, as this user asks.
    Drain { by: String },
    /// A request to the server or its reply, which only the server's crate reads.
    Service(Bytes),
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
    /// What it has done since it started.
    pub done: JobCounts,
}

/// The jobs that a worker is done with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobCounts {
    /// How many had each of [`Self::OUTCOMES`].
    pub by_outcome: [u64; JobCounts::OUTCOMES.len()],
    /// The wall time of those that have a verdict.
    pub time: Duration,
}

impl JobCounts {
    /// The four verdicts, and then the two ways for a job to end without one.
    pub const OUTCOMES: [&str; 6] =
        ["present", "absent", "out_of_resources", "failed", "refused", "returned"];

    /// Counts a job, and returns the name of its outcome.
    pub fn count(&mut self, report: &Report) -> &'static str {
        let outcome = match report {
            Report::Evaluated(evaluation) => {
                self.time += evaluation.usage.wall_time;
                match evaluation.verdict {
                    Verdict::Present => 0,
                    Verdict::Absent => 1,
                    Verdict::OutOfResources => 2,
                    Verdict::Failed => 3,
                }
            }
            Report::Refused(_) => 4,
            Report::Returned | Report::Stored(_) => 5,
        };
        self.by_outcome[outcome] += 1;
        Self::OUTCOMES[outcome]
    }

    /// How many jobs have a verdict.
    pub fn evaluated(&self) -> u64 {
        self.by_outcome[..4].iter().fold(0, |sum, count| count.saturating_add(sum))
    }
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
    /// How many slots it may use now.
    pub share: u32,
    /// The workers that have failed its checks.
    pub distrusted: Vec<PeerId>,
    /// What people want to know of it.
    pub info: Box<RunInfo>,
}

/// Whose run it is, what it reduces, and how far it has got.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunInfo {
    /// The user and the host that started or submitted it.
    pub owner: String,
    /// The names of its inputs.
    pub input: String,
    /// The id that `panga submit` printed, if the server hosts it.
    pub submission: Option<String>,
    /// How long ago it was started or submitted.
    pub age: Duration,
    /// What its sizes count, in the singular. It is empty if the run reduces nothing.
    pub unit: String,
    /// The size of the original.
    pub size_before: u64,
    /// The size of the result so far.
    pub size: u64,
    /// Whether it has been told to [stop](Message::Stop).
    pub is_stopping: bool,
}

impl RunInfo {
    /// What users call the run, given the id of its process.
    pub fn id(&self, process: PeerId) -> String {
        self.submission.clone().unwrap_or_else(|| process.to_string())
    }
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
