//! A blob on the broker. It is a RabbitMQ stream of chunks, which lies on disk, is replicated in a
//! cluster, and can be read by any number of readers while it is still being written.
//!
//! A stream never expires. Each is therefore listed in the pool's index, by which workers find and
//! delete those of runs that were killed.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_lite::StreamExt;
use lapin::message::Delivery;
use lapin::types::{AMQPValue, FieldTable};
use lapin::{BasicProperties, Consumer};
use panga_proto::blob::{BlobId, CHUNK_BYTES};
use panga_proto::codec;
use panga_proto::message::Transfer;
use panga_proto::names::PeerId;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::download::Download;
use super::{DownloadError, Stored};
use crate::connection::within_time;
use crate::{Broker, Connection, ConnectionError};

/// How many chunks may be on their way, to the broker or from it.
const WINDOW: u16 = 32;
/// How long a reader waits before it tries again, at first and at most.
const RETRY: [Duration; 2] = [Duration::from_millis(25), Duration::from_secs(1)];
/// A reader that gets no chunk for this long tells the owner.
const STALL: Duration = Duration::from_secs(20);
/// Making, opening or deleting a stream takes a moment. But a cluster that has lost a node may
/// leave such requests unanswered for good, while it still carries messages.
const PATIENCE: Duration = Duration::from_secs(8);
const OFFSET: &str = "x-stream-offset";
const PERSISTENT: u8 = 2;

/// Gives up on a request about a stream after [`PATIENCE`].
pub(super) async fn promptly<T>(
    request: impl Future<Output = Result<T, ConnectionError>>,
) -> Result<T, ConnectionError> {
    timeout(PATIENCE, request).await.map_err(|_| ConnectionError::NoStreams)?
}

/// Makes an empty stream.
pub(super) async fn create(
    connection: &Connection,
    owner: PeerId,
    blob: BlobId,
) -> Result<(), ConnectionError> {
    // The index lives on one node, and an upload must work while that node is down.
    let (listing, index) = (connection.fork().await?, connection.pool.stream_index());
    if listing.declare(&index, "classic").await.is_ok() {
        let entry = codec::encode(&(owner, blob)).unwrap_or_default();
        let properties = BasicProperties::default().with_delivery_mode(PERSISTENT);
        listing.publish(&index, &entry, properties).await?;
    }
    connection.fork().await?.declare(&connection.pool.stream(owner, blob), "stream").await
}

/// Appends the blob from `start` on, and tells `confirmed` how much of it the broker has stored.
pub(super) async fn write(
    connection: &Connection,
    owner: PeerId,
    stored: &Stored,
    start: u64,
    mut confirmed: impl FnMut(u64),
) -> Result<(), ConnectionError> {
    let (connection, blob) = (connection.fork().await?, stored.blob);
    let stream = connection.pool.stream(owner, blob.id);
    within_time(connection.channel.confirm_select(Default::default())).await?;
    let (sent, mut unconfirmed) = mpsc::channel(WINDOW.into());
    let sending = async move {
        for offset in (start..blob.size).step_by(CHUNK_BYTES as usize) {
            let bytes = stored.read(offset, CHUNK_BYTES).map_err(lapin::Error::from)?;
            let end = offset + bytes.len() as u64;
            let chunk = codec::encode(&(offset, bytes)).unwrap_or_default();
            let confirmation = connection.publish(&stream, &chunk, Default::default()).await?;
            let _ = sent.send((end, confirmation)).await;
        }
        // Dropping the channel now would close it before the last confirmations.
        Ok(connection)
    };
    let confirming = async {
        while let Some((end, confirmation)) = unconfirmed.recv().await {
            if !within_time(confirmation).await?.is_ack() {
                return Err(ConnectionError::Closed);
            }
            confirmed(end);
        }
        Ok(())
    };
    tokio::try_join!(sending, confirming).map(drop)
}

pub(super) async fn delete(
    connection: &Connection,
    owner: PeerId,
    blob: BlobId,
) -> Result<(), ConnectionError> {
    let stream = connection.pool.stream(owner, blob).into();
    let deleted = connection.channel.queue_delete(stream, Default::default());
    promptly(within_time(deleted)).await.map(drop)
}

