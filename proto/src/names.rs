//! How the members of a pool address each other.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A run, a worker or an observer, for as long as its process lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PeerId(pub u64);

impl fmt::Display for PeerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// Who a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Address {
    /// Every worker.
    Workers,
    /// Every run.
    Runs,
    /// The server that hosts submitted runs, if the pool has one.
    Server,
    /// One member of the pool.
    Peer(PeerId),
}
