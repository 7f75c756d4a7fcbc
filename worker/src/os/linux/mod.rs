//! Linux: a subreaper for a supervisor, and Landlock with seccomp for a sandbox.

mod attributes;
mod caller;
mod calls;
mod confinement;
mod emulation;
mod file_call;
mod filter;
mod guard;
mod hiding;
mod host;
mod mounts;
mod privileges;
mod reads;
mod resolve;
mod ruleset;
mod shadow;
mod system_paths;
mod tag;
mod targets;
mod writes;

use std::ffi::{c_int, c_long};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{StatVfsMountFlags, statvfs};
use rustix::io::Errno;

pub use self::confinement::Confinement;
pub use self::guard::Guard;
pub use self::hiding::hide_process;
pub use self::host::Host;
pub use self::system_paths::system_paths;
pub use self::tag::kill_tagged;
pub use self::writes::Writes;

/// Every event of a job wakes its supervisor, so the supervisor never has to poll.
pub const LONGEST_WAIT: Duration = Duration::MAX;

/// The running program, even if its file has been replaced since it started.
pub fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

pub fn forbids_execution(path: &Path) -> bool {
    statvfs(path).is_ok_and(|disk| disk.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

/// The result of a system call made through the C library.
fn checked(result: c_long) -> Result<c_int, Errno> {
    match result {
        -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        _ => Ok(result as c_int),
    }
}
