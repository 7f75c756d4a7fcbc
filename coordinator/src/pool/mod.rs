//! A run's side of a pool of workers behind RabbitMQ. The search's thread turns jobs into orders,
//! and a thread of its own talks to the broker, so that a busy search misses no heartbeat.

mod bases;
mod census;
mod driver;
mod ledger;
mod roster;
mod share;
mod shipments;
mod store;
mod waiting;

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use panga_proto::broker::Broker;
use panga_proto::link::LinkError;
use panga_proto::message::Order;
use panga_proto::names::Address;
use panga_proto::post::{ConnectError, Post};
use panga_proto::{Caps, Evaluator, Job, Refusal, Sequence, Verdict};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tokio::time::timeout;

use self::bases::{Bases, Packed};
pub use self::census::Census;
use self::driver::{Command, Driver, View};
pub use self::shipments::{ShipError, Shipments};
use self::store::{Server, Store, Stored};
use crate::{Environment, Event};

/// Why a pool cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PoolError {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("lost the broker: {0}")]
    Lost(LinkError),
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
    shipments: Shipments,
    archives: Vec<Arc<Stored>>,
    /// The last evaluator, as given and as rewritten.
    evaluator: Option<(Arc<Evaluator>, Arc<Evaluator>)>,
    bases: Bases,
    candidates: HashMap<Sequence, Packed>,
}

impl Pool {
    /// Joins the pool. `jobs` is the most to have under way; otherwise the run takes its share.
    /// The shipments are copied now, so that changing them later does not change the run.
    pub fn connect(
        broker: Broker,
        jobs: Option<usize>,
        shipments: Shipments,
    ) -> Result<Self, PoolError> {
        let (runtime, store, name) = (runtime()?, Store::default(), broker.pool.clone());
        let (commands, inbox) = unbounded_channel();
        let (own_events, events) = mpsc::channel();
        let (view, driving) = runtime.block_on(async {
            let (post, news) = Post::open(broker, Some(Address::Runs)).await?;
            let server = Server::start(store.clone(), post.clone());
            let (driver, mut view) = Driver::new(post, server, own_events.clone(), name, jobs);
            let driving = tokio::spawn(driver.run(inbox, news));
            let _ = timeout(waiting::ROLL_CALL, view.wait_for(|view| view.has_workers)).await;
            Ok::<_, PoolError>((view, driving))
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
            shipments,
            archives: Vec::new(),
            evaluator: None,
            bases: Bases::new(store.clone()),
            candidates: HashMap::new(),
        };
        for shipment in pool.shipments.iter() {
            let archive = store.keep_on_disk(|file| pool.shipments.pack(shipment, file));
            pool.archives.push(archive.map_err(|cause| shipment.failed(cause))?);
        }
        Ok(pool)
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

    fn caps(&self) -> Caps {
        self.view.borrow().caps
    }

    fn start(&mut self, sequence: Sequence, job: Job) {
        let Job { evaluator, files, limits, kept_output } = job;
        match self.bases.pack(files) {
            Ok(packed) => {
                let order = Order {
                    evaluator: self.rewritten(evaluator),
                    shipments: self.archives.iter().map(|archive| archive.blob).collect(),
                    files: packed.files.clone(),
                    limits,
                    kept_output,
                };
                self.candidates.insert(sequence, packed);
                let _ = self.commands.send(Command::Start(sequence, Arc::new(order)));
            }
            Err(error) => {
                let cause = format!("it cannot be sent to the pool: {error}");
                let _ = self.own_events.send(Event::GaveUp(sequence, Refusal { cause }));
            }
        }
    }

    fn cancel(&mut self, sequence: Sequence) {
        let _ = self.commands.send(Command::Cancel(sequence));
    }

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        assert!(!self.driver.as_ref().is_some_and(JoinHandle::is_finished), "the driver has died");
        let event = self.events.recv_timeout(patience).ok()?;
        if let Some(candidate) = event.ended().and_then(|job| self.candidates.remove(&job))
            && matches!(&event, Event::Evaluated(.., it) if it.verdict == Verdict::Present)
            && let Err(error) = self.bases.follow(&candidate)
        {
            tracing::debug!(%error, "keeping the old base");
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
