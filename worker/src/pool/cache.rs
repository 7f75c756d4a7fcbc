//! A worker's bounded store of blobs and unpacked shipments. Anybody may delete from it at any
//! time, so an item is checked whenever it is used, and made again in a new place if it is damaged.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use bytesize::ByteSize;
use panga_proto::blob::Blob;
use tempfile::TempDir;
use tokio::sync::watch;

use super::{Failure, lock};

const PREFIX: &str = "panga-cache-";
/// A run moves on from a base or a patch, and does not come back.
const CANDIDATE_LIFE: Duration = Duration::from_secs(30);
/// The time given to an item's folders. A deletion within one changes it.
const SEALED: SystemTime = SystemTime::UNIX_EPOCH;

/// What an item is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// What many candidates are differences from.
    Base(Blob),
    /// The difference of one candidate.
    Patch(Blob),
    /// A packed shipment. It is kept so that changing one shipment does not fetch the others again.
    Archive(Blob),
    /// These shipments, unpacked side by side.
    Tree(Vec<Blob>),
}

impl Key {
    fn size(&self) -> u64 {
        match self {
            Self::Base(blob) | Self::Patch(blob) | Self::Archive(blob) => blob.size,
            Self::Tree(blobs) => blobs.iter().fold(0, |sum, blob| blob.size.saturating_add(sum)),
        }
    }
}

/// A file or a tree in the cache. Dropping it deletes it.
pub(super) struct Item {
    folder: TempDir,
    /// Every folder of the item, and what is in it.
    listing: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Item {
    /// Where the file or the tree is, or is to be made.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("item")
    }

    /// Notes what the finished item consists of: itself, and `contents` if it is a tree. They are
    /// not read from the disk, where some may be missing already.
    pub fn seal(mut self, contents: Vec<PathBuf>) -> Result<Arc<Self>, Failure> {
        for path in contents.into_iter().chain([self.path()]) {
            let folder = path.parent().unwrap_or(&path).to_owned();
            self.listing.entry(folder).or_default().push(path);
        }
        // A later entry of an archive may have turned a link on the way towards somewhere else.
        let is_own = |path: &&PathBuf| path.canonicalize().is_ok_and(|real| real == **path);
        let mut folders = self.listing.keys().filter(is_own);
        self.checked(folders.try_for_each(|folder| File::open(folder)?.set_modified(SEALED)))?;
        let is_whole = self.listing.values().all(|entries| all_exist(entries));
        if is_whole { Ok(Arc::new(self)) } else { Err(Failure::Interrupted) }
    }

    /// Whether nothing is missing. That takes one look at each folder.
    pub fn is_intact(&self) -> bool {
        self.listing.iter().all(|(folder, entries)| {
            let modified = fs::metadata(folder).and_then(|folder| folder.modified());
            modified.is_ok_and(|time| time == SEALED) || all_exist(entries)
        })
    }

    /// Tells an error that comes of a deleted cache from one that trying again will not cure.
    pub fn checked<T>(&self, result: io::Result<T>) -> Result<T, Failure> {
        result.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::Interrupted,
            _ => unusable(self.folder.path(), &error),
        })
    }
}

fn all_exist(paths: &[PathBuf]) -> bool {
    paths.iter().all(|path| path.symlink_metadata().is_ok())
}

fn unusable(folder: &Path, error: &io::Error) -> Failure {
    Failure::refused(format!("cannot store the job's files in {}: {error}", folder.display()))
}

/// An item that is still being made, or how that ended.
pub(super) type Progress = Option<Result<Arc<Item>, Failure>>;

/// The answer to a request for an item.
pub(super) struct Claim {
    pub progress: watch::Receiver<Progress>,
    /// Set if the item is not there or on its way, so that the caller has to make it.
    pub producer: Option<watch::Sender<Progress>>,
}

pub(super) struct Cache {
    parent: PathBuf,
    limit: u64,
    entries: Mutex<HashMap<Key, Entry>>,
    /// This worker's own folder, and the lock that shows other workers that it is in use.
    home: Mutex<Option<(TempDir, File)>>,
}

