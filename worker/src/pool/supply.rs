//! Fills the cache: fetches blobs from a run in chunks, checks them, and unpacks shipments.
//! This goes on when the job that asked is cancelled, as the next will want the same.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::BufReader;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures_lite::future::Boxed;
use panga_proto::blob::{Blob, BlobId, CHUNK_BYTES};
use panga_proto::message::Message;
use panga_proto::names::{Address, PeerId};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::cache::{Claim, Item, Key};
use super::{Failure, Shared, blocking, lock};
use crate::archive::unpack;

/// How many chunks are asked for at once.
const PIPELINE: usize = 8;
/// How long to wait before asking again, at first and at most.
const PATIENCE: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(6)];
const WAIT_FOR_ROOM: Duration = Duration::from_millis(500);

type Chunk = (u64, Option<Bytes>);

/// The downloads under way.
#[derive(Default)]
pub(super) struct Downloads(Mutex<HashMap<(PeerId, BlobId), mpsc::Sender<Chunk>>>);

impl Downloads {
    pub fn deliver(&self, run: PeerId, blob: BlobId, offset: u64, bytes: Option<Bytes>) {
        if let Some(download) = lock(&self.0).get(&(run, blob)) {
            let _ = download.try_send((offset, bytes));
        }
    }

    fn expect(&self, run: PeerId, blob: BlobId) -> mpsc::Receiver<Chunk> {
        let (sender, chunks) = mpsc::channel(2 * PIPELINE);
        let mut downloads = lock(&self.0);
        downloads.retain(|_, download| !download.is_closed());
        downloads.insert((run, blob), sender);
        chunks
    }
}

/// The item, from the cache or else from `run`.
pub(super) async fn obtain(
    shared: &Arc<Shared>,
    run: PeerId,
    key: Key,
) -> Result<Arc<Item>, Failure> {
    let Some(Claim { mut progress, duty }) = shared.cache.claim(&key) else {
        // Waiting here could deadlock with a job that holds the room and waits too.
        sleep(WAIT_FOR_ROOM).await;
        return Err(Failure::Interrupted);
    };
    if let Some(duty) = duty {
        let making = make(Arc::clone(shared), run, key);
        tokio::spawn(async move { duty.send(Some(making.await)) });
    }
    let made = progress.wait_for(Option::is_some).await.ok().and_then(|made| made.clone());
    made.unwrap_or(Err(Failure::Interrupted))
}

fn make(shared: Arc<Shared>, run: PeerId, key: Key) -> Boxed<Result<Arc<Item>, Failure>> {
    Box::pin(async move {
        let blobs = match key {
            Key::Candidate(blob) | Key::Archive(blob) => return download(&shared, run, blob).await,
            Key::Tree(blobs) => blobs,
        };
        let mut archives = Vec::new();
        for blob in blobs {
            archives.push(obtain(&shared, run, Key::Archive(blob)).await?);
        }
        let tree = shared.cache.new_item()?;
        blocking(move || {
            tree.checked(fs::create_dir(tree.path()))?;
            let mut unpacked = Vec::new();
            for archive in archives {
                let file = archive.checked(File::open(archive.path()))?;
                unpacked.extend(tree.checked(unpack(BufReader::new(file), &tree.path()))?);
            }
            tree.seal(unpacked)
        })
        .await
    })
}

async fn download(shared: &Shared, run: PeerId, blob: Blob) -> Result<Arc<Item>, Failure> {
    let item = shared.cache.new_item()?;
    let file = Arc::new(item.checked(File::create_new(item.path()))?);
    let mut chunks = shared.downloads.expect(run, blob.id);
    let ask = |offset: &u64| {
        shared.post.send(Address::Peer(run), &Message::Fetch { blob: blob.id, offset: *offset });
    };
    let mut offsets = (0..blob.size).step_by(CHUNK_BYTES as usize);
    let mut asked: BTreeSet<u64> = offsets.by_ref().take(PIPELINE).inspect(ask).collect();
    let mut patience = PATIENCE[0];
    while !asked.is_empty() {
        match timeout(patience, chunks.recv()).await {
            Ok(Some((offset, Some(bytes)))) => {
                if bytes.len() as u64 <= CHUNK_BYTES && asked.remove(&offset) {
                    asked.extend(offsets.next().inspect(ask));
                    shared.counters.fetched_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
                    let file = Arc::clone(&file);
                    item.checked(blocking(move || Ok(file.write_all_at(&bytes, offset))).await?)?;
                }
            }
            Err(_) if lock(&shared.holdings).is_alive(run) => {
                asked.iter().for_each(ask);
                patience = PATIENCE[1].min(2 * patience);
            }
            _ => return Err(Failure::Interrupted),
        }
    }
    blocking(move || {
        if item.checked(File::open(item.path()).and_then(Blob::of_stream))? != blob {
            return Err(Failure::refused(format!("blob {} does not match its hash", blob.id)));
        }
        tracing::debug!(blob = %blob.id, bytes = blob.size, "fetched");
        item.seal(Vec::new())
    })
    .await
}
