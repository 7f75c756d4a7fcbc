//! A worker in a pool: gets jobs through RabbitMQ and runs them in this machine's slots.
//! It keeps nothing that matters, so it may be started and killed at any time.

mod cache;
mod download;
mod event_loop;
mod job;
mod metrics;
mod runner;
mod table;

use std::fmt::Display;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use panga_broker::{Broker, Client, ConnectError, Health, backlog};
use panga_proto::message::{Attempt, Message, Report, WorkerPresence};
use panga_proto::names::{Address, PeerId};
use panga_proto::{Caps, Refusal};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, oneshot, watch};

use self::cache::Cache;
use self::event_loop::{EventLoop, Signals};
use self::metrics::Counters;
use self::runner::Runner;
use self::table::JobTable;
use crate::{Policy, StartError, http, lock};

/// How many candidates may be in memory at once, on their way from a delta to the disk.
const REBUILDS: usize = 4;

/// All that an operator decides.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The pool to join.
    pub broker: Broker,
    /// How many jobs to run at once.
    pub slots: u32,
    /// What jobs may do.
    pub policy: Policy,
    /// The highest limits that a job may have.
    pub caps: Caps,
    /// The folder in which to make the cache.
    pub cache: PathBuf,
    /// The most bytes to keep there.
    pub cache_size: u64,
    /// Leave after this long without a job.
    pub idle_exit: Option<Duration>,
    /// Where to serve `/metrics` and `/health`.
    pub metrics: Option<SocketAddr>,
}

/// Why a worker cannot start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum WorkerError {
    #[error(transparent)]
    Slots(#[from] StartError),
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("cannot keep a cache in {folder}: {1}", folder = .0.display())]
    Cache(PathBuf, io::Error),
    #[error("cannot serve metrics on {0}: {1}")]
    Metrics(SocketAddr, io::Error),
    #[error("cannot set up the process: {0}")]
    Process(io::Error),
}

/// Works until it has drained: after SIGTERM or a long idle time it finishes its jobs, and after
/// SIGINT it hands them back.
pub fn serve(settings: Settings) -> Result<(), WorkerError> {
    let Settings { broker, slots, policy, caps, cache, cache_size, idle_exit, metrics } = settings;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(WorkerError::Process)?;
    // Before anything slow, since a container's first process loses the signals it does not catch.
    let mut signals = runtime.block_on(async { Signals::catch() }).map_err(WorkerError::Process)?;
    crate::self_test(&policy, &cache)?;
    let runner = Arc::new(Runner::new(policy)?);
    let cache =
        Cache::open(&cache, cache_size).map_err(|error| WorkerError::Cache(cache, error))?;
    runtime.block_on(async {
        let mut listener = None;
        if let Some(address) = metrics {
            let failed = |error| WorkerError::Metrics(address, error);
            let bound = listener.insert(TcpListener::bind(address).await.map_err(failed)?);
            tracing::info!(address = %bound.local_addr().map_err(failed)?, "serving metrics");
        }
        let (client, events) = tokio::select! {
            opened = Client::open(broker.clone(), Some(Address::Workers)) => opened?,
            () = signals.either() => return Ok(()),
        };
        tracing::info!(%broker, pool = %broker.pool, slots, id = %client.id(), "joined the pool");
        let shared = Arc::new(Shared {
            client,
            runner,
            cache,
            caps,
            slots,
            free_slots: Semaphore::new(slots as usize),
            rebuilding: Semaphore::new(REBUILDS),
            table: Mutex::new(JobTable::new(slots)),
            counters: Counters::default(),
            draining: watch::Sender::new(false),
        });
        if let Some(listener) = listener {
            let shared = Arc::clone(&shared);
            tokio::spawn(http::serve(listener, move |request| metrics::answer(&shared, request)));
        }
        // An autoscaler needs the queue even before the first run.
        tokio::spawn(async move {
            if let Ok(connection) = backlog::declare(&broker).await {
                connection.close().await;
            }
        });
        EventLoop::new(shared, idle_exit).run(events, signals).await;
        Ok(())
    })
}

/// What all the tasks of a worker use.
struct Shared {
    client: Client,
    runner: Arc<Runner>,
    cache: Cache,
    caps: Caps,
    slots: u32,
    free_slots: Semaphore,
    rebuilding: Semaphore,
    table: Mutex<JobTable<oneshot::Sender<()>>>,
    counters: Counters,
    draining: watch::Sender<bool>,
}

impl Shared {
    /// Whether messages get through to the runs.
    fn is_connected(&self) -> bool {
        self.client.health() == Health::Connected
    }

    /// Tells one run, or all, that this worker is here and which jobs it has.
    fn announce(&self, only: Option<PeerId>) {
        let table = lock(&self.table);
        let presence = WorkerPresence {
            name: Client::name(),
            slots: self.slots,
            draining: *self.draining.borrow(),
            caps: self.caps,
            runs: table.runs(),
            done: *lock(&self.counters.jobs),
        };
        self.client.send(only.map_or(Address::Runs, Address::Peer), &Message::Worker(presence));
        for (run, message) in table.reminders() {
            if only.is_none_or(|only| only == run) {
                self.client.send(Address::Peer(run), &message);
            }
        }
    }

    fn count(&self, run: PeerId, attempt: Attempt, report: &Report) {
        let (outcome, job) = (lock(&self.counters.jobs).count(report), attempt.sequence.0);
        match report {
            Report::Refused(refusal) => tracing::warn!(%run, job, cause = refusal.cause, "refused"),
            _ => tracing::debug!(%run, job, outcome, "finished"),
        }
    }

    fn dropped(&self, cause: &dyn Display) {
        self.counters.dropped_messages.fetch_add(1, Ordering::Relaxed);
        tracing::warn!(%cause, "dropped a message");
    }
}

/// Why a job has no verdict.
#[derive(Clone, Debug)]
enum Failure {
    /// This worker cannot run it.
    Refused(Refusal),
    /// It was cancelled, or something passing came between. Another try may work.
    Interrupted,
}

impl Failure {
    fn refused(cause: String) -> Self {
        Self::Refused(Refusal { cause })
    }
}

impl From<Failure> for Report {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(refusal) => Self::Refused(refusal),
            Failure::Interrupted => Self::Returned,
        }
    }
}

/// Does slow work without holding up the heartbeats.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|error| Err(Failure::refused(format!("the worker failed: {error}"))))
}
