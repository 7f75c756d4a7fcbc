//! Where evaluations run: in this process, on a pool, or in a test's simulation.

use std::time::Duration;

use panga_proto::names::PeerId;
use panga_proto::{Caps, Evaluation, Job, Refusal, Sequence};

/// Runs jobs. The search decides what is sent next, and keeps within the window.
///
/// Every job that is started ends in at least one of [`Event::Evaluated`], [`Event::Cancelled`],
/// [`Event::GaveUp`] and [`Event::WorkerLeft`], in any order among jobs. The first counts, and
/// repeats are ignored.
///
/// The provided methods suit a single machine, which is a pool of one worker: [`Worker::local`].
pub trait Environment {
    /// How many jobs may be under way now, cancelled ones that have not yet ended included.
    fn window(&self) -> usize;

    /// The caps of each kind of worker, the most generous first. A job has to keep within one of
    /// them, if there are any. They change as a pool's workers do.
    fn caps(&self) -> Vec<Caps> {
        Vec::new()
    }

    /// Starts a job. The job's files are not held in memory any longer than it takes to pass
    /// them on, since a window may hold a thousand large candidates.
    fn start(&mut self, sequence: Sequence, job: Job);

    /// The workers that can serve the run now, always in the same order. One that is draining,
    /// excluded or refuses the run's jobs is not among them.
    fn workers(&self) -> Vec<Worker> {
        vec![Worker::local()]
    }

    /// Starts a job on this worker and no other, ahead of the run's jobs that still wait for a slot.
    /// The job counts towards the window. It ends in [`Event::WorkerLeft`] if the worker is gone or
    /// goes, and in [`Event::GaveUp`] if the worker refuses it.
    fn start_on(&mut self, _worker: PeerId, sequence: Sequence, job: Job) {
        self.start(sequence, job);
    }

    /// Gives this worker no more of the run's jobs. Those that it has may still be answered.
    fn exclude(&mut self, _worker: PeerId) {}

    /// Asks for a job to be stopped, as its verdict can no longer matter.
    fn cancel(&mut self, sequence: Sequence);

    /// The next event, or `None` if there is none within `patience`.
    fn next_event(&mut self, patience: Duration) -> Option<Event>;
}

/// A machine that evaluates jobs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worker {
    /// Stays the same for as long as the worker's process lives.
    pub id: PeerId,
    /// What to call it in a message to the user.
    pub name: String,
}

impl Worker {
    /// The machine that the run itself is on.
    pub fn local() -> Self {
        Self { id: PeerId(0), name: "this machine".into() }
    }
}

/// News from an [`Environment`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The job ran on this worker.
    Evaluated(Sequence, Worker, Evaluation),
    /// The job was stopped on request.
    Cancelled(Sequence),
    /// The job could not be run, and will not be tried again.
    GaveUp(Sequence, Refusal),
    /// The worker that [`Environment::start_on`] named is gone, and the job has no verdict.
    WorkerLeft(Sequence),
    /// [`Environment::window`] has changed.
    WindowChanged,
    /// So many bytes of a file that workers need have reached the broker. The last is `total`.
    #[allow(missing_docs)]
    Uploading { sent: u64, total: u64 },
    /// Something that the user should know, such as what the run is waiting for.
    Notice(String),
}

impl Event {
    /// The job that this event ends.
    pub fn ended(&self) -> Option<Sequence> {
        match self {
            Self::Evaluated(job, ..)
            | Self::Cancelled(job)
            | Self::GaveUp(job, _)
            | Self::WorkerLeft(job) => Some(*job),
            Self::WindowChanged | Self::Uploading { .. } | Self::Notice(_) => None,
        }
    }
}
