//! One connection to the broker, with the pool's exchange declared.

use std::sync::Arc;
use std::time::Duration;

use lapin::options::{BasicConsumeOptions, ExchangeDeclareOptions, QueueDeclareOptions};
use lapin::types::{AMQPValue, FieldTable};
use lapin::{BasicProperties, Channel, Consumer, ExchangeKind, PublisherConfirm};
use panga_proto::names::{Address, PeerId};
use tokio::time::timeout;

use crate::names::routing_key;
use crate::{Broker, PoolName, dial, tls};

/// For logging in and for declaring, which take a busy broker a while.
const SETUP_TIMEOUT: Duration = Duration::from_secs(30);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Why there is no connection.
#[derive(Debug, thiserror::Error)]
pub enum ConnectionError {
    /// The network, TLS or the broker reported an error.
    #[error("{}", tls::explain("the broker's certificate", .0))]
    Failed(lapin::Error),
    /// Nothing answered.
    #[error("no answer within {} seconds", SETUP_TIMEOUT.as_secs())]
    TimedOut,
    /// The broker carries messages, but leaves requests about streams unanswered.
    #[error("the broker's streams do not answer")]
    NoStreams,
    /// The connection ended without an error.
    #[error("the connection was closed")]
    Closed,
}

impl From<lapin::Error> for ConnectionError {
    fn from(error: lapin::Error) -> Self {
        Self::Failed(error)
    }
}

impl ConnectionError {
    /// Whether the broker itself said no, as opposed to being out of reach.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(self, Self::Failed(error) if error.is_amqp_error())
    }
}

/// A connection and one of its channels. Dropping the last clone closes it.
#[derive(Clone)]
pub struct Connection {
    connection: Arc<lapin::Connection>,
    pub(crate) channel: Channel,
    pub(crate) pool: PoolName,
}

impl Connection {
    /// Connects. `purpose` is for the broker's list of connections.
    pub async fn open(broker: &Broker, purpose: &str) -> Result<Self, ConnectionError> {
        within_time(async {
            let connection = Arc::new(dial::dial(broker, purpose).await?);
            let channel = connection.create_channel().await?;
            let durable = ExchangeDeclareOptions { durable: true, ..Default::default() };
            let name = broker.pool.exchange().into();
            channel
                .exchange_declare(name, ExchangeKind::Direct, durable, Default::default())
                .await?;
            Ok(Self { connection, channel, pool: broker.pool.clone() })
        })
        .await
    }

    /// The same connection with a new channel. An error closes the channel that it happens on.
    pub(crate) async fn fork(&self) -> Result<Self, ConnectionError> {
        Ok(Self { channel: within_time(self.connection.create_channel()).await?, ..self.clone() })
    }

    /// Yields what is sent to `id` or to `group`, for as long as this connection lasts.
    pub async fn subscribe(
        &self,
        id: PeerId,
        group: Option<Address>,
    ) -> Result<Consumer, ConnectionError> {
        within_time(async {
            let (channel, inbox) = (&self.channel, self.pool.fresh_inbox(id));
            let options = QueueDeclareOptions::exclusive();
            channel.queue_declare(inbox.as_str().into(), options, of_type("classic")).await?;
            for address in group.into_iter().chain([Address::Peer(id)]) {
                self.bind(&inbox, &routing_key(address)).await?;
            }
            let options = BasicConsumeOptions { no_ack: true, ..Default::default() };
            channel.basic_consume(inbox.into(), "".into(), options, Default::default()).await
        })
        .await
    }

    /// Declares a durable queue of a RabbitMQ queue type, whose routing key is its name.
    pub(crate) async fn declare(&self, queue: &str, kind: &str) -> Result<(), ConnectionError> {
        within_time(async {
            let options = QueueDeclareOptions::durable();
            self.channel.queue_declare(queue.into(), options, of_type(kind)).await?;
            self.bind(queue, queue).await
        })
        .await
    }

    pub(crate) async fn bind(&self, queue: &str, key: &str) -> lapin::Result<()> {
        let (exchange, options) = (self.pool.exchange().into(), Default::default());
        self.channel
            .queue_bind(queue.into(), exchange, key.into(), options, Default::default())
            .await
    }

    /// How many messages a queue has, or `None` if the broker has no such queue.
    pub async fn depth(&self, queue: &str) -> Result<Option<u32>, ConnectionError> {
        let fork = self.fork().await?;
        let passive = QueueDeclareOptions { passive: true, ..Default::default() };
        let found = fork.channel.queue_declare(queue.into(), passive, Default::default());
        match within_time(found).await {
            Ok(queue) => Ok(Some(queue.message_count())),
            Err(ConnectionError::Failed(error)) if error.is_amqp_soft_error() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether the broker takes no messages for now, as it is short of memory or disk.
    pub(crate) fn is_blocked(&self) -> bool {
        self.connection.status().blocked()
    }

    /// Hands bytes to the broker, which drops them if nobody is at the address.
    pub async fn send(&self, to: Address, bytes: &[u8]) -> lapin::Result<()> {
        self.publish(&routing_key(to), bytes, BasicProperties::default()).await.map(drop)
    }

    pub(crate) async fn publish(
        &self,
        key: &str,
        bytes: &[u8],
        properties: BasicProperties,
    ) -> lapin::Result<PublisherConfirm> {
        let exchange = self.pool.exchange().into();
        self.channel
            .basic_publish(exchange, key.into(), Default::default(), bytes, properties)
            .await
    }

    /// Ends the connection, as politely as its state allows.
    pub async fn close(&self) {
        // Only closing the channel waits until the broker has routed what was published.
        let closing = async {
            let _ = self.channel.close(200, "".into()).await;
            let _ = self.connection.close(200, "".into()).await;
        };
        let _ = timeout(CLOSE_TIMEOUT, closing).await;
    }
}

pub(crate) async fn within_time<T>(
    request: impl Future<Output = lapin::Result<T>>,
) -> Result<T, ConnectionError> {
    Ok(timeout(SETUP_TIMEOUT, request).await.map_err(|_| ConnectionError::TimedOut)??)
}

/// The type is always named, since an operator may have changed the broker's default.
fn of_type(kind: &str) -> FieldTable {
    let mut arguments = FieldTable::default();
    arguments.insert("x-queue-type".into(), AMQPValue::LongString(kind.into()));
    arguments
}
