//! Carries out a job's call on a file of its [`Shadow`](super::shadow::Shadow). The supervisor is
//! not confined, so nothing here follows a symbolic link, and nothing waits.

use std::path::Path;

use rustix::fs::{self, Access, AtFlags, FileType, Mode, OFlags, StatxFlags};
use rustix::io::Errno;

use super::caller::{Answer, Caller};
use super::file_call::Action;
use super::resolve::{pin, pinned};
use super::shadow::Entry;

/// Whether only the kernel can do this to the file at `stored`.
pub fn needs_kernel(caller: &Caller, action: &Action, stored: &Path) -> bool {
    let kind = || fs::lstat(stored).map(|file| FileType::from_raw_mode(file.st_mode));
    match action {
        Action::MakeSocket => true,
        Action::Enter => kind().is_ok(),
        // Opening a pipe waits for its other end.
        Action::Open(..) => kind() == Ok(FileType::Fifo),
        // The results have another layout there.
        Action::Stat(_) | Action::StatFileSystem(_) => caller.is_32_bit() && kind().is_ok(),
        _ => false,
    }
}

/// `source` is the old name of a link or a renaming.
pub fn carry_out(
    caller: &Caller,
    action: &Action,
    stored: &Path,
    source: Option<&Path>,
) -> Result<Answer, Errno> {
    let Entry { folder, name } = &Entry::at(stored)?;
    let source = || Entry::at(source.ok_or(Errno::XDEV)?);
    let no_follow = AtFlags::SYMLINK_NOFOLLOW;
    match *action {
        Action::Open(flags, mode) => {
            // A descriptor that is only a path cannot be handed over.
            let wary = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let file = fs::openat(folder, name, (flags - OFlags::PATH) | wary, mode)?;
            fs::fcntl_setfl(&file, flags)?;
            return caller.give(&file, flags).map(Answer::Done);
        }
        Action::MakeFolder(mode) => fs::mkdirat(folder, name, mode),
        Action::MakeNode(mode) => {
            fs::mknodat(folder, name, FileType::from_raw_mode(mode), Mode::from_raw_mode(mode), 0)
        }
        Action::Symlink(ref target) => fs::symlinkat(target, folder, name),
        Action::Link(_) => source()
            .and_then(|old| fs::linkat(old.folder, old.name, folder, name, AtFlags::empty())),
        Action::Rename(_, flags) => {
            source().and_then(|old| fs::renameat_with(old.folder, old.name, folder, name, flags))
        }
        Action::Remove(flags) => fs::unlinkat(folder, name, flags),
        Action::Change(change) => change.apply(caller, &pin(stored)?),
        Action::Stat(result) => put(caller, result, &fs::statat(folder, name, no_follow)?),
        Action::Statx(result) => {
            let wanted = StatxFlags::BASIC_STATS | StatxFlags::BTIME;
            put(caller, result, &fs::statx(folder, name, no_follow, wanted)?)
        }
        Action::StatFileSystem(result) => put(caller, result, &fs::fstatfs(pin(stored)?)?),
        Action::ReadLink(result) => {
            let target = fs::readlinkat(folder, name, Vec::new())?.into_bytes();
            let length = target.len().min(caller.int(result + 1) as usize);
            return caller.write(result, &target[..length]).map(|()| Answer::Done(length as i32));
        }
        Action::Access(mode) => fs::access(pinned(&pin(stored)?), Access::from_bits_retain(mode)),
        Action::ReadAttributes => pin(stored).and(Err(Errno::OPNOTSUPP)),
        Action::MakeSocket | Action::Enter => Err(Errno::NOENT),
    }
    .map(|()| Answer::Done(0))
}

/// Writes one of the kernel's own structures, whose padding is spelled out, where an argument points.
fn put<T>(caller: &Caller, index: usize, result: &T) -> Result<(), Errno> {
    // SAFETY: the bytes are those of `result`, and the kernel has filled in all of them.
    let bytes =
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(result).cast(), size_of::<T>()) };
    caller.write(index, bytes)
}
