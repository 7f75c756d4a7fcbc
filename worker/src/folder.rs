//! Measures and removes a job's folder, however deep it is and whatever its permissions. The walk
//! holds one descriptor at a time and follows no symbolic link.

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, CWD, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use rustix::path::Arg;

/// What even an empty file counts as, so that the disk limit bounds the number of files too.
const LEAST_BYTES: u64 = 1024;

const DISCARD_EXTENSION: &str = "panga-discard";

/// Where a job's writes outside its folder are kept until they are thrown away.
pub fn discard_folder(job_folder: &Path) -> PathBuf {
    job_folder.with_extension(DISCARD_EXTENSION)
}

#[cfg(target_os = "linux")]
pub fn is_discard_folder(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == DISCARD_EXTENSION)
}

/// The bytes that a file takes up.
pub fn footprint(file: &Stat) -> u64 {
    (file.st_blocks as u64 * 512).max(LEAST_BYTES)
}

/// The bytes in a folder or file that a job may be changing meanwhile: what moves may be missed.
pub fn measure(path: &Path) -> u64 {
    let mut walk = Walk { removing: false, bytes: 0 };
    match walk.run(path) {
        Err(Errno::NOTDIR) => fs::lstat(path).map_or(0, |file| footprint(&file)),
        _ => walk.bytes,
    }
}

/// Removes a folder that nothing uses any more, and returns the bytes that it held.
pub fn remove(folder: &Path) -> io::Result<u64> {
    let mut walk = Walk { removing: true, bytes: 0 };
    match walk.run(folder).and_then(|()| fs::rmdir(folder)) {
        Ok(()) | Err(Errno::NOENT) => Ok(walk.bytes),
        Err(Errno::NOTDIR | Errno::LOOP) => std::fs::remove_file(folder).map(|()| 0),
        Err(error) => Err(error.into()),
    }
}

struct Walk {
    removing: bool,
    bytes: u64,
}

/// A folder on the way down.
struct Level {
    identity: Stat,
    /// The subfolders still to do. While the walk is below this level, it is in the last one.
    pending: Vec<CString>,
}

impl Walk {
    fn run(&mut self, root: &Path) -> Result<(), Errno> {
        let mut here = Dir::new(self.open(CWD, root)?)?;
        let mut levels = vec![self.visit(&mut here)?];
        while let Some(level) = levels.last_mut() {
            if let Some(name) = level.pending.last() {
                match self.open(here.fd()?, name.as_c_str()) {
                    Ok(below) if fs::fstat(&below)?.st_dev == level.identity.st_dev => {
                        here = Dir::new(below)?;
                        levels.push(self.visit(&mut here)?);
                    }
                    _ => drop(level.pending.pop()),
                }
                continue;
            }
            levels.pop();
            let Some(parent) = levels.last_mut() else { break };
            here = Dir::new(self.open(here.fd()?, c"..")?)?;
            if here.stat()?.st_ino != parent.identity.st_ino {
                // The folder below was moved, so `..` leads somewhere else.
                return Err(Errno::STALE);
            }
            if let Some(name) = parent.pending.pop().filter(|_| self.removing) {
                fs::unlinkat(here.fd()?, &name, AtFlags::REMOVEDIR)?;
            }
        }
        Ok(())
    }

    fn open(&self, parent: impl AsFd, name: impl Arg + Copy) -> Result<OwnedFd, Errno> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let open = || fs::openat(&parent, name, flags, Mode::empty());
        match open() {
            Err(Errno::ACCESS) if self.removing => {
                fs::chmodat(&parent, name, Mode::RWXU, AtFlags::empty()).and_then(|()| open())
            }
            opened => opened,
        }
    }

    /// Counts a folder's entries and, when removing, unlinks all but its subfolders.
    fn visit(&mut self, folder: &mut Dir) -> Result<Level, Errno> {
        let identity = folder.stat()?;
        if self.removing && !Mode::from_raw_mode(identity.st_mode).contains(Mode::RWXU) {
            fs::fchmod(folder.fd()?, Mode::RWXU)?;
        }
        let mut pending = Vec::new();
        while let Some(entry) = folder.read().transpose()? {
            let name: &CStr = entry.file_name();
            if name == c"." || name == c".." {
                continue;
            }
            let Ok(file) = fs::statat(folder.fd()?, name, AtFlags::SYMLINK_NOFOLLOW) else {
                continue;
            };
            self.bytes += footprint(&file);
            if FileType::from_raw_mode(file.st_mode).is_dir() {
                pending.push(name.to_owned());
            } else if self.removing {
                fs::unlinkat(folder.fd()?, name, AtFlags::empty())?;
            }
        }
        Ok(Level { identity, pending })
    }
}
