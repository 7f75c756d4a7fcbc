//! What users and the server say to each other, as JSON within a message of the pool. A request is
//! repeated until its reply comes, so each is safe to carry out twice.

use panga_proto::blob::Blob;
use panga_proto::message::Message;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Line, RunId, RunRecord};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Is there a server?
    Ping,
    Submit(Offer),
    List,
    /// Send the run's log from this byte on.
    Follow {
        id: RunId,
        from: u64,
    },
    /// Offer the sender the run's output folder, for as long as it goes on asking.
    Fetch {
        id: RunId,
    },
    Cancel {
        id: RunId,
        by: String,
        delete: bool,
    },
}

/// A submission, whose files the server downloads from the sender.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub id: RunId,
    pub owner: String,
    pub input: String,
    pub files: Vec<Blob>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    Done,
    /// So many bytes of a submission have arrived.
    Receiving(u64),
    Runs(Vec<RunRecord>),
    /// `next` is the byte after these lines.
    Log {
        run: Box<RunRecord>,
        lines: Vec<Line>,
        next: u64,
    },
    Packing,
    /// The folder's archive, and the run as it was then.
    Packed(Blob, Box<RunRecord>),
    /// The request cannot be met, as this says.
    Refused(String),
}

/// A reply has the number of its request.
pub fn seal(number: u64, body: &impl Serialize) -> Message {
    let text = serde_json::to_vec(&(number, body)).expect("requests and replies are plain data");
    Message::Service(text.into())
}

pub fn open<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<(u64, T)> {
    serde_json::from_slice(bytes)
}
