//! Sets a process up as a supervisor, and starts commands from it. Settings that every job needs
//! are made once here, and the commands inherit them.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};
use std::time::Duration;
use std::{ptr, thread};

use panga_proto::Refusal;
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};

use super::confinement::{Confinement, JobSandbox};
use super::filter::FIRST_EXECUTION;
use super::guard::Guard;
use super::mounts::Namespace;
use super::privileges::Privileges;
use super::writes::{Reach, Writes};
use super::{checked, tag};
use crate::ipc::{Setup, SlotSettings, Start};
use crate::supervisor::denials::Discard;
use crate::supervisor::program::Program;
use crate::{Site, refusal};

pub struct Host {
    confined: Option<Confined>,
    signals: OwnedFd,
    told_to_end: Cell<bool>,
    null: File,
}

/// What the supervisor needs if its jobs are confined.
struct Confined {
    confinement: Confinement,
    privileges: Privileges,
    namespace: Namespace,
}

impl Host {
    pub fn new(SlotSettings { confinement, tag }: SlotSettings) -> io::Result<Self> {
        let signals = take_signals()?;
        process::set_child_subreaper(Some(process::getpid()))?;
        rustix::thread::set_name(c"job-supervisor")?;
        crate::os::forbid_core_files()?;
        tag::take(tag);
        // When the machine runs out of memory, the kernel should pick a job and spare Panga.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        let confined = confinement.map(|confinement| {
            let privileges = Privileges::lower(confinement.is_for_pool())?;
            io::Result::Ok(Confined {
                confinement,
                privileges,
                namespace: Namespace::new(privileges),
            })
        });
        let null = File::open("/dev/null")?;
        Ok(Self { confined: confined.transpose()?, signals, told_to_end: Cell::new(false), null })
    }

    /// Prepares the places outside its folder, which exists, where a job's writes are thrown away.
    pub fn writes(&self, setup: &Setup, start: &Start, discard: &Discard) -> io::Result<Writes> {
        let writable = setup.writable.iter().chain([&start.folder]).cloned().collect();
        let mut reach = Reach { on_pool: false, writable, readable: Vec::new() };
        let Some(Confined { confinement, namespace, .. }) = &self.confined else {
            return Writes::new(reach, &start.folder, discard, None);
        };
        if let Site::Pool { readable, writable, .. } = &confinement.site {
            let paths = [readable, writable, &start.shipped].into_iter().flatten();
            reach.readable.extend(paths.flat_map(|path| path.canonicalize()));
            reach.on_pool = true;
        }
        let mut discard = discard.clone();
        if !confinement.sees_paths() {
            // There will be no telling when a job needs it.
            discard.temporary.extend(std::fs::canonicalize("/dev/shm"));
        }
        // An overlay would cut a job off from the sockets of servers, which are often in `/tmp`.
        let needs_sockets = setup.evaluator.network && !reach.on_pool && confinement.sees_paths();
        Writes::new(reach, &start.folder, &discard, (!needs_sockets).then_some(namespace))
    }

    /// Readable when a child has ended, or the supervisor is told to end.
    pub fn signals(&self) -> Option<BorrowedFd<'_>> {
        Some(self.signals.as_fd())
    }

    /// Takes the signals that are waiting, and tells whether any so far asked for the end.
    pub fn was_told_to_end(&self) -> bool {
        const RECORD: usize = size_of::<libc::signalfd_siginfo>();
        let mut records = [0; 4 * RECORD];
        let length = rustix::io::read(&self.signals, &mut records).unwrap_or(0);
        let from_child = |record: &[u8]| record.starts_with(&libc::SIGCHLD.to_ne_bytes());
        if !records[..length].chunks(RECORD).all(from_child) {
            self.told_to_end.set(true);
        }
        self.told_to_end.get()
    }

    /// Starts the command in its folder and its own process group, confined if jobs are.
    pub fn spawn<'a>(
        &'a self,
        program: &Program,
        streams: [OwnedFd; 3],
        setup: &Setup,
        writes: &'a mut Writes,
    ) -> Result<(Pid, Option<Guard<'a>>), Refusal> {
        let cannot_confine = |error| refusal!("cannot set up the sandbox: {error}");
        let sandbox = self.confined.as_ref().map(|Confined { confinement, privileges, .. }| {
            confinement.for_job(setup.evaluator.network, writes).map(|it| (it, *privileges))
        });
        let sandbox = sandbox.transpose().map_err(cannot_confine)?;
        let directory = File::open(&program.directory).map_err(cannot_confine)?;
        let mut launch = Launch {
            program,
            arguments: pointers(&program.arguments),
            environment: pointers(&program.environment),
            folder: directory.as_fd(),
            streams: &streams,
            sandbox: sandbox.as_ref(),
            requests: None,
            is_confined: false,
            failure: None,
        };
        let mut started = launch.run();
        // A program that was written a moment ago may still be open in a process that is forking.
        for pause in [1, 10, 100, 1000].map(Duration::from_millis) {
            if started == Err(Errno::TXTBSY) {
                thread::sleep(pause);
                started = launch.run();
            }
        }
        // The child put its streams into the table that it shared with this process.
        let _ = redirect([self.null.as_fd(); 3]);

        let main = started.map_err(|error| match sandbox.is_some() && !launch.is_confined {
            true if error != Errno::AGAIN => cannot_confine(error.into()),
            _ => program.explain(&error.into(), writes.reach.on_pool),
        })?;
        let guard = (launch.requests.zip(self.confined.as_ref()))
            .map(|(requests, confined)| Guard::new(requests, &confined.confinement, writes));
        Ok((main, guard))
    }
}

