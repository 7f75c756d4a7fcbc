//! A pool of workers with a clock of its own. Some of them give wrong verdicts for some time.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use panga_coordinator::{
    Commit, Diagnosis, Dispatcher, Environment, Event, FailedCheck, Observer, Search, SearchError,
    SearchOptions, Tally, Undo, Worker,
};
use panga_proto::names::PeerId;
use panga_proto::{Evaluation, Evaluator, Job, Sequence, Usage, Verdict};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::numbers::{Numbers, all_generators};
use crate::simulation::{default_limits, numbers_of};

/// What a healthy worker takes for any job.
pub const TIME: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Says(Verdict),
    Random,
    /// It misses the behaviour with this probability.
    Misses(f64),
    /// It says "absent" of states with more numbers than this.
    FailsAbove(usize),
    NeverAnswers,
    Leaves,
}

#[derive(Clone, Debug)]
pub struct Machine {
    pub slots: usize,
    /// With the jobs of the whole run, by their numbers, during which it lasts.
    pub fault: Option<(Fault, Range<usize>)>,
    /// Whether its wrong answers come far sooner than right ones.
    pub fails_fast: bool,
}

impl Machine {
    pub fn healthy(slots: usize) -> Self {
        Self { slots, fault: None, fails_fast: false }
    }

    pub fn broken(slots: usize, fault: Fault, during: Range<usize>) -> Self {
        Self { slots, fault: Some((fault, during)), fails_fast: true }
    }
}

/// Many different sets of numbers have the bug, so one wrong verdict can change the result.
pub fn has_bug(numbers: &[u16]) -> bool {
    let count = |rest| numbers.iter().filter(|&&number| number > 9 && number % 7 == rest).count();
    count(3) >= 3 && count(5) >= 2 && count(6) >= 1
}

pub fn original(length: u16) -> Numbers {
    Numbers((0..length).map(|at| at * 37 % 101).collect())
}

pub struct Machines {
    machines: Vec<Machine>,
    is_local: bool,
    excluded: Vec<usize>,
    waiting: VecDeque<(Sequence, Option<usize>, Job)>,
    /// The machine of each job that runs, and the tick at which it ends.
    running: BTreeMap<Sequence, (usize, u64, Evaluation)>,
    events: VecDeque<Event>,
    random: ChaCha8Rng,
    /// Otherwise every job takes one tick.
    pub is_uneven: bool,
    pub ticks: u64,
    /// The machine and the numbers of every job.
    pub started: Vec<(usize, Vec<u16>)>,
}

impl Machines {
    pub fn pool(machines: Vec<Machine>, seed: u64) -> Self {
        let (excluded, waiting, running, events, started) = Default::default();
        let random = ChaCha8Rng::seed_from_u64(seed);
        let (is_local, is_uneven, ticks) = (false, true, 0);
        Self {
            machines,
            is_local,
            excluded,
            waiting,
            running,
            events,
            random,
            is_uneven,
            ticks,
            started,
        }
    }

    pub fn local(machine: Machine, seed: u64) -> Self {
        Self { is_local: true, ..Self::pool(vec![machine], seed) }
    }

    fn fault(&self, at: usize) -> Option<Fault> {
        let (fault, during) = self.machines[at].fault.as_ref()?;
        during.contains(&self.started.len()).then_some(*fault)
    }

    fn serving(&self) -> Vec<usize> {
        let serves =
            |at: &usize| !self.excluded.contains(at) && self.fault(*at) != Some(Fault::Leaves);
        (0..self.machines.len()).filter(serves).collect()
    }

    fn worker(&self, at: usize) -> Worker {
        let member = Worker { id: PeerId(at as u64 + 1), name: format!("w{at}") };
        if self.is_local { Worker::local() } else { member }
    }

    fn place_jobs(&mut self) {
        for (sequence, chosen, job) in std::mem::take(&mut self.waiting) {
            let mut able = self.serving();
            able.retain(|at| chosen.is_none_or(|chosen| chosen == *at));
            if able.is_empty() && chosen.is_some() {
                self.events.push_back(Event::WorkerLeft(sequence));
                continue;
            }
            let busy = |at| self.running.values().filter(|(own, ..)| *own == at).count();
            able.retain(|&at| busy(at) < self.machines[at].slots);
            if able.is_empty() {
                self.waiting.push_back((sequence, chosen, job));
            } else {
                let at = able[self.random.random_range(0..able.len())];
                self.run(at, sequence, &job);
            }
        }
    }

