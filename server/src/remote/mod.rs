//! A user's side of the server. Each call blocks, and outlasts restarts of the server and the broker.

mod fetching;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use panga_broker::transfer::Store;
use panga_broker::{Broker, Client, ClientEvent, ConnectError, Health};
use panga_coordinator::pool::PoolError;
use panga_engine::Submission;
use panga_proto::codec::PROTOCOL_VERSION;
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use crate::protocol::{self, Offer, Reply, Request};
use crate::{Line, RunId, RunRecord, RunState};

/// How long a request waits for its reply before it is sent again.
const REPEAT: Duration = Duration::from_secs(1);
/// After this long without a reply, the server is taken to be away.
const PATIENCE: Duration = Duration::from_secs(8);
/// The pause between two questions about the same thing, at first and at most.
const POLL: [Duration; 2] = [Duration::from_millis(10), Duration::from_millis(250)];

/// Why the server has not done what it was asked.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum RemoteError {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error(transparent)]
    Pool(#[from] PoolError),
    #[error(
        "no server answers in pool {0}. Start one beside the broker: panga serve --data DIR --pool {0}"
    )]
    NoServer(String),
    #[error(
        "the server speaks version {0} of Panga's protocol, and this Panga version \
         {PROTOCOL_VERSION}: install the same release on both"
    )]
    Version(u32),
    #[error("{0}")]
    Refused(String),
    #[error("the server's reply does not fit the request")]
    Unexpected,
    #[error("interrupted")]
    Interrupted,
    #[error("{} exists, and is never overwritten. Choose another --out.", .0.display())]
    Exists(PathBuf),
    #[error("cannot write to {folder}: {1}", folder = .0.display())]
    Output(PathBuf, io::Error),
}

