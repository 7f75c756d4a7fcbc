//! Tells one member of a pool to stop or to drain, until it says that it does.

use panga_broker::{Broker, Client, ClientEvent};
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};
use panga_proto::timing::{HEARTBEAT, RUN_TIMEOUT};
use tokio::time::{interval, timeout};

use super::PoolError;

/// Stops a run, which keeps its result.
pub fn stop_run(broker: Broker, run: PeerId) -> Result<(), PoolError> {
    tell(broker, run, Message::Stop { by: Client::user() })
}

/// Lets a worker finish its jobs and leave.
pub fn drain_worker(broker: Broker, worker: PeerId) -> Result<(), PoolError> {
    tell(broker, worker, Message::Drain { by: Client::user() })
}

fn tell(broker: Broker, member: PeerId, order: Message) -> Result<(), PoolError> {
    super::runtime()?.block_on(async {
        let (client, mut events) = Client::open(broker, None).await?;
        let mut repeats = interval(HEARTBEAT);
        let telling = async {
            loop {
                tokio::select! {
                    _ = repeats.tick() => client.send(Address::Peer(member), &order),
                    Some(event) = events.recv() => if confirms(event, member) { break },
                }
            }
        };
        let told = timeout(RUN_TIMEOUT, telling).await;
        client.leave(&[]).await;
        told.map_err(|_| PoolError::NoAnswer)
    })
}

fn confirms(event: ClientEvent, member: PeerId) -> bool {
    let ClientEvent::Received(Envelope::Message { sender, message }) = event else { return false };
    match message {
        Message::Run(run) => sender == member && run.info.is_stopping,
        Message::Worker(worker) => sender == member && worker.draining,
        _ => false,
    }
}
