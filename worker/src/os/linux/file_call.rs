//! Decodes the referred system calls that name a file. Many calls do the same thing with their
//! arguments in different places, and the rest of the sandbox sees only what they do.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use libc::{AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{AtFlags, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use super::attributes;
use super::caller::Caller;
use super::calls::Call;

pub struct FileCall {
    pub action: Action,
    /// For a link or a renaming, this is the new name.
    pub file: Name,
}

/// A file as the caller names it.
pub struct Name {
    /// The descriptor of the folder where a relative path starts.
    pub base: i32,
    /// If this is empty, the file is `base` itself.
    pub path: PathBuf,
    /// Whether a symbolic link at the end of the path is followed.
    pub follows: bool,
}

/// A `usize` is the index of the argument where the result goes.
pub enum Action {
    Open(OFlags, Mode),
    MakeFolder(Mode),
    MakeNode(u32),
    MakeSocket,
    Symlink(PathBuf),
    Link(Name),
    Rename(Name, RenameFlags),
    Remove(AtFlags),
    Change(attributes::Change),
    Stat(usize),
    Statx(usize),
    StatFileSystem(usize),
    ReadLink(usize),
    Access(u32),
    ReadAttributes,
    /// Runs the file or enters the folder, which only the kernel can do for a process.
    Enter,
}

impl Action {
    pub fn writes(&self) -> bool {
        use Action::*;
        match self {
            Open(flags, _) => flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::CREATE),
            MakeFolder(_) | MakeNode(_) | MakeSocket | Symlink(_) | Link(_) | Rename(..)
            | Remove(_) | Change(_) => true,
            Stat(_) | Statx(_) | StatFileSystem(_) | ReadLink(_) | Access(_) | ReadAttributes
            | Enter => false,
        }
    }
}

impl FileCall {
    pub fn decode(call: Call, caller: &Caller) -> Result<Self, Errno> {
        use Action::*;
        use attributes::Change as To;

        let name = |base, index, follows| {
            // Some calls take a null path for the descriptor itself.
            let path = match caller.argument(index) {
                0 => PathBuf::new(),
                _ => Some(caller.path(index)?).filter(|path| *path != *"").ok_or(Errno::NOENT)?,
            };
            Ok(Name { base, path, follows })
        };
        let plain = |index, follows| name(AT_FDCWD, index, follows);
        let at = |index: usize, follows| name(caller.int(index - 1), index, follows);
        let descriptor = || Ok(Name { base: caller.int(0), path: PathBuf::new(), follows: true });
        let bits = |index| caller.int(index) as u32;
        let mode = |index| Mode::from_raw_mode(bits(index));
        let follows = |index| caller.int(index) & AT_SYMLINK_NOFOLLOW == 0;
        let with_flags = |flags| match at(1, follows(flags)) {
            Err(Errno::NOENT) if caller.int(flags) & libc::AT_EMPTY_PATH != 0 => descriptor(),
            name => name,
        };
        let open = |base, path: usize, flags: OFlags, mode| {
            let is_new = flags.contains(OFlags::CREATE | OFlags::EXCL);
            (name(base, path, !is_new && !flags.contains(OFlags::NOFOLLOW)), Open(flags, mode))
        };
        let flags = |index| OFlags::from_bits_retain(bits(index));
        let rename = |flags| Ok::<_, Errno>(Rename(at(1, false)?, flags));

        let (file, action) = match call {
            Call::Open => open(AT_FDCWD, 0, flags(1), mode(2)),
            Call::OpenAt => open(caller.int(0), 1, flags(2), mode(3)),
            Call::Create => {
                open(AT_FDCWD, 0, OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC, mode(1))
            }
            Call::MakeFolder => (plain(0, false), MakeFolder(mode(1))),
            Call::MakeFolderAt => (at(1, false), MakeFolder(mode(2))),
            Call::MakeNode => (plain(0, false), MakeNode(bits(1))),
            Call::MakeNodeAt => (at(1, false), MakeNode(bits(2))),
            Call::Bind => (socket_name(caller), MakeSocket),
            Call::Symlink => (plain(1, false), Symlink(caller.path(0)?)),
            Call::SymlinkAt => (at(2, false), Symlink(caller.path(0)?)),
            Call::Link => (plain(1, false), Link(plain(0, false)?)),
            Call::LinkAt => (at(3, false), Link(at(1, caller.int(4) & AT_SYMLINK_FOLLOW != 0)?)),
            Call::Rename => (plain(1, false), Rename(plain(0, false)?, RenameFlags::empty())),
            Call::RenameAt => (at(3, false), rename(RenameFlags::empty())?),
            Call::RenameAt2 => (at(3, false), rename(RenameFlags::from_bits_retain(bits(4)))?),
            Call::Unlink => (plain(0, false), Remove(AtFlags::empty())),
            Call::UnlinkAt => (at(1, false), Remove(AtFlags::from_bits_retain(bits(2)))),
            Call::RemoveFolder => (plain(0, false), Remove(AtFlags::REMOVEDIR)),
            Call::Chmod => (plain(0, true), Change(To::Mode(1))),
            Call::Fchmod => (descriptor(), Change(To::Mode(1))),
            Call::ChmodAt => (at(1, true), Change(To::Mode(2))),
            Call::Chown => (plain(0, true), Change(To::Owner(1))),
            Call::Lchown => (plain(0, false), Change(To::Owner(1))),
            Call::Fchown => (descriptor(), Change(To::Owner(1))),
            Call::ChownAt => (with_flags(4), Change(To::Owner(2))),
            Call::Truncate => (plain(0, true), Change(To::Size(1))),
            Call::Utime => (plain(0, true), Change(To::Times(1, None))),
            Call::Utimes => (plain(0, true), Change(To::Times(1, Some(1000)))),
            Call::UtimesAt => (at(1, true), Change(To::Times(2, Some(1000)))),
            Call::UtimensAt => (with_flags(3), Change(To::Times(2, Some(1)))),
            Call::Stat => (plain(0, true), Stat(1)),
            Call::Lstat => (plain(0, false), Stat(1)),
            Call::StatAt => (at(1, follows(3)), Stat(2)),
            Call::Statx => (at(1, follows(2)), Statx(4)),
            Call::StatFileSystem => (plain(0, true), StatFileSystem(1)),
            Call::ReadLink => (plain(0, false), ReadLink(1)),
            Call::ReadLinkAt => (at(1, false), ReadLink(2)),
            Call::Access => (plain(0, true), Access(bits(1))),
            Call::AccessAt => (at(1, true), Access(bits(2))),
            Call::ReadAttributes => (plain(0, false), ReadAttributes),
            Call::Execute | Call::ChangeFolder => (plain(0, true), Enter),
            _ => return Err(Errno::NOSYS),
        };
        Ok(Self { action, file: file? })
    }
}

/// The path in the address that `bind` or `connect` is given, if it is that of a Unix socket.
pub fn socket_name(caller: &Caller) -> Result<Name, Errno> {
    let length = (caller.int(2) as usize).min(size_of::<libc::sockaddr_un>());
    let address = caller.bytes(1, length)?;
    let path = address.strip_prefix(&(libc::AF_UNIX as u16).to_ne_bytes());
    let path = path.and_then(|path| path.split(|&byte| byte == 0).next());
    let path = OsStr::from_bytes(path.filter(|path| !path.is_empty()).ok_or(Errno::ACCESS)?);
    Ok(Name { base: AT_FDCWD, path: path.into(), follows: true })
}
