//! Holds large jobs back for a moment, so that several are packed at once on all cores.

use std::time::{Duration, Instant};

use panga_proto::names::PeerId;
use panga_proto::{Job, Sequence};

use crate::build::batch_size;

/// A smaller job is packed in a few milliseconds.
const LEAST_BYTES: u64 = 1 << 20;
/// A search that is too busy to start more jobs holds up none for longer than this.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

pub(super) struct Unsent {
    pub sequence: Sequence,
    pub job: Job,
    pub pinned_to: Option<PeerId>,
}

#[derive(Default)]
pub(super) struct Outbox {
    jobs: Vec<Unsent>,
    oldest: Option<Instant>,
}

impl Outbox {
    pub fn push(&mut self, job: Unsent) {
        self.oldest.get_or_insert_with(Instant::now);
        self.jobs.push(job);
    }

    /// Whether its jobs should be sent, although more may follow.
    pub fn is_due(&self) -> bool {
        self.jobs.last().zip(self.oldest).is_some_and(|(last, oldest)| {
            let bytes = last.job.files.iter().map(|file| file.len() as u64).sum();
            bytes < LEAST_BYTES
                || self.jobs.len() >= batch_size(bytes)
                || oldest.elapsed() > LONGEST_WAIT
        })
    }

    pub fn take(&mut self) -> Vec<Unsent> {
        std::mem::take(self).jobs
    }
}
