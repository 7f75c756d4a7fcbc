//! The direct route: the reader asks the owner for each chunk, in ordinary messages.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use panga_proto::blob::{BlobId, CHUNK_BYTES};
use panga_proto::message::{Message, Transfer};
use panga_proto::names::{Address, PeerId};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::download::Download;
use super::{DownloadError, Store};
use crate::client::Outbox;
use crate::lock;

/// The most chunks that a reader asks for at once.
pub(super) const MAX_WINDOW: usize = 32;
/// A reader asks for only as many as came in this time, since other messages wait behind them.
const WINDOW_TIME: Duration = Duration::from_secs(1);
/// How long a reader waits before it asks again, at first and at most.
const RETRY: [Duration; 2] = [Duration::from_secs(4), Duration::from_secs(8)];

/// Fetches what the download still lacks.
pub(super) async fn fetch(
    download: &mut Download<'_>,
    mut replies: mpsc::Receiver<Transfer>,
) -> Result<(), DownloadError> {
    let (blob, mut retry) = (download.blob.id, RETRY[0]);
    let (mut asked, mut arrivals) = (BTreeSet::new(), VecDeque::<Instant>::new());
    while !download.is_complete() {
        arrivals.retain(|time| time.elapsed() < WINDOW_TIME);
        for offset in download.missing().take(MAX_WINDOW.min(arrivals.len() + 1)) {
            if asked.insert(offset) {
                download.ask_owner(Transfer::Fetch { blob, offset });
            }
        }
        match timeout(retry, replies.recv()).await {
            Ok(Some(Transfer::Chunk { offset, bytes: Some(bytes), .. })) => {
                download.write(offset, bytes).await?;
                arrivals.truncate(MAX_WINDOW);
                arrivals.push_front(Instant::now());
            }
            Ok(Some(Transfer::Available { .. })) => {}
            Ok(_) => return Err(DownloadError::Withdrawn(blob)),
            Err(_) => (asked, retry) = (BTreeSet::new(), RETRY[1]),
        }
    }
    Ok(())
}

type Request = (PeerId, BlobId, u64);

/// Answers requests for chunks one at a time, so that many readers cost time and no memory.
#[derive(Clone)]
pub(super) struct ChunkServer {
    queue: mpsc::UnboundedSender<Request>,
    /// A reader that waits long asks again, which must not make the queue longer.
    queued: Arc<Mutex<HashSet<Request>>>,
}

impl ChunkServer {
    pub fn start(store: Store, outbox: Outbox) -> Self {
        let (queue, mut requests) = mpsc::unbounded_channel();
        let server = Self { queue, queued: Arc::default() };
        let queued = Arc::clone(&server.queued);
        tokio::spawn(async move {
            while let Some(request @ (reader, blob, offset)) = requests.recv().await {
                let bytes = store.find(blob).and_then(|it| it.read(offset, CHUNK_BYTES).ok());
                let chunk = Transfer::Chunk { blob, offset, bytes };
                outbox.send(Address::Peer(reader), &Message::Transfer(chunk));
                outbox.flush().await;
                lock(&queued).remove(&request);
            }
        });
        server
    }

    pub fn request(&self, reader: PeerId, blob: BlobId, offset: u64) {
        if lock(&self.queued).insert((reader, blob, offset)) {
            let _ = self.queue.send((reader, blob, offset));
        }
    }
}
