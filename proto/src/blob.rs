//! Bytes that are known by their hash, and that travel in chunks.

use std::fmt;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};

/// The size of every chunk of a blob but the last. One takes 2 s at 500 kbit/s.
pub const CHUNK_BYTES: u64 = 128 << 10;

/// The BLAKE3 hash of a blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BlobId(pub [u8; 32]);

impl fmt::Display for BlobId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&blake3::Hash::from(self.0).to_hex()[..16])
    }
}

/// What a reader needs to know to download a blob and check it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Blob {
    pub id: BlobId,
    pub size: u64,
}

impl Blob {
    /// The blob that consists of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self { id: BlobId(blake3::hash(bytes).into()), size: bytes.len() as u64 }
    }

    /// The blob that consists of all that is left in `reader`.
    pub fn of_stream(reader: impl Read) -> io::Result<Self> {
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(reader)?;
        Ok(Self { id: BlobId(hasher.finalize().into()), size: hasher.count() })
    }
}
