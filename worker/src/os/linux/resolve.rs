//! Works out which file a job means by a path. The supervisor cannot leave this to the kernel:
//! `/proc/self` would be the supervisor, and the file may exist only in the job's [`Shadow`].

use std::ffi::OsString;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::file_call::Name;
use super::shadow::Shadow;

/// As many symbolic links as Linux follows in one path.
const MOST_LINKS: usize = 40;

/// The absolute path of `name`, without symbolic links. The file need not exist. There is no
/// answer for a bare descriptor, or where the path leads through one, as `/dev/stdout` does.
pub fn resolve(caller: &Caller, name: &Name, mut shadow: Option<&mut Shadow>) -> Option<PathBuf> {
    let mut path = match name.path.components().next()? {
        Component::RootDir => PathBuf::new(),
        _ => caller.base(name.base).read_link().ok().filter(|base| base.is_absolute())?,
    };
    if let Some(shadow) = &shadow {
        path = shadow.path_for_job(path);
    }
    let mut pending: Vec<OsString> = name.path.iter().rev().map(Into::into).collect();
    let mut links = 0;
    while let Some(part) = pending.pop() {
        if part == ".." {
            path.pop();
            continue;
        } else if part == "." {
            continue;
        }
        path.push(part);
        let stored = shadow.as_mut().and_then(|shadow| shadow.stored(&path));
        if pending.is_empty() && !name.follows {
            break;
        }
        let target = match path.to_str() {
            Some("/proc/self") => caller.process()?.to_string().into(),
            Some("/proc/thread-self") => {
                format!("{}/task/{}", caller.process()?, caller.thread()).into()
            }
            _ => match stored.as_ref().unwrap_or(&path).read_link() {
                Ok(target) => target,
                Err(_) => continue,
            },
        };
        links += 1;
        if links > MOST_LINKS || process_of(&path).is_some() {
            return None;
        }
        if let Some(shadow) = shadow.as_mut().filter(|_| stored.is_some()) {
            shadow.note_link(&path);
        }
        path.pop();
        pending.extend(target.iter().rev().map(Into::into));
    }
    Some(path)
}

/// The process that a path in `/proc` tells about.
pub fn process_of(path: &Path) -> Option<i32> {
    path.strip_prefix("/proc").ok()?.iter().next()?.to_str()?.parse().ok()
}

/// A handle on the file at a resolved path. This fails if a symbolic link has appeared on the way
/// since, so a job cannot lead the supervisor to another file.
pub fn pin(path: &Path) -> Result<OwnedFd, Errno> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let file = rustix::fs::open(path, flags, Mode::empty())?;
    let is_same = pinned(&file).read_link().is_ok_and(|real| real == path);
    is_same.then_some(file).ok_or(Errno::LOOP)
}

/// A path that leads to this very file, whatever is renamed meanwhile.
pub fn pinned(file: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

pub fn is_within(path: &Path, roots: &[PathBuf]) -> bool {
    roots.iter().any(|root| path.starts_with(root))
}
