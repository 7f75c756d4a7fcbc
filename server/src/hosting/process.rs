//! The process of one hosted run. It takes orders on its standard input and reports on its standard
//! output, a line of JSON each, and ends when the server does.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use panga_engine::config::{BrokerConfig, SessionConfig, UserPath};
use panga_engine::output::commit_sizes;
use panga_engine::{Event, HostedRun, Listener};
use panga_proto::message::RunInfo;
use serde::{Deserialize, Serialize};

use crate::record::extend_curve;
use crate::{Progress, RunLog, RunState, data};

/// The subcommand of this program that has to call [`host_run`].
pub const HOST_RUN: &str = "host-run";

const UPDATE_INTERVAL: Duration = Duration::from_millis(250);
/// How long a run may take to stop in good order. Its folder survives an exit at any moment.
const GRACE: Duration = Duration::from_secs(5);

/// The first line from the server.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub folder: UserPath,
    pub broker: BrokerConfig,
    pub info: RunInfo,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Stop,
    /// Leave the output folder as it is until [`Order::Resume`].
    Pause,
    Resume,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Update {
    Progress(Progress),
    Paused,
    /// With the error, if any.
    Ended(RunState, Option<String>),
}

pub(super) fn write_line(mut pipe: impl Write, value: &impl Serialize) -> io::Result<()> {
    pipe.write_all(&[serde_json::to_vec(value)?, b"\n".into()].concat())
}

/// Runs the run that the server names. `display` makes the listener that writes its log.
pub fn host_run<L: Listener>(display: impl FnOnce(&SessionConfig, RunLog) -> L) -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Start { folder, broker, info } = serde_json::from_str(&line)?;
    let broker = broker.read().map_err(io::Error::other)?;
    std::env::set_current_dir(&*folder)?;
    confine(&folder).map_err(io::Error::other)?;
    let stop = Arc::<AtomicBool>::default();
    let orders = listen(stop.clone());
    // The process of a server that was killed may still be winding down.
    let lock = File::create("lock")?;
    lock.lock()?;

    let log = RunLog::open(data::LOG.as_ref()).map_err(io::Error::other)?;
    let files = (0..).map(|number| data::submitted_file("".as_ref(), number));
    let files = Vec::from_iter(files.take_while(|file| file.exists()));
    let ended = HostedRun::load(&files, &broker).and_then(|run| {
        let display = display(&run.config().session, log);
        let mut reporter = Reporter {
            display,
            orders,
            progress: Progress::default(),
            sent: Instant::now(),
            is_orphan: false,
        };
        let ended = run.run(data::OUTPUT.as_ref(), info, stop, &mut reporter);
        reporter.send();
        ended
    });
    let ending = match ended {
        Ok(_) => Update::Ended(RunState::Finished, None),
        Err(error) if error.is_stop() => {
            Update::Ended(RunState::Cancelled, Some(error.to_string()))
        }
        Err(error) => Update::Ended(RunState::Failed, Some(error.to_string())),
    };
    write_line(io::stdout(), &ending)
}

/// A hosted run starts no program and writes only to its folder. This has the kernel see to that too.
#[cfg(target_os = "linux")]
fn confine(folder: &Path) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
        RulesetCreatedAttr,
    };
    // The first version of Landlock forbids every rename between folders, so it is of no use here.
    let write = AccessFs::from_write(ABI::V2);
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::SoftRequirement);
    let ruleset = ruleset.handle_access(write | AccessFs::Execute)?.create()?;
    ruleset.add_rule(PathBeneath::new(PathFd::new(folder)?, write))?.restrict_self()?;
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn confine(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Carries out a stop at once, even amid a long step, and passes the other orders on.
fn listen(stop: Arc<AtomicBool>) -> mpsc::Receiver<Order> {
    let (sender, orders) = mpsc::channel();
    let wind_down = move || {
        stop.store(true, Ordering::Relaxed);
        thread::spawn(|| {
            thread::sleep(GRACE);
            std::process::exit(1)
        });
    };
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            match serde_json::from_str(&line) {
                Ok(Order::Stop) | Err(_) => wind_down(),
                Ok(order) => drop(sender.send(order)),
            }
        }
        drop(sender);
        wind_down();
    });
    orders
}

/// Tells the server how far the run is.
struct Reporter<L> {
    display: L,
    orders: mpsc::Receiver<Order>,
    progress: Progress,
    sent: Instant,
    /// Whether the server has gone. The next goes on with the run, so the log shows no end.
    is_orphan: bool,
}

impl<L> Reporter<L> {
    fn send(&mut self) {
        self.sent = Instant::now();
        let _ = write_line(io::stdout(), &Update::Progress(self.progress.clone()));
    }

    fn note_size(&mut self, seconds: f64, size: u64) {
        self.progress.size = size;
        extend_curve(&mut self.progress.curve, (seconds, size));
    }
}

impl<L: Listener> Listener for Reporter<L> {
    fn on_event(&mut self, event: &Event) {
        if !self.is_orphan {
            self.display.on_event(event);
        }
        let progress = &mut self.progress;
        let mut is_due = self.sent.elapsed() >= UPDATE_INTERVAL;
        match *event {
            Event::Began { size, unit } => {
                (progress.unit, progress.size_before) = (unit.into(), size);
                progress.curve.clear();
                self.note_size(0.0, size);
            }
            Event::FolderOpened(folder) => {
                for (seconds, size) in commit_sizes(folder).unwrap_or_default() {
                    self.note_size(seconds, size);
                }
                is_due = true;
            }
            Event::Accepted => (progress.is_accepted, is_due) = (true, true),
            Event::Phase(phase) => progress.doing = phase.to_string(),
            Event::Working { seconds, evaluations, busy, slots } => {
                (progress.seconds, progress.evaluations) = (seconds, evaluations);
                (progress.busy, progress.slots) = (busy, slots);
            }
            Event::Committed(_, commit) => self.note_size(commit.seconds, commit.size),
            Event::Undone(undo) => self.note_size(self.progress.seconds, undo.size),
            Event::Ended(outcome) => {
                (progress.busy, progress.report) = (0, outcome.page.clone());
                if let Some(report) = &outcome.report {
                    (progress.seconds, progress.evaluations) =
                        (report.seconds, report.tally.evaluations);
                    self.note_size(report.seconds, report.size);
                }
            }
            _ => {}
        }
        if is_due {
            self.send();
        }
    }

    /// The run asks between its steps, when its folder is whole.
    fn wants_to_stop(&mut self) -> bool {
        match self.orders.try_recv() {
            Ok(Order::Pause) => {
                self.send();
                let _ = write_line(io::stdout(), &Update::Paused);
                let _ = self.orders.recv();
            }
            Err(mpsc::TryRecvError::Disconnected) => self.is_orphan = true,
            _ => {}
        }
        false
    }
}
