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

use bytes::Bytes;
use panga_proto::blob::BlobId;
use panga_proto::message::Transfer;
use panga_proto::names::PeerId;
use tokio::sync::mpsc;

use self::direct::ChunkServer;
pub use self::download::{DownloadError, Route};
pub use self::store::{Store, Stored};
pub use self::upload::UploadProgress;
use self::upload::Uploader;
use crate::client::Outbox;
use crate::{Broker, ConnectionError, lock};

/// An offset and the bytes there, or `None` if the owner no longer offers the blob.
type Chunk = (u64, Option<Bytes>);
type Readers = Vec<mpsc::Sender<Chunk>>;

/// One member's side of all transfers.
pub struct Transfers {
    broker: Broker,
    outbox: Outbox,
    store: Store,
    server: ChunkServer,
    uploader: Uploader,
    /// Where the chunks go that owners send to this member.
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
            Transfer::Upload { blob, is_stalled } => {
                self.uploader.request(sender, blob, is_stalled)
            }
            Transfer::Chunk { blob, offset, bytes } => {
                for download in lock(&self.downloads).get(&(sender, blob)).into_iter().flatten() {
                    let _ = download.try_send((offset, bytes.clone()));
                }
            }
        }
    }

    /// The chunks of this blob that its owner sends from now on.
    fn expect_chunks(&self, owner: PeerId, blob: BlobId) -> mpsc::Receiver<Chunk> {
        let (sender, chunks) = mpsc::channel(2 * direct::MAX_WINDOW);
        let mut downloads = lock(&self.downloads);
        downloads.retain(|_, readers| readers.iter().any(|reader| !reader.is_closed()));
        downloads.entry((owner, blob)).or_default().push(sender);
        chunks
    }

    pub(crate) async fn stop(&self) {
        self.uploader.stop().await;
    }
}
