//! Reads the files that a command has left in its folder. The supervisor is not confined, so it
//! follows no link there, and opens nothing but plain files.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use panga_proto::KeptFile;
use rustix::fs::{Mode, OFlags, openat};
use walkdir::WalkDir;

/// What is sent back of a folder has to fit one message, beside the commands' output.
const MOST_KEPT_BYTES: u64 = 4 << 20;
const MOST_KEPT_FILES: usize = 256;
/// Declared output files may together be as large as an input.
const MOST_OUTPUT_BYTES: u64 = 1 << 30;

/// The folder that a job's commands run in.
pub struct Directory<'a> {
    pub job_folder: &'a Path,
    /// Its path below the job's folder. A command may have put a link on the way.
    pub name: &'a Path,
}

impl Directory<'_> {
    /// The file at `name` within it, and its size.
    pub fn open(&self, name: &Path) -> Option<(File, u64)> {
        open(self.job_folder, &self.name.join(name))
    }
}

fn open(folder: &Path, name: &Path) -> Option<(File, u64)> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let mut file = File::open(folder).ok()?;
    for part in name.components().filter(|part| *part != Component::CurDir) {
        let Component::Normal(part) = part else { return None };
        file = openat(&file, part, flags, Mode::empty()).ok()?.into();
    }
    let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some((file, metadata.len()))
}

/// Those of the declared output files that are there.
pub fn outputs(folder: &Directory, names: &[PathBuf]) -> Vec<KeptFile> {
    let mut room = MOST_OUTPUT_BYTES;
    names.iter().filter_map(|name| Some(read(folder.open(name)?, name, &mut room))).collect()
}

/// The files in `folder` other than those at the `candidate`'s paths, with as many contents as
/// there is room for.
pub fn collect(folder: &Path, candidate: &[PathBuf]) -> Vec<KeptFile> {
    let candidate: HashSet<_> = candidate.iter().map(PathBuf::as_path).collect();
    let mut room = MOST_KEPT_BYTES;
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let new = entries.filter(|entry| !candidate.contains(entry.path()));
    let files = new.filter_map(|entry| {
        let name = entry.path().strip_prefix(folder).ok()?;
        Some(read(open(folder, name)?, name, &mut room))
    });
    files.take(MOST_KEPT_FILES).collect()
}

/// The file has its content only if that fits into `room`, which then shrinks.
fn read((file, size): (File, u64), name: &Path, room: &mut u64) -> KeptFile {
    let content = room.checked_sub(size).and_then(|left| {
        let mut content = Vec::new();
        file.take(size).read_to_end(&mut content).ok()?;
        *room = left;
        Some(content.into())
    });
    KeptFile { name: name.into(), content }
}
