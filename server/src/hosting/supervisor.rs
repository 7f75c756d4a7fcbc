//! The thread that starts a run's process, follows it, and starts it again if it is killed.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use panga_proto::message::RunInfo;

use super::Runs;
use super::process::{HOST_RUN, Order, Start, Update, write_line};
use crate::{RunId, RunState, lock};

/// A run fails if its process dies this many times in a row, each time within [`STABLE_TIME`].
const MOST_CRASHES: u32 = 3;
const STABLE_TIME: Duration = Duration::from_secs(600);
const RESTART_PAUSE: Duration = Duration::from_secs(1);
/// The only variables that a run's process gets. They say where the system's certificates are.
const PASSED_ON: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];
/// What the process has said on standard error, which only a crash makes it do.
const ERRORS: &str = "stderr";

pub(super) enum Input {
    Update(Update),
    /// The process has closed its output.
    Closed,
    Stop,
    /// Keep the output folder as it is, and say so on this channel.
    Pause(mpsc::Sender<Pause>),
}

/// The run goes on when this is dropped.
pub(super) struct Pause {
    _held: mpsc::Sender<()>,
}

pub(super) fn start(runs: &Arc<Runs>, id: RunId) -> mpsc::Sender<Input> {
    let (sender, inputs) = mpsc::channel();
    let supervisor = Supervisor { runs: runs.clone(), id, sender: sender.clone(), inputs };
    thread::spawn(move || supervisor.run());
    sender
}

struct Supervisor {
    runs: Arc<Runs>,
    id: RunId,
    sender: mpsc::Sender<Input>,
    inputs: mpsc::Receiver<Input>,
}

impl Supervisor {
    fn run(self) {
        let (id, mut crashes) = (self.id, 0);
        let (state, error) = loop {
            let started = Instant::now();
            let error = match self.attempt() {
                Ok(ending) => break ending,
                Err(_) if self.is_stopping() => break (RunState::Cancelled, None),
                Err(error) => error,
            };
            tracing::warn!(%id, %error, "a run's process has died");
            crashes = if started.elapsed() < STABLE_TIME { crashes + 1 } else { 1 };
            if crashes == MOST_CRASHES {
                let error =
                    format!("the run's process on the server died {crashes} times: {error}");
                break (RunState::Failed, Some(error));
            }
            thread::sleep(RESTART_PAUSE);
        };
        tracing::info!(%id, state = state.name(), "a run has ended");
        let data = &self.runs.data;
        // All in one step, so that nobody sees an ended run whose variables are still there. If the
        // record cannot be stored, the submission stays, and the next server ends the run again.
        let mut table = lock(&self.runs.table);
        let Some(entry) = table.get_mut(&id) else { return };
        let reason = entry.record.error.take().filter(|_| state == RunState::Cancelled);
        (entry.record.state, entry.record.error) = (state, reason.or(error));
        (entry.record.ended, entry.supervisor) = (Some(SystemTime::now()), None);
        if let Err(error) = data.save(&entry.record).and_then(|()| data.delete_submission(id)) {
            tracing::error!(%id, %error, "cannot store a run's record");
        }
        entry.bytes = data.bytes(id);
    }

    fn is_stopping(&self) -> bool {
        lock(&self.runs.table).get(&self.id).is_none_or(|entry| entry.record.error.is_some())
    }

    /// Follows one process to its end.
    fn attempt(&self) -> io::Result<(RunState, Option<String>)> {
        let (mut child, mut orders) = self.spawn()?;
        // An order to a process that has died is lost, and its death is noticed below.
        let mut order = |order: Order| drop(write_line(&mut orders, &order));
        if self.is_stopping() {
            order(Order::Stop);
        }
        let (mut ending, mut waiting) = (None, Vec::new());
        for input in &self.inputs {
            match input {
                Input::Update(Update::Progress(progress)) => {
                    lock(&self.runs.table)
                        .entry(self.id)
                        .and_modify(|it| it.record.progress = progress);
                }
                Input::Update(Update::Paused) => {
                    grant_pauses(&mut waiting);
                    order(Order::Resume);
                }
                Input::Update(Update::Ended(state, error)) => ending = Some((state, error)),
                Input::Closed => break,
                Input::Stop => order(Order::Stop),
                Input::Pause(user) => {
                    if waiting.is_empty() {
                        order(Order::Pause);
                    }
                    waiting.push(user);
                }
            }
        }
        let status = child.wait();
        grant_pauses(&mut waiting);
        let errors = fs::read(self.runs.data.run(self.id).join(ERRORS)).unwrap_or_default();
        let cause = format!("{}\n{}", status?, String::from_utf8_lossy(&errors));
        ending.ok_or(io::Error::other(cause.trim_end()))
    }

    fn spawn(&self) -> io::Result<(Child, ChildStdin)> {
        let Self { runs, id, .. } = self;
        let folder = runs.data.run(*id);
        let record = lock(&runs.table).get(id).map(|entry| entry.record.clone());
        let record = record.ok_or(io::ErrorKind::NotFound)?;
        let mut command = Command::new(&runs.program);
        command.arg(HOST_RUN).env_clear().env("TMPDIR", &folder);
        command.envs(std::env::vars_os().filter(|(name, _)| PASSED_ON.iter().any(|it| name == it)));
        // Ctrl-C in the server's terminal is for the server alone.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(File::create(folder.join(ERRORS))?).spawn()?;
        let (mut orders, updates) =
            child.stdin.take().zip(child.stdout.take()).expect("both are pipes");

        let sender = self.sender.clone();
        thread::spawn(move || {
            for line in BufReader::new(updates).lines().map_while(Result::ok) {
                let _ =
                    serde_json::from_str(&line).map(|it| sender.send(Input::Update(it)).is_ok());
            }
            let _ = sender.send(Input::Closed);
        });
        let (age, submission) = (record.age(), Some(id.to_string()));
        let (owner, input) = (record.owner, record.input);
        let info = RunInfo { owner, input, submission, age, ..RunInfo::default() };
        let start = Start { folder: folder.into(), broker: runs.broker.clone(), info };
        let _ = write_line(&mut orders, &start);
        Ok((child, orders))
    }
}

/// Returns when all who were waiting are done with the folder.
fn grant_pauses(waiting: &mut Vec<mpsc::Sender<Pause>>) {
    let (held, released) = mpsc::channel();
    for user in waiting.drain(..) {
        let _ = user.send(Pause { _held: held.clone() });
    }
    drop(held);
    let _ = released.recv();
}
