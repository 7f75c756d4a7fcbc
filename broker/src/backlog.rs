//! Shows autoscalers how many jobs wait for a slot, as the depth of the queue `panga.POOL.jobs`.
//!
//! The jobs themselves wait in their runs. The queue holds one small marker for each, which
//! expires as the next is published. It has its own connection, so that no fault of the queue can
//! delay a job.

use std::convert::Infallible;
use std::time::Duration;

use lapin::BasicProperties;
use panga_proto::codec;
use panga_proto::message::Message;
use panga_proto::names::PeerId;
use panga_proto::timing::HEARTBEAT;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::{Broker, Connection, ConnectionError};

const DEPTH_TIMEOUT: Duration = Duration::from_secs(3);

/// Keeps as many markers in the queue as `waiting` says, until its sender is dropped.
pub async fn publish(broker: Broker, run: PeerId, waiting: watch::Receiver<u32>) {
    let (mut connection, mut sender) = (None, waiting.clone());
    let publishing = async {
        loop {
            let Err(error) = publish_until_error(&broker, run, &waiting, &mut connection).await;
            tracing::debug!(%error, "cannot publish the backlog");
            sleep(HEARTBEAT).await;
        }
    };
    tokio::select! {
        _ = publishing => {}
        _ = sender.wait_for(|_| false) => {}
    }
    if let Some(connection) = connection {
        connection.close().await;
    }
}

async fn publish_until_error(
    broker: &Broker,
    run: PeerId,
    waiting: &watch::Receiver<u32>,
    connection: &mut Option<Connection>,
) -> Result<Infallible, ConnectionError> {
    let (connection, mut waiting) = (connection.insert(declare(broker).await?), waiting.clone());
    let queue = broker.pool.backlog_queue();
    let marker = codec::seal(run, &Message::Backlog).unwrap_or_default();
    let expiry = HEARTBEAT.as_millis().to_string().into();
    let expiry = BasicProperties::default().with_expiration(expiry);
    loop {
        let count = waiting.wait_for(|count| *count > 0).await.map_or(0, |count| *count);
        for _ in 0..count {
            connection.publish(&queue, &marker, expiry.clone()).await?;
        }
        sleep(HEARTBEAT).await;
    }
}

/// Makes the queue, as a replicated one unless it is there with another type.
pub async fn declare(broker: &Broker) -> Result<Connection, ConnectionError> {
    let connection = Connection::open(broker, "backlog").await?;
    let queue = broker.pool.backlog_queue();
    match connection.depth(&queue).await? {
        Some(_) => connection.bind(&queue, &queue).await?,
        None => connection.declare(&queue, "quorum").await?,
    }
    Ok(connection)
}

/// How many markers are in the queue, if the broker can tell.
pub async fn depth(broker: &Broker) -> Option<u32> {
    let asking = async {
        let connection = Connection::open(broker, "backlog").await.ok()?;
        let depth = connection.depth(&broker.pool.backlog_queue()).await;
        connection.close().await;
        depth.ok()?
    };
    timeout(DEPTH_TIMEOUT, asking).await.ok()?
}
