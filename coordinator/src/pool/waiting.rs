//! Tells the user once what a run is waiting for, and once that the wait is over.

use std::time::{Duration, Instant};

use panga_broker::PoolName;

/// How long workers have to announce themselves before the pool counts as empty.
pub(super) const DISCOVERY_TIME: Duration = Duration::from_millis(700);

/// A wait that is part of ordinary work is only mentioned when it is this long.
const LONG_WAIT: Duration = Duration::from_secs(15);

/// What keeps a run's jobs from running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blocker {
    NoBroker,
    BrokerAlarm,
    NoWorkers,
    AllExcluded,
    Downloads,
    NoFreeSlot,
}

pub(super) struct Waiting {
    pool: PoolName,
    blocker: Option<Blocker>,
    since: Instant,
    told: Option<Blocker>,
}

impl Waiting {
    pub fn new(pool: PoolName, now: Instant) -> Self {
        Self { pool, blocker: None, since: now, told: None }
    }

    /// A job was evaluated, maybe too quickly to be seen running.
    pub fn progress(&mut self, now: Instant) {
        self.since = now;
    }

    /// What to tell the user, if anything.
    pub fn observe(&mut self, blocker: Option<Blocker>, now: Instant) -> Option<String> {
        if std::mem::replace(&mut self.blocker, blocker) != blocker {
            self.since = now;
        }
        let (pool, lasted) = (&self.pool, now - self.since);
        let (told, notice) = match (blocker, self.told) {
            _ if blocker == self.told => return None,
            (Some(Blocker::NoBroker), _) => {
                (blocker, "Lost the broker. Waiting for it to come back.".into())
            }
            (Some(Blocker::BrokerAlarm), _) => (
                blocker,
                "The broker is short of memory or disk. Waiting for it to recover.".into(),
            ),
            (_, Some(Blocker::NoBroker | Blocker::BrokerAlarm)) => {
                (None, "The broker is back.".into())
            }
            (Some(Blocker::NoWorkers), _) if lasted >= DISCOVERY_TIME => (
                blocker,
                format!(
                    "Pool {pool} has no workers. Waiting for one: start `panga worker --pool \
                     {pool}` with the same broker."
                ),
            ),
            (Some(Blocker::AllExcluded), _) => (
                blocker,
                format!(
                    "Every worker of pool {pool} is kept from this run. Waiting for a new one, \
                     or for one that has been mended and started again."
                ),
            ),
            (Some(Blocker::NoWorkers), _) => return None,
            (_, Some(Blocker::NoWorkers | Blocker::AllExcluded)) => {
                (None, "A worker has joined.".into())
            }
            (Some(Blocker::Downloads), _) if lasted >= LONG_WAIT => {
                (blocker, "Waiting for a worker to download the run's files.".into())
            }
            (Some(Blocker::NoFreeSlot), _) if lasted >= LONG_WAIT => {
                (blocker, format!("Waiting for a free slot in pool {pool}."))
            }
            _ => return None,
        };
        self.told = told;
        Some(notice)
    }
}
