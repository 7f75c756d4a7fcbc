//! One process's work on one stage of a run: check, search, confirm, report.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use bytes::Bytes;
use panga_coordinator::{Confirmation, Dispatcher, RunLimits, Search, SearchError, Tally};
use panga_formats::State;

use super::confirmation::Check;
use super::fingerprint::Fingerprint;
use super::judge::Judge;
use super::opened::OpenedFiles;
use super::subject::{Subject, size};
use super::tracker::{SharedTracker, Tracker};
use crate::config::RunConfig;
use crate::environment::KeepingFailures;
use crate::evaluator::PreparedEvaluator;
use crate::output::{OutputFolder, Start, StoredRun};
use crate::session::Session;
use crate::{Error, Event, Outcome, Phase};

/// Where a run keeps its work.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    /// Nowhere: the caller takes the result.
    Memory,
    /// This folder, or else one with the default name.
    New(Option<&'a Path>),
    /// The folder of an earlier process. `from` is a commit to go back to.
    Resumed { folder: &'a Path, from: Option<usize> },
}

/// Returns the final state too, unless the search did not get as far as an earlier process.
pub fn run<S: State>(
    config: &RunConfig,
    subject: &Subject<S>,
    judge: Judge<S>,
    destination: Destination,
    session: &mut Session,
) -> Result<(Outcome, Option<Arc<S>>), Error> {
    let (input, started) = (&subject.input, Instant::now());
    thread::scope(|scope| {
        let (mut prepared, mut environment) = judge.open(config, subject, scope, session)?;
        let size_before = size(&*subject.original);
        session.emit(Event::Began { size: size_before, unit: subject.unit });

        let mut stored = StoredRun::new(config, input, subject.is_custom())?;
        stored.used_pool |= judge.is_hosted();
        let folder = open_folder(config, subject, destination, &stored)?;
        let files = judge.user_files(config, &prepared, folder.as_ref().map(|it| it.path()))?;
        let fingerprint = Fingerprint::new(config, &prepared, &files, &subject.generators);
        if let Some((most, folder)) = config.evaluation.keep_failed.zip(folder.as_ref()) {
            prepared.evaluator.keep_failed = most.0 > 0;
            environment = Box::new(KeepingFailures::new(environment, folder.path(), most.0));
        }

        let tracker = RefCell::new(Tracker::open(folder, input, session, started)?);
        let mut observer = SharedTracker(&tracker);
        let mut pipeline = Pipeline {
            config,
            subject,
            destination,
            stored,
            fingerprint,
            prepared,
            dispatcher: Dispatcher::new(&mut *environment, &mut observer),
            tracker: &tracker,
            opened: judge.watch(input),
            shipped_input: files.shipped_input,
            size_before,
            searched: None,
            check: None,
            smallest_passes: false,
            fell_back: false,
        };
        let ended = pipeline.reduce();
        pipeline.conclude(ended)
    })
}

fn open_folder<S>(
    config: &RunConfig,
    subject: &Subject<S>,
    destination: Destination,
    stored: &StoredRun,
) -> Result<Option<OutputFolder>, Error> {
    let input = &subject.input;
    Ok(match destination {
        Destination::Memory => None,
        Destination::Resumed { folder, .. } => Some(OutputFolder::open(folder, input)?),
        Destination::New(path) => {
            let parent = config.directory.as_deref().unwrap_or(Path::new(""));
            let folder = OutputFolder::claim(path, parent, input)?;
            stored.begin(input, &folder).inspect_err(|_| folder.discard())?;
            Some(folder)
        }
    })
}

/// The state of that work. Its steps are in the neighbouring files.
pub struct Pipeline<'a, 'b, 'c, S> {
    pub config: &'a RunConfig,
    pub subject: &'a Subject<S>,
    pub destination: Destination<'a>,
    pub stored: StoredRun,
    pub fingerprint: Fingerprint,
    pub prepared: PreparedEvaluator<'a>,
    pub dispatcher: Dispatcher<'a>,
    pub tracker: &'a RefCell<Tracker<'b, 'c>>,
    pub opened: OpenedFiles,
    /// An input that workers have within a shipment too.
    pub shipped_input: Option<String>,
    pub size_before: u64,
    /// The result and the figures, once a search has got as far as the output folder.
    pub searched: Option<(Arc<S>, Tally)>,
    /// The latest evaluation of a result that did not come from the cache.
    pub check: Option<Check>,
    /// Whether the smallest valid input was seen to show the behaviour.
    pub smallest_passes: bool,
    pub fell_back: bool,
}

impl<S: State> Pipeline<'_, '_, '_, S> {
    fn reduce(&mut self) -> Result<(), Error> {
        self.prepare()?;
        if self.tracker.borrow().behind.is_some() {
            self.emit(Event::Phase(Phase::Replaying));
        }
        self.tracker.borrow_mut().suggests_width_for = Some(self.config.search.clone());
        self.search()?;
        let behind = self.tracker.borrow().behind;
        if let Some(best) = behind.and(self.best()) {
            // A limit or the user's own edit made the replay end short of the earlier result.
            self.start_from(&best, Start { keeps_verdicts: true, ..self.start() })?;
            self.search()?;
        }
        self.confirm_result()?;
        self.check_trivial_result()
    }

    pub(super) fn emit(&self, event: Event) {
        self.tracker.borrow_mut().session.emit(event);
    }

    pub(super) fn notice(&self, text: &str) {
        self.emit(Event::Notice(text));
    }

    pub(super) fn start(&self) -> Start {
        self.tracker.borrow().history.start.clone().expect("the run has been prepared")
    }

    pub(super) fn best(&self) -> Option<Vec<Bytes>> {
        self.tracker.borrow().best.clone()
    }

    pub(super) fn set_best(&self, files: &[Bytes]) -> Result<(), Error> {
        let saved = self.tracker.borrow_mut().set_best(self.subject.id(files), files);
        Ok(saved.map_err(SearchError::NotSaved)?)
    }

    /// The files of the state that the search starts from.
    pub(super) fn first_files(&self) -> Vec<Bytes> {
        self.tracker.borrow().first_files.clone()
    }

    pub(super) fn limits(&self) -> RunLimits {
        let Start { limits, usage, .. } = self.start();
        self.prepared.limits.for_candidates(limits, usage)
    }

    /// A search from the first state, which knows the verdicts in the journal.
    pub(super) fn new_search(&self) -> Result<Search<S>, Error> {
        let state = match self.start().state {
            None => self.subject.original.clone(),
            Some(_) => self.subject.parse(self.first_files())?,
        };
        let (generators, options) = (self.subject.generators.clone(), self.config.search.options());
        let evaluator = Arc::new(self.prepared.evaluator.clone());
        let mut search = Search::new(state, generators, evaluator, self.limits(), options);
        search.recall(&self.tracker.borrow().history.findings);
        Ok(search)
    }

    fn search(&mut self) -> Result<(), Error> {
        let mut search = self.new_search()?;
        search.repeat(self.config.search.repeat());
        search.smallest(self.subject.smallest_or_empty());
        if !self.start().is_checked() {
            search.skip_original();
        }
        let ended = search.run(&mut self.dispatcher);
        if let Some(Confirmation { evaluation, limits, .. }) =
            search.confirmation().cloned().filter(|_| ended.is_ok())
        {
            let id = self.subject.id(&search.best().write());
            self.check = Some(Check { id, evaluation, limits });
        }
        if self.tracker.borrow().behind.is_none() {
            self.searched = Some((search.best(), search.tally().clone()));
        }
        Ok(ended?)
    }
}
