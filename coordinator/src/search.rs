//! The one loop: feeds verdicts to the strategy in the order of its candidates, whatever the order
//! in which they arrive, and keeps the environment busy with what is likely to be needed next.

mod checking;
mod commits;
mod faults;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use panga_formats::{AnyGenerator, Fault, State};
use panga_proto::{Evaluator, Sequence, Verdict};

use self::checking::Checks;
use self::commits::Told;
pub use self::commits::Undo;
use crate::cycles::CycleGuard;
use crate::snapshot::{ContentId, Snapshot};
use crate::speculation::{Builder, Jobs, Node, Trial, plan};
use crate::strategy::{self, StrategyKind};
use crate::trust::{Probe, Sample, Samples, Trust};
use crate::{Dispatcher, Finding, GeneratorTally, Observer, RunLimits, SearchError, Tally};

/// How long the loop makes candidates before it looks for answers again.
const TIME_SLICE: Duration = Duration::from_millis(20);

/// How to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchOptions {
    /// How candidates are chosen.
    pub strategy: StrategyKind,
    /// Decides the order of edits where the strategy shuffles them.
    pub seed: u64,
    /// Commit whichever success arrives first. The result then depends on timing.
    pub race: bool,
    /// Search in rounds of this many candidates, in place of `strategy`.
    pub width: Option<NonZeroU32>,
}

/// A step to a smaller state that shows the behaviour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    /// The name of the generator that made it.
    pub generator: String,
    /// What changed, in the generator's words.
    pub message: String,
    /// The new size, in the format's unit or else in bytes.
    pub size: u64,
    /// The hash of the new state's files.
    pub id: ContentId,
    /// The new state's files.
    pub files: Vec<Bytes>,
}

/// A hill climb from one original state.
pub struct Search<S> {
    /// The strategy as it stands after every verdict so far.
    root: Node<S>,
    builder: Builder<S>,
    jobs: Jobs,
    limits: RunLimits,
    race: bool,
    cycles: CycleGuard,
    tally: Tally,
    origin: Origin<S>,
    trust: Trust,
    /// The evaluations of checks that are under way.
    probes: BTreeMap<Sequence, Probe>,
    told: Told<S>,
    /// The faults of generators that list edits, each with its generator and state.
    faults: Vec<(usize, ContentId, Fault)>,
}

/// All that it takes to start the search, and to start it again.
struct Origin<S> {
    state: Arc<S>,
    generators: Vec<AnyGenerator<S>>,
    evaluator: Arc<Evaluator>,
    limits: RunLimits,
    options: SearchOptions,
}

impl<S: State> Origin<S> {
    fn start(&self) -> (Node<S>, CycleGuard) {
        let (generators, options) = (self.generators.clone(), self.options);
        let original = Rc::new(Snapshot::original(self.state.clone()));
        let cycles = CycleGuard::new(&original);
        let strategy = strategy::start(options, generators.into(), original);
        (Node::new(strategy, Rc::default()), cycles)
    }
}

impl<S: State> Search<S> {
    /// A search that has not yet evaluated anything.
    pub fn new(
        original: impl Into<Arc<S>>,
        generators: Vec<AnyGenerator<S>>,
        evaluator: Arc<Evaluator>,
        limits: RunLimits,
        options: SearchOptions,
    ) -> Self {
        let names = generators.iter().map(|generator| generator.about().name.to_string());
        let tallies = names.map(|name| GeneratorTally { name, ..Default::default() }).collect();
        let origin = Origin { state: original.into(), generators, evaluator, limits, options };
        let (root, cycles) = origin.start();
        let (id, files) = (root.strategy.current().id, origin.state.write());
        let trust = Trust::new(Samples::new(Sample::new(id, files, origin.limits.current(), true)));
        Self {
            root,
            cycles,
            builder: Builder::new(),
            jobs: Jobs::new(origin.evaluator.clone(), origin.limits.current()),
            limits: origin.limits.clone(),
            origin,
            trust,
            probes: BTreeMap::new(),
            faults: Vec::new(),
            told: Told::new(),
            race: options.race,
            tally: Tally { generators: tallies, ..Tally::default() },
        }
    }

    /// Commits a candidate only when it has shown the behaviour this many times in a row.
    pub fn repeat(&mut self, times: NonZeroU32) {
        self.jobs.cache.repeat = times;
        self.trust.is_flaky = times > NonZeroU32::MIN;
    }

    /// Takes the findings of an earlier search with the same original, options and evaluator. This
    /// one then goes the same way, and evaluates nothing until it has caught up.
    pub fn recall(&mut self, findings: &[Finding]) {
        findings.iter().for_each(|finding| self.jobs.cache.insert(*finding));
    }

    /// Goes as far as the recalled findings lead, and evaluates nothing.
    pub fn replay(&mut self, observer: &mut dyn Observer) -> Result<(), SearchError> {
        self.catch_up(true, observer)
    }

    fn catch_up(
        &mut self,
        may_commit: bool,
        observer: &mut dyn Observer,
    ) -> Result<(), SearchError> {
        while !self.follow_verdicts(observer, may_commit)? && !self.root.is_finished() {
            if observer.wants_to_stop() {
                return Err(SearchError::Stopped);
            }
        }
        Ok(())
    }

    /// The last state committed, or the original.
    pub fn best(&self) -> Arc<S> {
        self.told.state().unwrap_or_else(|| self.root.strategy.current().state())
    }

