//! Evaluations on this machine: the worker's slots behind an in-memory channel.

use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::Duration;

use panga_coordinator::{Environment, Event, Worker};
use panga_proto::{Job, Sequence};
use panga_worker::{Outcome, Policy, Sandbox, Site, Slots, StartError};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// Runs evaluations on this machine.
pub struct LocalEnvironment {
    slots: Slots,
    jobs: NonZeroUsize,
    events: mpsc::Receiver<Event>,
}

impl LocalEnvironment {
    /// Runs up to `jobs` evaluations at once, or one a core.
    pub fn new(jobs: Option<NonZeroUsize>, sandbox: Sandbox) -> Result<Self, StartError> {
        let (sender, events) = mpsc::channel();
        let notices = sender.clone();
        // Sending fails only when the environment is being dropped, and then nobody is waiting.
        let slots = Slots::new(Policy { site: Site::Local, sandbox }, move |ticket, outcome| {
            let sequence = Sequence(ticket);
            let _ = sender.send(match outcome {
                Outcome::Evaluated(evaluation) => {
                    Event::Evaluated(sequence, Worker::local(), evaluation)
                }
                Outcome::Refused(refusal) => Event::GaveUp(sequence, refusal),
                Outcome::Cancelled => Event::Cancelled(sequence),
            });
        })?;
        for gap in slots.gaps() {
            let _ = notices.send(Event::Notice(gap));
        }
        Ok(Self { slots, jobs: jobs_or_cores(jobs), events })
    }
}

impl Environment for LocalEnvironment {
    fn window(&self) -> usize {
        self.jobs.get()
    }

    fn start(&mut self, sequence: Sequence, job: Job) {
        self.slots.start(sequence.0, job, &[]);
    }

    fn cancel(&mut self, sequence: Sequence) {
        self.slots.cancel(sequence.0);
    }

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        self.events.recv_timeout(patience).ok()
    }
}

pub fn jobs_or_cores(jobs: Option<NonZeroUsize>) -> NonZeroUsize {
    jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
}

/// The bytes of memory that this machine has, or the lower limit of a control group.
pub fn machine_memory() -> u64 {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let installed = System::new_with_specifics(memory).map_or(u64::MAX, |it| it.total_memory());
    installed.min(panga_worker::memory_limit().unwrap_or(u64::MAX))
}
