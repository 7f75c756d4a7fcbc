//! Turns candidates into deltas against one base for each of their files, and moves the bases
//! along as the search goes on.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use panga_broker::transfer::{Store, Stored};
use panga_proto::blob::Blob;
use panga_proto::delta::Delta;
use panga_proto::message::{File, Payload};

use crate::build::in_parallel;

/// A file up to this size costs less to send than to compress.
const WHOLE_BYTES: usize = 16 << 10;
/// A larger patch waits on disk and is fetched, so that a full window takes little memory.
const PATCH_BYTES: usize = 256 << 10;
/// What all the files of a candidate may add to its message.
const MESSAGE_BUDGET: usize = 8 << 20;
/// A base is replaced once the patches against it add up to this many times its size.
const MAX_PATCH_RATIO: u64 = 4;
/// How many bases workers download ahead. Smaller ones are downloaded by the job that needs them.
const PREFETCHED: usize = 16;

/// The files of one candidate, and the blobs that have to stay on offer for it.
pub(super) struct Packed {
    pub files: Vec<File>,
    _blobs: Vec<Arc<Stored>>,
}

/// The current base of each file, by its position in a candidate.
pub(super) struct Bases {
    store: Store,
    bases: HashMap<usize, Base>,
}

struct Base {
    stored: Arc<Stored>,
    patch_bytes: AtomicU64,
}

impl Base {
    fn new(store: &Store, bytes: Bytes) -> Self {
        Self { stored: store.keep_in_memory(bytes), patch_bytes: 0.into() }
    }
}

impl Bases {
    pub fn new(store: Store) -> Self {
        Self { store, bases: HashMap::new() }
    }

    /// Packs the files of several candidates, on all cores.
    pub fn pack(&mut self, candidates: &[&[Bytes]]) -> Vec<io::Result<Packed>> {
        for contents in candidates {
            for (index, bytes) in contents.iter().enumerate() {
                if !is_sent_whole(bytes, contents) {
                    self.bases
                        .entry(index)
                        .or_insert_with(|| Base::new(&self.store, bytes.clone()));
                }
            }
        }
        // The files are in memory already, so their size does not limit the threads.
        in_parallel(candidates, 0, |contents| self.pack_one(contents))
    }

    fn pack_one(&self, contents: &[Bytes]) -> io::Result<Packed> {
        let (mut files, mut blobs) = (Vec::new(), Vec::new());
        for (index, bytes) in contents.iter().enumerate() {
            if is_sent_whole(bytes, contents) {
                // A copy, since a slice would keep all of a large buffer alive.
                files.push(File::Whole(Bytes::copy_from_slice(bytes)));
                continue;
            }
            let base = &self.bases[&index];
            let (delta, patch) = Delta::between(&base.stored.read(0, u64::MAX)?, bytes)?;
            base.patch_bytes.fetch_add(patch.len() as u64, Relaxed);
            let patch = if patch.len() <= PATCH_BYTES.min(budget(contents)) {
                Payload::Inline(patch.into())
            } else {
                let stored = self.store.keep_on_disk(|file| file.write_all(&patch))?;
                blobs.push(Arc::clone(&stored));
                Payload::Blob(stored.blob)
            };
            blobs.push(Arc::clone(&base.stored));
            files.push(File::Derived { base: base.stored.blob, delta, patch });
        }
        Ok(Packed { files, _blobs: blobs })
    }

    /// This candidate showed the behaviour, so later ones will most likely be made from it.
    /// Every worker has to download a new base, so the old one stays until the state has halved or
    /// the patches have grown large.
    pub fn follow(&mut self, candidate: &Packed) -> io::Result<()> {
        for (index, file) in candidate.files.iter().enumerate() {
            if let File::Derived { base, delta, patch } = file
                && let Some(current) = self.bases.get(&index)
                && let size = current.stored.blob.size
                && (delta.result.size <= size / 2
                    || current.patch_bytes.load(Relaxed) > MAX_PATCH_RATIO * size)
            {
                let patch = match patch {
                    Payload::Inline(bytes) => bytes.clone(),
                    Payload::Blob(blob) => self.read(blob)?,
                };
                let bytes = delta.apply(&self.read(base)?, &patch)?;
                self.bases.insert(index, Base::new(&self.store, bytes.into()));
            }
        }
        Ok(())
    }

    /// The bases that workers should have before they get a job, the largest first.
    pub fn largest(&self) -> Vec<Blob> {
        let mut blobs = Vec::from_iter(self.bases.values().map(|base| base.stored.blob));
        blobs.sort_by_key(|blob| (Reverse(blob.size), blob.id.0));
        blobs.truncate(PREFETCHED);
        blobs
    }

    fn read(&self, blob: &Blob) -> io::Result<Bytes> {
        self.store.find(blob.id).ok_or(io::ErrorKind::NotFound)?.read(0, u64::MAX)
    }
}

/// What each of a candidate's files may add to its message.
fn budget(contents: &[Bytes]) -> usize {
    MESSAGE_BUDGET / contents.len().max(1)
}

fn is_sent_whole(file: &Bytes, contents: &[Bytes]) -> bool {
    file.len() <= WHOLE_BYTES.min(budget(contents))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn noise(seed: u64, length: usize) -> Bytes {
        let mut bytes = vec![0; length];
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
        bytes.into()
    }

    fn pack(bases: &mut Bases, file: Bytes) -> Packed {
        bases.pack(&[&[file]]).remove(0).unwrap()
    }

    fn derived(packed: &Packed) -> (Blob, &Payload) {
        let File::Derived { base, patch, .. } = &packed.files[0] else { panic!("sent whole") };
        (*base, patch)
    }

    #[test]
    fn the_base_follows_a_candidate_of_half_its_size_and_the_old_one_is_let_go() {
        let (store, original) = (Store::default(), noise(1, 200_000));
        let mut bases = Bases::new(store.clone());
        let mut commit = |length| {
            let packed = pack(&mut bases, original.slice(..length));
            bases.follow(&packed).unwrap();
            derived(&packed).0.size
        };
        let used = [200_000, 150_000, 90_000, 80_000].map(&mut commit);
        assert_eq!(used, [200_000, 200_000, 200_000, 90_000]);
        assert!(store.find(Blob::of(&original).id).is_none());
    }

    #[test]
    fn a_large_patch_is_a_blob_for_as_long_as_its_job_lasts() {
        let store = Store::default();
        let mut bases = Bases::new(store.clone());
        pack(&mut bases, noise(1, 300_000));
        let packed = pack(&mut bases, noise(2, 300_000));
        let &Payload::Blob(patch) = derived(&packed).1 else { panic!("sent inline") };
        assert!(store.find(patch.id).is_some());
        drop(packed);
        assert!(store.find(patch.id).is_none());
    }
}
