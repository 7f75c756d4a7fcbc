//! A pool member's way of sending and receiving, which reconnects for as long as it lives.
//! What is sent during an outage is dropped, like any message that the broker loses.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_lite::StreamExt;
use lapin::Consumer;
use panga_proto::codec::{self, CodecError};
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};

use crate::transfer::Transfers;
use crate::{Broker, Connection, ConnectionError, lock};

/// Bounds memory while the broker takes nothing, as it does when it is short of memory itself.
const OUTBOX_CAPACITY: usize = 1 << 14;
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);

/// What a member of a pool gets to know.
pub enum ClientEvent {
    /// There is a connection, for the first time or again.
    Connected,
    /// The connection is lost.
    Disconnected(ConnectionError),
    /// The broker is there, but refuses to connect this member again. Reported once an outage.
    Rejected(ConnectionError),
    /// A message came.
    Received(Envelope),
    /// Something came that is no message.
    Malformed(CodecError),
}

/// Whether messages get through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// They do.
    Connected,
    /// The broker takes none, as it is short of memory or disk.
    Blocked,
    /// There is no connection.
    Disconnected,
}

/// The broker could not be used at the start.
#[derive(Debug, thiserror::Error)]
#[error("cannot connect to the broker at {broker}: {cause}")]
pub struct ConnectError {
    broker: String,
    cause: ConnectionError,
}

/// A member of a pool. Its tasks run on the Tokio runtime on which it was opened.
#[derive(Clone)]
pub struct Client {
    outbox: Outbox,
    transfers: Arc<Transfers>,
    connection: Arc<Mutex<Option<Connection>>>,
}

impl Client {
    /// Joins the pool under a new id, as one of `group`. Only this first connection may fail.
    pub async fn open(
        broker: Broker,
        group: Option<Address>,
    ) -> Result<(Self, mpsc::UnboundedReceiver<ClientEvent>), ConnectError> {
        let id = PeerId(rand::random());
        let first = connect(&broker, id, group).await;
        let first = first.map_err(|cause| ConnectError { broker: broker.to_string(), cause })?;
        let (sender, outgoing) = mpsc::channel(OUTBOX_CAPACITY);
        let outbox = Outbox { id, sender };
        let transfers = Arc::new(Transfers::start(broker.clone(), outbox.clone()));
        let client = Self { outbox, transfers, connection: Arc::default() };
        let (events, receiver) = mpsc::unbounded_channel();
        tokio::spawn(
            Session { client: client.clone(), broker, group, events }.run(first, outgoing),
        );
        Ok((client, receiver))
    }

    /// The address of this member.
    pub fn id(&self) -> PeerId {
        self.outbox.id
    }

    /// The host and the process, by which people can find this member.
    pub fn name() -> String {
        let system = rustix::system::uname();
        format!("{}:{}", system.nodename().to_string_lossy(), std::process::id())
    }

    /// The user and the host, by which people can tell whose member this is.
    pub fn user() -> String {
        let id = rustix::process::getuid().as_raw().to_string();
        let listed = || {
            let users = std::fs::read_to_string("/etc/passwd").ok()?;
            let own = users.lines().find(|line| line.split(':').nth(2) == Some(&id))?;
            own.split(':').next().map(String::from)
        };
        let name = std::env::var("USER").ok().filter(|name| !name.is_empty()).or_else(listed);
        format!("{}@{}", name.unwrap_or(id), rustix::system::uname().nodename().to_string_lossy())
    }

    /// Whether messages get through now.
    pub fn health(&self) -> Health {
        match &*lock(&self.connection) {
            Some(connection) if connection.is_blocked() => Health::Blocked,
            Some(_) => Health::Connected,
            None => Health::Disconnected,
        }
    }

    /// The blobs that this member offers, and its downloads of others' blobs.
    pub fn transfers(&self) -> &Transfers {
        &self.transfers
    }

    /// Sends a message without waiting. Messages arrive in the order in which they were sent.
    pub fn send(&self, to: Address, message: &Message) {
        self.outbox.send(to, message);
    }

    /// Waits until all that was sent has left this process, or was dropped.
    pub async fn flush(&self) {
        self.outbox.flush().await;
    }

    /// Says goodbye to `groups`, deletes this member's uploads, and closes the connection.
    pub async fn leave(&self, groups: &[Address]) {
        for group in groups {
            self.send(*group, &Message::Goodbye);
        }
        let leaving = async {
            tokio::join!(self.transfers.stop(), self.outbox.wait_for(Outgoing::Close));
        };
        let _ = timeout(LEAVE_TIMEOUT, leaving).await;
    }
}

