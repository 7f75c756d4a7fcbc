//! Reads a folder's entries from the disk, and writes them there.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::os::unix::PermissionsExt;
use walkdir::{DirEntry, WalkDir};

use super::archive::{BLOCK, Entry, Node};
use crate::input::{InputError, MOST_BYTES, read_file};

/// The files, links and subfolders of `folder` in the order of their names, and none below an entry
/// that `is_wanted` turns down. Links are not followed. The entries' size is taken from `room`, and
/// a folder that does not fit is refused before any file is read.
///
/// `others` are the paths of files that travel on their own. They are left out, as are the entries
/// of the subfolders on their way, which exist in any case.
pub fn read(
    folder: &Path,
    room: &mut u64,
    others: &HashSet<PathBuf>,
    mut is_wanted: impl FnMut(&DirEntry) -> bool,
) -> Result<Vec<Entry>, InputError> {
    let cannot_read = |path: &Path, cause| InputError::Unreadable { path: path.into(), cause };
    let failed = |error: walkdir::Error| {
        let path = error.path().unwrap_or(folder).to_owned();
        cannot_read(&path, error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
    };
    let on_the_way: HashSet<_> = others.iter().flat_map(|other| other.ancestors()).collect();
    let is_wanted = |entry: &DirEntry| !others.contains(entry.path()) && is_wanted(entry);
    let mut found = Vec::new();
    for entry in
        WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted)
    {
        let entry = entry.map_err(failed)?;
        if on_the_way.contains(entry.path()) {
            continue;
        }
        let metadata = entry.metadata().map_err(failed)?;
        let size =
            BLOCK as u64 + if metadata.is_file() { metadata.len().min(MOST_BYTES) } else { 0 };
        *room = room.checked_sub(size).ok_or_else(|| InputError::TooLarge(entry.path().into()))?;
        found.push((entry.into_path(), metadata));
    }
    let mut entries = Vec::new();
    for (path, metadata) in found {
        let node = if metadata.is_file() {
            let is_executable = metadata.permissions().mode() & 0o100 != 0;
            read_file(&path).map(|content| Node::File { content, is_executable })
        } else if metadata.is_symlink() {
            fs::read_link(&path).map(Node::Link)
        } else if metadata.is_dir() {
            Ok(Node::Folder)
        } else {
            continue;
        };
        let name = path.strip_prefix(folder).expect("the walk stays in its folder").into();
        entries.push(Entry { name, node: node.map_err(|cause| cannot_read(&path, cause))? });
    }
    Ok(entries)
}

/// Writes `entries` into `folder`, and overwrites nothing.
pub fn write(folder: &Path, entries: &[Entry]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Links come last, so that nothing is written through one.
    let (links, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| matches!(entry.node, Node::Link(_)));
    others.into_iter().chain(links).try_for_each(|Entry { name, node }| {
        let path = folder.join(name);
        match node {
            Node::File { content, is_executable } => {
                create(&path, *is_executable)?.write_all(content)
            }
            Node::Link(target) => symlink(target, path),
            Node::Folder => fs::create_dir_all(path),
        }
    })
}

/// Creates a file that does not exist yet.
pub fn create(path: &Path, is_executable: bool) -> io::Result<File> {
    let mode = if is_executable { 0o777 } else { 0o666 };
    File::options().write(true).create_new(true).mode(mode).open(path)
}
