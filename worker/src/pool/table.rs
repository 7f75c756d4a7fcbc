//! The jobs that a worker has, by run, and what it knows of those runs.
//! Pure state: the time is passed in. A job is told to stop by dropping its `Stop`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Instant;

use panga_broker::transfer::Stored;
use panga_proto::blob::Blob;
use panga_proto::message::{Attempt, Manifest, Message, Report, RunOnWorker};
use panga_proto::names::PeerId;
use panga_proto::timing::{HEARTBEAT, RUN_TIMEOUT};

pub(super) struct JobTable<Stop> {
    slots: usize,
    runs: HashMap<PeerId, RunEntry<Stop>>,
    /// Whether a job has ended since the last [`JobTable::take_vacancy`].
    has_freed_a_slot: bool,
}

struct RunEntry<Stop> {
    heard: Instant,
    has_left: bool,
    /// The latest that the run has announced.
    manifest: Manifest,
    /// The version of the latest manifest that has been downloaded.
    files: u32,
    jobs: BTreeMap<Attempt, JobEntry<Stop>>,
    /// The reports of long jobs, which are too dear to lose with one message, and of jobs whose
    /// evaluation the run has yet to download.
    unconfirmed: BTreeMap<Attempt, (Report, Option<Arc<Stored>>)>,
}

struct JobEntry<Stop> {
    since: Instant,
    stop: Option<Stop>,
}

/// Why a job is not started.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Declined {
    Duplicate,
    RunLeft,
    Full,
}

impl<Stop> JobTable<Stop> {
    pub fn new(slots: u32) -> Self {
        Self { slots: slots as usize, runs: HashMap::new(), has_freed_a_slot: false }
    }

    /// Returns whether the manifest is new, so that its files have to be downloaded.
    pub fn run_announced(&mut self, run: PeerId, manifest: &Manifest, now: Instant) -> bool {
        let run = self.heard(run, now);
        let is_new = manifest.version > run.manifest.version;
        if is_new {
            run.manifest = manifest.clone();
        }
        is_new
    }

    /// Whether this version of a run's manifest is still worth downloading.
    pub fn wants_files(&self, run: PeerId, version: u32) -> bool {
        self.is_alive(run) && self.runs[&run].manifest.version == version
    }

    pub fn has_files(&mut self, run: PeerId, version: u32) {
        self.runs.entry(run).and_modify(|run| run.files = run.files.max(version));
    }

    pub fn take(
        &mut self,
        run: PeerId,
        attempt: Attempt,
        stop: Stop,
        may_wait: bool,
        now: Instant,
    ) -> Result<(), Declined> {
        let is_full = self.busy() >= self.slots;
        let run = self.heard(run, now);
        if run.jobs.contains_key(&attempt) {
            Err(Declined::Duplicate)
        } else if run.has_left {
            Err(Declined::RunLeft)
        } else if is_full && !may_wait {
            Err(Declined::Full)
        } else {
            run.jobs.insert(attempt, JobEntry { since: now, stop: Some(stop) });
            Ok(())
        }
    }

    /// Removes a job, and returns the message that reports it. `stored` is its evaluation's blob.
    pub fn finish(
        &mut self,
        run: PeerId,
        attempt: Attempt,
        report: Report,
        stored: Option<Arc<Stored>>,
        now: Instant,
    ) -> Message {
        self.has_freed_a_slot = true;
        if let Some(run) = self.runs.get_mut(&run)
            && let Some(JobEntry { since, stop: Some(_) }) = run.jobs.remove(&attempt)
            && (stored.is_some()
                || now >= since + HEARTBEAT && matches!(report, Report::Evaluated(_)))
        {
            run.unconfirmed.insert(attempt, (report.clone(), stored));
            return Message::Finished { attempt, report, repeats: true };
        }
        let report = if stored.is_some() { Report::Returned } else { report };
        Message::Finished { attempt, report, repeats: false }
    }

    /// Whether a slot has become free that some run does not know of. A run knows of the slots that
    /// its own jobs free, so a run that is alone needs no announcement.
    pub fn take_vacancy(&mut self) -> bool {
        self.busy() < self.slots
            && std::mem::take(&mut self.has_freed_a_slot)
            && self.runs.len() > 1
    }

