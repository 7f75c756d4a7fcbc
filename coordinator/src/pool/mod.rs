//! A run's side of a pool of workers behind RabbitMQ. The search's thread packs the jobs, and a
//! thread of its own talks to the broker, so that a busy search misses no heartbeat.

mod bases;
mod driver;
mod handle;
mod membership;
mod outbox;
mod placement;
mod scheduler;
mod share;
mod shipments;
mod shipping;
mod status;
mod steering;
mod waiting;

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use panga_broker::transfer::Stored;
use panga_broker::{Broker, Client, ConnectError, ConnectionError};
use panga_proto::message::{Manifest, PackedJob};
use panga_proto::names::{Address, PeerId};
use panga_proto::{Caps, Evaluator, Job, Refusal, Sequence, Verdict};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tokio::time::timeout;

use self::bases::{Bases, Packed};
use self::driver::{Command, Driver, View};
pub use self::handle::RunHandle;
use self::outbox::{Outbox, Unsent};
pub use self::shipments::{ShipError, Shipments};
pub use self::shipping::{PackedShipments, Shipping};
pub use self::status::PoolStatus;
pub use self::steering::{drain_worker, stop_run};
use crate::{Environment, Event, Worker};

/// Why a pool cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PoolError {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("lost the broker: {0}")]
    Lost(ConnectionError),
    #[error("the broker takes no messages for now, as it is short of memory or disk")]
    Blocked,
    #[error("it does not answer")]
    NoAnswer,
    #[error(transparent)]
    Ship(#[from] ShipError),
    #[error("cannot start a thread for the broker: {0}")]
    Thread(io::Error),
}

/// The workers of a pool, as an [`Environment`]. Dropping it stops the run's jobs on them.
pub struct Pool {
    commands: UnboundedSender<Command>,
    events: mpsc::Receiver<Event>,
    own_events: mpsc::Sender<Event>,
    view: watch::Receiver<View>,
    driver: Option<JoinHandle<()>>,
    shipments: Box<dyn Shipping>,
    archives: Vec<Arc<Stored>>,
    /// The last evaluator, as given and as rewritten.
    evaluator: Option<(Arc<Evaluator>, Arc<Evaluator>)>,
    outbox: Outbox,
    bases: Bases,
    manifest: Manifest,
    /// The jobs under way, and whether each is one of the search's own, which the bases follow.
    candidates: HashMap<Sequence, (Packed, bool)>,
    excluded: HashSet<PeerId>,
}

impl Pool {
    /// Joins the pool. `jobs` is the most to have under way; otherwise the run takes its share.
    /// The shipments are copied now, so that changing them later does not change the run.
    pub fn connect(
        broker: Broker,
        jobs: Option<usize>,
        shipments: impl Shipping + 'static,
        handle: RunHandle,
    ) -> Result<Self, PoolError> {
        let runtime = runtime()?;
        let (commands, inbox) = unbounded_channel();
        let (own_events, events) = mpsc::channel();
        let (store, view, driving) = runtime.block_on(async {
            let (client, client_events) = Client::open(broker.clone(), Some(Address::Runs)).await?;
            let store = client.transfers().store().clone();
            let (driver, mut view) = Driver::new(client, broker, own_events.clone(), jobs, handle);
            let driving = tokio::spawn(driver.run(inbox, client_events));
            // The run's default limits follow the largest worker, which may not answer first.
            let has_no_caps = view.wait_for(|view| view.caps.contains(&Caps::default()));
            let _ = timeout(waiting::DISCOVERY_TIME, has_no_caps).await;
            Ok::<_, PoolError>((store, view, driving))
        })?;
        let driver = thread::Builder::new().name("pool".into()).spawn(move || {
            let _ = runtime.block_on(driving);
            runtime.shutdown_background();
        });
        let mut pool = Self {
            commands,
            events,
            own_events,
            view,
            driver: Some(driver.map_err(PoolError::Thread)?),
            shipments: Box::new(shipments),
            archives: Vec::new(),
            evaluator: None,
            outbox: Outbox::default(),
            bases: Bases::new(store.clone()),
            manifest: Manifest::default(),
            candidates: HashMap::new(),
            excluded: HashSet::new(),
        };
        pool.archives = pool.shipments.offer(&store)?;
        pool.update_manifest();
        Ok(pool)
    }

