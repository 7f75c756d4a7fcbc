//! Runs any number of jobs side by side, each under a supervisor process.

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use panga_proto::{Evaluation, Evaluator, Job, Refusal};
use serde::{Deserialize, Serialize};

use crate::admission::admit;
use crate::ipc::{self, Request, SlotSettings, Start};
use crate::os::{self, Confinement};
use crate::{Policy, Sandbox, Site, folder, lock, refusal, supervisor};

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The command ran.
    Evaluated(Evaluation),
    /// The command could not be run.
    Refused(Refusal),
    /// [`Slots::cancel`] stopped it.
    Cancelled,
}

/// Why no job can run here.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(pub(crate) String);

/// The jobs under way on this machine, by ticket. The caller decides how many run at once.
/// Dropping it stops them all, and returns once their processes and files are gone.
pub struct Slots {
    site: Site,
    confinement: Option<Confinement>,
    gaps: Vec<String>,
    /// Where the jobs' folders go.
    scratch: PathBuf,
    shared: Arc<Shared>,
}

struct Shared {
    report: Box<dyn Fn(u64, Outcome) + Send + Sync>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The living supervisors, by their tags.
    slots: HashMap<u64, Slot>,
    idle: Vec<u64>,
    listeners: Vec<JoinHandle<()>>,
}

struct Slot {
    connection: Arc<Connection>,
    /// The ticket and the folder of the job under way.
    job: Option<(u64, PathBuf)>,
}

/// The connection to one supervisor.
struct Connection {
    socket: UnixStream,
    /// The evaluator that the supervisor has prepared. Whoever writes to the socket holds this.
    prepared: Mutex<Option<Arc<Evaluator>>>,
}

impl Slots {
    /// `report` is called, on any thread, once for each job, after its processes and files are gone.
    pub fn new(
        policy: Policy,
        report: impl Fn(u64, Outcome) + Send + Sync + 'static,
    ) -> Result<Self, StartError> {
        Self::with_landlock_abi(policy, u32::MAX, report)
    }

    /// The same as on a kernel whose Landlock ABI is at most `abi`, where 0 is no Landlock.
    pub fn with_landlock_abi(
        policy: Policy,
        abi: u32,
        report: impl Fn(u64, Outcome) + Send + Sync + 'static,
    ) -> Result<Self, StartError> {
        let scratch = std::env::temp_dir();
        let scratch = scratch.canonicalize().map_err(|error| {
            StartError(format!(
                "cannot keep jobs' folders in {}: {error}; set TMPDIR to a folder that exists",
                scratch.display()
            ))
        })?;
        let Policy { site, sandbox } = policy;
        let mut gaps = Vec::new();
        let confinement = match (sandbox, &site) {
            (Sandbox::None, Site::Local) => None,
            (Sandbox::None, Site::Pool { .. }) => {
                gaps.push("The sandbox is off: jobs can do all that this user can.".into());
                None
            }
            (Sandbox::Auto, Site::Local) => Confinement::probe(&site, abi)
                .map_err(|lack| gaps.push(format!("Commands run without a sandbox: {lack}.")))
                .ok(),
            (Sandbox::Auto, Site::Pool { .. }) => {
                Some(Confinement::probe(&site, abi).map_err(|lack| {
                    StartError(format!(
                        "cannot confine jobs: {lack}; to run them unconfined, use --sandbox none"
                    ))
                })?)
            }
        };
        gaps.extend(confinement.iter().flat_map(|confinement| confinement.gaps(&scratch)));
        if site != Site::Local && !os::hide_process() {
            gaps.push("Jobs can read this worker's command line.".into());
        }
        let shared = Arc::new(Shared { report: Box::new(report), state: Mutex::default() });
        Ok(Self { site, confinement, gaps, scratch, shared })
    }

    /// What the sandbox cannot prevent on this machine, a sentence each.
    pub fn gaps(&self) -> Vec<String> {
        self.gaps.clone()
    }

    /// Starts a job that may also read and run `shipped`. Returns once the candidate has left this
    /// process for the disk, so that candidates never pile up in memory.
    pub fn start(&self, ticket: u64, job: Job, shipped: &[PathBuf]) {
        if let Err(refusal) = self.send_job(ticket, &job, shipped) {
            (self.shared.report)(ticket, Outcome::Refused(refusal));
        }
    }

    /// Stops a job if it is still under way.
    pub fn cancel(&self, ticket: u64) {
        let found = lock(&self.shared.state).slots.values().find_map(|slot| {
            let (_, folder) = slot.job.as_ref().filter(|(own, _)| *own == ticket)?;
            Some((slot.connection.clone(), folder.clone()))
        });
        if let Some((connection, folder)) = found {
            let _writing = lock(&connection.prepared);
            // If the supervisor is gone, its listener reports the job.
            let _ = ipc::send(&connection.socket, &Request::Cancel(folder));
        }
    }

