//! Answers the system calls that the filter refers to the supervisor, for one command.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::attributes::Change;
use super::caller::{self, Answer, Caller};
use super::calls::Call;
use super::confinement::{Confinement, abi};
use super::file_call::{Action, FileCall, Name, socket_name};
use super::reads;
use super::resolve::{is_within, pinned};
use super::targets::{kill, within_job};
use super::writes::Writes;

pub struct Guard<'a> {
    requests: OwnedFd,
    /// Whether a process is left that could make a call.
    is_needed: bool,
    confinement: &'a Confinement,
    writes: &'a mut Writes,
}

impl<'a> Guard<'a> {
    pub fn new(requests: OwnedFd, confinement: &'a Confinement, writes: &'a mut Writes) -> Self {
        caller::share_processor(requests.as_fd());
        Self { requests, is_needed: true, confinement, writes }
    }

    /// Readable when a call waits for its answer.
    pub fn requests(&self) -> Option<BorrowedFd<'_>> {
        self.is_needed.then(|| self.requests.as_fd())
    }

    /// The room taken by what the job has written outside its folder, and will be thrown away.
    pub fn discarded_bytes(&self) -> u64 {
        self.writes.discarded_bytes()
    }

    /// Whether there is no point in letting the command go on, as its verdict will not be used.
    pub fn has_given_up(&self) -> bool {
        self.writes.findings.ends_attempt()
    }

    pub fn answer(&mut self) {
        // When the last process ends the descriptor hangs up, and older kernels would then let a
        // receiver wait for ever.
        let mut state = [PollFd::new(&self.requests, PollFlags::IN)];
        let _ = poll(&mut state, Some(&Timespec::default()));
        self.is_needed = !state[0].revents().contains(PollFlags::HUP);
        if state[0].revents().contains(PollFlags::IN)
            && let Ok(caller) = Caller::receive(self.requests.as_fd())
        {
            let answer = decide(&caller, self.confinement, self.writes);
            // Otherwise the caller waits until it is killed, and never acts on a failure.
            if !self.has_given_up() {
                caller.answer(answer);
            }
        }
    }
}

fn decide(
    caller: &Caller,
    confinement: &Confinement,
    writes: &mut Writes,
) -> Result<Answer, Errno> {
    let call = caller.call().ok_or(Errno::NOSYS)?;
    match call {
        Call::Kill => return kill(caller, confinement.abi >= abi::SHIELDED_CALLERS),
        Call::SignalThread | Call::Adjust => return within_job(caller.int(0)),
        Call::SetPriority | Call::SetIoPriority => return within_job(caller.int(1)),
        Call::Connect => {
            let socket = caller.locate(&socket_name(caller)?)?;
            return is_writable(&socket, writes).then_some(Answer::Proceed).ok_or(Errno::ACCESS);
        }
        _ => {}
    }
    let on_pool = writes.reach.on_pool;
    let file_call = match FileCall::decode(call, caller) {
        Ok(file_call) => file_call,
        // Landlock does not cover these, so a stranger's job must not get past unseen.
        Err(error) if on_pool && Call::CHANGES.contains(&call) => return Err(error),
        Err(_) => return Ok(Answer::Proceed),
    };
    if let Some(answer) = writes.answer(caller, &file_call)? {
        return Ok(answer);
    }
    match file_call.action {
        Action::Change(change) => change_attributes(caller, &file_call.file, change, writes),
        Action::Open(flags, _) if confinement.hides_processes() && !file_call.action.writes() => {
            reads::open(caller, &file_call.file, flags, &writes.reach)
        }
        _ => Ok(Answer::Proceed),
    }
}

fn is_writable(file: &OwnedFd, writes: &Writes) -> bool {
    // A path can be too long to tell. The user's own command is then let through.
    let path = pinned(file).read_link();
    path.map_or(!writes.reach.on_pool, |path| is_within(&path, &writes.writable))
}

/// A job may change a file's attributes where it may write.
fn change_attributes(
    caller: &Caller,
    name: &Name,
    change: Change,
    writes: &Writes,
) -> Result<Answer, Errno> {
    let on_pool = writes.reach.on_pool;
    let file = match caller.locate(name) {
        // The user's own command goes ahead where the system keeps the supervisor from looking.
        Err(Errno::PERM) if !on_pool => return Ok(Answer::Proceed),
        file => file?,
    };
    if !is_writable(&file, writes) {
        // `touch /dev/null` is no reason to fail.
        let is_null = pinned(&file).read_link().is_ok_and(|path| path == *"/dev/null");
        let is_touch = matches!(change, Change::Times(..));
        return if is_null && is_touch { Ok(Answer::Done(0)) } else { Err(Errno::PERM) };
    }
    match on_pool {
        // A stranger's job could swap the path after this check, so the supervisor acts for it.
        true => change.apply(caller, &file).map(|()| Answer::Done(0)),
        false => Ok(Answer::Proceed),
    }
}
