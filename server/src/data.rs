//! The data folder. A run's folder appears in one step and goes in one step, and is on the disk
//! before anybody is told of it.
//!
//! ```text
//! runs/ID/run.json       its record
//! runs/ID/submission/N   the files that were submitted, until the run ends
//! runs/ID/log            what it has printed
//! runs/ID/panga-out/     its output folder
//! runs/.drafts/          what is arriving, being packed or being deleted
//! ```

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};
use walkdir::WalkDir;

use crate::{RunId, RunRecord};

/// Raised when a file in a run's folder changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;
const RECORD: &str = "run.json";
const SUBMISSION: &str = "submission";
pub const LOG: &str = "log";
pub const OUTPUT: &str = "panga-out";
/// A file takes at least this much of a disk.
const BLOCK_BYTES: u64 = 4096;
/// A server that has just been killed holds its lock a moment longer.
const LOCK_ATTEMPTS: usize = 40;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    format_version: u32,
    #[serde(flatten)]
    record: RunRecord,
}

pub struct DataFolder {
    runs: PathBuf,
    _lock: File,
}

impl DataFolder {
    /// Takes over the folder, or makes it. Only this process's user can enter `runs`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let runs = std::path::absolute(path)?.join("runs");
        DirBuilder::new().recursive(true).mode(0o700).create(&runs)?;
        let folder = Self { _lock: lock(&runs.join(".lock"))?, runs };
        remove(&folder.drafts())?;
        DirBuilder::new().mode(0o700).create(folder.drafts())?;
        Ok(folder)
    }

    pub fn drafts(&self) -> PathBuf {
        self.runs.join(".drafts")
    }

    pub fn run(&self, id: RunId) -> PathBuf {
        self.runs.join(id.to_string())
    }

    /// The stored runs. One that cannot be read is left as it is.
    pub fn records(&self) -> io::Result<Vec<RunRecord>> {
        let mut records = Vec::new();
        for entry in fs::read_dir(&self.runs)? {
            let Ok(id) = entry?.file_name().to_string_lossy().parse() else { continue };
            match self.load(id) {
                Ok(record) => records.push(record),
                Err(error) => tracing::error!(%id, %error, "cannot read a run; leaving it out"),
            }
        }
        Ok(records)
    }

    fn load(&self, id: RunId) -> io::Result<RunRecord> {
        match serde_json::from_slice(&fs::read(self.run(id).join(RECORD))?)? {
            StoredRecord { format_version: FORMAT_VERSION, record } => {
                Ok(RunRecord { id, ..record })
            }
            _ => Err(io::Error::other("a later release of Panga wrote it")),
        }
    }

    /// A folder for a submission, which is deleted unless it is [added](Self::add).
    pub fn draft(&self) -> io::Result<TempDir> {
        let draft = tempfile::tempdir_in(self.drafts())?;
        DirBuilder::new().mode(0o700).create(draft.path().join(SUBMISSION))?;
        Ok(draft)
    }

    /// Makes a run of a draft whose files have been synced.
    pub fn add(&self, mut draft: TempDir, record: &RunRecord) -> io::Result<()> {
        File::open(draft.path().join(SUBMISSION))?.sync_all()?;
        save(draft.path(), record)?;
        fs::rename(draft.path(), self.run(record.id))?;
        draft.disable_cleanup(true);
        File::open(&self.runs)?.sync_all()
    }

    pub fn save(&self, record: &RunRecord) -> io::Result<()> {
        save(&self.run(record.id), record)
    }

    /// Deletes the values of `--env`, with all else that only a running run needs.
    pub fn delete_submission(&self, id: RunId) -> io::Result<()> {
        remove(&self.run(id).join(SUBMISSION))
    }

    pub fn delete(&self, id: RunId) -> io::Result<()> {
        let doomed = self.drafts().join(id.to_string());
        fs::rename(self.run(id), &doomed)?;
        remove(&doomed)
    }

    /// About how much of the disk a run takes.
    pub fn bytes(&self, id: RunId) -> u64 {
        let sizes = WalkDir::new(self.run(id)).into_iter().flatten().flat_map(|it| it.metadata());
        sizes.map(|file| file.len().max(1).next_multiple_of(BLOCK_BYTES)).sum()
    }
}

/// Where the submitted file with this number is, in a run's folder or a draft.
pub fn submitted_file(folder: &Path, number: usize) -> PathBuf {
    folder.join(SUBMISSION).join(number.to_string())
}

/// Creates that file, for this process's user alone.
pub fn create_submitted_file(folder: &Path, number: usize) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create_new(true).mode(0o600);
    options.open(submitted_file(folder, number))
}

fn save(folder: &Path, record: &RunRecord) -> io::Result<()> {
    let stored = StoredRecord { format_version: FORMAT_VERSION, record: record.clone() };
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(&serde_json::to_vec(&stored)?)?;
    draft.as_file().sync_all()?;
    draft.persist(folder.join(RECORD))?;
    File::open(folder)?.sync_all()
}

fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    for _ in 0..LOCK_ATTEMPTS {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(io::Error::other("another server is using it"))
}