    fn send_job(&self, ticket: u64, job: &Job, shipped: &[PathBuf]) -> Result<(), Refusal> {
        let (files, names) = (job.files.len(), job.evaluator.files.len());
        if files != names {
            return Err(refusal!("the job has {files} files for {names} file names"));
        }
        let (tag, connection) = self.idle_slot().map_err(|error| {
            refusal!("cannot start a supervisor process: {error}; try fewer jobs at once")
        })?;
        let mut prepared = lock(&connection.prepared);
        let is_prepared = prepared.as_ref().is_some_and(|known| Arc::ptr_eq(known, &job.evaluator));
        let setup = (!is_prepared).then(|| admit(&self.site, &job.evaluator)).transpose();
        let setup = setup.inspect_err(|_| lock(&self.shared.state).idle.push(tag))?;

        let folder = self.scratch.join(format!("panga-job-{:016x}", rand::random::<u64>()));
        match lock(&self.shared.state).slots.get_mut(&tag) {
            Some(slot) => slot.job = Some((ticket, folder.clone())),
            None => return Err(refusal!("the job's supervisor process died before it began")),
        }
        *prepared = Some(job.evaluator.clone());
        let start = Start {
            folder,
            file_sizes: job.files.iter().map(|file| file.len() as u64).collect(),
            shipped: shipped.iter().filter_map(|path| std::path::absolute(path).ok()).collect(),
            limits: job.limits,
            kept_output: job.kept_output,
        };
        let sent = (setup.map(Request::Prepare).into_iter().chain([Request::Start(start)]))
            .try_for_each(|request| ipc::send(&connection.socket, &request))
            .and_then(|()| {
                job.files.iter().try_for_each(|file| (&connection.socket).write_all(file))
            });
        if sent.is_err() {
            // This ends the supervisor, and its listener reports the job.
            let _ = connection.socket.shutdown(Shutdown::Both);
        }
        Ok(())
    }

    /// The idle slot that was used last, as its memory is still cached, or else a new one.
    fn idle_slot(&self) -> io::Result<(u64, Arc<Connection>)> {
        let mut state = lock(&self.shared.state);
        while let Some(tag) = state.idle.pop() {
            if let Some(slot) = state.slots.get(&tag) {
                return Ok((tag, slot.connection.clone()));
            }
        }
        drop(state);

        let tag = rand::random::<u64>() >> 2;
        let (socket, process) = supervisor::start()?;
        ipc::send(&socket, &SlotSettings { confinement: self.confinement.clone(), tag })?;
        let connection = Arc::new(Connection { socket, prepared: Mutex::default() });
        let (shared, own_connection) = (self.shared.clone(), connection.clone());
        let mut state = lock(&self.shared.state);
        let listener = thread::Builder::new()
            .name("slot".into())
            .spawn(move || shared.listen(tag, &own_connection.socket, process))?;
        state.listeners.retain(|listener| !listener.is_finished());
        state.listeners.push(listener);
        state.slots.insert(tag, Slot { connection: connection.clone(), job: None });
        Ok((tag, connection))
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        let mut state = lock(&self.shared.state);
        for slot in state.slots.values() {
            let _ = slot.connection.socket.shutdown(Shutdown::Write);
        }
        let listeners = std::mem::take(&mut state.listeners);
        drop(state);
        for listener in listeners {
            // `report` may have held the last reference to these slots.
            if listener.thread().id() != thread::current().id() {
                let _ = listener.join();
            }
        }
    }
}

impl Shared {
    /// Reports one supervisor's outcomes, and cleans up after it if it dies.
    fn listen(&self, tag: u64, socket: &UnixStream, mut process: Child) {
        while let Ok(outcome) = ipc::receive_outcome(socket) {
            let mut state = lock(&self.state);
            let job = state.slots.get_mut(&tag).and_then(|slot| slot.job.take());
            state.idle.push(tag);
            drop(state);
            if let Some((ticket, _)) = job {
                (self.report)(ticket, outcome);
            }
        }
        let _ = socket.shutdown(Shutdown::Both);
        let slot = lock(&self.state).slots.remove(&tag);
        let status = process.wait();
        if let Some((ticket, folder)) = slot.and_then(|slot| slot.job) {
            clean_up(tag, &folder);
            let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
            let cause = refusal!("the job's supervisor process ended before the job ({status})");
            (self.report)(ticket, Outcome::Refused(cause));
        }
    }
}

fn clean_up(tag: u64, folder: &Path) {
    os::kill_tagged(tag);
    for folder in [folder, &folder::discard_folder(folder)] {
        if let Err(error) = folder::remove(folder) {
            tracing::warn!("cannot remove {}: {error}", folder.display());
        }
    }
}
