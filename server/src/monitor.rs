//! What the pool's workers and runs have said of themselves lately. Pure state: the time is passed in.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use panga_proto::message::{JobCounts, RunPresence, WorkerPresence};
use panga_proto::names::PeerId;
use panga_proto::timing::LEASE_TIME;

use crate::record::extend_curve;

/// How far back the load is shown.
const HISTORY: Duration = Duration::from_secs(3600);
/// A worker's speed is that of this time. One that has been silent for as long is forgotten.
const RECENT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Monitor {
    pub workers: BTreeMap<PeerId, WorkerView>,
    pub runs: BTreeMap<PeerId, RunView>,
    pub history: VecDeque<(Instant, Load)>,
}

pub struct WorkerView {
    pub presence: WorkerPresence,
    pub is_silent: bool,
    /// What it had done at each recent announcement.
    recent: VecDeque<(Instant, JobCounts)>,
}

pub struct RunView {
    pub presence: RunPresence,
    /// Its size at each age in seconds, since the server first heard of it.
    pub curve: Vec<(f64, u64)>,
    heard: Instant,
}

/// How busy the pool is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load {
    pub workers: u64,
    pub slots: u64,
    pub busy: u64,
    /// The jobs that wait for a slot.
    pub queue: u64,
}

impl WorkerView {
    /// Its evaluations a second, and the seconds that one took, if it has made any lately.
    pub fn speed(&self) -> Option<(f64, f64)> {
        let ((start, before), (end, after)) = self.recent.front().zip(self.recent.back())?;
        let count = after.evaluated().saturating_sub(before.evaluated()) as f64;
        let work = after.time.saturating_sub(before.time).as_secs_f64();
        (count > 0.0).then(|| (count / (*end - *start).as_secs_f64(), work / count))
    }
}

impl Monitor {
    pub fn worker(&mut self, id: PeerId, presence: WorkerPresence, now: Instant) {
        let mut recent = self.workers.remove(&id).map(|known| known.recent).unwrap_or_default();
        recent.retain(|(time, _)| now - *time <= RECENT);
        recent.push_back((now, presence.done));
        self.workers.insert(id, WorkerView { presence, is_silent: false, recent });
    }

    pub fn run(&mut self, id: PeerId, presence: RunPresence, now: Instant) {
        let info = &presence.info;
        let known = self.runs.remove(&id).filter(|known| known.presence.info.unit == info.unit);
        let mut curve = known.map_or(vec![(0.0, info.size_before)], |known| known.curve);
        extend_curve(&mut curve, (info.age.as_secs_f64(), info.size));
        self.runs.insert(id, RunView { presence, curve, heard: now });
    }

    /// Notices who has gone silent, and adds the load to the history.
    pub fn sample(&mut self, now: Instant) {
        self.runs.retain(|_, run| now - run.heard < LEASE_TIME);
        self.workers.retain(|_, worker| {
            let silence = worker.recent.back().map_or(RECENT, |(heard, _)| now - *heard);
            worker.is_silent = silence >= LEASE_TIME;
            // One that was draining has left as it should.
            silence < if worker.presence.draining { LEASE_TIME } else { RECENT }
        });
        self.history.retain(|(time, _)| now - *time <= HISTORY);
        self.history.push_back((now, self.load()));
    }

    pub fn load(&self) -> Load {
        let workers = self.workers.values().filter(|it| !it.is_silent).map(|it| &it.presence);
        Load {
            workers: workers.clone().count() as u64,
            slots: workers.clone().map(|worker| u64::from(worker.slots)).sum(),
            busy: workers.map(|worker| u64::from(worker.busy())).sum(),
            queue: self.runs.values().map(|run| u64::from(run.presence.waiting)).sum(),
        }
    }

    /// The runs that have found this worker broken.
    pub fn distrusting(&self, worker: PeerId) -> impl Iterator<Item = (PeerId, &RunPresence)> {
        let runs = self.runs.iter().map(|(id, run)| (*id, &run.presence));
        runs.filter(move |(_, run)| run.distrusted.contains(&worker))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_has_its_recent_speed_and_is_shown_as_silent_before_it_is_forgotten() {
        let (mut monitor, start, id) = (Monitor::default(), Instant::now(), PeerId(1));
        let at = |seconds| start + Duration::from_secs(seconds);
        for (seconds, absent) in [(0, 0), (100, 1000), (110, 1020)] {
            let time = Duration::from_millis(100 * absent);
            let done = JobCounts { by_outcome: [0, absent, 0, 0, 0, seconds], time };
            let (name, draining, caps, runs) = Default::default();
            monitor.worker(
                id,
                WorkerPresence { name, slots: 4, draining, caps, runs, done },
                at(seconds),
            );
        }
        assert_eq!(monitor.workers[&id].speed(), Some((2.0, 0.1)));
        for (seconds, slots, listed) in [(111, 4, 1), (120, 0, 1), (200, 0, 0)] {
            monitor.sample(at(seconds));
            assert_eq!((monitor.load().slots, monitor.workers.len()), (slots, listed));
        }
    }
}