enum Outgoing {
    Message(Address, Vec<u8>),
    Flush(oneshot::Sender<()>),
    Close(oneshot::Sender<()>),
}

/// The sending half of a [`Client`].
#[derive(Clone)]
pub(crate) struct Outbox {
    pub id: PeerId,
    sender: mpsc::Sender<Outgoing>,
}

impl Outbox {
    pub fn send(&self, to: Address, message: &Message) {
        match codec::seal(self.id, message) {
            Ok(bytes) => drop(self.sender.try_send(Outgoing::Message(to, bytes))),
            Err(error) => tracing::error!(%error, "a message was not sent"),
        }
    }

    pub async fn flush(&self) {
        self.wait_for(Outgoing::Flush).await;
    }

    async fn wait_for(&self, request: fn(oneshot::Sender<()>) -> Outgoing) {
        let (done, is_done) = oneshot::channel();
        let _ = self.sender.send(request(done)).await;
        let _ = is_done.await;
    }
}

/// The task that keeps a [`Client`] connected.
struct Session {
    client: Client,
    broker: Broker,
    group: Option<Address>,
    events: mpsc::UnboundedSender<ClientEvent>,
}

impl Session {
    async fn run(self, first: (Connection, Consumer), mut outgoing: mpsc::Receiver<Outgoing>) {
        let (mut connection, mut inbox) = first;
        loop {
            *lock(&self.client.connection) = Some(connection.clone());
            let _ = self.events.send(ClientEvent::Connected);
            let error = tokio::select! {
                error = self.receive(&mut inbox) => error,
                sent = transmit(&mut outgoing, Some(&connection)) => match sent {
                    Ok(()) => return,
                    Err(error) => error.into(),
                },
            };
            *lock(&self.client.connection) = None;
            let _ = self.events.send(ClientEvent::Disconnected(error));
            tokio::spawn(async move { connection.close().await });
            (connection, inbox) = tokio::select! {
                connected = self.reconnect() => connected,
                _ = transmit(&mut outgoing, None) => return,
            };
        }
    }

    async fn receive(&self, inbox: &mut Consumer) -> ConnectionError {
        loop {
            let event = match inbox.next().await {
                Some(Ok(delivery)) => match codec::open(&delivery.data) {
                    Ok(Envelope::Message { sender, message: Message::Transfer(message) }) => {
                        self.client.transfers.receive(sender, message);
                        continue;
                    }
                    Ok(envelope) => ClientEvent::Received(envelope),
                    Err(error) => ClientEvent::Malformed(error),
                },
                Some(Err(error)) => return error.into(),
                None => return ConnectionError::Closed,
            };
            let _ = self.events.send(event);
        }
    }

    async fn reconnect(&self) -> (Connection, Consumer) {
        let mut is_reported = false;
        loop {
            // Spread out, so that a thousand workers do not all connect at once.
            sleep(Duration::from_millis(rand::random_range(100..1000))).await;
            match connect(&self.broker, self.client.id(), self.group).await {
                Ok(connected) => return connected,
                Err(error) if error.is_refusal() && !is_reported => {
                    is_reported = self.events.send(ClientEvent::Rejected(error)).is_ok();
                }
                Err(error) => tracing::debug!(%error, "the broker is still away"),
            }
        }
    }
}

async fn connect(
    broker: &Broker,
    id: PeerId,
    group: Option<Address>,
) -> Result<(Connection, Consumer), ConnectionError> {
    let connection = Connection::open(broker, &id.to_string()).await?;
    let inbox = connection.subscribe(id, group).await?;
    Ok((connection, inbox))
}

/// Returns `Ok` once the member has left.
async fn transmit(
    outgoing: &mut mpsc::Receiver<Outgoing>,
    connection: Option<&Connection>,
) -> lapin::Result<()> {
    while let Some(next) = outgoing.recv().await {
        match (next, connection) {
            (Outgoing::Message(to, bytes), Some(connection)) => connection.send(to, &bytes).await?,
            (Outgoing::Message(..), None) => {}
            (Outgoing::Flush(done), _) => drop(done),
            (Outgoing::Close(_done), Some(connection)) => {
                connection.close().await;
                break;
            }
            (Outgoing::Close(_), None) => break,
        }
    }
    Ok(())
}
