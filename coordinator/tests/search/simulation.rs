//! An environment with a clock of its own, whose replies can be delayed, reordered and repeated.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use panga_coordinator::{
    Commit, Dispatcher, Environment, Event, LimitOptions, Observer, RunLimits, Search, SearchError,
    SearchOptions, Tally, Worker,
};
use panga_formats::{AnyGenerator, State};
use panga_proto::{Behaviour, Evaluation, Evaluator, Job, Refusal, Sequence, Step, Usage, Verdict};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::numbers::Numbers;

pub type Answer = Result<Evaluation, Refusal>;

pub struct Simulation<'a> {
    workers: usize,
    evaluate: Box<dyn FnMut(&Job) -> Answer + 'a>,
    /// Without it, every job takes one tick.
    disorder: Option<ChaCha8Rng>,
    /// By the tick at which they arrive.
    events: BTreeMap<(u64, usize), (Sequence, Event)>,
    sent: usize,
    under_way: Vec<Sequence>,
    pub ticks: u64,
    pub started: Vec<Job>,
}

pub fn evaluation(verdict: Verdict) -> Evaluation {
    Evaluation::new(verdict)
}

pub fn numbers_of(job: &Job) -> Vec<u16> {
    Numbers::read(job.files.clone()).unwrap().0
}

pub fn verdict(present: bool) -> Verdict {
    if present { Verdict::Present } else { Verdict::Absent }
}

impl<'a> Simulation<'a> {
    pub fn new(workers: usize, evaluate: impl FnMut(&Job) -> Answer + 'a) -> Self {
        let (events, under_way, started) = Default::default();
        let evaluate = Box::new(evaluate);
        Self { workers, evaluate, disorder: None, events, sent: 0, under_way, ticks: 0, started }
    }

    pub fn judging(workers: usize, is_present: impl Fn(&[u16]) -> bool + 'a) -> Self {
        Self::new(workers, move |job| Ok(evaluation(verdict(is_present(&numbers_of(job))))))
    }

    pub fn disordered(self, seed: u64) -> Self {
        Self { disorder: Some(ChaCha8Rng::seed_from_u64(seed)), ..self }
    }

    fn send(&mut self, delay: u64, sequence: Sequence, event: Event) {
        self.sent += 1;
        self.events.insert((self.ticks + delay, self.sent), (sequence, event));
    }

    pub fn search<S: State>(
        &mut self,
        original: S,
        generators: Vec<AnyGenerator<S>>,
        options: SearchOptions,
    ) -> Outcome<S> {
        self.search_within(original, generators, options, default_limits(Usage::default()))
    }

    pub fn search_within<S: State>(
        &mut self,
        original: S,
        generators: Vec<AnyGenerator<S>>,
        options: SearchOptions,
        limits: RunLimits,
    ) -> Outcome<S> {
        let step = Step { command: Vec::new(), behaviour: Behaviour::MachetliCodes };
        let evaluator = Evaluator { steps: vec![step], ..Evaluator::default() };
        let mut search = Search::new(original, generators, Arc::new(evaluator), limits, options);
        let mut commits = Commits::default();
        let ended = search.run(&mut Dispatcher::new(self, &mut commits));
        Outcome { ended, best: search.best(), commits: commits.0, tally: search.tally().clone() }
    }
}

pub fn default_limits(original: Usage) -> RunLimits {
    let options = LimitOptions::default();
    options.for_candidates(options.for_original(16 << 30), Some(original))
}

impl Environment for Simulation<'_> {
    fn window(&self) -> usize {
        self.workers
    }

    fn start(&mut self, sequence: Sequence, job: Job) {
        self.under_way.push(sequence);
        assert!(self.under_way.len() <= self.workers, "the search must keep within the window");
        let event = match (self.evaluate)(&job) {
            Ok(evaluation) => Event::Evaluated(sequence, Worker::local(), evaluation),
            Err(refusal) => Event::GaveUp(sequence, refusal),
        };
        self.started.push(job);
        let copies = self.disorder.as_mut().map_or(1, |random| random.random_range(1..=2));
        for _ in 0..copies {
            let delay = self.disorder.as_mut().map_or(1, |random| random.random_range(0..30));
            self.send(delay, sequence, event.clone());
        }
    }

    fn cancel(&mut self, sequence: Sequence) {
        let is_lost = self.disorder.as_mut().is_some_and(|random| random.random_bool(0.3));
        if !is_lost {
            self.send(0, sequence, Event::Cancelled(sequence));
        }
    }

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        assert!(patience.is_zero() || !self.events.is_empty(), "the search waits for nothing");
        let next = self.events.first_entry()?;
        if patience.is_zero() && next.key().0 > self.ticks {
            return None;
        }
        self.ticks = next.key().0;
        let (sequence, event) = next.remove();
        self.under_way.retain(|&other| other != sequence);
        Some(event)
    }
}

pub struct Outcome<S> {
    pub ended: Result<(), SearchError>,
    pub best: Arc<S>,
    pub commits: Vec<Commit>,
    pub tally: Tally,
}

#[derive(Default)]
struct Commits(Vec<Commit>);

impl Observer for Commits {
    fn committed(&mut self, commit: &Commit) -> io::Result<()> {
        self.0.push(commit.clone());
        Ok(())
    }
}
