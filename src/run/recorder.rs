//! Follows a search: journals its evaluations, saves and shows its commits, and stops it when the
//! user or a budget says so.

use std::cell::RefCell;
use std::io;
use std::num::NonZeroU64;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use panga_coordinator::{Commit, ContentId, FailedCheck, Finding, Journal, Observer, Undo, Worker};
use panga_formats::counted;
use panga_proto::Evaluator;

use super::history::{History, Record};
use super::trail::Trail;
use crate::doubts;
use crate::evaluator_options::duration;
use crate::output::{OutputFolder, resume_command, work_file};
use crate::progress::{Listener, Progress, insist_on_stopping};
use crate::report::Step;

/// When to stop early.
#[derive(Clone, Copy, clap::Args)]
pub struct Budget {
    /// Stop after this long, such as 10m. `panga resume` goes on from there
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Search")]
    max_time: Option<Duration>,

    /// Stop after this many evaluations of candidates
    #[arg(long, value_name = "N", help_heading = "Search")]
    max_evaluations: Option<NonZeroU64>,
}

/// What one process has spent, and whether it is to stop.
pub struct Watch {
    listener: Listener,
    budget: Budget,
    started: Instant,
    evaluations: u64,
    is_guarding: bool,
}

impl Watch {
    pub fn new(budget: Budget) -> io::Result<Self> {
        let (listener, started) = (Listener::new()?, Instant::now());
        Ok(Self { listener, budget, started, evaluations: 0, is_guarding: false })
    }

    /// Sees to a prompt stop. The first folder is that of the whole run.
    fn guard(&mut self, folder: &Path) -> io::Result<()> {
        if std::mem::replace(&mut self.is_guarding, true) {
            return Ok(());
        }
        insist_on_stopping(format!(
            "Stopped. The best result so far, if any, is in {}.\nTo go on: {}",
            folder.display(),
            resume_command(folder)
        ))
    }

    /// The option whose budget is spent, unless the user has asked to stop anyway.
    pub fn spent(&mut self) -> Option<&'static str> {
        if self.listener.wants_to_stop() {
            None
        } else if self.wants_to_wind_up() {
            Some("--max-evaluations")
        } else {
            self.is_out_of_time().then_some("--max-time")
        }
    }

    fn is_out_of_time(&self) -> bool {
        self.budget.max_time.is_some_and(|most| self.started.elapsed() >= most)
    }
}

impl Observer for Watch {
    fn notice(&mut self, text: &str) {
        self.listener.notice(text);
    }

    fn wants_to_wind_up(&mut self) -> bool {
        self.budget.max_evaluations.is_some_and(|most| self.evaluations >= most.get())
    }

    fn wants_to_stop(&mut self) -> bool {
        self.listener.wants_to_stop() || self.is_out_of_time()
    }
}

/// The result of an earlier process, which a replay leaves alone until it has got as far.
#[derive(Clone, Copy)]
pub struct Mark {
    pub id: ContentId,
    pub size: u64,
}

pub struct Recorder<'a> {
    pub output: OutputFolder,
    pub history: History,
    pub progress: Progress,
    pub watch: &'a mut Watch,
    pub trail: Trail,
    pub behind: Option<Mark>,
    journal: Journal<Record>,
    started: Instant,
    earlier_seconds: f64,
}

impl<'a> Recorder<'a> {
    pub fn open(
        output: OutputFolder,
        progress: Progress,
        watch: &'a mut Watch,
        started: Instant,
    ) -> Result<Self> {
        watch.guard(output.path())?;
        let path = work_file(output.path(), "journal");
        let (journal, records) =
            Journal::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
        let mut history = History::default();
        records.into_iter().for_each(|record| history.add(record));
        let (trail, behind, earlier_seconds) = (Trail::default(), None, history.seconds);
        Ok(Self {
            output,
            history,
            progress,
            watch,
            trail,
            behind,
            journal,
            started,
            earlier_seconds,
        })
    }

