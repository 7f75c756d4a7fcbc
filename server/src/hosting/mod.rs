//! The server's runs: their records, the processes that run them, and the limits on them.

mod process;
mod requests;
mod snapshots;
mod supervisor;
mod uploads;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::SystemTime;

use bytesize::ByteSize;
use panga_engine::config::BrokerConfig;

pub use self::process::{HOST_RUN, host_run};
pub(crate) use self::requests::Requests;
use self::supervisor::Input;
use crate::data::DataFolder;
use crate::{Limits, RunId, RunRecord, RunState, lock};

/// All runs in the data folder.
pub(crate) struct Runs {
    pub data: DataFolder,
    pub limits: Limits,
    broker: BrokerConfig,
    /// This program, which also runs each run.
    program: PathBuf,
    table: Mutex<BTreeMap<RunId, Entry>>,
}

struct Entry {
    record: RunRecord,
    /// Of the disk, when it was last measured.
    bytes: u64,
    /// The thread that watches the run's process, while it is running.
    supervisor: Option<mpsc::Sender<Input>>,
}

impl Runs {
    /// Takes up the stored runs, and goes on with those that have not ended.
    pub fn resume(data: DataFolder, limits: Limits, broker: BrokerConfig) -> io::Result<Arc<Self>> {
        let (program, table) = (std::env::current_exe()?, Mutex::default());
        let runs = Arc::new(Self { data, limits, broker, program, table });
        for record in runs.data.records()? {
            if record.state != RunState::Running {
                runs.data.delete_submission(record.id)?;
            }
            runs.take_up(record);
        }
        Ok(runs)
    }

    fn take_up(self: &Arc<Self>, record: RunRecord) {
        let (id, bytes) = (record.id, self.data.bytes(record.id));
        // The lock is held, so that the supervisor finds the entry.
        let mut table = lock(&self.table);
        let supervisor = (record.state == RunState::Running).then(|| supervisor::start(self, id));
        table.insert(id, Entry { record, bytes, supervisor });
    }

    pub fn get(&self, id: RunId) -> Option<RunRecord> {
        lock(&self.table).get(&id).map(|entry| entry.record.clone()).filter(|it| !it.is_deleted)
    }

    fn has(&self, id: RunId) -> bool {
        lock(&self.table).contains_key(&id)
    }

    /// The running runs and the latest `most_ended` others, the oldest first.
    pub fn list(&self, most_ended: usize) -> Vec<RunRecord> {
        let table = lock(&self.table);
        let all = table.values().map(|entry| &entry.record).filter(|it| !it.is_deleted);
        let (mut listed, mut ended): (Vec<_>, Vec<_>) = all.partition(|it| it.ended.is_none());
        ended.sort_by_key(|record| record.ended);
        listed.extend(ended.into_iter().rev().take(most_ended));
        listed.sort_by_key(|record| record.submitted);
        listed.into_iter().cloned().collect()
    }

    pub fn count(&self, state: RunState) -> usize {
        lock(&self.table).values().filter(|entry| entry.record.state == state).count()
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.table).values().map(|entry| entry.bytes).sum()
    }

    /// Changes a run's record, and stores it.
    fn change(&self, id: RunId, change: impl FnOnce(&mut Entry)) -> io::Result<()> {
        let mut table = lock(&self.table);
        let Some(entry) = table.get_mut(&id) else { return Ok(()) };
        change(entry);
        self.data.save(&entry.record)
    }

    /// Stops a run, unless it has ended. It keeps its result, unless it is to be deleted.
    fn stop(&self, id: RunId, reason: String, delete: bool) -> io::Result<()> {
        self.change(id, |Entry { record, supervisor, .. }| {
            record.is_deleted |= delete;
            if let Some(supervisor) = supervisor.as_ref().filter(|_| record.error.is_none()) {
                tracing::info!(%id, reason, "stopping a run");
                record.error = Some(reason);
                let _ = supervisor.send(Input::Stop);
            }
        })
    }

    /// Deletes the runs that have been kept long enough, and keeps the others within the disk limit.
    pub fn tidy(&self) {
        let now = SystemTime::now();
        let is_due = |record: &RunRecord| {
            let kept = record.ended.map(|ended| now.duration_since(ended).unwrap_or_default());
            kept.is_some_and(|kept| record.is_deleted || kept >= self.limits.keep_for)
        };
        let due = Vec::from_iter(lock(&self.table).extract_if(.., |_, it| is_due(&it.record)));
        for (id, _) in due {
            match self.data.delete(id) {
                Ok(()) => tracing::info!(%id, "deleted a run"),
                Err(error) => tracing::error!(%id, %error, "cannot delete a run"),
            }
        }

        let running = |(id, entry): (&RunId, &Entry)| entry.supervisor.as_ref().map(|_| *id);
        let running = Vec::from_iter(lock(&self.table).iter().filter_map(running));
        let measured = Vec::from_iter(running.into_iter().map(|id| (self.data.bytes(id), id)));
        for &(bytes, id) in &measured {
            lock(&self.table).entry(id).and_modify(|entry| entry.bytes = bytes);
        }
        if let Some((_, largest)) = measured.into_iter().max()
            && self.bytes() > self.limits.disk
        {
            let limit = ByteSize(self.limits.disk);
            let reason = format!("the server's runs took more than its --max-disk of {limit}");
            if let Err(error) = self.stop(largest, reason, false) {
                tracing::error!(id = %largest, %error, "cannot store a run's record");
            }
        }
    }
}
