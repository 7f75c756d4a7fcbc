//! Decides on referred calls that name a process: a job on a pool may reach only its own.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::caller::{Answer, Caller};
use crate::supervisor::processes::{Process, Snapshot};

/// How long a `kill` waits for its target to end.
const EXIT_TIMEOUT: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// Answers `kill`. A signal that arrives just as a call is referred makes it fail with `EINTR`,
/// and in `kill $a; kill $b` the `SIGCHLD` for `$a` does that to a shell. So if the waiting caller
/// is shielded from signals, the supervisor sends the signal and answers after the target's exit.
pub fn kill(caller: &Caller, is_shielded: bool) -> Result<Answer, Errno> {
    let target = caller.int(0);
    if target < 0 {
        return within_group(target.wrapping_neg());
    }
    let handle = Pid::from_raw(target).and_then(|id| pidfd_open(id, PidfdFlags::empty()).ok());
    within_job(target)?;
    let ending = [Signal::TERM, Signal::KILL, Signal::INT, Signal::HUP];
    let signal = ending.into_iter().find(|signal| signal.as_raw() == caller.int(1));
    match handle.zip(signal) {
        Some((handle, signal)) if is_shielded && !caller.belongs_to(target) => {
            pidfd_send_signal(&handle, signal)?;
            poll(&mut [PollFd::new(&handle, PollFlags::IN)], Some(&EXIT_TIMEOUT))?;
            Ok(Answer::Done(0))
        }
        _ => Ok(Answer::Proceed),
    }
}

/// Lets a call on a process or thread proceed if that descends from the supervisor.
pub fn within_job(target: i32) -> Result<Answer, Errno> {
    let mut parent = Process::read(target).ok_or(Errno::SRCH)?.parent;
    while parent != std::process::id() as i32 {
        parent = Process::read(parent).ok_or(Errno::PERM)?.parent;
    }
    Ok(Answer::Proceed)
}

/// A group that holds one of the job's processes holds no other process. The filter keeps the job
/// out of the supervisor's group, and all other processes are in other sessions.
fn within_group(group: i32) -> Result<Answer, Errno> {
    let is_own = Snapshot::take().processes.iter().any(|process| process.group == group);
    is_own.then_some(Answer::Proceed).ok_or(Errno::SRCH)
}
