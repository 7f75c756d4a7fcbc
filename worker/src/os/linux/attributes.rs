//! Changes a file's mode, owner, size or times on behalf of a job. Landlock does not cover these.

use std::os::fd::OwnedFd;

use rustix::fs::{self, AtFlags, CWD, Gid, Mode, OFlags, Timespec, Timestamps, Uid};
use rustix::io::Errno;

use super::caller::Caller;
use super::resolve::pinned;

/// A change to a file, with the index of the argument where its details begin.
#[derive(Clone, Copy)]
pub enum Change {
    Mode(usize),
    Owner(usize),
    Size(usize),
    /// With the nanoseconds in a unit of the fractions, if the times have any.
    Times(usize, Option<i64>),
}

impl Change {
    pub fn apply(self, caller: &Caller, file: &OwnedFd) -> Result<(), Errno> {
        let path = pinned(file);
        let id = |index| Some(caller.int(index) as u32).filter(|&id| id != u32::MAX);
        match self {
            Self::Mode(at) => fs::chmod(path, Mode::from_raw_mode(caller.int(at) as u32)),
            Self::Owner(at) => {
                fs::chown(path, id(at).map(Uid::from_raw), id(at + 1).map(Gid::from_raw))
            }
            Self::Size(at) => {
                let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
                fs::ftruncate(fs::open(path, flags, Mode::empty())?, caller.argument(at))
            }
            Self::Times(at, unit) => {
                fs::utimensat(CWD, path, &times(caller, at, unit)?, AtFlags::empty())
            }
        }
    }
}

/// The two times that an argument points at. Those of a 32-bit program are taken to be now.
fn times(caller: &Caller, index: usize, unit: Option<i64>) -> Result<Timestamps, Errno> {
    if caller.argument(index) == 0 || caller.is_32_bit() {
        let now = Timespec { tv_sec: 0, tv_nsec: fs::UTIME_NOW };
        return Ok(Timestamps { last_access: now, last_modification: now });
    }
    let bytes = caller.bytes(index, 32)?;
    let word = |index: usize| {
        bytes.as_chunks().0.get(index).map(|&word| i64::from_ne_bytes(word)).ok_or(Errno::FAULT)
    };
    let time = |index: usize| match unit {
        Some(unit) => Ok::<_, Errno>((word(2 * index)?, word(2 * index + 1)?.saturating_mul(unit))),
        None => Ok((word(index)?, 0)),
    };
    let time = |index| time(index).map(|(tv_sec, nanos)| Timespec { tv_sec, tv_nsec: nanos as _ });
    Ok(Timestamps { last_access: time(0)?, last_modification: time(1)? })
}
