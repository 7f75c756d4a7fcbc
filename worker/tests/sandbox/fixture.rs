//! Slots whose outcomes a test can wait for, and short ways to write jobs.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use panga_proto::{Condition, Ending, Evaluation, Evaluator, Job, Limits, Step};
use panga_worker::{Outcome, Policy, Sandbox, Site, Slots};

/// Far longer than anything here should take.
pub const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Fixture {
    pub slots: Slots,
    outcomes: mpsc::Receiver<(u64, Outcome)>,
    pub shipped: Vec<PathBuf>,
}

pub fn pool() -> Site {
    Site::Pool { readable: vec![], writable: vec![], network: false }
}

impl Fixture {
    pub fn local() -> Self {
        Self::at(Site::Local)
    }

    pub fn at(site: Site) -> Self {
        Self::new(Policy { site, sandbox: Sandbox::Auto }, u32::MAX)
    }

    pub fn new(policy: Policy, abi: u32) -> Self {
        let (sender, outcomes) = mpsc::channel();
        let report = move |ticket, outcome| drop(sender.send((ticket, outcome)));
        let slots = Slots::with_landlock_abi(policy, abi, report).unwrap();
        Self { slots, outcomes, shipped: vec![] }
    }

    pub fn start(&self, ticket: u64, job: Job) {
        self.slots.start(ticket, job, &self.shipped);
    }

    pub fn next(&self) -> (u64, Outcome) {
        self.outcomes.recv_timeout(TIMEOUT).unwrap()
    }

    #[track_caller]
    pub fn run(&self, job: Job) -> Evaluation {
        self.start(0, job);
        evaluation(self.next().1)
    }

    /// What a job that must succeed prints.
    #[track_caller]
    pub fn output(&self, job: Job) -> String {
        let run = self.run(job);
        let (stdout, stderr) = (text(&run.steps[0].stdout.head), text(&run.steps[0].stderr.head));
        assert_eq!(run.steps[0].ending, Ending::Exited(0), "{stdout}{stderr}");
        stdout
    }

    #[track_caller]
    pub fn assert_refused(&self, job: Job, words: &[&str]) {
        self.start(0, job);
        match self.next().1 {
            Outcome::Refused(refusal) => {
                assert!(words.iter().all(|word| refusal.cause.contains(word)), "{refusal}");
            }
            other => panic!("not refused: {other:?}"),
        }
    }
}

#[track_caller]
pub fn evaluation(outcome: Outcome) -> Evaluation {
    match outcome {
        Outcome::Evaluated(evaluation) => evaluation,
        other => panic!("not evaluated: {other:?}"),
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A job on one file, `input`, that is present when it exits with 0.
pub fn command(words: &[&str]) -> Job {
    let evaluator = Evaluator {
        steps: vec![Step::new(
            words.iter().map(Into::into).collect(),
            vec![Condition::ExitCode(0)],
        )],
        files: vec!["input".into()],
        env: vec![("PATH".into(), "/usr/bin:/bin".into())],
        ..Evaluator::default()
    };
    let limits = Limits {
        wall_time: Some(TIMEOUT),
        unloaded_time: None,
        cpu_time: None,
        memory: 1 << 30,
        processes: 500,
        disk: 256 << 20,
        output: 256 << 20,
    };
    let files = vec!["candidate\n".into()];
    Job { evaluator: Arc::new(evaluator), files, limits, kept_output: 64 << 10 }
}

pub fn shell(script: &str) -> Job {
    command(&["sh", "-c", script])
}

pub fn python(script: &str) -> Job {
    command(&["python3", "-c", script])
}

pub trait Change {
    fn with(self, change: impl FnOnce(&mut Evaluator)) -> Self;
    fn within(self, change: impl FnOnce(&mut Limits)) -> Self;
    /// Sets `$OUT` to `folder`.
    fn with_out(self, folder: &Path) -> Self;
    /// Sets `$OUT` to `folder`, and asks to write there.
    fn with_writable_out(self, folder: &Path) -> Self;
}

impl Change for Job {
    fn with(mut self, change: impl FnOnce(&mut Evaluator)) -> Self {
        change(Arc::make_mut(&mut self.evaluator));
        self
    }

    fn within(mut self, change: impl FnOnce(&mut Limits)) -> Self {
        change(&mut self.limits);
        self
    }

    fn with_out(self, folder: &Path) -> Self {
        self.with(|evaluator| evaluator.env.push(("OUT".into(), folder.into())))
    }

    fn with_writable_out(self, folder: &Path) -> Self {
        self.with_out(folder).with(|evaluator| evaluator.writable.push(folder.into()))
    }
}

/// A folder like the user's own. The sandbox treats those in `/tmp` differently.
pub fn project_folder() -> tempfile::TempDir {
    tempfile::tempdir_in("/var/tmp").unwrap()
}

pub fn write_program(path: &Path, contents: &str) {
    fs::write(path, contents).unwrap();
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < TIMEOUT, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The words of the line that a job is going to write to `file`.
pub fn wait_for_words(file: &Path) -> Vec<String> {
    let read = || fs::read_to_string(file).unwrap_or_default();
    wait_until(|| read().ends_with('\n'));
    read().split_whitespace().map(Into::into).collect()
}

pub fn is_alive(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// This test program, set to run only `test`, in which `child_folder()` is then `Some(folder)`.
pub fn as_other_process(test: &str, folder: &Path) -> std::process::Command {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test]).env("SANDBOX_TEST_FOLDER", folder);
    command
}

pub fn child_folder() -> Option<PathBuf> {
    std::env::var_os("SANDBOX_TEST_FOLDER").map(Into::into)
}

#[track_caller]
pub fn assert_passes(command: &mut std::process::Command) {
    let output = command.output().unwrap();
    let report = text(&output.stdout) + &text(&output.stderr);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}
