//! Moves blobs, which may be far larger than a message, from their owner to other members.
//!
//! The owner puts a blob in its [`Store`] and names it in a message. The reader then calls
//! [`Transfers::download`], by one of two [`Route`]s. Both survive outages and slow links.

mod direct;
mod download;
mod store;
mod stream;
mod upload;

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use panga_proto::blob::BlobId;
use panga_proto::message::{Message, Transfer};
use panga_proto::names::{Address, PeerId};
use tokio::sync::mpsc;

use self::direct::ChunkServer;
pub use self::download::{DownloadError, Route};
pub use self::store::{Store, Stored};
pub use self::upload::UploadProgress;
use self::upload::Uploader;
use crate::client::Outbox;
use crate::{Broker, ConnectionError, lock};

/// Where what an owner says about a blob goes.
type Readers = Vec<mpsc::Sender<Transfer>>;

/// One member's side of all transfers.
pub struct Transfers {
    broker: Broker,
    outbox: Outbox,
    store: Store,
    server: ChunkServer,
    uploader: Uploader,
    downloads: Mutex<HashMap<(PeerId, BlobId), Readers>>,
    downloaded_bytes: AtomicU64,
}

impl Transfers {
    pub(crate) fn start(broker: Broker, outbox: Outbox) -> Self {
        let store = Store::default();
        let server = ChunkServer::start(store.clone(), outbox.clone());
        let uploader = Uploader::start(broker.clone(), outbox.id, store.clone(), server.clone());
        let (downloads, downloaded_bytes) = Default::default();
        Self { broker, outbox, store, server, uploader, downloads, downloaded_bytes }
    }

    /// The blobs that this member offers.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// How far the upload to the broker is, if one is under way.
    pub fn upload_progress(&self) -> Option<UploadProgress> {
        self.uploader.progress()
    }

    /// The bytes of all downloads so far.
    pub fn downloaded_bytes(&self) -> u64 {
        self.downloaded_bytes.load(Ordering::Relaxed)
    }

    /// Deletes from the broker what members uploaded and could not delete, since they were killed.
    pub async fn delete_abandoned(
        &self,
        is_alive: impl Fn(PeerId) -> bool,
    ) -> Result<(), ConnectionError> {
        stream::delete_abandoned(&self.broker, is_alive).await
    }

    pub(crate) fn receive(&self, sender: PeerId, message: Transfer) {
        match message {
            Transfer::Fetch { blob, offset } => self.server.request(sender, blob, offset),
            Transfer::Upload { blob } if self.uploader.is_available(blob) => {
                let available = Message::Transfer(Transfer::Available { blob });
                self.outbox.send(Address::Peer(sender), &available);
            }
            Transfer::Upload { blob } => self.uploader.request(sender, blob, false),
            Transfer::Unreadable { blob, is_lasting } => {
                self.uploader.request(sender, blob, is_lasting);
            }
            Transfer::Chunk { blob, .. } | Transfer::Available { blob } => {
                for download in lock(&self.downloads).get(&(sender, blob)).into_iter().flatten() {
                    let _ = download.try_send(message.clone());
                }
            }
        }
    }

    /// What the owner says about this blob from now on.
    fn subscribe(&self, owner: PeerId, blob: BlobId) -> mpsc::Receiver<Transfer> {
        let (sender, replies) = mpsc::channel(2 * direct::MAX_WINDOW);
        let mut downloads = lock(&self.downloads);
        downloads.retain(|_, readers| readers.iter().any(|reader| !reader.is_closed()));
        downloads.entry((owner, blob)).or_default().push(sender);
        replies
    }

    pub(crate) async fn stop(&self) {
        self.uploader.stop().await;
    }
}