    pub fn cancel(&mut self, run: PeerId, attempt: Attempt, now: Instant) {
        let run = self.heard(run, now);
        run.jobs.entry(attempt).and_modify(|job| job.stop = None);
        run.unconfirmed.remove(&attempt);
    }

    pub fn run_left(&mut self, run: PeerId, now: Instant) {
        let run = self.heard(run, now);
        run.has_left = true;
        run.stop_jobs();
    }

    pub fn stop_all(&mut self) {
        self.runs.values_mut().for_each(RunEntry::stop_jobs);
    }

    /// Stops the jobs of runs that have gone silent, and forgets those runs once the jobs have
    /// ended. Returns whether it forgot one that never said goodbye.
    pub fn expire(&mut self, now: Instant) -> bool {
        let is_gone = |_: &PeerId, run: &mut RunEntry<Stop>| {
            let is_silent = now >= run.heard + RUN_TIMEOUT;
            if is_silent {
                run.stop_jobs();
            }
            is_silent && run.jobs.is_empty()
        };
        self.runs.extract_if(is_gone).filter(|(_, run)| !run.has_left).count() > 0
    }

    /// This worker could not hear the runs, so no run's silence until now counts.
    pub fn excuse(&mut self, now: Instant) {
        self.runs.values_mut().for_each(|run| run.heard = now);
    }

    pub fn is_alive(&self, run: PeerId) -> bool {
        self.runs.get(&run).is_some_and(|run| !run.has_left)
    }

    /// What each run has to be told at every heartbeat.
    pub fn reminders(&self) -> Vec<(PeerId, Message)> {
        let mut messages = Vec::new();
        for (&id, run) in &self.runs {
            if !run.jobs.is_empty() {
                messages.push((id, Message::Running(run.jobs.keys().copied().collect())));
            }
            for (&attempt, (report, _)) in &run.unconfirmed {
                let report = report.clone();
                messages.push((id, Message::Finished { attempt, report, repeats: true }));
            }
        }
        messages
    }

    /// What to announce of each run.
    pub fn runs(&self) -> BTreeMap<PeerId, RunOnWorker> {
        let runs = self.runs.iter().filter(|(_, run)| !run.has_left || !run.jobs.is_empty());
        runs.map(|(id, run)| (*id, RunOnWorker { jobs: run.jobs.len() as u32, files: run.files }))
            .collect()
    }

    /// The bases that the runs' next jobs will need.
    pub fn bases(&self) -> Vec<Blob> {
        self.runs.values().flat_map(|run| run.manifest.bases.iter().copied()).collect()
    }

    pub fn busy(&self) -> usize {
        self.runs.values().map(|run| run.jobs.len()).sum()
    }

    /// Whether the worker has a job, or an evaluation that its run is still downloading.
    pub fn is_working(&self) -> bool {
        self.runs.values().any(|run| {
            !run.jobs.is_empty() || run.unconfirmed.values().any(|(_, stored)| stored.is_some())
        })
    }

    /// Whether the worker is still downloading what a run's jobs need.
    pub fn is_preparing(&self) -> bool {
        self.runs.values().any(|run| !run.has_left && run.files < run.manifest.version)
    }

    pub fn all_confirmed(&self) -> bool {
        self.runs.values().all(|run| run.unconfirmed.is_empty())
    }

    fn heard(&mut self, id: PeerId, now: Instant) -> &mut RunEntry<Stop> {
        let run = self.runs.entry(id).or_insert_with(|| RunEntry {
            heard: now,
            has_left: false,
            manifest: Manifest::default(),
            files: 0,
            jobs: BTreeMap::new(),
            unconfirmed: BTreeMap::new(),
        });
        run.heard = now;
        run
    }
}

impl<Stop> RunEntry<Stop> {
    fn stop_jobs(&mut self) {
        self.jobs.values_mut().for_each(|job| job.stop = None);
        self.unconfirmed.clear();
    }
}

#[cfg(test)]
mod tests;
