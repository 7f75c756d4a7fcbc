//! Runs one command of a job: starts it, watches it, and kills the processes that it leaves.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use panga_proto::{Ending, Refusal, Resource, Stream, Usage};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::conditions::Conditions;
use super::meter::Meter;
use super::output::Capture;
use super::processes::Snapshot;
use super::program::Program;
use crate::ipc::{self, Request, Setup, Start};
use crate::os::{self, Guard, Host, Reaped, Writes};
use crate::refusal;

/// How long a process may take to die. If one hangs in the kernel, the supervisor exits.
const KILL_TIMEOUT: Duration = Duration::from_secs(60);

/// What all commands of a job have in common.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub host: &'a Host,
    pub setup: &'a Setup,
    pub start: &'a Start,
    pub candidate_bytes: u64,
}

pub struct Running<'a> {
    host: &'a Host,
    start: &'a Start,
    conditions: &'a mut Conditions,
    main: Pid,
    guard: Option<Guard<'a>>,
    captures: [Capture; 2],
    meter: Meter<'a>,
    reaped: Reaped,
}

pub struct Finished {
    pub ending: Ending,
    pub usage: Usage,
    pub captures: [Capture; 2],
}

/// Why the supervisor stops watching.
enum Stop {
    Ended,
    Exceeded(Resource),
    Cancelled,
}

impl<'a> Running<'a> {
    pub fn launch(
        Context { host, setup, start, candidate_bytes }: Context<'a>,
        command: &[OsString],
        conditions: &'a mut Conditions,
        stdin: File,
        writes: &'a mut Writes,
    ) -> Result<Self, Refusal> {
        let program = Program::find(command, setup, &start.folder)?;
        conditions.restart();
        let cannot = |error| refusal!("cannot set up the command's output: {error}");
        let capture = |stream| Capture::new(stream, start.kept_output, &setup.evaluator);
        let (stdout, stdout_end) = capture(Stream::Stdout).map_err(cannot)?;
        let (stderr, stderr_end) = capture(Stream::Stderr).map_err(cannot)?;

        let meter = Meter::start(&start.limits, &start.folder, candidate_bytes);
        let streams = [stdin.into(), stdout_end.into(), stderr_end.into()];
        let (main, guard) = host.spawn(&program, streams, setup, writes)?;
        let (captures, reaped) = ([stdout, stderr], Reaped::default());
        Ok(Self { host, start, conditions, main, guard, captures, meter, reaped })
    }

    /// There is no result if the job is cancelled.
    pub fn wait(mut self, socket: &UnixStream) -> io::Result<Option<Finished>> {
        let stop = self.watch(socket);
        let usage = self.meter.stop(self.main.as_raw_pid());
        kill_all(self.host, self.main, &mut self.reaped)?;
        // A signal to the whole service may have reached the command first.
        if self.host.was_told_to_end() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let ending = match (stop?, self.reaped.main_status) {
            (Stop::Cancelled, _) => return Ok(None),
            (Stop::Exceeded(resource), _) => Ending::Exceeded(resource),
            (Stop::Ended, status) => match status.signal() {
                Some(signal) => Ending::Signalled(signal),
                None => Ending::Exited(status.code().unwrap_or_default()),
            },
        };
        for capture in &mut self.captures {
            while capture.printed <= self.start.limits.output && capture.read(self.conditions) {}
        }
        let usage = usage(&self.reaped, Capture::total(&self.captures));
        Ok(Some(Finished { ending, usage, captures: self.captures }))
    }

    fn watch(&mut self, socket: &UnixStream) -> io::Result<Stop> {
        loop {
            let [stdout, stderr] = self.captures.each_ref().map(|c| c.pipe.as_ref());
            let sources = [
                Some(socket.as_fd()),
                self.host.signals(),
                self.guard.as_ref().and_then(Guard::requests),
                stdout.map(AsFd::as_fd),
                stderr.map(AsFd::as_fd),
            ];
            let [order, signal, request, stdout, stderr] =
                wait_for(sources, self.meter.until_next_sample())?;

            for (capture, is_ready) in self.captures.iter_mut().zip([stdout, stderr]) {
                if is_ready {
                    capture.read(self.conditions);
                }
            }
            if Capture::total(&self.captures) > self.start.limits.output {
                return Ok(Stop::Exceeded(Resource::Output));
            }
            if order {
                match ipc::receive(socket) {
                    Ok(Request::Cancel(folder)) if folder != self.start.folder => {}
                    _ => return Ok(Stop::Cancelled),
                }
            }
            if let Some(guard) = self.guard.as_mut().filter(|_| request) {
                guard.answer();
                if guard.has_given_up() {
                    return Ok(Stop::Cancelled);
                }
            }
            if (signal || self.host.signals().is_none())
                && (self.host.was_told_to_end() || self.reaped.reap_until(self.main))
            {
                return Ok(Stop::Ended);
            }
            if self.meter.until_next_sample().is_zero()
                && let Some(resource) = self.meter.sample(&self.reaped, self.guard.as_ref())
            {
                return Ok(Stop::Exceeded(resource));
            }
        }
    }
}

/// Waits until one of `sources` has something to read or has ended, and tells which.
fn wait_for<const N: usize>(
    sources: [Option<std::os::fd::BorrowedFd>; N],
    timeout: Duration,
) -> io::Result<[bool; N]> {
    let mut polled: Vec<_> =
        sources.iter().flatten().map(|source| PollFd::new(source, PollFlags::IN)).collect();
    let timeout = timeout.min(os::LONGEST_WAIT).try_into().map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
    let mut events = polled.iter().map(PollFd::revents);
    Ok(sources.map(|source| source.and_then(|_| events.next()).is_some_and(|e| !e.is_empty())))
}

/// Returns once the supervisor has no child left, and so no descendant.
fn kill_all(host: &Host, main: Pid, reaped: &mut Reaped) -> io::Result<()> {
    // The main process is not reaped yet, so its number cannot have gone to another.
    let _ = kill_process_group(main, Signal::KILL);
    let _ = kill_process(main, Signal::KILL);
    let began = Instant::now();
    while reaped.reap_all(main) {
        if began.elapsed() > KILL_TIMEOUT {
            return Err(io::ErrorKind::TimedOut.into());
        }
        for process in Snapshot::take().processes {
            let _ = Pid::from_raw(process.id).map(|id| kill_process(id, Signal::KILL));
            // A group is killed in one step, however fast its members fork.
            if process.group != std::process::id() as i32 && process.group > 1 {
                let _ = Pid::from_raw(process.group).map(|id| kill_process_group(id, Signal::KILL));
            }
        }
        wait_for([host.signals()], Duration::from_millis(10))?;
        host.was_told_to_end();
    }
    Ok(())
}
