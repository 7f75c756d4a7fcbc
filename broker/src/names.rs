//! What a pool's exchange and queues are called on the broker.
//! Every name starts with `panga.POOL.`, so one permission pattern covers a pool.

use std::fmt;
use std::str::FromStr;

use panga_proto::blob::BlobId;
use panga_proto::names::{Address, PeerId};

/// The name of a pool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PoolName(String);

/// Text that is no [`PoolName`].
#[derive(Debug, thiserror::Error)]
#[error("a pool's name has 1 to 64 characters out of A-Z, a-z, 0-9, '-', '_', '.' and '@'")]
pub struct BadPoolName;

impl PoolName {
    /// The queue whose depth shows how many jobs wait for a slot.
    pub fn backlog_queue(&self) -> String {
        self.qualify("jobs")
    }

    /// The exchange through which all messages go.
    pub(crate) fn exchange(&self) -> String {
        self.qualify("post")
    }

    /// New for each connection, as the broker may hold on to a broken one and its queue.
    pub(crate) fn fresh_inbox(&self, owner: PeerId) -> String {
        self.qualify(&format!("inbox.{owner}.{:08x}", rand::random::<u32>()))
    }

    /// The stream that holds an uploaded blob.
    pub fn stream(&self, owner: PeerId, blob: BlobId) -> String {
        self.qualify(&format!("blob.{owner}.{blob}"))
    }

    /// The queue that lists the streams.
    pub(crate) fn stream_index(&self) -> String {
        self.qualify("blobs")
    }

    /// A dot becomes a colon, or the permissions for pool `ada` would cover pool `ada.l` too.
    fn qualify(&self, name: &str) -> String {
        format!("panga.{}.{name}", self.0.replace('.', ":"))
    }
}

impl Default for PoolName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl FromStr for PoolName {
    type Err = BadPoolName;

    fn from_str(name: &str) -> Result<Self, BadPoolName> {
        let plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.@".contains(&it));
        (plain && (1..=64).contains(&name.len())).then(|| Self(name.into())).ok_or(BadPoolName)
    }
}

impl fmt::Display for PoolName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub(crate) fn routing_key(address: Address) -> String {
    match address {
        Address::Workers => "workers".into(),
        Address::Runs => "runs".into(),
        Address::Server => "server".into(),
        Address::Peer(id) => id.to_string(),
    }
}
