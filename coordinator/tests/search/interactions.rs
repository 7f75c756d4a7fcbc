//! Searches with several generators whose edits interact.

use std::num::NonZeroU32;

use panga_coordinator::SearchOptions;
use panga_formats::State;

use crate::graph::{Graph, generators};
use crate::simulation::{Outcome, Simulation, evaluation, verdict};

const NODES: u16 = 120;
const SEEDS: std::ops::Range<u64> = 0..2;

/// Like a real bug, it now and then vanishes for no reason that a search could learn.
fn shows(graph: &Graph) -> bool {
    let is_masked = blake3::hash(&graph.write()[0]).as_bytes()[0] < 40;
    !is_masked && graph.reachable().is_superset(&[50, 85, NODES - 1].into())
}

struct Reduced {
    run: Outcome<Graph>,
    calls: Vec<Graph>,
    rounds: u64,
}

fn reduce(seed: u64, workers: usize, width: u32, cleans_up: bool) -> Reduced {
    let read = |job: &panga_proto::Job| Graph::read(job.files.clone()).unwrap();
    let mut simulation = Simulation::new(workers, |job| Ok(evaluation(verdict(shows(&read(job))))));
    let options = SearchOptions { width: NonZeroU32::new(width), ..SearchOptions::default() };
    let run = simulation.search(Graph::random(NODES, seed), generators(cleans_up), options);
    assert!(run.ended.is_ok() && shows(&run.best));
    for edits in generators(false).iter().map(|generator| generator.list(&run.best)) {
        assert!((0..edits.count()).all(|edit| !shows(&edits.apply(&[edit]).unwrap())));
    }
    Reduced { run, calls: simulation.started.iter().map(read).collect(), rounds: simulation.ticks }
}

/// The rounds and the calls, summed over the seeds.
fn spent(workers: usize, width: u32, cleans_up: bool) -> (u64, usize) {
    let runs = SEEDS.map(|seed| reduce(seed, workers, width, cleans_up));
    runs.fold((0, 0), |sum, run| (sum.0 + run.rounds, sum.1 + run.calls.len()))
}

#[test]
fn a_wide_search_turns_workers_into_fewer_rounds_in_fewer_calls_than_speculation() {
    let (alone, speculating, wide) = (spent(1, 0, true), spent(64, 0, true), spent(64, 64, true));
    assert!(6 * wide.0.max(speculating.0) <= alone.0, "{alone:?} {speculating:?} {wide:?}");
    assert!(wide.1 < speculating.1, "{wide:?} against {speculating:?}");
}

#[test]
fn a_wide_search_commits_the_same_on_any_number_of_workers() {
    assert_eq!(reduce(0, 1, 16, true).run.commits, reduce(0, 40, 16, true).run.commits);
}

#[test]
fn a_cut_is_tried_with_its_cleanup_and_that_saves_calls() {
    let commits = reduce(0, 1, 0, true).run.commits;
    assert!(commits.iter().any(|commit| commit.message.contains("nodes unreachable")));
    let (with, without) = (spent(1, 0, true).1, spent(1, 0, false).1);
    assert!(with < without, "{with} calls against {without}");
}

#[test]
fn edits_that_raise_the_cost_wait_until_the_state_is_small_and_are_tried_in_the_end() {
    for width in [0, 16] {
        let Reduced { run, calls, .. } = reduce(0, 1, width, true);
        let original = Graph::random(NODES, 0).cost().unwrap();
        let mut costly = calls.iter().filter(|call| call.cost().unwrap() > 3 * original / 2);
        assert!(costly.all(|call| call.nodes.len() < usize::from(NODES) / 4), "width {width}");
        assert!(run.best.guards.len() < 2);
    }
}

#[test]
fn few_calls_go_to_degenerate_states_while_the_state_is_large() {
    let calls = reduce(0, 1, 0, true).calls;
    let large = calls.iter().rposition(|call| call.nodes.len() > 20).unwrap();
    let degenerate = calls[..large].iter().filter(|call| call.is_degenerate()).count();
    assert!((1..=4).contains(&degenerate), "{degenerate} of {large}");
}
