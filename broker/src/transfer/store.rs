//! The blobs that a member offers. A blob is on offer for as long as something holds its
//! [`Stored`].

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, Weak};

use bytes::Bytes;
use panga_proto::blob::{Blob, BlobId};

use crate::lock;

/// A blob and its bytes.
pub struct Stored {
    /// What others need to know to download it.
    pub blob: Blob,
    place: Place,
}

enum Place {
    Memory(Bytes),
    Disk(File),
}

impl Stored {
    /// The bytes from `offset` on, or the first `most` of them.
    pub fn read(&self, offset: u64, most: u64) -> io::Result<Bytes> {
        let start = offset.min(self.blob.size);
        let length = most.min(self.blob.size - start) as usize;
        match &self.place {
            Place::Memory(bytes) => Ok(bytes.slice(start as usize..).slice(..length)),
            Place::Disk(file) => {
                let mut bytes = vec![0; length];
                file.read_exact_at(&mut bytes, start)?;
                Ok(bytes.into())
            }
        }
    }
}

/// Finds blobs by their hash.
#[derive(Clone, Default)]
pub struct Store(Arc<Mutex<HashMap<BlobId, Weak<Stored>>>>);

impl Store {
    /// Offers these bytes.
    pub fn keep_in_memory(&self, bytes: Bytes) -> Arc<Stored> {
        self.keep(Stored { blob: Blob::of(&bytes), place: Place::Memory(bytes) })
    }

    /// Offers what `write` writes, from a file without a name, so that no kill leaves it behind.
    pub fn keep_on_disk(
        &self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Arc<Stored>> {
        let mut writer = io::BufWriter::with_capacity(1 << 18, tempfile::tempfile()?);
        write(&mut writer)?;
        self.keep_file(writer.into_inner()?)
    }

    /// Offers all of a file, which must not change from now on.
    pub fn keep_file(&self, mut file: File) -> io::Result<Arc<Stored>> {
        file.rewind()?;
        Ok(self.keep(Stored { blob: Blob::of_stream(&file)?, place: Place::Disk(file) }))
    }

    fn keep(&self, stored: Stored) -> Arc<Stored> {
        self.find(stored.blob.id).unwrap_or_else(|| {
            let (stored, mut blobs) = (Arc::new(stored), lock(&self.0));
            blobs.retain(|_, blob| blob.strong_count() > 0);
            blobs.insert(stored.blob.id, Arc::downgrade(&stored));
            stored
        })
    }

    /// The blob, if it is still on offer.
    pub fn find(&self, id: BlobId) -> Option<Arc<Stored>> {
        lock(&self.0).get(&id)?.upgrade()
    }
}