struct Entry {
    progress: watch::Receiver<Progress>,
    used: Instant,
}

impl Entry {
    fn is_idle(&self) -> bool {
        match &*self.progress.borrow() {
            None => false,
            Some(Ok(item)) => Arc::strong_count(item) == 1,
            Some(Err(_)) => true,
        }
    }
}

impl Cache {
    /// A cache of at most `limit` bytes within `parent`, where killed workers' caches are removed.
    pub fn open(parent: &Path, limit: u64) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let parent = parent.canonicalize()?;
        for entry in fs::read_dir(&parent)?.flatten() {
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
            {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(Self { parent, limit, entries: Mutex::default(), home: Mutex::default() })
    }

    pub fn could_hold<'a>(&self, keys: impl Iterator<Item = &'a Key>) -> Result<(), Failure> {
        let needed = ByteSize(keys.map(Key::size).fold(0, u64::saturating_add));
        let limit = ByteSize(self.limit);
        if needed > limit {
            return Err(Failure::refused(format!(
                "the job needs {needed} of cache, above the worker's --cache-size {limit}: ship less"
            )));
        }
        Ok(())
    }

    /// `None` if there is no room until other jobs have ended.
    pub fn claim(&self, key: &Key) -> Option<Claim> {
        let mut entries = lock(&self.entries);
        if let Some(entry) = entries.get_mut(key)
            && (entry.progress.borrow().as_ref())
                .is_none_or(|made| made.as_ref().is_ok_and(|item| item.is_intact()))
        {
            entry.used = Instant::now();
            return Some(Claim { progress: entry.progress.clone(), producer: None });
        }
        discard(entries.remove(key));
        while entries.keys().map(Key::size).fold(key.size(), u64::saturating_add) > self.limit {
            let idle = entries.iter().filter(|(_, entry)| entry.is_idle());
            let oldest = idle.min_by_key(|(_, entry)| entry.used)?.0.clone();
            discard(entries.remove(&oldest));
        }
        let (producer, progress) = watch::channel(None);
        entries.insert(key.clone(), Entry { progress: progress.clone(), used: Instant::now() });
        Some(Claim { progress, producer: Some(producer) })
    }

    /// An empty place for an item.
    pub fn new_item(&self) -> Result<Item, Failure> {
        let mut home = lock(&self.home);
        let mut create = || {
            let home = match home.take().filter(|(folder, _)| folder.path().is_dir()) {
                Some(living) => home.insert(living),
                None => home.insert(self.new_home()?),
            };
            tempfile::Builder::new().prefix("").tempdir_in(&home.0)
        };
        match create() {
            Ok(folder) => Ok(Item { folder, listing: HashMap::new() }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Failure::Interrupted),
            Err(error) => Err(unusable(&self.parent, &error)),
        }
    }

    fn new_home(&self) -> io::Result<(TempDir, File)> {
        fs::create_dir_all(&self.parent)?;
        let private = fs::Permissions::from_mode(0o700);
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix(PREFIX).permissions(private).tempdir_in(&self.parent)?;
        let lock = File::open(&folder)?;
        // Where the file system has no locks, no other worker gets one either.
        let _ = lock.lock();
        Ok((folder, lock))
    }

    /// Drops the bases and patches that no job has used for a while, except those `in_use`.
    pub fn tidy(&self, now: Instant, in_use: &[Blob]) {
        let is_stale = |key: &Key, entry: &mut Entry| {
            matches!(key, Key::Base(blob) | Key::Patch(blob) if !in_use.contains(blob))
                && entry.is_idle()
                && now >= entry.used + CANDIDATE_LIFE
        };
        lock(&self.entries).extract_if(is_stale).for_each(|(_, entry)| discard(Some(entry)));
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.entries).keys().map(Key::size).sum()
    }
}

/// Deleting a large tree must not hold up the heartbeats.
fn discard(entry: Option<Entry>) {
    if let Some(entry) = entry {
        tokio::task::spawn_blocking(move || drop(entry));
    }
}

#[cfg(test)]
mod tests;
