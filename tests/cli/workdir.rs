//! What the tests share: a folder with files, and the `panga` command in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A folder in which a user keeps files and runs Panga.
pub struct Workdir(TempDir);

impl Workdir {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let dir = Self(TempDir::new().unwrap());
        for (name, content) in files {
            fs::create_dir_all(dir.path(name).parent().unwrap()).unwrap();
            fs::write(dir.path(name), content).unwrap();
        }
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Adds a shell script that can be run.
    pub fn script(&self, name: &str, body: &str) {
        fs::write(self.path(name), format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn report(&self, folder: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("{folder}/report.json"))).unwrap()
    }

    /// Runs the report's command in a copy of an output folder, once all else is gone. Returns what
    /// it prints.
    #[track_caller]
    pub fn reproduce(self, folder: &str) -> String {
        let (elsewhere, report) = (Self::with(&[]), self.report(folder));
        fs::rename(self.path(folder), elsewhere.path("moved")).unwrap();
        drop(self);
        let mut shell = Command::new("sh");
        shell.args(["-c", report["reproduce"].as_str().unwrap()]).env("TMPDIR", elsewhere.path(""));
        let output = shell.current_dir(elsewhere.path("moved")).output().unwrap();
        assert!(output.status.success(), "{}: {output:?}", report["reproduce"]);
        String::from_utf8(output.stdout).unwrap()
    }

    /// The paths of all that lies below a folder, in order.
    pub fn tree(&self, folder: &str) -> Vec<String> {
        let mut find = Command::new("find");
        let found =
            find.args([".", "-mindepth", "1"]).current_dir(self.path(folder)).output().unwrap();
        let mut paths = Vec::from_iter(
            str::from_utf8(&found.stdout).unwrap().lines().map(|line| line[2..].into()),
        );
        paths.sort();
        paths
    }

    /// `arguments` are split as by a shell.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_panga"));
        command.args(shlex::split(arguments).unwrap()).env_remove("PANGA_BROKER");
        command.current_dir(self.0.path());
        command
    }

    /// All that Panga prints, as `Ok` if it succeeds.
    pub fn panga(&self, arguments: &str) -> Result<String, String> {
        let output = self.command(arguments).output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        if output.status.success() { Ok(printed) } else { Err(printed) }
    }

    /// A folder with the PDDL example: `domain.pddl`, `problem.pddl` and `planner.sh`.
    pub fn with_example() -> Self {
        let dir = Self::with(&[]);
        for name in ["domain.pddl", "problem.pddl", "planner.sh"] {
            fs::copy(Path::new(ROOT).join("examples/pddl").join(name), dir.path(name)).unwrap();
        }
        dir
    }

    /// A folder with the numbers from 1 to `count`, one a line, in `in.txt`.
    pub fn with_lines(count: usize) -> Self {
        Self::with(&[("in.txt", &String::from_iter((1..=count).map(|line| format!("{line}\n"))))])
    }
}

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Something that `scripts/install-test-tools` installs, as a word for a shell.
pub fn tool(path: &str) -> String {
    let path = format!("{ROOT}/target/test-tools/{path}");
    assert!(Path::new(&path).exists(), "{path} is missing: run scripts/test");
    shlex::try_quote(&path).unwrap().into()
}

#[track_caller]
pub fn assert_mentions(printed: &str, parts: &[&str]) {
    for part in parts {
        assert!(printed.contains(part), "`{part}` is missing from:\n{printed}");
    }
}
