//! Finds a job's processes after their supervisor has died. Each inherits the slot's tag as its
//! limit on file locks: Linux ignores that limit, and it survives `setsid` and `exec`.

use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};

use crate::supervisor::processes::{Process, numbered, read};

/// Tags this process and all that it starts. Where a lower limit is in force, the main process of
/// a job still dies with its supervisor.
pub fn take(tag: u64) {
    let _ = setrlimit(Resource::Locks, Rlimit { current: Some(tag), maximum: Some(tag) });
}

pub fn kill_tagged(tag: u64) {
    let tag = format!(" {tag} ");
    let is_tagged = |&id: &i32| {
        read(format!("/proc/{id}/limits")).is_some_and(|limits| limits.contains(&tag))
            && Process::read(id).is_some_and(|process| !process.has_ended())
    };
    // They are no children of this process, so there is nothing to wait on.
    for _ in 0..1000 {
        let tagged = numbered("/proc").into_iter().filter(is_tagged).filter_map(Pid::from_raw);
        if tagged.filter(|&id| kill_process(id, Signal::KILL).is_ok()).count() == 0 {
            return;
        }
        thread::sleep(Duration::from_millis(5));
    }
}
