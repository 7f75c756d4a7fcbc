//! Runs one search on simulated workers, on which every call takes one round, and prints its
//! figures as JSON. `bench/tune.py` runs it on many cases.

mod behaviours;
mod grounding;
mod heuristics;
mod strips;

use std::cell::Cell;
use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use panga_coordinator::{
    Commit, Dispatcher, Environment, Event, LimitOptions, Observer, Search, SearchOptions, Worker,
};
use panga_formats::input::{Input, InputRequest};
use panga_formats::{Bytes, State};
use panga_proto::{Evaluation, Job, Sequence, Verdict};
use serde::Serialize;

use crate::behaviours::{Answer, Bug, Check};

/// As under the default limits, a call is stopped at this many times the original's cost.
const COST_LIMIT: f64 = 10.0;

#[derive(Parser)]
struct Options {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The behaviour, as judged by a planner in this process
    #[arg(long, required_unless_present = "check")]
    bug: Option<Bug>,
    /// The behaviour, as judged by a program
    #[arg(long, requires = "memo")]
    check: Option<PathBuf>,
    /// The file in which the program's verdicts are remembered
    #[arg(long)]
    memo: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    jobs: usize,
    #[arg(long)]
    width: Option<NonZeroU32>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Only say, by the exit code, whether the input shows the behaviour
    #[arg(long)]
    dry_run: bool,
    /// Print each commit to standard error
    #[arg(long)]
    trace: bool,
}

/// What has been spent, with costs as multiples of the original's.
#[derive(Clone, Copy, Default, Serialize)]
struct Spent {
    calls: u64,
    rounds: u64,
    cost: f64,
    /// The part of `cost` in calls that cost over three times the original.
    runaway_cost: f64,
}

type Judge<'a> = Box<dyn FnMut(&[Bytes], f64) -> Result<Answer> + 'a>;

struct Workers<'a> {
    jobs: usize,
    judge: Judge<'a>,
    original_cost: f64,
    running: Vec<(Sequence, Job)>,
    ended: VecDeque<Event>,
    spent: &'a Cell<Spent>,
}

impl Environment for Workers<'_> {
    fn window(&self) -> usize {
        self.jobs
    }

    fn start(&mut self, sequence: Sequence, job: Job) {
        self.running.push((sequence, job));
        self.spent.update(|spent| Spent { calls: spent.calls + 1, ..spent });
    }

    fn cancel(&mut self, sequence: Sequence) {
        let stopped = self.running.extract_if(.., |job| job.0 == sequence);
        self.ended.extend(stopped.map(|_| Event::Cancelled(sequence)));
    }

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        if self.ended.is_empty() && !patience.is_zero() {
            let mut spent = self.spent.get();
            spent.rounds += 1;
            for (sequence, job) in self.running.drain(..) {
                let answer = (self.judge)(&job.files, self.original_cost * COST_LIMIT);
                let Answer { is_present, cost } = answer.expect("the check can be run");
                let cost = (cost / self.original_cost).min(COST_LIMIT);
                spent.cost += cost;
                spent.runaway_cost += if cost > 3.0 { cost } else { 0.0 };
                let verdict = if is_present { Verdict::Present } else { Verdict::Absent };
                self.ended.push_back(Event::Evaluated(
                    sequence,
                    Worker::local(),
                    Evaluation::new(verdict),
                ));
            }
            self.spent.set(spent);
        }
        self.ended.pop_front()
    }
}

/// The size after each commit, with what had been spent by then.
struct Curve<'a> {
    points: Vec<(u64, Spent)>,
    spent: &'a Cell<Spent>,
    trace: bool,
}

impl Observer for Curve<'_> {
    fn committed(
        &mut self,
        Commit { size, generator, message, .. }: &Commit,
    ) -> std::io::Result<()> {
        let spent @ Spent { calls, rounds, cost, .. } = self.spent.get();
        if self.trace {
            eprintln!("{rounds:4} {calls:5} {cost:7.1} {size:7}  {generator}: {message}");
        }
        self.points.push((*size, spent));
        Ok(())
    }
}

fn run(options: &Options, input: &Input, mut judge: Judge) -> Result<()> {
    let original = judge(&input.contents(), f64::INFINITY)?;
    ensure!(original.is_present, "the input does not show the behaviour");
    if options.dry_run {
        return Ok(());
    }
    let state = input.parse()?;
    let mut generators = state.generators();
    generators.retain(|generator| !generator.about().on_request);
    let spent = &Cell::default();
    let mut curve =
        Curve { points: vec![(state.size(), spent.get())], spent, trace: options.trace };
    let (running, ended) = Default::default();
    let mut workers =
        Workers { jobs: options.jobs, judge, original_cost: original.cost, running, ended, spent };

    let limits = LimitOptions::default();
    let limits = limits.for_candidates(limits.for_original(0), None);
    let how = SearchOptions { width: options.width, seed: options.seed, ..Default::default() };
    let mut search = Search::new(state, generators, Arc::default(), limits, how);
    search.run(&mut Dispatcher::new(&mut workers, &mut curve))?;
    if options.trace {
        for it in search.tally().generators.iter().filter(|it| it.candidates > 0) {
            eprintln!("{}: {} of {} gained {}", it.name, it.commits, it.candidates, it.gain);
        }
        eprintln!("{}", String::from_utf8_lossy(&search.best().write().concat()));
    }
    println!("{}", serde_json::json!({ "spent": spent.get(), "curve": curve.points }));
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    let (inputs, base) = (options.files.clone(), std::env::current_dir()?);
    let (input, _) = Input::read(&InputRequest { inputs, base, ..Default::default() })?;
    let judge: Judge = match (options.bug, options.check.as_ref().zip(options.memo.as_ref())) {
        (Some(bug), _) => Box::new(move |files, most_cost| Ok(bug.judge(files, most_cost))),
        (None, check) => {
            let (program, memo) = check.context("there is no behaviour")?;
            let mut check = Check::new(program, &options.files, memo)?;
            Box::new(move |files, most_cost| check.judge(files, most_cost))
        }
    };
    run(&options, &input, judge)
}