pub(super) async fn delete_abandoned(
    broker: &Broker,
    is_alive: impl Fn(PeerId) -> bool,
) -> Result<(), ConnectionError> {
    let (connection, index) =
        (Connection::open(broker, "clean-up").await?, broker.pool.stream_index());
    for _ in 0..connection.depth(&index).await?.unwrap_or(0) {
        let next = connection.channel.basic_get(index.as_str().into(), Default::default());
        let Some(entry) = within_time(next).await? else { break };
        match codec::decode(&entry.data) {
            // An entry that is not acknowledged goes back into the index.
            Ok((owner, _)) if is_alive(owner) => continue,
            Ok((owner, blob)) => delete(&connection, owner, blob).await?,
            Err(_) => {}
        }
        entry.ack(Default::default()).await?;
    }
    connection.close().await;
    Ok(())
}

/// Has the owner upload a blob, and reads it from the broker. Returns early if the owner answers
/// with a chunk of its own, which means that the broker cannot provide the blob.
pub(super) async fn read(
    download: &mut Download<'_>,
    replies: &mut mpsc::Receiver<Transfer>,
) -> Result<(), DownloadError> {
    let mut retry = RETRY[0];
    let mut reply = loop {
        download.ask_owner(Transfer::Upload { blob: download.blob.id });
        match timeout(retry, replies.recv()).await {
            Ok(reply) => break reply,
            Err(_) => retry = longer(retry),
        }
    };
    let chunk = async {
        while let Some(Transfer::Available { .. }) = reply {
            reply = replies.recv().await;
        }
    };
    tokio::select! {
        biased;
        () = chunk => Ok(()),
        read = read_to_end(download) => read,
    }
}

fn longer(retry: Duration) -> Duration {
    RETRY[1].min(retry * 5 / 4)
}

/// This has a connection of its own, so that no heartbeat or job waits behind a chunk.
async fn read_to_end(download: &mut Download<'_>) -> Result<(), DownloadError> {
    let (broker, blob) = (&download.transfers.broker, download.blob.id);
    let stream = broker.pool.stream(download.owner, blob);
    let (mut connection, mut position, mut retry) = (None, 0, 8 * RETRY[0]);
    let mut last_chunk = Instant::now();
    loop {
        match consume(broker, &mut connection, &stream, position).await {
            Ok((channel, mut deliveries)) => loop {
                let delivery = match timeout(STALL, deliveries.next()).await {
                    Ok(Some(Ok(delivery))) => delivery,
                    Ok(_) => break,
                    Err(_) => {
                        download.ask_owner(Transfer::Unreadable { blob, is_lasting: true });
                        break;
                    }
                };
                if let Ok((offset, bytes)) = codec::decode::<(u64, Bytes)>(&delivery.data) {
                    download.write(offset, bytes).await?;
                }
                if download.is_complete() {
                    tokio::spawn(async move { channel.close().await });
                    return Ok(());
                }
                last_chunk = Instant::now();
                position = position_of(&delivery).map_or(position, |last| last + 1);
                let _ = delivery.ack(Default::default()).await;
            },
            Err(error) => {
                tracing::debug!(%error, %blob, "cannot read a blob from the broker");
                let is_lasting =
                    last_chunk.elapsed() >= STALL || matches!(error, ConnectionError::NoStreams);
                download.ask_owner(Transfer::Unreadable { blob, is_lasting });
            }
        }
        sleep(retry).await;
        retry = longer(retry);
    }
}

/// Starts reading at a message's position. `connection` is kept for the next try if it still works.
async fn consume(
    broker: &Broker,
    connection: &mut Option<Connection>,
    stream: &str,
    position: i64,
) -> Result<(Connection, Consumer), ConnectionError> {
    let open = match connection.take() {
        Some(open) => open,
        None => Connection::open(broker, "download").await?,
    };
    let fork = open.fork().await?;
    *connection = Some(open);
    let mut arguments = FieldTable::default();
    arguments.insert(OFFSET.into(), AMQPValue::LongLongInt(position));
    let consumer = within_time(async {
        fork.channel.basic_qos(WINDOW, Default::default()).await?;
        fork.channel.basic_consume(stream.into(), "".into(), Default::default(), arguments).await
    });
    let consumer = promptly(consumer).await?;
    Ok((fork, consumer))
}

fn position_of(delivery: &Delivery) -> Option<i64> {
    delivery.properties.headers().as_ref()?.inner().get(OFFSET)?.as_long_long_int()
}
