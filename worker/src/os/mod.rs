//! What the supervisor needs from the operating system. All of the crate's `unsafe` code but the
//! hook before `main` is below this module.
#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod plain;

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

#[cfg(target_os = "linux")]
pub use self::linux::*;
#[cfg(not(target_os = "linux"))]
pub use self::plain::*;
use crate::supervisor::processes::numbered;

/// The totals of the processes that the supervisor has waited for.
#[derive(Default)]
pub struct Reaped {
    pub main_status: ExitStatus,
    pub cpu_time: Duration,
    /// The largest resident size of any one of them.
    pub peak_memory: u64,
}

impl Reaped {
    /// Reaps the orphans that have ended, and tells whether `main` has, which it leaves unreaped.
    pub fn reap_until(&mut self, main: Pid) -> bool {
        loop {
            // SAFETY: all zeroes are a valid `siginfo_t`, and `waitid` fills in the process's
            // number or leaves it zero.
            let ended = unsafe {
                let mut info: libc::siginfo_t = std::mem::zeroed();
                libc::waitid(
                    libc::P_ALL,
                    0,
                    &mut info,
                    libc::WEXITED | libc::WNOHANG | libc::WNOWAIT,
                );
                info.si_pid()
            };
            if ended == 0 || ended == main.as_raw_pid() {
                return ended != 0;
            }
            self.reap(ended, main);
        }
    }

    /// Reaps every child that has ended, and tells whether any is left.
    pub fn reap_all(&mut self, main: Pid) -> bool {
        loop {
            match self.reap(-1, main) {
                0 => return true,
                ..0 => return false,
                _ => {}
            }
        }
    }

    fn reap(&mut self, which: i32, main: Pid) -> i32 {
        let mut status = 0;
        // SAFETY: all zeroes are a valid `rusage`, and both pointers are to live locals.
        let (id, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(which, &mut status, libc::WNOHANG, &mut usage), usage)
        };
        if id == main.as_raw_pid() {
            self.main_status = ExitStatus::from_raw(status);
        }
        for time in [usage.ru_utime, usage.ru_stime] {
            self.cpu_time += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        }
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * unit);
        id
    }
}

/// Closes what a new supervisor has inherited besides its standard streams.
pub fn close_stray_descriptors() {
    for descriptor in numbered("/dev/fd").into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: nothing in this process has opened a descriptor yet that it still holds.
        unsafe { libc::close(descriptor) };
    }
}

/// Leaves the hard limit alone, which Fast Downward's driver among others may want to set again.
fn forbid_core_files() -> rustix::io::Result<()> {
    setrlimit(Resource::Core, Rlimit { current: Some(0), ..getrlimit(Resource::Core) })
}

mod allocator;
pub use allocator::{HugePages, release_large_buffers};