    /// The figures so far.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// Searches until no single edit of any generator keeps the behaviour, and the workers whose
    /// verdicts say so have been checked.
    pub fn run(&mut self, dispatcher: &mut Dispatcher) -> Result<(), SearchError> {
        let result = self.climb(dispatcher);
        self.jobs.cancel_unless(dispatcher, |_| false);
        std::mem::take(&mut self.probes).into_keys().for_each(|probe| dispatcher.cancel(probe));
        if result.is_ok() {
            self.tally.note_idle(&self.origin.generators, &self.best());
        }
        result
    }

    fn climb(&mut self, dispatcher: &mut Dispatcher) -> Result<(), SearchError> {
        loop {
            let winds_up = dispatcher.observer.wants_to_wind_up();
            let may_commit = !dispatcher.awaits_control();
            let mut idle = self.trust.is_in_dispute()
                || self.follow_verdicts(dispatcher.observer, may_commit)?;
            let is_finished = self.root.is_finished();
            if is_finished {
                self.undo(dispatcher.observer)?;
                idle = true;
            }
            let is_over = is_finished || winds_up && idle;
            if is_over {
                self.jobs.cancel_unless(dispatcher, |_| false);
            }
            match self.check(dispatcher, is_over)? {
                Checks::Passed if !is_finished => return Err(SearchError::Stopped),
                Checks::Passed if may_commit => return Ok(()),
                Checks::Changed => continue,
                Checks::Passed | Checks::Pending => {}
            }
            if idle && !is_over && !self.trust.is_in_dispute() {
                let deadline = Instant::now() + TIME_SLICE;
                idle = plan(
                    &mut self.root,
                    &self.builder,
                    &mut self.jobs,
                    dispatcher,
                    self.race,
                    deadline,
                );
            }
            let mut next = if idle { dispatcher.wait()? } else { dispatcher.poll()? };
            while let Some((sequence, answer)) = next {
                self.receive(sequence, answer, dispatcher)?;
                next = dispatcher.poll()?;
            }
        }
    }

    /// Advances as far as known verdicts lead. Returns false if the time slice ended first.
    fn follow_verdicts(
        &mut self,
        observer: &mut dyn Observer,
        may_commit: bool,
    ) -> Result<bool, SearchError> {
        let deadline = Instant::now() + TIME_SLICE;
        while let Some(trial) = self.next_trial(deadline, observer)? {
            match self.jobs.verdict(trial.successor.id) {
                Some(Verdict::Present) if !may_commit || self.told.is_full() => return Ok(true),
                Some(verdict) => self.take(&trial, verdict, observer)?,
                None if self.race && self.is_overtaken() => self.root.descend(false),
                None => {
                    observer.trying(&self.tally.generators[trial.candidate.generator()].name);
                    return Ok(true);
                }
            }
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(false)
    }

    /// The trial whose verdict the search needs next. Faults count here, where the search has really
    /// reached them.
    fn next_trial(
        &mut self,
        deadline: Instant,
        observer: &mut dyn Observer,
    ) -> Result<Option<Trial<S>>, SearchError> {
        loop {
            let trial = self.root.settle(&self.builder, deadline, None).cloned();
            self.count_faults(observer)?;
            let Some(trial) = trial else { return Ok(None) };
            let generator = trial.candidate.generator();
            if self.root.strategy.round().is_empty() {
                trial.candidate.forget_earlier();
            }
            if self.cycles.leads_back(&trial) {
                if trial.candidate.may_keep_measure() {
                    self.tally.blame(generator, &CycleGuard::returned(), observer);
                }
                self.root.skip();
            } else if let Some(fault) = self.cycles.stalled(&trial)
                && !self.origin.generators[generator].may_grow()
            {
                self.root.give_up(generator, fault);
            } else {
                return Ok(Some(trial));
            }
        }
    }

    /// Whether a later candidate on the same state has already succeeded. Passing over the earlier
    /// ones loses nothing, as every edit is tried again after a commit.
    fn is_overtaken(&self) -> bool {
        let is_present = |trial: &Trial<S>| self.jobs.is_present(trial.successor.id) == Some(true);
        self.root.while_failing().any(is_present)
    }

    fn take(
        &mut self,
        trial: &Trial<S>,
        verdict: Verdict,
        observer: &mut dyn Observer,
    ) -> Result<(), SearchError> {
        let (before, after) = (self.root.strategy.current().clone(), &trial.successor);
        let generator = trial.candidate.generator();
        self.rely_on(trial);
        let commits = verdict == Verdict::Present && self.root.strategy.commits(after);
        if commits {
            let (previous, state) = (before.state(), after.state());
            let files = state.write();
            let commit = Commit {
                generator: self.tally.generators[generator].name.clone(),
                message: self.root.strategy.message(&trial.candidate, &state),
                size: after.size(),
                id: after.id,
                files: files.clone(),
            };
            self.tell(previous, commit, observer)?;
            self.cycles.extend(trial);
            self.limits.committed(self.jobs.usage(after.id));
            self.jobs.limits = self.limits.current();
            self.trust.samples.committed(Sample::new(after.id, files, self.jobs.limits, true));
        }
        let gain = commits.then(|| before.size().saturating_sub(after.size()));
        if self.root.strategy.is_repeating() {
            self.tally.take_back_success(generator);
        }
        self.tally.count(generator, verdict, gain);
        self.root.descend(verdict == Verdict::Present);
        Ok(())
    }
}