/// Something that a user who waits for the server should see.
pub enum Followed<'a> {
    /// The run, or this client, has printed something.
    Line(&'a Line),
    /// The run is this far.
    Run(&'a RunRecord),
    /// So many bytes of so many have been uploaded or downloaded.
    Transfer(u64, u64),
}

/// A connection to a pool's server.
pub struct Remote {
    runtime: Runtime,
    client: Client,
    events: UnboundedReceiver<ClientEvent>,
    pool: String,
    requests: u64,
    /// The process that answered last. Once there is one, its absence is waited out.
    server: Option<PeerId>,
    stop: Arc<AtomicBool>,
    show: Box<dyn FnMut(Followed)>,
}

impl Remote {
    /// Connects to the broker, and makes sure that the pool has a server.
    pub fn connect(
        broker: Broker,
        show: impl FnMut(Followed) + 'static,
    ) -> Result<Self, RemoteError> {
        // A thread of its own keeps the connection alive while the caller packs or prints.
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(PoolError::Thread)?;
        let (pool, show) = (broker.pool.to_string(), Box::new(show));
        let (client, events) = runtime.block_on(Client::open(broker, None))?;
        let (requests, server, stop) = Default::default();
        let mut remote = Self { runtime, client, events, pool, requests, server, stop, show };
        remote.ask(&Request::Ping)?;
        Ok(remote)
    }

    /// Makes every call fail with [`RemoteError::Interrupted`] once `flag` is set.
    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.stop = flag;
    }

    /// Where a [`Submission`] has to offer its files.
    pub fn store(&self) -> &Store {
        self.client.transfers().store()
    }

    /// Returns when the run is on the server's disk.
    pub fn submit(&mut self, id: RunId, submission: &Submission) -> Result<(), RemoteError> {
        let files = Vec::from_iter(submission.files.iter().map(|file| file.blob));
        let total = files.iter().map(|file| file.size).sum();
        let (owner, input) = (Client::user(), submission.input.clone());
        let request = Request::Submit(Offer { id, owner, input, files });
        for pause in pauses() {
            match self.ask(&request)? {
                Reply::Receiving(bytes) => (self.show)(Followed::Transfer(bytes, total)),
                Reply::Done => break,
                _ => return Err(RemoteError::Unexpected),
            }
            std::thread::sleep(pause);
        }
        (self.show)(Followed::Transfer(total, total));
        Ok(())
    }

    /// The server's runs, the oldest first.
    pub fn runs(&mut self) -> Result<Vec<RunRecord>, RemoteError> {
        let Reply::Runs(runs) = self.ask(&Request::List)? else {
            return Err(RemoteError::Unexpected);
        };
        Ok(runs)
    }

    /// Shows a run's log from its start, until the run has ended or `is_enough`.
    pub fn follow(
        &mut self,
        id: RunId,
        is_enough: impl Fn(&RunRecord) -> bool,
    ) -> Result<RunRecord, RemoteError> {
        let (mut from, mut pauses) = (0, pauses());
        loop {
            let Reply::Log { run, lines, next } = self.ask(&Request::Follow { id, from })? else {
                return Err(RemoteError::Unexpected);
            };
            lines.iter().for_each(|line| (self.show)(Followed::Line(line)));
            (self.show)(Followed::Run(&run));
            let is_at_end = std::mem::replace(&mut from, next) == next;
            if is_enough(&run) || is_at_end && run.state != RunState::Running {
                return Ok(*run);
            } else if is_at_end {
                std::thread::sleep(pauses.next().unwrap_or_default());
            }
        }
    }

    /// Tells the server to stop a run. It keeps the result, unless it is to `delete` the run.
    pub fn cancel(&mut self, id: RunId, delete: bool) -> Result<(), RemoteError> {
        self.ask(&Request::Cancel { id, by: Client::user(), delete }).map(drop)
    }

    /// Has the server forget a run whose id its user will not get. This waits only briefly.
    pub fn withdraw(&mut self, id: RunId) -> Result<(), RemoteError> {
        (self.server, self.stop) = Default::default();
        match self.cancel(id, true) {
            Err(RemoteError::Refused(_)) => Ok(()),
            withdrawn => withdrawn,
        }
    }

    fn ask(&mut self, request: &Request) -> Result<Reply, RemoteError> {
        self.requests += 1;
        let (message, asked) = (protocol::seal(self.requests, request), Instant::now());
        let mut is_told = false;
        loop {
            if self.stop.load(Ordering::Relaxed) {
                return Err(RemoteError::Interrupted);
            }
            self.client.send(Address::Server, &message);
            let reply = reply_to(self.requests, &mut self.events);
            if let Ok(replied) = self.runtime.block_on(async { timeout(REPEAT, reply).await }) {
                let (server, reply) = replied?;
                self.server = Some(server);
                if is_told {
                    self.warn("The server is back.");
                }
                return match reply {
                    Reply::Refused(cause) => Err(RemoteError::Refused(cause)),
                    reply => Ok(reply),
                };
            }
            match (self.server, self.client.health()) {
                _ if is_told || asked.elapsed() < PATIENCE => continue,
                (None, Health::Blocked) => return Err(PoolError::Blocked.into()),
                (None, _) => return Err(RemoteError::NoServer(self.pool.clone())),
                (Some(_), Health::Connected) => {
                    self.warn("The server does not answer. Waiting for it.")
                }
                (Some(_), _) => self.warn("Lost the broker. Waiting for it to come back."),
            }
            is_told = true;
        }
    }

    fn warn(&mut self, text: &str) {
        (self.show)(Followed::Line(&Line::Warning(text.into())));
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.runtime.block_on(self.client.leave(&[Address::Server]));
    }
}

async fn reply_to(
    number: u64,
    events: &mut UnboundedReceiver<ClientEvent>,
) -> Result<(PeerId, Reply), RemoteError> {
    loop {
        match events.recv().await.ok_or(RemoteError::Interrupted)? {
            ClientEvent::Received(Envelope::Message {
                sender,
                message: Message::Service(bytes),
            }) => {
                let (own, reply) = protocol::open(&bytes).map_err(|_| RemoteError::Unexpected)?;
                if own == number {
                    return Ok((sender, reply));
                }
            }
            ClientEvent::Received(Envelope::OtherVersion { version, .. }) => {
                return Err(RemoteError::Version(version));
            }
            _ => {}
        }
    }
}

/// Short at first, so that what is quick ends quickly.
fn pauses() -> impl Iterator<Item = Duration> {
    std::iter::successors(Some(POLL[0]), |pause| Some(POLL[1].min(*pause * 3 / 2)))
}
