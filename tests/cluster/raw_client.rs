//! A member of a test's pool that sends and receives raw bytes.

use futures_lite::StreamExt;
use lapin::Consumer;
use panga_broker::{Broker, Connection, Tls};
use panga_proto::names::{Address, PeerId};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use crate::broker;
use crate::fixture::Fixture;
use crate::process::PATIENCE;

pub struct RawClient {
    connection: Connection,
    inbox: Consumer,
    runtime: Runtime,
}

impl RawClient {
    /// Gets a copy of all that is sent to `id` or to `group`.
    pub fn open(fixture: &Fixture, id: PeerId, group: Option<Address>) -> Self {
        let pool = fixture.pool.parse().unwrap();
        let broker = Broker::new(&broker::url(fixture.port), Tls::default(), pool).unwrap();
        let runtime = Runtime::new().unwrap();
        let connection = runtime.block_on(Connection::open(&broker, "test")).unwrap();
        let inbox = runtime.block_on(connection.subscribe(id, group)).unwrap();
        Self { connection, inbox, runtime }
    }

    pub fn send(&self, to: Address, bytes: &[u8]) {
        self.runtime.block_on(self.connection.send(to, bytes)).unwrap();
    }

    /// How many messages a queue has, if the broker has the queue.
    pub fn depth(&self, queue: &str) -> Option<u32> {
        self.runtime.block_on(self.connection.depth(queue)).unwrap()
    }

    pub fn receive(&mut self) -> Vec<u8> {
        let next = self.runtime.block_on(async { timeout(PATIENCE, self.inbox.next()).await });
        next.unwrap().unwrap().unwrap().data
    }
}

impl Drop for RawClient {
    fn drop(&mut self) {
        self.runtime.block_on(self.connection.close());
    }
}
