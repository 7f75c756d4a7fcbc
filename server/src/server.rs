//! The server's start, and its one loop.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use panga_broker::{Client, ClientEvent, ConnectError};
use panga_engine::config::{BrokerConfig, Secret};
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};
use panga_proto::timing::{HEARTBEAT, LEASE_TIME};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{MissedTickBehavior, interval, timeout_at};

use crate::dashboard::Dashboard;
use crate::data::DataFolder;
use crate::hosting::{Requests, Runs};
use crate::lock;
use crate::monitor::Monitor;
use crate::protocol::{self, Reply, Request};

/// Where the dashboard is unless the operator says otherwise.
pub const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 9470));
/// How long another server of the pool has to make itself known.
const RIVAL_TIME: Duration = Duration::from_millis(700);

/// All that an operator decides.
pub struct Settings {
    /// The pool to serve.
    pub broker: BrokerConfig,
    /// Where runs and their results are kept.
    pub data: PathBuf,
    /// What the runs may take.
    pub limits: Limits,
    /// Where to serve the dashboard, instead of [`DEFAULT_ADDRESS`].
    pub listen: Option<SocketAddr>,
    /// What the dashboard asks for.
    pub token: Option<Secret>,
}

/// What the runs may take of the server.
#[derive(Clone, Copy)]
pub struct Limits {
    /// How many may be under way at once.
    pub runs: usize,
    /// The bytes of all runs and their results.
    pub disk: u64,
    /// How long a run is kept after its end.
    pub keep_for: Duration,
}

/// Why a server cannot start.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ServerError {
    #[error(transparent)]
    Settings(#[from] panga_engine::Error),
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("cannot keep runs in {folder}: {1}", folder = .0.display())]
    Data(PathBuf, io::Error),
    #[error(
        "on {0}, other machines can reach the dashboard, so it needs a token: give --token-file, \
         or set PANGA_DASHBOARD_TOKEN"
    )]
    NoToken(SocketAddr),
    #[error("cannot serve the dashboard on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    #[error("pool {0} has a server already. Stop that one, or give another --pool.")]
    Rival(String),
    #[error("cannot set up the process: {0}")]
    Process(io::Error),
}

/// Serves until SIGTERM or SIGINT. The runs under way go on when a server starts on the same folder.
pub fn serve(settings: Settings) -> Result<(), ServerError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(ServerError::Process)?;
    let served = runtime.block_on(async {
        let mut terminate = signal(SignalKind::terminate()).map_err(ServerError::Process)?;
        let mut interrupt = signal(SignalKind::interrupt()).map_err(ServerError::Process)?;
        tokio::select! {
            started = start_and_run(settings) => started,
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
        }
    });
    runtime.shutdown_background();
    served
}

async fn start_and_run(settings: Settings) -> Result<(), ServerError> {
    let Settings { broker: broker_config, data, limits, listen, token } = settings;
    let broker = broker_config.read()?;
    if let Some(address) = listen.filter(|it| !it.ip().is_loopback() && token.is_none()) {
        return Err(ServerError::NoToken(address));
    }
    let unusable = |error| ServerError::Data(data.clone(), error);
    let folder = DataFolder::open(&data).map_err(unusable)?;
    let listener = bind(listen).await?;
    let (client, mut events) = Client::open(broker.clone(), Some(Address::Server)).await?;
    if has_rival(&client, &mut events).await {
        return Err(ServerError::Rival(broker.pool.to_string()));
    }

    let runs = Runs::resume(folder, limits, broker_config).map_err(unusable)?;
    let monitor = Arc::new(Mutex::new(Monitor::default()));
    if let Some(listener) = listener {
        let (pool, client) = (broker.pool.to_string(), client.clone());
        let dashboard =
            Dashboard { pool, client, runs: runs.clone(), monitor: monitor.clone(), token };
        tokio::spawn(dashboard.serve(listener));
    }
    let tidied = runs.clone();
    std::thread::spawn(move || {
        loop {
            tidied.tidy();
            std::thread::sleep(HEARTBEAT);
        }
    });
    tracing::info!(%broker, pool = %broker.pool, "connected, and taking submissions");
    Server { requests: Requests::new(runs, client.clone()), client, monitor }.run(events).await;
    Ok(())
}