    fn run(&mut self, at: usize, sequence: Sequence, job: &Job) {
        let (numbers, fault) = (numbers_of(job), self.fault(at));
        let verdict = match fault {
            Some(Fault::Says(verdict)) => verdict,
            Some(Fault::Random) => self.random.random_bool(0.5).into(),
            Some(Fault::Misses(chance)) if self.random.random_bool(chance) => Verdict::Absent,
            Some(Fault::FailsAbove(most)) if numbers.len() > most => Verdict::Absent,
            _ => has_bug(&numbers).into(),
        };
        let is_fast = fault.is_some() && self.machines[at].fails_fast;
        let ticks = match fault {
            Some(Fault::NeverAnswers) => u64::MAX,
            _ if is_fast || !self.is_uneven => 1,
            _ => self.random.random_range(10..30),
        };
        let time = if is_fast { TIME / 100 } else { TIME };
        let usage = Usage { wall_time: time, unloaded_time: time, ..Usage::default() };
        let evaluation = Evaluation { usage, ..Evaluation::new(verdict) };
        self.running.insert(sequence, (at, self.ticks.saturating_add(ticks), evaluation));
        self.started.push((at, numbers));
    }

    pub fn search(
        &mut self,
        length: u16,
        set_up: impl FnOnce(&mut Search<Numbers>),
    ) -> PoolOutcome {
        self.search_with(length, SearchOptions::default(), set_up)
    }

    pub fn search_with(
        &mut self,
        length: u16,
        options: SearchOptions,
        set_up: impl FnOnce(&mut Search<Numbers>),
    ) -> PoolOutcome {
        let (evaluator, limits) = (Arc::default(), default_limits(Usage::default()));
        let mut search =
            Search::new(original(length), all_generators(), evaluator, limits, options);
        set_up(&mut search);
        let mut told = Told::default();
        let ended = search.run(&mut Dispatcher::new(self, &mut told));
        PoolOutcome { ended, result: search.best().0.clone(), told, tally: search.tally().clone() }
    }
}

impl Environment for Machines {
    fn window(&self) -> usize {
        self.serving().into_iter().map(|at| self.machines[at].slots).sum()
    }

    fn workers(&self) -> Vec<Worker> {
        self.serving().into_iter().map(|at| self.worker(at)).collect()
    }

    fn start(&mut self, sequence: Sequence, job: Job) {
        self.waiting.push_back((sequence, None, job));
    }

    fn start_on(&mut self, worker: PeerId, sequence: Sequence, job: Job) {
        let place = self.waiting.partition_point(|(_, chosen, _)| chosen.is_some());
        self.waiting.insert(place, (sequence, Some(worker.0.saturating_sub(1) as usize), job));
    }

    fn exclude(&mut self, worker: PeerId) {
        self.excluded.push(worker.0.saturating_sub(1) as usize);
    }

    fn cancel(&mut self, sequence: Sequence) {
        self.waiting.retain(|(other, ..)| *other != sequence);
        self.running.remove(&sequence);
        self.events.push_back(Event::Cancelled(sequence));
    }

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        self.place_jobs();
        if let Some(event) = self.events.pop_front() {
            return Some(event);
        }
        assert!(patience.is_zero() || !self.running.is_empty(), "the search waits for nothing");
        assert!(self.started.len() < 50_000, "the search does not end");
        let (&sequence, &(_, end, _)) = self.running.iter().min_by_key(|(_, (_, end, _))| *end)?;
        if end == u64::MAX || patience.is_zero() && end > self.ticks {
            return None;
        }
        self.ticks = end;
        let (at, _, evaluation) = self.running.remove(&sequence)?;
        Some(Event::Evaluated(sequence, self.worker(at), evaluation))
    }
}

#[derive(Debug)]
pub struct PoolOutcome {
    pub ended: Result<(), SearchError>,
    pub result: Vec<u16>,
    pub told: Told,
    pub tally: Tally,
}

#[derive(Debug, Default)]
pub struct Told {
    /// Those that were not taken back.
    pub commits: Vec<Commit>,
    pub undone: usize,
    pub failures: Vec<(String, Diagnosis)>,
}

impl Observer for Told {
    fn committed(&mut self, commit: &Commit) -> io::Result<()> {
        self.commits.push(commit.clone());
        Ok(())
    }

    fn undone(&mut self, undo: &Undo) -> io::Result<()> {
        self.commits.truncate(self.commits.len() - undo.commits);
        self.undone += undo.commits;
        assert!(self.commits.last().is_none_or(|last| last.files == undo.files));
        Ok(())
    }

    fn check_failed(&mut self, failure: &FailedCheck, _: &Evaluator) {
        self.failures.push((failure.worker.name.clone(), failure.diagnosis));
    }
}
