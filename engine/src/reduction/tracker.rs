//! Follows a search, keeps the run's history and its best state, and turns what happens into
//! events. The output folder gets each event first, and then the caller's listener.

use std::cell::RefCell;
use std::io;
use std::time::Instant;

use bytes::Bytes;
use panga_coordinator::{Commit, ContentId, FailedCheck, Finding, Observer, Undo, Worker};
use panga_formats::input::Input;
use panga_proto::Evaluator;

use super::recent::RecentStates;
use crate::config::SearchConfig;
use crate::output::{FolderError, History, OutputFolder, Record, RunStore};
use crate::report::{CommitSummary, diff};
use crate::session::Session;
use crate::{Error, Event, Phase, diagnosis};

/// The result of an earlier process, which a replay leaves alone until it has got as far.
#[derive(Clone, Copy)]
pub struct EarlierResult {
    pub id: ContentId,
    pub size: u64,
}

pub struct Tracker<'a, 'b> {
    pub session: &'a mut Session<'b>,
    pub store: Option<RunStore<'a>>,
    pub history: History,
    /// The files of the result, once a state has shown the behaviour.
    pub best: Option<Vec<Bytes>>,
    /// The files of the state that the search starts from.
    pub first_files: Vec<Bytes>,
    pub recent: RecentStates,
    pub behind: Option<EarlierResult>,
    /// The options of the search while it runs, until a width has been suggested for it.
    pub suggests_width_for: Option<SearchConfig>,
    input: &'a Input,
    started: Instant,
    earlier_seconds: f64,
}

impl<'a, 'b> Tracker<'a, 'b> {
    /// Takes up what earlier processes have left in `folder`.
    pub fn open(
        folder: Option<OutputFolder>,
        input: &'a Input,
        session: &'a mut Session<'b>,
        started: Instant,
    ) -> Result<Self, Error> {
        let (store, history) = folder.map(|it| RunStore::open(it, input)).transpose()?.unzip();
        let history = history.unwrap_or_default();
        let (mut best, mut first_files) = (None, input.contents());
        if let Some(RunStore { folder, .. }) = &store {
            session.emit(Event::FolderOpened(folder.path()));
            best = folder.best();
            if let Some(id) = history.start.as_ref().and_then(|start| start.state) {
                let cannot_read =
                    FolderError::io("read the search's first state in", folder.path());
                first_files = folder.kept(&id.to_string()).map_err(cannot_read)?;
            }
        }
        let (recent, behind, earlier_seconds) = (RecentStates::default(), None, history.seconds);
        Ok(Self {
            session,
            store,
            history,
            best,
            first_files,
            recent,
            behind,
            suggests_width_for: None,
            input,
            started,
            earlier_seconds,
        })
    }

    /// For the events that the output folder stores, which may fail.
    pub fn publish(&mut self, event: Event) -> io::Result<()> {
        self.store.iter_mut().try_for_each(|store| store.on_event(&event))?;
        self.session.emit(event);
        Ok(())
    }

    /// How long the run has worked, to the millisecond.
    pub fn seconds(&self) -> f64 {
        ((self.earlier_seconds + self.started.elapsed().as_secs_f64()) * 1e3).round() / 1e3
    }

    pub fn record(&mut self, record: Record) -> io::Result<()> {
        self.publish(Event::Recorded(&record))?;
        self.history.add(record);
        Ok(())
    }

    pub fn set_best(&mut self, id: ContentId, files: &[Bytes]) -> io::Result<()> {
        self.publish(Event::ResultChanged(id, files))?;
        self.best = Some(files.into());
        Ok(())
    }

    /// The verdicts on these candidates count no longer.
    pub fn void(&mut self, ids: Vec<ContentId>) -> io::Result<()> {
        if ids.is_empty() { Ok(()) } else { self.record(Record::Void { ids }) }
    }

