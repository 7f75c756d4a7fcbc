//! How many evaluations a search takes, and how many of them it can run side by side.

use std::collections::HashSet;

use panga_coordinator::SearchOptions;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::numbers::{Numbers, all_generators, decrement, remove};
use crate::simulation::{Simulation, numbers_of};

/// The evaluations and the rounds that it takes to find 40 numbers among 2,000.
fn needles(workers: usize) -> (usize, u64) {
    let needles = rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(1), 2000, 40);
    let needles: Vec<_> = needles.iter().map(|needle| needle as u16).collect();
    let has_all =
        |numbers: &[u16]| needles.iter().all(|needle| numbers.binary_search(needle).is_ok());
    let mut simulation = Simulation::judging(workers, has_all);
    let run =
        simulation.search(Numbers((0..2000).collect()), vec![remove()], SearchOptions::default());
    assert_eq!(run.best.0.len(), 40);
    (simulation.started.len(), simulation.ticks)
}

#[test]
fn probing_turns_workers_into_fewer_rounds() {
    let (evaluations, rounds) = needles(1);
    assert!(evaluations <= 470, "{evaluations} evaluations");
    for (workers, speed_up) in [(4, 2), (16, 7), (64, 20)] {
        let (_, parallel) = needles(workers);
        assert!(parallel * speed_up <= rounds, "{workers} workers: {parallel} rounds of {rounds}");
    }
}

#[test]
fn a_long_run_of_small_successes_takes_few_evaluations() {
    let mut simulation = Simulation::judging(1, |numbers| numbers[0] >= 100);
    let run = simulation.search(Numbers(vec![300]), vec![decrement()], SearchOptions::default());
    assert_eq!(run.best.0, [100]);
    assert!(simulation.started.len() <= 50, "{} evaluations", simulation.started.len());
    let messages = run.commits.iter().map(|commit| commit.message.matches("decrement").count());
    assert_eq!(messages.sum::<usize>(), 200);
}

#[test]
fn a_large_state_takes_the_same_path_although_its_candidates_are_built_ahead() {
    let commits = |workers| {
        let has_ends = |numbers: &[u16]| numbers.contains(&7) && numbers.contains(&39_000);
        let mut simulation = Simulation::judging(workers, has_ends).disordered(1);
        let original = Numbers((0..40_000).collect());
        simulation.search(original, vec![remove()], SearchOptions::default()).commits
    };
    assert_eq!(commits(1), commits(8));
}

#[test]
fn a_fallback_waits_until_the_other_generators_have_nothing_left() {
    let mut generators = all_generators();
    generators[0] = remove().as_fallback();
    let mut simulation = Simulation::judging(4, |numbers| numbers.contains(&700));
    let run =
        simulation.search(Numbers((690..710).collect()), generators, SearchOptions::default());
    let first_removal = run.commits.iter().position(|commit| commit.generator == "remove").unwrap();
    let before = &run.commits[first_removal - 1].files[0];
    assert_eq!(before.chunks(2).filter(|number| *number != [0, 0]).count(), 1);
    assert_eq!(run.best.0, [700]);
}

#[test]
fn no_candidate_is_evaluated_twice_but_to_check_the_worker() {
    let mut simulation =
        Simulation::judging(1, |numbers| numbers.iter().filter(|&&n| n >= 4).count() >= 3);
    let run =
        simulation.search(Numbers([9; 30].into()), all_generators(), SearchOptions::default());
    let distinct: HashSet<_> = simulation.started.iter().map(numbers_of).collect();
    assert_eq!(distinct.len() + run.tally.checks as usize, simulation.started.len());
}

#[test]
fn evaluations_that_can_no_longer_matter_are_cancelled() {
    let mut simulation = Simulation::judging(16, |numbers| numbers.contains(&700)).disordered(1);
    let run =
        simulation.search(Numbers((0..1000).collect()), vec![remove()], SearchOptions::default());
    assert_eq!(run.best.0, [700]);
    assert!(run.tally.cancelled > 0);
}
