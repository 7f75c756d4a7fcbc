//! Systems other than Linux: a job is a process group with a time limit, and has no sandbox.

use std::ffi::{CString, OsStr};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use panga_proto::Refusal;
use rustix::process::Pid;
use serde::{Deserialize, Serialize};

use crate::Site;
use crate::ipc::{Setup, SlotSettings, Start};
use crate::supervisor::denials::{Discard, Findings};
use crate::supervisor::program::Program;

/// Nothing wakes the supervisor here when its command ends.
pub const LONGEST_WAIT: Duration = Duration::from_millis(5);

#[derive(Clone, Serialize, Deserialize)]
pub enum Confinement {}

impl Confinement {
    pub fn probe(_: &Site, _: u32) -> Result<Self, &'static str> {
        Err("that needs Linux, as do stopping a job for its memory or processes, \
             and finding processes that leave their group")
    }

    pub fn gaps(&self, _: &Path) -> Vec<String> {
        match *self {}
    }
}

pub fn system_paths() -> Vec<PathBuf> {
    Vec::new()
}

pub struct Writes;

impl Writes {
    pub fn finish(self) -> io::Result<Findings> {
        Ok(Findings::default())
    }
}

pub type Guard<'a> = NoGuard;

pub enum NoGuard {}

impl NoGuard {
    pub fn has_given_up(&self) -> bool {
        match *self {}
    }

    pub fn requests(&self) -> Option<BorrowedFd<'_>> {
        match *self {}
    }

    pub fn discarded_bytes(&self) -> u64 {
        match *self {}
    }

    pub fn answer(&mut self) {
        match *self {}
    }
}

pub struct Host;

impl Host {
    pub fn new(_: SlotSettings) -> io::Result<Self> {
        super::forbid_core_files()?;
        Ok(Self)
    }

    pub fn signals(&self) -> Option<BorrowedFd<'_>> {
        None
    }

    pub fn was_told_to_end(&self) -> bool {
        false
    }

    pub fn writes(&self, _: &Setup, _: &Start, _: &Discard) -> io::Result<Writes> {
        Ok(Writes)
    }

    pub fn spawn(
        &self,
        program: &Program,
        [stdin, stdout, stderr]: [OwnedFd; 3],
        _: &Setup,
        _: &mut Writes,
    ) -> Result<(Pid, Option<NoGuard>), Refusal> {
        let text = |text: &CString| OsStr::from_bytes(text.as_bytes()).to_owned();
        let variables = program.environment.iter().filter_map(|assignment| {
            let mut parts = assignment.as_bytes().splitn(2, |&byte| byte == b'=');
            Some((OsStr::from_bytes(parts.next()?), OsStr::from_bytes(parts.next()?)))
        });
        Command::new(text(&program.path))
            .arg0(text(&program.arguments[0]))
            .args(program.arguments[1..].iter().map(text))
            .env_clear()
            .envs(variables)
            .current_dir(&program.directory)
            .process_group(0)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(stderr)
            .spawn()
            .map(|child| (Pid::from_child(&child), None))
            .map_err(|error| program.explain(&error, false))
    }
}

pub fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// Tells that the command line and the environment cannot be hidden here.
pub fn hide_process() -> bool {
    false
}

pub fn forbids_execution(_: &Path) -> bool {
    false
}

pub fn kill_tagged(_: u64) {}
