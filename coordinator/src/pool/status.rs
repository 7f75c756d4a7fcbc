//! Asks everybody in a pool to announce themselves, for `panga status`.

use std::collections::BTreeMap;
use std::time::Duration;

use panga_broker::{Broker, Client, ClientEvent, Health, backlog};
use panga_proto::message::{Envelope, Message, RunPresence, WorkerPresence};
use panga_proto::names::{Address, PeerId};
use tokio::time::{Instant, timeout_at};

use super::PoolError;
use super::waiting::DISCOVERY_TIME;

const MAX_LISTENING_TIME: Duration = Duration::from_secs(5);

/// A pool at one moment.
#[derive(Debug, Default)]
pub struct PoolStatus {
    /// The workers that answered.
    pub workers: BTreeMap<PeerId, WorkerPresence>,
    /// The runs that answered.
    pub runs: BTreeMap<PeerId, RunPresence>,
    /// How many jobs wait for a slot, as an autoscaler sees it.
    pub queue_depth: u32,
}

impl PoolStatus {
    /// Listens until answers have stopped coming.
    pub fn query(broker: Broker) -> Result<Self, PoolError> {
        Self::search(broker, |_| true)
    }

    /// The same, but waits some seconds longer for a slow member, until `is_found`.
    pub fn search(broker: Broker, is_found: impl Fn(&Self) -> bool) -> Result<Self, PoolError> {
        super::runtime()?.block_on(async {
            let (client, mut events) = Client::open(broker.clone(), None).await?;
            let depth = tokio::spawn(async move { backlog::depth(&broker).await });
            client.send(Address::Workers, &Message::Discover);
            client.send(Address::Runs, &Message::Discover);
            let (mut status, end) = (Self::default(), Instant::now() + MAX_LISTENING_TIME);
            // A busy broker delays the answers too, so silence counts only after this has come back.
            client.send(Address::Peer(client.id()), &Message::Discover);
            let (asked, mut patience) = (Instant::now(), None);
            loop {
                let is_complete = is_found(&status) && !status.lacks_a_run();
                let silence = patience.filter(|_| is_complete).unwrap_or(MAX_LISTENING_TIME);
                match timeout_at(end.min(Instant::now() + silence), events.recv()).await {
                    Ok(Some(ClientEvent::Received(Envelope::Message { sender, .. })))
                        if sender == client.id() =>
                    {
                        patience = Some(DISCOVERY_TIME + 2 * asked.elapsed());
                    }
                    Ok(Some(event)) => status.note(event)?,
                    _ => break,
                }
            }
            if client.health() == Health::Blocked {
                return Err(PoolError::Blocked);
            }
            status.queue_depth = depth.await.ok().flatten().unwrap_or(0);
            client.leave(&[]).await;
            Ok(status)
        })
    }

    /// Whether a worker has jobs of a run that has not answered yet.
    fn lacks_a_run(&self) -> bool {
        let mut known = self.workers.values().flat_map(|worker| &worker.runs);
        known.any(|(id, run)| run.jobs > 0 && !self.runs.contains_key(id))
    }

    fn note(&mut self, event: ClientEvent) -> Result<(), PoolError> {
        match event {
            ClientEvent::Disconnected(error) | ClientEvent::Rejected(error) => {
                return Err(PoolError::Lost(error));
            }
            ClientEvent::Received(Envelope::Message { sender, message }) => match message {
                Message::Worker(presence) => drop(self.workers.insert(sender, presence)),
                Message::Run(presence) => drop(self.runs.insert(sender, presence)),
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }
}
