//! One process's work on a run, new or resumed: check, search, check again, report.

mod conclusion;
mod fingerprint;
mod history;
mod opened;
mod originals;
mod recheck;
mod recorder;
mod sas_stage;
mod settings;
mod start;
mod trail;
pub mod words;

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use bytes::Bytes;
use panga_coordinator::{
    Confirmation, ContentId, Dispatcher, RunLimits, Search, SearchError, Tally,
};
use panga_formats::input::Input;
use panga_formats::{AnyGenerator, AnyState, Protection, State};

use self::history::Start;
use self::opened::OpenedFiles;
use self::recheck::Check;
pub use self::recorder::{Budget, Watch};
use self::recorder::{Mark, Recorder, Shared};
pub use self::sas_stage::SasOptions;
use self::sas_stage::SasStage;
pub use self::settings::Settings;
use self::words::Argument;
use crate::behaviour::Subject;
use crate::commands::Reduce;
use crate::failures::KeepingFailures;
use crate::input::choose_generators;
use crate::output::OutputFolder;
use crate::progress::Progress;

const NOT_SAVED: &str = "the result could not be saved";

/// What a process is asked to do.
pub struct Request<'a> {
    pub options: &'a Reduce,
    /// The words that `options` were parsed from.
    pub arguments: &'a [Argument],
    pub input: &'a Input,
    /// The output folder of the run to go on with.
    pub resumed: Option<&'a Path>,
    pub watch: &'a mut Watch,
}

impl Request<'_> {
    pub fn run(mut self) -> Result<()> {
        let next = SasStage::plan(&self)?;
        match (self.reduce()?, next) {
            (Some(output), Some(stage)) => stage.run(self, &output),
            _ => Ok(()),
        }
    }

    /// A new run's folder can be resumed from here on.
    fn output(&self, settings: &Settings) -> Result<OutputFolder> {
        if let Some(folder) = self.resumed {
            return OutputFolder::open(folder, self.input);
        }
        let output = OutputFolder::claim(self.options.out.as_deref(), self.input)?;
        let stored =
            Settings::keep_inputs(self.input, &output).and_then(|()| settings.save(&output));
        stored.inspect_err(|_| output.discard())?;
        Ok(output)
    }

    /// Returns the output folder, if the run is complete.
    fn reduce(&mut self) -> Result<Option<OutputFolder>> {
        let Request { options, input, .. } = *self;
        let started = Instant::now();
        let original = input.parse()?;
        input.reading(&original).filter(|_| !options.quiet).inspect(|reading| say!("{reading}"));
        let generators = options.plugins.generators(input, &original, options.seed)?;
        let generators = choose_generators(input, generators, &options.generators)?;
        let protection = Protection::of(&original, &options.protect).context(
            "--protect takes an action, object, predicate, function or type of PDDL, or the whole \
             name of a SAS+ operator",
        )?;
        let generators = generators.into_iter().map(|each| protection.guard(each)).collect();
        let line = options.evaluator.resolve(input, &input.arguments())?;
        let mut evaluator = options.evaluator.evaluator(input, &line)?;
        let mut environment = options.evaluator.environment(options.jobs, &line)?;

        let size_before = original.size();
        let settings = Settings::new(self.arguments, input, options.evaluator.uses_pool())?;
        let progress = Progress::new(options.quiet, original.unit(), size_before);
        let recorder = Recorder::open(self.output(&settings)?, progress, self.watch, started)?;
        if let Some(most) = options.keep_failed {
            evaluator.keep_failed = true;
            environment = Box::new(KeepingFailures::new(environment, recorder.output.path(), most));
        }
        let changing = [&evaluator.writable[..], &[recorder.output.path().into()]].concat();
        let shipped = options.evaluator.shipments()?.digest(&changing)?;
        let recorder = RefCell::new(recorder);
        let mut observer = Shared(&recorder);
        let mut run = Run {
            fingerprint: fingerprint::fingerprint(&evaluator, options)?,
            shipped,
            smallest: original.smallest(),
            smallest_passes: false,
            opened: OpenedFiles::watch(input.files.iter().map(|file| &*file.path)),
            options,
            settings,
            is_new: self.resumed.is_none(),
            subject: Subject { input, line: &line, evaluator },
            generators,
            dispatcher: Dispatcher::new(&mut *environment, &mut observer),
            recorder: &recorder,
            original: original.clone(),
            size_before,
            searched: None,
            check: None,
            fell_back: false,
        };
        let ended = run.reduce(original);
        let is_complete = ended.is_ok() && !run.fell_back;
        run.conclude(ended)?;
        Ok(is_complete.then(|| recorder.into_inner().output))
    }
}