    /// How long the run has worked, to the millisecond.
    pub fn seconds(&self) -> f64 {
        ((self.earlier_seconds + self.started.elapsed().as_secs_f64()) * 1e3).round() / 1e3
    }

    pub fn record(&mut self, record: Record) -> io::Result<()> {
        self.journal.append(&record)?;
        self.history.add(record);
        Ok(())
    }

    /// The verdicts on these candidates count no longer.
    pub fn void(&mut self, ids: Vec<ContentId>) -> io::Result<()> {
        if ids.is_empty() { Ok(()) } else { self.record(Record::Void { ids }) }
    }

    fn undo(&mut self, undo: &Undo) -> io::Result<()> {
        self.trail.undo(undo.commits);
        if self.behind.is_some() {
            return Ok(());
        }
        let before_start = self.history.start.as_ref().map_or(0, |start| start.commits);
        let commits = self.history.commits_up_to(undo.id).unwrap_or(before_start);
        self.output.save(&undo.files)?;
        self.record(Record::Undo { commits })?;
        self.progress.size = undo.size;
        let undone = counted(undo.commits, "commit");
        self.progress.say(&format!("Took back {undone}, and went on from size {}.", undo.size));
        Ok(())
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        let Commit { generator, message, size, id, files } = commit.clone();
        self.trail.push(files);
        self.behind.take_if(|mark| id == mark.id || size < mark.size);
        if self.behind.is_some() {
            return Ok(());
        }
        let step = Step { seconds: self.seconds(), size, generator, message };
        let is_new = self.history.commits_up_to(id).is_none();
        if is_new {
            self.record(Record::Commit { id, step: step.clone() })?;
        }
        self.output.save(&commit.files)?;
        if is_new {
            self.progress.commit(&step);
        }
        Ok(())
    }
}

/// Lends the recorder to the dispatcher, and leaves it to the run between two calls.
pub struct Shared<'a, 'b>(pub &'a RefCell<Recorder<'b>>);

impl Observer for Shared<'_, '_> {
    fn committed(&mut self, commit: &Commit) -> io::Result<()> {
        self.0.borrow_mut().commit(commit)
    }

    fn evaluated(&mut self, finding: &Finding) -> io::Result<()> {
        let mut recorder = self.0.borrow_mut();
        recorder.watch.evaluations += 1;
        let seconds = recorder.seconds();
        recorder.record(Record::Evaluation { seconds, finding: *finding })
    }

    fn checked(&mut self, worker: &Worker, except: usize) -> io::Result<()> {
        let (worker, name, except) = (worker.id, worker.name.clone(), except as u64);
        self.0.borrow_mut().record(Record::Checked { worker, name, except })
    }

    fn check_failed(&mut self, failure: &FailedCheck, evaluator: &Evaluator) {
        self.notice(&doubts::about_check(failure, evaluator));
    }

    fn voided(&mut self, candidates: &[ContentId]) -> io::Result<()> {
        self.0.borrow_mut().void(candidates.into())
    }

    fn undone(&mut self, undo: &Undo) -> io::Result<()> {
        self.0.borrow_mut().undo(undo)
    }

    fn control_passed(&mut self) -> io::Result<()> {
        self.0.borrow_mut().record(Record::ControlPassed)
    }

    fn trying(&mut self, generator: &str) {
        self.0.borrow_mut().progress.doing(generator);
    }

    fn working(&mut self, busy: usize, slots: usize) {
        let mut recorder = self.0.borrow_mut();
        let (seconds, evaluations) = (recorder.seconds(), recorder.history.evaluations);
        recorder.progress.tick(seconds, evaluations, busy, slots);
    }

    fn notice(&mut self, text: &str) {
        self.0.borrow_mut().progress.warn(text);
    }

    fn wants_to_wind_up(&mut self) -> bool {
        self.0.borrow_mut().watch.wants_to_wind_up()
    }

    fn wants_to_stop(&mut self) -> bool {
        self.0.borrow_mut().watch.wants_to_stop()
    }
}
