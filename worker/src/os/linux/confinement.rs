//! What this kernel can do to confine jobs, what it cannot, and how a job enters its sandbox.

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::{io, thread};

use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::filter::Filter;
use super::system_paths::system_paths;
use super::writes::Writes;
use super::{calls, checked, ruleset};
use crate::Site;
use crate::supervisor::processes::read;

/// The first Landlock ABI that covers each of these.
pub mod abi {
    pub const MOVES: u32 = 2;
    /// Seccomp can shield a waiting caller from signals. That came with the same release of Linux.
    pub const SHIELDED_CALLERS: u32 = 2;
    pub const TRUNCATION: u32 = 3;
    pub const SCOPES: u32 = 6;
    pub const UNIX_SOCKETS: u32 = 9;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Confinement {
    pub(super) site: Site,
    pub(super) abi: u32,
    /// Whether seccomp can refer calls to the supervisor. It cannot if Panga runs under a container
    /// manager that already uses this mechanism.
    pub(super) can_refer: bool,
    /// Whether the supervisor may read the arguments of those calls from a job's memory.
    can_inspect: bool,
    /// The system's paths that jobs on a pool may read.
    #[serde(with = "panga_proto::raw_path::list")]
    pub(super) system: Vec<PathBuf>,
}

/// The sandbox of one job, ready to be entered.
pub struct JobSandbox {
    ruleset: OwnedFd,
    filter: Filter,
}

impl Confinement {
    /// The error says what the machine lacks.
    pub fn probe(site: &Site, highest_abi: u32) -> Result<Self, &'static str> {
        const ASK_FOR_VERSION: u32 = 1;
        // SAFETY: with this flag the call takes no pointer and changes nothing.
        let abi = checked(unsafe {
            libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, ASK_FOR_VERSION)
        });
        // Rights of later versions wait until they have been tried on real programs.
        let abi = (abi.unwrap_or(0) as u32).min(highest_abi).min(abi::UNIX_SOCKETS);
        if abi == 0 {
            return Err("Landlock is missing or switched off (it needs Linux 5.13 or later)");
        }
        calls::NATIVE.ok_or("the sandbox needs an x86-64 or 64-bit Arm processor")?;
        let yama = read("/proc/sys/kernel/yama/ptrace_scope");
        let can_inspect = yama.is_none_or(|level| matches!(level.trim(), "0" | "1"));
        let mut confinement =
            Self { site: site.clone(), abi, can_refer: true, can_inspect, system: system_paths() };
        // Some kernels, such as those of RHEL 9, report a version of which they have only a part.
        while !confinement.ruleset_applies() {
            confinement.abi -= 1;
            if confinement.abi == 0 {
                return Err("the kernel reports Landlock, but rejects its rules");
            }
        }
        confinement.can_refer = confinement.filter_installs();
        if !confinement.can_refer && !confinement.filter_installs() {
            return Err("seccomp filters cannot be installed");
        }
        Ok(confinement)
    }

    fn filter_installs(&self) -> bool {
        let filter = Filter::new(self, false, false);
        works_in_a_thread(move || filter.install().is_ok())
    }

    fn ruleset_applies(&self) -> bool {
        let Ok(ruleset) = ruleset::for_trial(self) else { return false };
        works_in_a_thread(move || {
            rustix::thread::set_no_new_privs(true).and_then(|()| restrict(&ruleset)).is_ok()
        })
    }

    /// Whether the supervisor learns which paths a job uses.
    pub(super) fn sees_paths(&self) -> bool {
        self.can_refer && self.can_inspect
    }

    /// Whether jobs get the files in `/proc` from the supervisor, and so only those of their own.
    pub(super) fn hides_processes(&self) -> bool {
        self.is_for_pool() && self.sees_paths()
    }

    pub fn is_for_pool(&self) -> bool {
        self.site != Site::Local
    }

    /// `scratch` holds the jobs' folders.
    pub fn gaps(&self, scratch: &Path) -> Vec<String> {
        let unseen = (!self.sees_paths()).then(|| {
            "The sandbox cannot see which paths commands use, because of another seccomp \
             supervisor or kernel.yama.ptrace_scope. A denied write goes unnoticed, and /dev/shm \
             works only where a mount namespace is allowed."
                .into()
        });
        let Site::Pool { readable, writable, .. } = &self.site else {
            return Vec::from_iter(unseen);
        };
        let mount_hides_processes = read("/proc/self/mounts").is_some_and(|mounts| {
            // The other modes let members of one group, by default root's, see everything.
            let proc = mounts.lines().rfind(|line| line.contains(" /proc proc "));
            proc.is_some_and(|line| {
                line.contains("hidepid=ptraceable")
                    || line.contains("hidepid=") && !rustix::process::getegid().is_root()
            })
        });
        let is_open = |path: &Path| {
            let mut open = [&self.system, readable, writable].into_iter().flatten();
            open.any(|root| root.canonicalize().is_ok_and(|root| path.starts_with(root)))
        };
        let gaps = [
            (
                !mount_hides_processes && (!self.hides_processes() || is_open("/proc".as_ref())),
                "Jobs can see the command lines of this machine's other processes, though not the \
                 worker's: keep secrets off them, or mount /proc with hidepid=ptraceable.",
            ),
            (
                is_open(scratch),
                "Jobs can read each other's files, because TMPDIR lies in a folder that is open \
                 to them: set it to another.",
            ),
            (
                self.abi < abi::MOVES,
                "Before Linux 5.19, jobs cannot rename or link a file into another folder.",
            ),
            (
                !self.can_refer,
                "This worker runs under another seccomp supervisor, so jobs cannot change files' \
                 modes or times or, before Linux 6.12, send signals.",
            ),
        ];
        let gaps = gaps.into_iter().filter(|(applies, _)| *applies).map(|(_, gap)| gap.into());
        gaps.chain(unseen).collect()
    }

    pub(super) fn for_job(&self, network: bool, writes: &Writes) -> io::Result<JobSandbox> {
        let ruleset = ruleset::for_job(self, network, writes)?;
        Ok(JobSandbox { ruleset, filter: Filter::new(self, network, writes.has_shadow()) })
    }
}

impl JobSandbox {
    /// Confines the calling process for good, and returns where its referred calls arrive. This
    /// allocates nothing.
    pub fn enter(&self) -> Result<Option<OwnedFd>, Errno> {
        let requests = self.filter.install()?;
        restrict(&self.ruleset).map(|()| requests)
    }
}

fn restrict(ruleset: &OwnedFd) -> Result<(), Errno> {
    // SAFETY: the call takes a descriptor, which is open, and no pointer.
    checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) })
        .map(drop)
}

/// A filter or a ruleset binds only the thread that applies it, so a short-lived one can try it.
fn works_in_a_thread(trial: impl FnOnce() -> bool + Send + 'static) -> bool {
    thread::Builder::new().spawn(trial).is_ok_and(|thread| thread.join().unwrap_or(false))
}
