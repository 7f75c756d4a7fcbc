//! A thread of a job that waits in a referred system call: its arguments, and the ways to answer.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, open, openat};
use rustix::io::Errno;

use super::calls::{Call, I386};
use super::checked;
use super::file_call::Name;
use crate::supervisor::processes::read;

pub struct Caller<'a> {
    requests: BorrowedFd<'a>,
    request: libc::seccomp_notif,
}

pub enum Answer {
    /// The kernel carries out the call, and Landlock still applies. A job can change its memory
    /// after the supervisor has read it, so on a pool this answer must be safe for any argument.
    Proceed,
    /// The supervisor has done what was asked, and this is the result.
    Done(i32),
}

impl<'a> Caller<'a> {
    pub fn receive(requests: BorrowedFd<'a>) -> Result<Self, Errno> {
        // SAFETY: all zeroes are a valid request, and are what the kernel wants to fill in.
        unsafe {
            let mut request: libc::seccomp_notif = std::mem::zeroed();
            control(requests, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request)?;
            Ok(Self { requests, request })
        }
    }

    pub fn answer(self, answer: Result<Answer, Errno>) {
        let (val, error, flags) = match answer {
            Ok(Answer::Proceed) => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ok(Answer::Done(result)) => (result.into(), 0, 0),
            Err(error) => (0, -error.raw_os_error(), 0),
        };
        let mut response = libc::seccomp_notif_resp { id: self.request.id, val, error, flags };
        // SAFETY: this is the type that the operation takes. It fails if the caller has died.
        let _ = unsafe { control(self.requests, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
    }

    /// Gives the caller a descriptor for `file`, and returns its number there.
    pub fn give(&self, file: &OwnedFd, flags: OFlags) -> Result<i32, Errno> {
        let mut addition = libc::seccomp_notif_addfd {
            id: self.request.id,
            flags: 0,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: (flags & OFlags::CLOEXEC).bits(),
        };
        // SAFETY: this is the type that the operation takes.
        unsafe { control(self.requests, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition) }
    }

    pub fn call(&self) -> Option<Call> {
        Call::find(self.request.data.arch, self.request.data.nr)
    }

    pub fn belongs_to(&self, process: i32) -> bool {
        Path::new(&format!("/proc/{process}/task/{}", self.request.pid)).exists()
    }

    pub fn thread(&self) -> u32 {
        self.request.pid
    }

    pub fn process(&self) -> Option<u32> {
        read(self.entry("status"))?.split_once("\nTgid:")?.1.split_whitespace().next()?.parse().ok()
    }

    pub fn is_32_bit(&self) -> bool {
        self.request.data.arch == I386
    }

    pub fn argument(&self, index: usize) -> u64 {
        self.request.data.args[index]
    }

    pub fn int(&self, index: usize) -> i32 {
        self.argument(index) as i32
    }

    /// Up to `length` bytes from where an argument points. `EPERM` means that the supervisor may
    /// not look.
    pub fn bytes(&self, index: usize, length: usize) -> Result<Vec<u8>, Errno> {
        let memory = File::open(self.entry("mem")).map_err(|_| Errno::PERM)?;
        let mut bytes = vec![0; length];
        let read = memory.read_at(&mut bytes, self.argument(index)).map_err(|_| Errno::FAULT)?;
        bytes.truncate(read);
        Ok(bytes)
    }

    /// Puts a result where an argument points.
    pub fn write(&self, index: usize, bytes: &[u8]) -> Result<(), Errno> {
        let memory =
            File::options().write(true).open(self.entry("mem")).map_err(|_| Errno::PERM)?;
        // If the caller has died, its number may be another process's by now.
        let mut id = self.request.id;
        // SAFETY: this is the type that the operation takes.
        unsafe { control(self.requests, libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }?;
        memory.write_all_at(bytes, self.argument(index)).map_err(|_| Errno::FAULT)
    }

    pub fn path(&self, index: usize) -> Result<PathBuf, Errno> {
        let bytes = self.bytes(index, libc::PATH_MAX as usize)?;
        let text = CStr::from_bytes_until_nul(&bytes).map_err(|_| Errno::NAMETOOLONG)?;
        Ok(OsStr::from_bytes(text.to_bytes()).into())
    }

    /// A handle on the file that the caller names.
    pub fn locate(&self, Name { base, path, follows }: &Name) -> Result<OwnedFd, Errno> {
        let flags = if *follows { OFlags::empty() } else { OFlags::NOFOLLOW };
        let handle = OFlags::PATH | OFlags::CLOEXEC;
        if let Ok(rest) = path.strip_prefix("/proc/self") {
            return open(self.entry(rest), handle | flags, Mode::empty());
        } else if path.is_absolute() {
            return open(path, handle | flags, Mode::empty());
        }
        let base = open(self.base(*base), handle, Mode::empty())
            .map_err(|error| if error == Errno::NOENT { Errno::BADF } else { Errno::PERM })?;
        match path.as_os_str().is_empty() {
            true => Ok(base),
            false => openat(base, path, handle | flags, Mode::empty()),
        }
    }

    /// The link to the folder that a descriptor stands for.
    pub fn base(&self, base: i32) -> PathBuf {
        self.entry(if base == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{base}") })
    }

    fn entry(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new(&format!("/proc/{}", self.request.pid)).join(name)
    }
}

/// Lets a caller and the supervisor take turns on one processor, which makes a referred call
/// several times faster. Kernels before Linux 6.6 refuse, and nothing else is lost.
pub fn share_processor(requests: BorrowedFd) {
    const SYNC_WAKE_UP: libc::c_ulong = 1;
    // SAFETY: this operation takes its flags by value.
    unsafe { libc::ioctl(requests.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
}

/// # Safety
/// `T` must be the type that `operation` reads or writes.
unsafe fn control<T>(on: BorrowedFd, operation: libc::Ioctl, data: &mut T) -> Result<i32, Errno> {
    // SAFETY: the caller vouches for the type, and the reference for the memory.
    checked(unsafe { libc::ioctl(on.as_raw_fd(), operation, data as *mut T) }.into())
}