/// The server of another pool may have the default port, which is no reason not to start.
async fn bind(listen: Option<SocketAddr>) -> Result<Option<TcpListener>, ServerError> {
    let address = listen.unwrap_or(DEFAULT_ADDRESS);
    match TcpListener::bind(address).await.and_then(|it| Ok((it.local_addr()?, it))) {
        Ok((address, listener)) => {
            tracing::info!("serving the dashboard at http://{address}/");
            Ok(Some(listener))
        }
        Err(error) if listen.is_none() => {
            tracing::warn!(%address, %error, "serving no dashboard; give --listen for one");
            Ok(None)
        }
        Err(error) => Err(ServerError::Listen(address, error)),
    }
}

/// Two servers would both take each submission. This one gets its own request too, and waits
/// for an answer in proportion to how long that took.
async fn has_rival(client: &Client, events: &mut UnboundedReceiver<ClientEvent>) -> bool {
    client.send(Address::Server, &protocol::seal(0, &Request::Ping));
    let asked = Instant::now();
    let mut end = asked + LEASE_TIME;
    while let Ok(Some(event)) = timeout_at(end.into(), events.recv()).await {
        match event {
            ClientEvent::Received(Envelope::Message { sender, .. }) if sender == client.id() => {
                end = Instant::now() + RIVAL_TIME + 3 * asked.elapsed();
            }
            ClientEvent::Received(Envelope::Message {
                message: Message::Service(bytes), ..
            }) if protocol::open::<Reply>(&bytes).is_ok() => return true,
            _ => {}
        }
    }
    false
}

struct Server {
    client: Client,
    requests: Requests,
    monitor: Arc<Mutex<Monitor>>,
}

impl Server {
    async fn run(mut self, mut events: UnboundedReceiver<ClientEvent>) {
        let mut heartbeats = interval(HEARTBEAT);
        heartbeats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(event) = events.recv() => self.handle(event),
                _ = heartbeats.tick() => {
                    self.requests.expire();
                    lock(&self.monitor).sample(Instant::now());
                    self.client.send(Address::Workers, &Message::Discover);
                    self.client.send(Address::Runs, &Message::Discover);
                }
            }
        }
    }

    fn handle(&mut self, event: ClientEvent) {
        match event {
            ClientEvent::Connected => tracing::info!("connected"),
            ClientEvent::Disconnected(error) => {
                tracing::warn!(%error, "lost the broker; reconnecting")
            }
            ClientEvent::Rejected(error) => {
                tracing::error!(%error, "the broker refuses; still trying")
            }
            ClientEvent::Received(Envelope::Message { sender, message }) => {
                self.receive(sender, message)
            }
            // With a subject, it is itself such an answer.
            ClientEvent::Received(Envelope::OtherVersion { sender, subject: None, .. }) => {
                self.client.send(Address::Peer(sender), &Message::WrongVersion);
            }
            ClientEvent::Received(Envelope::OtherVersion { .. }) => {}
            ClientEvent::Malformed(error) => tracing::warn!(%error, "dropped a message"),
        }
    }

    fn receive(&mut self, sender: PeerId, message: Message) {
        match message {
            Message::Service(bytes) => match protocol::open(&bytes) {
                Ok((number, request)) => {
                    let reply = protocol::seal(number, &self.requests.answer(sender, request));
                    self.client.send(Address::Peer(sender), &reply);
                }
                Err(error) => tracing::warn!(%error, "dropped a request"),
            },
            Message::Goodbye => self.requests.forget(sender),
            Message::Worker(presence) => {
                lock(&self.monitor).worker(sender, presence, Instant::now())
            }
            Message::Run(presence) => lock(&self.monitor).run(sender, presence, Instant::now()),
            _ => {}
        }
    }
}