struct Run<'a, 'b> {
    options: &'a Reduce,
    settings: Settings,
    is_new: bool,
    fingerprint: ContentId,
    /// The hash of what `--ship` names.
    shipped: Option<ContentId>,
    /// The smallest valid input, and whether it was seen to show the behaviour.
    smallest: Vec<Bytes>,
    smallest_passes: bool,
    opened: OpenedFiles,
    subject: Subject<'a>,
    generators: Vec<AnyGenerator<AnyState>>,
    dispatcher: Dispatcher<'a>,
    recorder: &'a RefCell<Recorder<'b>>,
    original: AnyState,
    size_before: u64,
    /// The result and the figures, once a search has got as far as the output folder.
    searched: Option<(Arc<AnyState>, Tally)>,
    /// The latest evaluation of a result that did not come from the cache.
    check: Option<Check>,
    fell_back: bool,
}

impl Run<'_, '_> {
    fn reduce(&mut self, original: AnyState) -> Result<()> {
        self.prepare(&original)?;
        let state = match self.start().state {
            None => original,
            Some(_) => self.parse(self.first_files()?)?,
        };
        self.search(state)?;
        let behind = self.recorder.borrow().behind;
        if let Some(best) = behind.and(self.best()) {
            // A limit or the user's own edit made the replay end short of the earlier result.
            self.start_from(&best, Start { keeps_verdicts: true, ..self.start() })?;
            self.search(self.parse(best)?)?;
        }
        self.check_result()?;
        self.check_trivial_result()
    }

    fn start(&self) -> Start {
        self.recorder.borrow().history.start.clone().expect("the run has been prepared")
    }

    fn best(&self) -> Option<Vec<Bytes>> {
        self.recorder.borrow().output.best()
    }

    fn save(&self, files: &[Bytes]) -> Result<()> {
        self.recorder.borrow_mut().output.save(files).context(NOT_SAVED)
    }

    /// The state that the search starts from.
    fn first_files(&self) -> Result<Vec<Bytes>> {
        let Some(id) = self.start().state else { return Ok(self.subject.input.contents()) };
        let files = self.recorder.borrow().output.kept(&id.to_string());
        files.with_context(|| format!("cannot read the state {id} in the output folder"))
    }

    fn parse(&self, files: Vec<Bytes>) -> Result<AnyState> {
        self.original.with_files(files).context("a state in the output folder cannot be parsed")
    }

    /// The hash and the size that a commit of these files would have, if they are a valid state.
    fn mark(&self, files: &[Bytes]) -> Option<Mark> {
        let state = self.original.with_files(files.into()).ok()?;
        Some(Mark { id: ContentId::of_state(&state, files), size: state.size() })
    }

    fn limits(&self) -> RunLimits {
        let Start { limits, usage, .. } = self.start();
        self.options.evaluator.limits().for_candidates(limits, usage)
    }

    /// A search from `state` that knows the verdicts in the journal.
    fn new_search(&self, state: AnyState) -> Search<AnyState> {
        let (generators, options) = (self.generators.clone(), self.options.search_options());
        let evaluator = Arc::new(self.subject.evaluator.clone());
        let mut search = Search::new(state, generators, evaluator, self.limits(), options);
        search.recall(&self.recorder.borrow().history.findings);
        search
    }

    fn search(&mut self, state: AnyState) -> Result<(), SearchError> {
        let mut search = self.new_search(state);
        search.repeat(self.options.repeat);
        search.smallest(self.smallest.clone());
        if self.start().ending.is_none() {
            search.skip_original();
        }
        let ended = search.run(&mut self.dispatcher);
        if let Some(Confirmation { evaluation, limits, .. }) =
            search.confirmation().cloned().filter(|_| ended.is_ok())
        {
            self.check =
                Some(Check { id: ContentId::of(&search.best().write()), evaluation, limits });
        }
        if self.recorder.borrow().behind.is_none() {
            self.searched = Some((search.best(), search.tally().clone()));
        }
        ended
    }
}
