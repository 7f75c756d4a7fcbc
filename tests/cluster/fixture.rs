//! One test's pool and folder, and the commands that a user would type there.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::broker::{self, SHARED};
use crate::process::{Process, eventually};

/// Needs three lines, and is not monotone, so that the result depends on the order of commits.
pub const BEHAVIOUR: &str = r#"
    [ "$(grep -cE '^line (7|23|41) ' "$1")" = 3 ] && [ $(($(wc -l < "$1") % 4)) != 3 ]"#;

/// Notes the call, and blocks until [`Fixture::open_gate`].
pub const GATE: &str = r#"
    echo >> "$NOTES/waiting"
    until [ -e "$NOTES/go" ]; do sleep 0.1; done"#;

pub struct Fixture {
    folder: TempDir,
    pub port: u16,
    pub pool: String,
}

impl Fixture {
    pub fn new() -> Self {
        Self::at(SHARED.port)
    }

    /// Has a file `input`, and a script `check` with [`BEHAVIOUR`].
    pub fn at(port: u16) -> Self {
        let pool = format!("test-{:08x}", rand::random::<u32>());
        let fixture = Self { folder: tempfile::tempdir().unwrap(), port, pool };
        for folder in ["notes", "logs", "tmp"] {
            fs::create_dir(fixture.path(folder)).unwrap();
        }
        fixture.write_input(60, 0);
        fixture.script("check", &[BEHAVIOUR]);
        fixture
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Numbered lines, each with so many words that do not compress.
    pub fn write_input(&self, lines: u64, words: u64) {
        let word = |index: u64| format!("{:x}", index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let line =
            |n| format!("line {n} {}\n", String::from_iter((n * words..(n + 1) * words).map(word)));
        self.write("input", String::from_iter((0..lines).map(line)));
    }

    /// A shell script, in which `$NOTES` is a folder that it shares with the test.
    pub fn script(&self, name: &str, parts: &[&str]) {
        let notes = self.path("notes");
        self.write(name, format!("#!/bin/sh\nNOTES={}\n{}\n", notes.display(), parts.join("\n")));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// How many lines scripts have added to this note.
    pub fn count(&self, note: &str) -> usize {
        fs::read_to_string(self.path("notes").join(note)).map_or(0, |text| text.lines().count())
    }

    #[track_caller]
    pub fn wait_at_gate(&self, calls: usize) {
        eventually("calls at the gate", || (self.count("waiting") >= calls).then_some(()));
    }

    pub fn open_gate(&self) {
        self.write("notes/go", "");
    }

    /// `panga` with these arguments, split as a shell would, and the pool in its environment.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_panga"));
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.folder);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("TMPDIR", self.path("tmp"));
        command.env("PANGA_BROKER", broker::url(self.port)).env("PANGA_POOL", &self.pool);
        command
    }

    pub fn start(&self, command: &mut Command) -> Process {
        Process::start(command, &self.path(&format!("logs/{:08x}", rand::random::<u32>())))
    }

    pub fn panga(&self, arguments: &str) -> Process {
        self.start(&mut self.command(arguments))
    }

    /// Reduces `input` by lines with `./check`, into `out`.
    pub fn reduce_command(&self, out: &str, options: &str) -> Command {
        let usual = "input --generators remove-lines --writable notes --exit-code 0";
        self.command(&format!("reduce {usual} --out {out} {options} -- ./check"))
    }

    pub fn reduce(&self, options: &str) -> Process {
        self.start(&mut self.reduce_command("out", options))
    }

    /// A run that never runs out of jobs, none of which shows the behaviour.
    pub fn endless_run(&self, options: &str, evaluator: &str) -> Process {
        self.write("long", String::from_iter((0..5000).map(|line| format!("{line}\n"))));
        self.panga(&format!(
            "reduce long --generators remove-lines --strategy first-choice --no-initial-check \
             --writable notes --exit-code 99 {options} -- {evaluator}"
        ))
    }

    /// Checks that `out` holds what one job on this machine makes of `input` with [`BEHAVIOUR`].
    #[track_caller]
    pub fn assert_local_result(&self) {
        self.script("check", &[BEHAVIOUR]);
        self.start(self.reduce_command("local", "--jobs 1").env_remove("PANGA_BROKER")).succeeds();
        let [pool, local] = ["out/input", "local/input"].map(|it| fs::read(self.path(it)).unwrap());
        assert!(pool == local, "the results differ");
        assert!(local.len() * 2 < fs::read(self.path("input")).unwrap().len());
    }

    /// The idle time ends a worker even if the tests are killed.
    pub fn worker_command(&self, options: &str) -> Command {
        self.command(&format!("worker --writable notes --idle-exit 5m {options}"))
    }

    pub fn worker(&self, options: &str) -> Process {
        self.join(&mut self.worker_command(options))
    }

    pub fn join(&self, worker: &mut Command) -> Process {
        let mut worker = self.start(worker);
        worker.wait_for("connected");
        worker
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.panga("status --json").succeeds()).unwrap()
    }

    #[track_caller]
    pub fn wait_for_status(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || Some(self.status()).filter(&holds))
    }
}

/// The option that makes a worker answer [`get`].
pub const METRICS: &str = "--metrics 127.0.0.1:0";

/// The worker's whole answer to a request for `page`.
pub fn get(worker: &Process, page: &str) -> String {
    let address = regex::Regex::new(r"serving metrics.*?(127\.0\.0\.1:\d+)").unwrap();
    let mut stream = TcpStream::connect(&address.captures(&worker.output()).unwrap()[1]).unwrap();
    write!(stream, "GET {page} HTTP/1.1\r\nHost: worker\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

pub fn metric(worker: &Process, name: &str) -> u64 {
    let (page, start) = (get(worker, "/metrics"), format!("panga_worker_{name} "));
    page.lines().find_map(|line| line.strip_prefix(&start)).unwrap().parse().unwrap()
}

/// A path among the programs that `scripts/test` installs.
pub fn tool(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/test-tools").join(path);
    path.canonicalize()
        .unwrap_or_else(|_| panic!("{} is missing: run scripts/test", path.display()))
}
