//! A member of a test's pool that sends and receives raw bytes.

use std::time::Duration;

use futures_lite::StreamExt;
use lapin::Consumer;
use panga_proto::broker::{Broker, Tls};
use panga_proto::link::Link;
use panga_proto::names::{Address, PeerId};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::broker;
use crate::fixture::Fixture;
use crate::process::PATIENCE;

pub struct Tap {
    link: Link,
    inbox: Consumer,
    runtime: Runtime,
}

impl Tap {
    /// Gets a copy of all that is sent to `id`.
    pub fn open(fixture: &Fixture, id: PeerId) -> Self {
        let pool = fixture.pool.parse().unwrap();
        let broker = Broker::new(&broker::url(fixture.port), Tls::default(), pool).unwrap();
        let runtime = Runtime::new().unwrap();
        let (link, inbox) = runtime.block_on(Link::open(&broker, id, None)).unwrap();
        Self { link, inbox, runtime }
    }

    pub fn send(&self, to: Address, bytes: &[u8]) {
        self.runtime.block_on(self.link.publish(to, bytes)).unwrap();
    }

    pub fn receive(&mut self) -> Vec<u8> {
        let next = self.runtime.block_on(async { timeout(PATIENCE, self.inbox.next()).await });
        next.unwrap().unwrap().unwrap().data
    }

    /// Takes a job from the queue as a worker would, if one comes soon.
    pub fn take_job(&self) -> Option<Vec<u8>> {
        self.runtime.block_on(async {
            let mut jobs = self.link.take_jobs().await.unwrap();
            let early = timeout(Duration::from_millis(200), jobs.next()).await;
            self.link.stop_taking(&jobs).await.unwrap();
            let job = match early {
                Ok(job) => job,
                Err(_) => jobs.next().await,
            };
            let job = job?.unwrap();
            job.ack(Default::default()).await.unwrap();
            Some(job.data)
        })
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        self.runtime.block_on(self.link.close());
    }
}
