//! An output folder as a tar archive, in which it can move to another machine.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tar::{Builder, EntryType, Header};
use walkdir::WalkDir;

use super::folder::CURRENT;
use super::work_file;

/// Packs a folder that no process is changing, but for the entry `except`. The result's files are
/// packed as plain ones even if the run has not ended. No other link is followed.
pub fn pack(folder: &Path, except: Option<&Path>, out: impl Write) -> io::Result<()> {
    let mut archive = Builder::new(out);
    for name in entries(folder, Path::new("")) {
        let name = name?;
        let current = work_file(folder, CURRENT);
        if Some(&*name) == except {
            continue;
        } else if is_link_to_result(folder, &name) {
            for inner in entries(&current, &name) {
                append(&mut archive, &current, &inner?)?;
            }
        } else {
            append(&mut archive, folder, &name)?;
        }
    }
    archive.finish()
}

/// `name` and all that is below it, by their paths from `root`.
fn entries(root: &Path, name: &Path) -> impl Iterator<Item = io::Result<PathBuf>> {
    let is_root = name.as_os_str().is_empty();
    let walk = WalkDir::new(root.join(name)).follow_root_links(is_root).min_depth(is_root.into());
    walk.sort_by_file_name()
        .into_iter()
        .map(move |entry| Ok(entry?.path().strip_prefix(root).map_err(io::Error::other)?.into()))
}

/// Whether it is one of the links by which a run switches all files of its result at once.
fn is_link_to_result(folder: &Path, name: &Path) -> bool {
    let up: PathBuf = name.iter().skip(1).map(|_| "..").collect();
    fs::read_link(folder.join(name))
        .is_ok_and(|target| target == work_file(&up, CURRENT).join(name))
        && work_file(folder, CURRENT).join(name).symlink_metadata().is_ok()
}

fn append(archive: &mut Builder<impl Write>, root: &Path, name: &Path) -> io::Result<()> {
    let path = root.join(name);
    let metadata = path.symlink_metadata()?;
    let mut header = Header::new_gnu();
    header.set_size(0);
    header.set_mode(0o755);
    if metadata.is_file() {
        header.set_size(metadata.len());
        header.set_mtime(metadata.mtime().unsigned_abs());
        header.set_mode(if metadata.mode() & 0o100 == 0 { 0o644 } else { 0o755 });
        archive.append_data(&mut header, name, File::open(path)?.take(metadata.len()))
    } else if metadata.is_symlink() {
        header.set_entry_type(EntryType::Symlink);
        archive.append_link(&mut header, name, fs::read_link(path)?)
    } else {
        header.set_entry_type(EntryType::Directory);
        archive.append_data(&mut header, name, io::empty())
    }
}
