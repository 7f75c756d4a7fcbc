//! Listens to a run and shows how it is doing: a panel on a terminal, a line a commit elsewhere.

mod panel;
mod remote;
mod summary;
mod upload;

use std::path::Path;

use panga_engine::config::SessionConfig;
use panga_engine::output::Record;
use panga_engine::{Event, Listener, Phase, describe};
use panga_formats::counted;
use panga_proto::Evaluator;
use panga_server::{Line, RunLog};

use self::panel::{Panel, Status};
pub use self::remote::RemoteDisplay;
use self::upload::Upload;
use crate::host::way_to_resume;
use crate::signals::Signals;

/// After so many seconds, an original without a time limit may well be hanging.
const REMINDER_SECONDS: f64 = 60.0;
const MAY_HANG: &str = "Still waiting for the run on the original, which has no time limit. If the \
    behaviour is that it hangs, stop and give --hang with --timeout.";

/// Where the run is, and so where its lines go.
enum Place {
    Terminal(Signals),
    Server(RunLog),
}

pub struct Display {
    place: Place,
    quiet: bool,
    verbose: bool,
    /// Of the original, and of the result so far.
    size_before: u64,
    size: u64,
    unit: &'static str,
    doing: String,
    may_hang: bool,
    has_folder: bool,
    panel: Option<Panel>,
    upload: Upload,
}

impl Display {
    pub fn new(session: &SessionConfig, signals: Signals) -> Self {
        Self::at(Place::Terminal(signals), session)
    }

    /// For a run on the server. Whoever follows it decides whether to be quiet.
    pub fn for_log(session: &SessionConfig, log: RunLog) -> Self {
        Self { quiet: false, ..Self::at(Place::Server(log), session) }
    }

    fn at(place: Place, session: &SessionConfig) -> Self {
        Self {
            place,
            quiet: session.quiet,
            verbose: session.verbose,
            size_before: 0,
            size: 0,
            unit: "",
            doing: String::new(),
            may_hang: false,
            has_folder: false,
            panel: None,
            upload: Upload::default(),
        }
    }

    /// Prints a line that `--quiet` leaves out.
    fn say(&self, text: &str) {
        match &self.place {
            Place::Server(log) => log.add(Line::Progress(text.into())),
            Place::Terminal(_) if self.quiet => {}
            Place::Terminal(_) => Panel::above(&self.panel, || say!("{text}")),
        }
    }

    fn warn(&self, text: &str) {
        match &self.place {
            Place::Server(log) => log.add(Line::Warning(text.into())),
            Place::Terminal(_) => Panel::above(&self.panel, || warn!("{text}")),
        }
    }

    /// Such as "81 lines".
    fn in_unit(&self, size: u64) -> String {
        counted(size as usize, self.unit)
    }

    /// The first folder is that of the whole run.
    fn folder_opened(&mut self, folder: &Path) {
        let Place::Terminal(signals) = &self.place else { return };
        if std::mem::replace(&mut self.has_folder, true) {
            return;
        }
        let message = format!(
            "Stopped. The best result so far, if any, is in {}.\nTo go on: {}",
            folder.display(),
            way_to_resume(folder)
        );
        if let Err(error) = signals.exit_if_unnoticed(message) {
            self.warn(&format!("Panga may be slow to stop at a signal: {error}"));
        }
    }

    fn turn_to(&mut self, phase: Phase) {
        self.may_hang = phase == Phase::CheckingOriginal { has_no_time_limit: true };
        self.doing = phase.to_string();
    }

    fn tick(&mut self, seconds: f64, evaluations: u64, busy: usize, slots: usize) {
        if self.may_hang && seconds >= REMINDER_SECONDS && busy > 0 && !self.upload.is_under_way() {
            self.may_hang = false;
            self.warn(MAY_HANG);
        }
        let Self { size, size_before, unit, ref doing, .. } = *self;
        if let Some(panel) = &mut self.panel {
            panel.show(&Status {
                size,
                size_before,
                unit,
                doing,
                seconds,
                evaluations,
                busy,
                slots,
            });
        }
    }
}

impl Listener for Display {
    fn on_event(&mut self, event: &Event) {
        match *event {
            Event::Notice(text) => self.warn(text),
            Event::FormatsChosen(text) => self.say(text),
            Event::Began { size, unit } => {
                (self.size_before, self.size, self.unit) = (size, size, unit);
                // A panel would hide the commits among the other lines of `--verbose`.
                self.panel = Panel::on_terminal().filter(|_| !self.quiet && !self.verbose);
            }
            Event::FolderOpened(folder) => self.folder_opened(folder),
            Event::CommandsResolved(evaluator) => print_commands(evaluator),
            Event::BehaviourSettled(evaluator) => {
                let behaviour = describe::behaviour(evaluator);
                self.say(&format!("Keeping this behaviour: the command {behaviour}."));
            }
            Event::Started { summary } => {
                self.say(&format!("Starting from {}: {summary}.", self.in_unit(self.size)));
            }
            Event::Resumed { size, known } => {
                self.size = size;
                self.say(&format!(
                    "Resuming at {} of {}, with {} from the journal.",
                    self.in_unit(size),
                    self.size_before,
                    counted(known, "evaluation")
                ));
            }
            Event::WidthSuggested(width) => self.say(&format!(
                "With this many slots, --width {width} would be faster. The result may differ."
            )),
            Event::Phase(phase) => self.turn_to(phase),
            Event::Working { seconds, evaluations, busy, slots } => {
                self.tick(seconds, evaluations, busy, slots)
            }
            Event::Uploading { sent, total } if !self.quiet => {
                if let Some(line) = self.upload.advance(sent, total, self.panel.as_ref()) {
                    self.say(&line);
                }
            }
            Event::Recorded(Record::Evaluation { seconds, finding }) if self.verbose => {
                let (verdict, time) = (finding.verdict, finding.usage.wall_time.as_secs_f64());
                let worker =
                    finding.worker.filter(|id| id.0 != 0).map(|id| format!(" on worker {id}"));
                let (verdict, worker) = (describe::verdict(verdict), worker.unwrap_or_default());
                self.warn(&format!(
                    "{seconds:7.1} s  Verdict after {time:.2} s{worker}: {verdict}."
                ));
            }
            Event::Committed(_, commit) => {
                self.size = commit.size;
                let (seconds, size) = (commit.seconds, self.in_unit(commit.size));
                let line = format!("{seconds:7.1} s {size:>16}  {}", commit.message);
                match &mut self.panel {
                    Some(panel) => panel.add_commit(&line),
                    None => self.say(&line),
                }
            }
            Event::Undone(undo) => {
                self.size = undo.size;
                let (commits, size) = (counted(undo.commits, "commit"), self.in_unit(undo.size));
                self.say(&format!("Took back {commits}, and went on from {size}."));
            }
            Event::Ended(outcome) => {
                self.panel = None;
                self.sum_up(outcome);
            }
            Event::SasStageStarted(folder) => {
                self.say(&format!("\nGoing on with the SAS+ task, in {}.", folder.display()));
            }
            _ => {}
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        matches!(&self.place, Place::Terminal(signals) if signals.notice())
    }
}

pub fn print_commands(evaluator: &Evaluator) {
    for (number, words) in (1..).zip(evaluator.commands()) {
        let number = if evaluator.steps.len() == 1 { String::new() } else { format!(" {number}") };
        say!("Command{number}: {}", describe::command(words));
    }
}
