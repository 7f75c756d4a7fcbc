//! Lets a job write where it may not, and throws the writes away, without any help from a mount.
//! Each path that the job writes to is replaced by one in a folder of the supervisor's. From then
//! on the supervisor carries out every call on that path there, reading included.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustix::fs::{Mode, OFlags, mkdirat, openat, symlinkat};
use rustix::io::Errno;

use super::resolve::{is_within, pin, pinned};
use super::writes::{Reach, is_directly_temporary};
use crate::folder;

pub struct Shadow {
    /// The replacement of `/a/b` is `root/a/b`.
    root: PathBuf,
    reach: Rc<Reach>,
    /// The paths that are replaced, with all below them. One that is missing under `root` is one
    /// that the job has removed.
    replaced: HashSet<PathBuf>,
    /// The symbolic links that [`Self::publish`] has made.
    published: Vec<PathBuf>,
    /// A symbolic link of the job's own that the present call leads through.
    link: Option<PathBuf>,
}

impl Shadow {
    pub fn new(root: PathBuf, reach: Rc<Reach>) -> io::Result<Self> {
        fs::create_dir(&root)?;
        Ok(Self { root, reach, replaced: HashSet::new(), published: Vec::new(), link: None })
    }

    fn replacement(&self, path: &Path) -> PathBuf {
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Turns the path of a replacement back into the one that it replaces.
    pub fn path_for_job(&self, path: PathBuf) -> PathBuf {
        path.strip_prefix(&self.root).map(|rest| Path::new("/").join(rest)).unwrap_or(path)
    }

    /// Where `path` is stored, if it is replaced.
    pub fn stored(&mut self, path: &Path) -> Option<PathBuf> {
        if is_directly_temporary(path) && !self.replaced.contains(path) && self.is_hidden(path) {
            self.replaced.insert(path.into());
            let _ = make_folders(&self.replacement(path.parent()?));
        }
        path.ancestors().any(|outer| self.replaced.contains(outer)).then(|| self.replacement(path))
    }

    /// Whether the job is to take an entry of a temporary folder for missing: it is another job's
    /// link, or on a pool something that the job may not read.
    fn is_hidden(&self, entry: &Path) -> bool {
        let is_published = |target: PathBuf| target.ancestors().any(folder::is_discard_folder);
        self.reach.on_pool && !self.reach.leads_through(entry)
            || entry.read_link().is_ok_and(is_published)
    }

    /// Replaces `path` by a copy of what is there, if anything. The copy of a file is empty unless
    /// `with_content` is set and the job may read the file.
    pub fn replace(&mut self, path: &Path, with_content: bool) -> io::Result<PathBuf> {
        let stored = self.replacement(path);
        make_folders(stored.parent().unwrap_or(&stored))?;
        let Entry { folder, name } = Entry::at(&stored)?;
        match path.symlink_metadata() {
            Ok(real) if real.is_symlink() => symlinkat(path.read_link()?, folder, name)?,
            Ok(real) if real.is_dir() => {
                // Whole trees are not copied, so this serves only to remove an emptied folder.
                if fs::read_dir(path)?.flatten().any(|it| !self.replaced.contains(&it.path())) {
                    return Err(Errno::NOTEMPTY.into());
                }
                make_folders(&stored)?;
            }
            Ok(real) => {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let mut copy = File::from(openat(folder, name, flags, Mode::empty())?);
                let may_read = !self.reach.on_pool || is_within(path, &self.reach.readable);
                if with_content && may_read && real.is_file() {
                    io::copy(&mut File::open(pinned(&pin(path)?))?, &mut copy)?;
                }
                copy.set_permissions(real.permissions())?;
                copy.set_modified(real.modified()?)?;
            }
            Err(_) => {}
        }
        self.replaced.insert(path.into());
        Ok(stored)
    }

    pub fn note_link(&mut self, link: &Path) {
        self.link.get_or_insert_with(|| link.into());
    }

    pub fn take_link(&mut self) -> Option<PathBuf> {
        self.link.take()
    }

    /// Makes a replaced path work for the kernel too, so that the job can run it or enter it, and
    /// tells whether that succeeded. It takes a symbolic link in the real temporary folder, so it
    /// is only done for the user's own jobs, and only under a name that is free.
    pub fn publish(&mut self, path: &Path) -> bool {
        let entry = path.ancestors().find(|outer| is_directly_temporary(outer));
        let Some(entry) = entry.filter(|_| !self.reach.on_pool) else { return false };
        if !self.published.iter().any(|link| link == entry) {
            if symlink(self.replacement(entry), entry).is_err() {
                return false;
            }
            self.published.push(entry.into());
        }
        true
    }

    /// Prepares for the job to list a temporary folder. A local job lists the real one, with links
    /// to its own entries. For a job on a pool this returns the folder to list instead.
    pub fn listing(&mut self, temporary: &Path) -> Option<PathBuf> {
        let stored = self.replacement(temporary);
        make_folders(&stored).ok()?;
        for entry in fs::read_dir(&stored).ok()?.flatten() {
            self.publish(&temporary.join(entry.file_name()));
        }
        self.reach.on_pool.then_some(stored)
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        for link in &self.published {
            if link.read_link().is_ok_and(|target| target.starts_with(&self.root)) {
                let _ = fs::remove_file(link);
            }
        }
    }
}

/// Like `create_dir_all`, but follows no symbolic link.
fn make_folders(path: &Path) -> Result<(), Errno> {
    if pin(path).is_ok() {
        return Ok(());
    }
    make_folders(path.parent().ok_or(Errno::NOENT)?)?;
    let Entry { folder, name } = Entry::at(path)?;
    mkdirat(folder, name, Mode::RWXU)
}

/// A name in a folder that is held open, so that no symbolic link can redirect a call on it.
pub struct Entry {
    pub folder: OwnedFd,
    pub name: OsString,
}

impl Entry {
    pub fn at(path: &Path) -> Result<Self, Errno> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        Ok(Self { folder: pin(folder)?, name: name.into() })
    }
}