/// Gives every signal its default action for commands to inherit, blocks them all, and returns a
/// descriptor from which to read those that matter.
fn take_signals() -> io::Result<OwnedFd> {
    let wanted: u64 = [libc::SIGCHLD, libc::SIGTERM, libc::SIGINT, libc::SIGHUP]
        .iter()
        .fold(0, |set, signal| set | 1 << (signal - 1));
    set_signal_mask(u64::MAX)?;
    // The C library would not let its own two signals be reset.
    let default_action = [0_u64; 4];
    // SAFETY: zeroes are the kernel's `sigaction` for the default, the sets have the size that is
    // passed, and the new descriptor has no other owner.
    unsafe {
        for signal in 1..=64 {
            libc::syscall(libc::SYS_rt_sigaction, signal, &default_action, 0_usize, 8_usize);
        }
        let flags = libc::SFD_CLOEXEC | libc::SFD_NONBLOCK;
        let signals = checked(libc::syscall(libc::SYS_signalfd4, -1, &wanted, 8_usize, flags))?;
        Ok(OwnedFd::from_raw_fd(signals))
    }
}

fn set_signal_mask(blocked: u64) -> Result<c_int, Errno> {
    // SAFETY: the set has the size that is passed, and the old one is not asked for.
    checked(unsafe {
        libc::syscall(libc::SYS_rt_sigprocmask, libc::SIG_SETMASK, &blocked, 0_usize, 8_usize)
    })
}

fn redirect([stdin, stdout, stderr]: [BorrowedFd; 3]) -> Result<(), Errno> {
    rustix::stdio::dup2_stdin(stdin)?;
    rustix::stdio::dup2_stdout(stdout)?;
    rustix::stdio::dup2_stderr(stderr)
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect()
}

/// What the child reads and writes between `clone` and `execve`. Until then it shares the
/// supervisor's memory, which saves copying it, and its descriptors, which is how the one for the
/// job's requests gets back.
struct Launch<'a> {
    program: &'a Program,
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    folder: BorrowedFd<'a>,
    streams: &'a [OwnedFd; 3],
    sandbox: Option<&'a (JobSandbox, Privileges)>,
    requests: Option<OwnedFd>,
    is_confined: bool,
    failure: Option<Errno>,
}

impl Launch<'_> {
    fn run(&mut self) -> Result<Pid, Errno> {
        extern "C" fn child(launch: *mut c_void) -> c_int {
            // SAFETY: this is `self`, and the supervisor's one thread is suspended meanwhile.
            let launch = unsafe { &mut *launch.cast::<Launch>() };
            launch.failure = launch.become_command().err();
            127
        }
        (self.requests, self.failure) = (None, None);
        let mut stack = [MaybeUninit::<u128>::uninit(); 4096];
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_FILES | libc::SIGCHLD;
        // SAFETY: the child has an aligned stack of its own, allocates nothing, and no signal has
        // a handler. `CLONE_VFORK` holds this thread until the child is done with its memory.
        let id = unsafe {
            libc::clone(child, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut *self).cast())
        };
        let id = Pid::from_raw(checked(id.into())?).ok_or(Errno::CHILD)?;
        match self.failure {
            Some(error) => process::waitpid(Some(id), WaitOptions::empty()).and(Err(error)),
            None => Ok(id),
        }
    }

    fn become_command(&mut self) -> Result<c_int, Errno> {
        process::setpgid(None, None)?;
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        process::fchdir(self.folder)?;
        redirect(self.streams.each_ref().map(AsFd::as_fd))?;
        if let Some((sandbox, privileges)) = self.sandbox {
            privileges.drop_reserve()?;
            self.requests = sandbox.enter()?;
            self.is_confined = true;
        }
        set_signal_mask(0)?;
        let path = self.program.path.as_ptr();
        let (arguments, environment) = (self.arguments.as_ptr(), self.environment.as_ptr());
        // SAFETY: both lists end with a null pointer, and their strings outlive the call.
        checked(unsafe {
            libc::syscall(libc::SYS_execve, path, arguments, environment, FIRST_EXECUTION)
        })
    }
}