    fn undo(&mut self, undo: &Undo) -> io::Result<()> {
        self.recent.undo(undo.commits);
        if self.behind.is_some() {
            return Ok(());
        }
        let before_start = self.history.start.as_ref().map_or(0, |start| start.commits);
        let commits = self.history.commits_up_to(undo.id).unwrap_or(before_start);
        self.set_best(undo.id, &undo.files)?;
        self.record(Record::Undo { commits })?;
        self.publish(Event::Undone(undo))
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        let Commit { generator, message, size, id, files } = commit.clone();
        self.recent.push(files);
        self.behind.take_if(|earlier| id == earlier.id || size < earlier.size);
        if self.behind.is_some() {
            return Ok(());
        }
        if self.history.commits_up_to(id).is_some() {
            return self.set_best(id, &commit.files);
        }
        let before = self.best.as_ref().unwrap_or(&self.first_files);
        let [before, after] = [before, &commit.files].map(|files| self.input.result_files(files));
        // Only a report in an output folder shows it.
        let diff = self.store.as_ref().and_then(|_| diff(before, after));
        let summary = CommitSummary { seconds: self.seconds(), size, generator, message, diff };
        self.record(Record::Commit { id, summary: summary.clone() })?;
        self.set_best(id, &commit.files)?;
        self.publish(Event::Committed(commit, &summary))
    }
}

/// Lends the tracker to the dispatcher, and leaves it to the pipeline between two calls.
pub struct SharedTracker<'a, 'b, 'c>(pub &'a RefCell<Tracker<'b, 'c>>);

impl Observer for SharedTracker<'_, '_, '_> {
    fn committed(&mut self, commit: &Commit) -> io::Result<()> {
        self.0.borrow_mut().commit(commit)
    }

    fn evaluated(&mut self, finding: &Finding) -> io::Result<()> {
        let mut tracker = self.0.borrow_mut();
        tracker.session.evaluations += 1;
        let seconds = tracker.seconds();
        tracker.record(Record::Evaluation { seconds, finding: *finding })
    }

    fn checked(&mut self, worker: &Worker, except: usize) -> io::Result<()> {
        let (worker, name, except) = (worker.id, worker.name.clone(), except as u64);
        self.0.borrow_mut().record(Record::Checked { worker, name, except })
    }

    fn check_failed(&mut self, failure: &FailedCheck, evaluator: &Evaluator) {
        self.notice(&diagnosis::of_check(failure, evaluator));
    }

    fn voided(&mut self, candidates: &[ContentId]) -> io::Result<()> {
        self.0.borrow_mut().void(candidates.into())
    }

    fn undone(&mut self, undo: &Undo) -> io::Result<()> {
        self.0.borrow_mut().undo(undo)
    }

    fn control_passed(&mut self) -> io::Result<()> {
        let mut tracker = self.0.borrow_mut();
        tracker.record(Record::ControlPassed)?;
        tracker.publish(Event::Accepted)
    }

    fn trying(&mut self, generator: &str) {
        self.0.borrow_mut().session.emit(Event::Phase(Phase::Trying(generator)));
    }

    fn generator_failed(&mut self, generator: &str, fault: &str) {
        self.0.borrow_mut().session.emit(Event::GeneratorFailed { generator, fault });
    }

    fn working(&mut self, busy: usize, slots: usize) {
        let mut tracker = self.0.borrow_mut();
        let (seconds, evaluations) = (tracker.seconds(), tracker.history.evaluations);
        tracker.session.emit(Event::Working { seconds, evaluations, busy, slots });
        let search = tracker.suggests_width_for.as_ref();
        if let Some(width) = search.and_then(|search| search.suggested_width(slots)) {
            tracker.suggests_width_for = None;
            tracker.session.emit(Event::WidthSuggested(width));
        }
    }

    fn uploading(&mut self, sent: u64, total: u64) {
        self.0.borrow_mut().session.uploading(sent, total);
    }

    fn notice(&mut self, text: &str) {
        self.0.borrow_mut().session.notice(text);
    }

    fn wants_to_wind_up(&mut self) -> bool {
        self.0.borrow_mut().session.wants_to_wind_up()
    }

    fn wants_to_stop(&mut self) -> bool {
        self.0.borrow_mut().session.wants_to_stop()
    }
}