    /// Tells the workers if jobs need other files from now on.
    fn update_manifest(&mut self) {
        let shipments = self.archives.iter().map(|archive| archive.blob).collect();
        let (version, bases) = (self.manifest.version, self.bases.largest());
        let manifest = Manifest { version, shipments, bases };
        if manifest != self.manifest {
            self.manifest = Manifest { version: version + 1, ..manifest };
            let _ = self.commands.send(Command::Files(self.manifest.clone()));
        }
    }

    fn post(&mut self, job: Unsent) {
        self.outbox.push(job);
        if self.outbox.is_due() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let jobs = self.outbox.take();
        let packed = self.bases.pack(&Vec::from_iter(jobs.iter().map(|it| &it.job.files[..])));
        jobs.into_iter().zip(packed).for_each(|(job, packed)| self.send(job, packed));
    }

    fn send(&mut self, Unsent { sequence, job, pinned_to }: Unsent, packed: io::Result<Packed>) {
        let Job { evaluator, limits, kept_output, .. } = job;
        match packed {
            Ok(packed) => {
                self.update_manifest();
                let job = Arc::new(PackedJob {
                    evaluator: self.rewritten(evaluator),
                    shipments: self.manifest.shipments.clone(),
                    files: packed.files.clone(),
                    limits,
                    kept_output,
                });
                self.candidates.insert(sequence, (packed, pinned_to.is_none()));
                let _ = self.commands.send(Command::Start { sequence, job, pinned_to });
            }
            Err(error) => {
                let cause = format!("it cannot be sent to the pool: {error}");
                let _ = self.own_events.send(Event::GaveUp(sequence, Refusal { cause }));
            }
        }
    }

    fn rewritten(&mut self, given: Arc<Evaluator>) -> Arc<Evaluator> {
        self.evaluator.take_if(|(last, _)| *last != given);
        let rewrite = || (Arc::clone(&given), Arc::new(self.shipments.for_workers(&given)));
        Arc::clone(&self.evaluator.get_or_insert_with(rewrite).1)
    }
}

impl Environment for Pool {
    fn window(&self) -> usize {
        self.view.borrow().window
    }

    fn caps(&self) -> Vec<Caps> {
        self.view.borrow().caps.clone()
    }

    fn start(&mut self, sequence: Sequence, job: Job) {
        self.post(Unsent { sequence, job, pinned_to: None });
    }

    fn workers(&self) -> Vec<Worker> {
        let view = self.view.borrow();
        view.workers.iter().filter(|worker| !self.excluded.contains(&worker.id)).cloned().collect()
    }

    fn start_on(&mut self, worker: PeerId, sequence: Sequence, job: Job) {
        self.post(Unsent { sequence, job, pinned_to: Some(worker) });
    }

    fn exclude(&mut self, worker: PeerId) {
        self.excluded.insert(worker);
        let _ = self.commands.send(Command::Exclude(worker));
    }

    fn cancel(&mut self, sequence: Sequence) {
        self.flush();
        let _ = self.commands.send(Command::Cancel(sequence));
    }

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        assert!(!self.driver.as_ref().is_some_and(JoinHandle::is_finished), "the driver has died");
        if !patience.is_zero() || self.outbox.is_due() {
            self.flush();
        }
        let event = self.events.recv_timeout(patience).ok()?;
        if let Some((candidate, true)) = event.ended().and_then(|job| self.candidates.remove(&job))
            && matches!(&event, Event::Evaluated(.., it) if it.verdict == Verdict::Present)
        {
            match self.bases.follow(&candidate) {
                Ok(()) => self.update_manifest(),
                Err(error) => tracing::debug!(%error, "keeping the old base"),
            }
        }
        Some(event)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let _ = self.commands.send(Command::Leave);
        let _ = self.driver.take().map(JoinHandle::join);
    }
}

fn runtime() -> Result<Runtime, PoolError> {
    Builder::new_current_thread().enable_all().build().map_err(PoolError::Thread)
}
