//! A plug-in's process. Threads do its reading and writing, so that no wait is without an end.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::Settings;
use super::protocol::Request;
use crate::Fault;

/// Leads the plug-in's process group, and kills it when its own input closes. That happens however
/// Panga ends, even by SIGKILL.
const WATCHDOG: &str = "read -r _; kill -KILL 0";
/// How soon a request to stop is noticed.
const PATIENCE: Duration = Duration::from_millis(50);
/// How long a plug-in has to end by itself, once its input or output is closed.
const GRACE: Duration = Duration::from_millis(500);
const LONGEST_LINE: u64 = 1 << 30;

pub struct Process {
    child: Child,
    watchdog: Child,
    requests: Option<Sender<Vec<u8>>>,
    lines: Receiver<Vec<u8>>,
}

impl Process {
    pub fn start(command: &str, folder: &Path) -> io::Result<Self> {
        let watchdog =
            shell(WATCHDOG).process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = watchdog.id().cast_signed();
        let mut child = shell(command)
            .current_dir(folder)
            .process_group(group)
            .stdout(Stdio::piped())
            .spawn()?;
        let mut input = child.stdin.take().expect("it is piped");
        let mut output = BufReader::new(child.stdout.take().expect("it is piped"));

        let (requests, outbox) = mpsc::channel::<Vec<u8>>();
        let (inbox, lines) = mpsc::sync_channel(0);
        let process = Self { child, watchdog, requests: Some(requests), lines };
        thread::Builder::new()
            .spawn(move || outbox.iter().try_for_each(|line| input.write_all(&line)))?;
        thread::Builder::new().spawn(move || {
            loop {
                let mut line = Vec::new();
                let read = output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
                if !matches!(read, Ok(1..)) || inbox.send(line).is_err() {
                    break;
                }
            }
        })?;
        Ok(process)
    }

    /// A process that no longer reads is noticed when its answer is missed.
    pub fn send(&self, request: &Request) {
        let mut line = serde_json::to_vec(request).expect("all keys are strings");
        line.push(b'\n');
        let _ = self.requests.as_ref().map(|requests| requests.send(line));
    }

    /// The next line that is not blank.
    pub fn receive(&mut self, settings: &Settings) -> Result<Vec<u8>, Fault> {
        let asked = Instant::now();
        while !settings.stop.load(Ordering::Relaxed) {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) if !line.trim_ascii().is_empty() => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => return Err(self.crash()),
                // A child of the plug-in may keep the pipe open.
                Err(_) if asked.elapsed() > GRACE && self.has_ended() => return Err(self.crash()),
                _ if asked.elapsed() > settings.timeout => {
                    return Err(Fault::Hung(settings.timeout));
                }
                _ => {}
            }
        }
        Err(Fault::Interrupted)
    }

    /// The shell's reason for not running the command at all.
    pub fn was_not_run(&mut self) -> Option<io::Error> {
        match self.child.try_wait().ok()??.code()? {
            126 => Some(io::ErrorKind::PermissionDenied.into()),
            127 => Some(io::Error::new(io::ErrorKind::NotFound, "there is no such program")),
            _ => None,
        }
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn let_end(&mut self) {
        self.requests = None;
        let deadline = Instant::now() + GRACE;
        while !self.has_ended() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
    }

    fn crash(&mut self) -> Fault {
        self.let_end();
        Fault::Crashed(match self.child.try_wait() {
            Ok(Some(status)) => format!("it ended with {status}"),
            _ => "it closed its standard output".into(),
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.let_end();
        // Waiting closes the watchdog's input. The plug-in itself may have left the group.
        let _ = self.watchdog.wait();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// It does not get Panga's own variables, among which is the broker's password.
fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(script).stdin(Stdio::piped());
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"PANGA_") {
            shell.env_remove(name);
        }
    }
    shell
}
