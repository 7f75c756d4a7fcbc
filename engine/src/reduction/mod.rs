//! A reduction from its settings: gathers the input and the generators, and runs the stages.

mod conclusion;
mod confirmation;
mod fingerprint;
mod hosted;
mod judge;
mod opened;
mod originals;
mod pipeline;
mod recent;
mod resuming;
mod sas_stage;
mod start;
mod subject;
mod tracker;
mod user_files;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use panga_formats::input::Input;
use panga_formats::{AnyState, State};

pub use self::hosted::{HostedRun, Submission};
use self::judge::Judge;
use self::pipeline::Destination;
use self::sas_stage::SasStage;
pub use self::subject::Subject;
use crate::config::RunConfig;
use crate::output::{FolderError, StoredRun};
use crate::session::Session;
use crate::{Closure, Ending, Error, Event, Listener, Outcome, input};

/// One run: it checks the original, searches, confirms the result and writes the reports.
pub struct Reduction {
    config: RunConfig,
    /// What holds where neither `config` nor a stored run says otherwise.
    fallback: RunConfig,
    resumed: Option<PathBuf>,
    resumes_same_input: bool,
    from: Option<usize>,
    stop: Arc<AtomicBool>,
}

impl Reduction {
    /// A new run.
    pub fn new(config: RunConfig) -> Self {
        let (fallback, resumed, from, stop) = Default::default();
        Self { config, fallback, resumed, resumes_same_input: false, from, stop }
    }

    /// Goes on with the run in an output folder. `changes` replace its stored settings, but
    /// conditions are added to the stored ones.
    pub fn resume(folder: impl Into<PathBuf>, changes: RunConfig) -> Self {
        Self { resumed: Some(folder.into()), ..Self::new(changes) }
    }

    /// Says whether a new run goes on with one that its output folder holds, if that is on the same
    /// input. None of the stored settings count then.
    pub fn resuming_same_input(self, resumes_same_input: bool) -> Self {
        Self { resumes_same_input, ..self }
    }

    /// Settings that hold only where no others say otherwise.
    pub fn with_fallback(self, fallback: RunConfig) -> Self {
        Self { fallback, ..self }
    }

    /// Makes a resumed run go back to this commit first. The original is commit 0.
    pub fn from_commit(self, number: Option<usize>) -> Self {
        Self { from: number, ..self }
    }

    /// Stops the run once `flag` is set, even while it waits for a plug-in.
    pub fn stop_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { stop: flag, ..self }
    }

    /// Reduces the files that the settings name, into an output folder. With a SAS+ stage, the
    /// outcome is that of the last stage that ran.
    pub fn run(self, listener: &mut dyn Listener) -> Result<Outcome, Error> {
        let session = &mut Session::new(&self.config.session, self.stop.clone(), listener);
        let (config, input, destination) = match &self.resumed {
            Some(folder) => {
                let (config, input) = resuming::restore(folder, &self.config, session)?;
                let config = config.over(&self.fallback);
                config.validate()?;
                (config, input, Destination::Resumed { folder, from: self.from })
            }
            None => {
                let config = self.config.over(&self.fallback);
                config.validate()?;
                let input = input::read(&config, session)?;
                let destination = match self.config.out.as_deref() {
                    Some(folder) if self.resumes_same_input => self.destination(folder, &input)?,
                    folder => Destination::New(folder),
                };
                (config, input, destination)
            }
        };
        let next = SasStage::plan(&config, &input)?;
        let subject = Subject::<AnyState>::of_files(&config, input, session)?;
        let (outcome, _) = pipeline::run(&config, &subject, Judge::Commands, destination, session)?;
        match next.filter(|_| outcome.ending == Ending::Complete) {
            Some(stage) => stage.run(&subject.input, &outcome, session),
            None => Ok(outcome),
        }
    }

    /// Reduces a state of the caller's own, and returns the final one too. A `closure` takes the
    /// place of the commands.
    ///
    /// There is an output folder only if the settings name one. If that holds a run on the same
    /// state already, the run is resumed.
    pub fn run_on<S: State>(
        self,
        subject: &Subject<S>,
        closure: Option<&Closure<S>>,
        listener: &mut dyn Listener,
    ) -> Result<(Outcome, Arc<S>), Error> {
        let config = self.config.over(&self.fallback);
        if closure.is_some() && config.environment.broker.is_set() {
            return Err(Error::ClosureOnPool);
        }
        let destination = match config.out.as_deref() {
            None => Destination::Memory,
            Some(folder) => self.destination(folder, &subject.input)?,
        };
        let session = &mut Session::new(&config.session, self.stop, listener);
        let judge = closure.map_or(Judge::Commands, Judge::Closure);
        let (outcome, best) = pipeline::run(&config, subject, judge, destination, session)?;
        let best = match (best, &outcome.result) {
            (Some(best), _) => best,
            (None, Some(files)) => subject.parse(files.clone())?,
            (None, None) => subject.original.clone(),
        };
        Ok((outcome, best))
    }

    /// The run on `input` that `folder` holds, or else a new one there.
    fn destination<'a>(&self, folder: &'a Path, input: &Input) -> Result<Destination<'a>, Error> {
        if !StoredRun::exists_in(folder) {
            Ok(Destination::New(Some(folder)))
        } else if StoredRun::load(folder)?.is_on(input) {
            Ok(Destination::Resumed { folder, from: self.from })
        } else {
            Err(FolderError::OtherRun(folder.into()).into())
        }
    }
}

impl Listener for Session<'_> {
    fn on_event(&mut self, event: &Event) {
        self.emit(*event);
    }
}
