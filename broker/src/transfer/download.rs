//! One download: which chunks are missing, and the file that the others are written to.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use panga_proto::blob::{Blob, BlobId, CHUNK_BYTES};
use panga_proto::message::{Message, Transfer};
use panga_proto::names::{Address, PeerId};
use tokio::task::spawn_blocking;

use super::{Transfers, direct, stream};

/// A blob up to this size is sent to each reader, which is quicker than making a stream for it.
const SMALL_BYTES: u64 = 16 << 10;

/// How a blob gets to its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The owner sends it to the reader. This suits a blob with one reader.
    Direct,
    /// The owner uploads it to the broker once, and every reader gets it from there. The owner has
    /// to be a run, since workers delete the uploads of members that they do not hear from.
    Broker,
}

/// Why a download ended without the blob.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum DownloadError {
    #[error("its owner no longer offers blob {0}")]
    Withdrawn(BlobId),
    #[error("blob {0} does not match its hash")]
    Corrupt(BlobId),
    #[error(transparent)]
    File(#[from] io::Error),
}

impl Transfers {
    /// Writes a blob to an empty file that is open for reading too, and checks its hash. It waits
    /// for a silent owner for ever, so drop the future when the owner is known to be gone.
    pub async fn download(
        &self,
        owner: PeerId,
        blob: Blob,
        route: Route,
        file: File,
    ) -> Result<File, DownloadError> {
        let mut replies = self.subscribe(owner, blob.id);
        let file = Arc::new(file);
        let mut download = Download {
            transfers: self,
            owner,
            blob,
            file,
            first_missing: 0,
            later: BTreeSet::new(),
        };
        if route == Route::Broker && blob.size > SMALL_BYTES {
            stream::read(&mut download, &mut replies).await?;
        }
        direct::fetch(&mut download, replies).await?;
        let mut file = download.file.try_clone()?;
        blocking(move || {
            let is_right = Blob::of_stream(&file)? == blob;
            file.rewind()?;
            if is_right { Ok(file) } else { Err(DownloadError::Corrupt(blob.id)) }
        })
        .await
    }

    /// Downloads a blob into memory, straight from its owner.
    pub async fn download_bytes(&self, owner: PeerId, blob: Blob) -> Result<Bytes, DownloadError> {
        let mut file = self.download(owner, blob, Route::Direct, tempfile::tempfile()?).await?;
        blocking(move || {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            Ok(bytes.into())
        })
        .await
    }
}

pub(super) struct Download<'a> {
    pub transfers: &'a Transfers,
    pub owner: PeerId,
    pub blob: Blob,
    file: Arc<File>,
    first_missing: u64,
    /// The chunks that came ahead of their turn.
    later: BTreeSet<u64>,
}

impl Download<'_> {
    /// The offsets of the chunks that have not come yet.
    pub fn missing(&self) -> impl Iterator<Item = u64> {
        let offsets = (self.first_missing..self.blob.size).step_by(CHUNK_BYTES as usize);
        offsets.filter(|offset| !self.later.contains(offset))
    }

    pub fn is_complete(&self) -> bool {
        self.first_missing >= self.blob.size
    }

    pub fn ask_owner(&self, message: Transfer) {
        self.transfers.outbox.send(Address::Peer(self.owner), &Message::Transfer(message));
    }

    /// Stores a chunk, unless it came before or is not one of this blob.
    pub async fn write(&mut self, offset: u64, bytes: Bytes) -> Result<(), DownloadError> {
        let length = bytes.len() as u64;
        if (self.first_missing..self.blob.size).contains(&offset)
            && offset.is_multiple_of(CHUNK_BYTES)
            && length == CHUNK_BYTES.min(self.blob.size - offset)
            && !self.later.contains(&offset)
        {
            let file = Arc::clone(&self.file);
            blocking(move || Ok(file.write_all_at(&bytes, offset)?)).await?;
            self.transfers.downloaded_bytes.fetch_add(length, Ordering::Relaxed);
            self.later.insert(offset);
            while self.later.remove(&self.first_missing) {
                self.first_missing += CHUNK_BYTES;
            }
        }
        Ok(())
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, DownloadError> + Send + 'static,
) -> Result<T, DownloadError> {
    spawn_blocking(work).await.map_err(io::Error::from)?
}
