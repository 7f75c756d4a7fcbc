//! Puts a candidate's files into a fresh folder, and tells when the disk there is full.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, BufWriter, Cursor, Read, Seek, Take, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use panga_proto::{Evaluator, FileKind, FileSpec, Refusal};

use crate::ipc::Start;
use crate::{archive, refusal};

const CHUNK_BYTES: usize = 128 << 10;
/// A larger candidate waits on disk, since the supervisor's own memory counts towards the peak that
/// the kernel reports for a command.
const MOST_BYTES_IN_MEMORY: u64 = 1 << 20;

pub trait Stored: Read + Seek {}
impl<T: Read + Seek> Stored for T {}

/// Takes the candidate off the socket and keeps it, in case the job has to start again.
pub fn receive(start: &Start, contents: &mut Take<impl Read>) -> io::Result<Box<dyn Stored>> {
    if contents.limit() <= MOST_BYTES_IN_MEMORY {
        let mut bytes = vec![0; contents.limit() as usize];
        contents.read_exact(&mut bytes)?;
        return Ok(Box::new(Cursor::new(bytes)));
    }
    let mut file = tempfile::tempfile_in(start.folder.parent().unwrap_or(&start.folder))?;
    io::copy(&mut BufReader::with_capacity(CHUNK_BYTES, contents), &mut file)?;
    Ok(Box::new(file))
}

pub fn create_folder(folder: &Path) -> Result<(), Refusal> {
    DirBuilder::new().mode(0o700).create(folder).map_err(|error| cannot_write(folder, &error))
}

/// Writes the files that follow each other in `contents`, and returns the path of all that it made.
pub fn write(
    start: &Start,
    Evaluator { files, directory, .. }: &Evaluator,
    mut contents: impl Read,
) -> Result<Vec<PathBuf>, Refusal> {
    let failed = |file: &FileSpec, error: io::Error| match error.kind() {
        io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
            refusal!("the file name {:?} clashes with another: rename one of the inputs", file.name)
        }
        _ => cannot_write(&start.folder.join(&file.name), &error),
    };
    // The folders come first, so that no link from an archive can lie on the way to a file.
    if !directory.as_os_str().is_empty() {
        let directory = start.folder.join(directory);
        fs::create_dir_all(&directory).map_err(|error| cannot_write(&directory, &error))?;
    }
    for file in files {
        let folder = match file.kind {
            FileKind::Folder => Some(&*file.name),
            _ => file.name.parent().filter(|parent| !parent.as_os_str().is_empty()),
        };
        let create = |folder| fs::create_dir_all(start.folder.join(folder));
        folder.map_or(Ok(()), create).map_err(|error| failed(file, error))?;
    }
    let mut written = Vec::new();
    for (file, &size) in files.iter().zip(&start.file_sizes) {
        let path = start.folder.join(&file.name);
        let paths = write_one(path, file.kind, (&mut contents).take(size));
        written.extend(paths.map_err(|error| failed(file, error))?);
    }
    Ok(written)
}

fn write_one(
    path: PathBuf,
    kind: FileKind,
    mut content: Take<impl Read>,
) -> io::Result<Vec<PathBuf>> {
    let written = if kind == FileKind::Folder {
        let unpacked = archive::unpack(&mut content, &path)?;
        // An archive ends in padding.
        io::copy(&mut content, &mut io::sink())?;
        unpacked
    } else {
        let mode = if kind == FileKind::Executable { 0o777 } else { 0o666 };
        let file = File::options().write(true).create_new(true).mode(mode).open(&path)?;
        let mut file = BufWriter::with_capacity(CHUNK_BYTES, file);
        io::copy(&mut content, &mut file)?;
        file.flush()?;
        vec![path]
    };
    match content.limit() {
        0 => Ok(written),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// Whether a command in `folder` may have failed for want of room.
pub fn disk_is_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|disk| {
        let free = if rustix::process::geteuid().is_root() { disk.f_bfree } else { disk.f_bavail };
        disk.f_blocks > 0 && free.saturating_mul(disk.f_frsize) < 64 << 10
    })
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Refusal {
    refusal!(
        "cannot write {}: {error}; make room there, or set TMPDIR to another folder",
        path.display()
    )
}
