//! A state's files on the disk: as the command sees them, or as they are stored.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use panga_formats::folder::{archive, disk};
use panga_formats::input::{Input, MOST_BYTES, WORK_FOLDER};
use panga_proto::{FileKind, FileSpec};

use crate::command::file_specs;

/// Writes a state's files into `folder` as a job has them, and overwrites nothing.
pub fn write_new(folder: &Path, specs: &[FileSpec], contents: &[Bytes]) -> io::Result<()> {
    let paths: Vec<_> = specs.iter().map(|spec| folder.join(&spec.name)).collect();
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        let message = format!("{} exists, and is never overwritten", taken.display());
        return Err(io::Error::new(ErrorKind::AlreadyExists, message));
    }
    // The folders come first, so that no link from an archive can lie on the way to a file.
    fs::create_dir_all(folder)?;
    paths.iter().try_for_each(|path| create_parent(path))?;
    paths.iter().zip(specs).zip(contents).try_for_each(|((path, spec), content)| match spec.kind {
        FileKind::Folder => disk::write(path, &archive::entries(content)?),
        kind => disk::create(path, kind == FileKind::Executable)?.write_all(content),
    })
}

/// Writes those of a state's files that make up a result.
pub fn write_result(folder: &Path, input: &Input, contents: Vec<Bytes>) -> io::Result<()> {
    let files = file_specs(&input.files).into_iter().zip(contents).enumerate();
    let results = files.filter(|(position, _)| input.is_result(*position));
    let (specs, contents): (Vec<_>, Vec<_>) = results.map(|(_, file)| file).unzip();
    write_new(folder, &specs, &contents)
}

/// Reads what [`write_new`] has made of `spec`, which is one of `all`.
pub(super) fn read(folder: &Path, spec: &FileSpec, all: &[FileSpec]) -> io::Result<Bytes> {
    let path = folder.join(&spec.name);
    if spec.kind != FileKind::Folder {
        return fs::read(path).map(Bytes::from);
    }
    let others = all.iter().map(|other| folder.join(&other.name)).collect();
    let entries = disk::read(&path, &mut { 2 * MOST_BYTES }, &others, |_| true);
    Ok(archive::pack(&entries.map_err(io::Error::other)?))
}

/// Where each file is stored within a copy of a state. A folder stays an archive there, under a
/// name that no input can have.
pub fn stored_names(specs: &[FileSpec]) -> Vec<PathBuf> {
    let name = |(position, spec): (usize, &FileSpec)| match spec.kind {
        FileKind::Folder => Path::new(WORK_FOLDER).join(format!("{position}.tar")),
        _ => spec.name.clone(),
    };
    specs.iter().enumerate().map(name).collect()
}

/// Removes a file, link or folder, if it is there.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Moves `draft` to `path`, in one step where the system can. Either may be a folder.
pub(super) fn move_over(draft: &Path, path: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    create_parent(path)?;
    let Err(error) = fs::rename(draft, path) else { return Ok(()) };
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|file| file.is_dir());
    if !is_folder(draft) && !is_folder(path) {
        return Err(error);
    }
    match renameat_with(CWD, draft, CWD, path, RenameFlags::EXCHANGE) {
        Ok(()) => remove(draft),
        Err(_) => remove(path).and_then(|()| fs::rename(draft, path)),
    }
}

fn create_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}
