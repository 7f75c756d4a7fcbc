//! Default limits, and how verdicts depend on them.

use std::time::Duration;

use panga_coordinator::{LimitOptions, SearchOptions};
use panga_proto::{Evaluation, Job, Usage, Verdict};

use crate::numbers::{Numbers, remove};
use crate::simulation::{Answer, Simulation, default_limits, evaluation, numbers_of, verdict};

const GIB: u64 = 1 << 30;

fn taking(time: Duration) -> Usage {
    Usage { wall_time: time, unloaded_time: time, cpu_time: time, ..Usage::default() }
}

/// Takes 10 ms for each number, but 20 s more without the 500.
fn slow_evaluator(job: &Job) -> Answer {
    let numbers = numbers_of(job);
    let extra = if numbers.contains(&500) || numbers.len() > 30 { 0 } else { 20_000 };
    let time = Duration::from_millis(10 * numbers.len() as u64 + extra);
    let verdict = match job.limits.cpu_time.unwrap() {
        limit if time > limit => Verdict::OutOfResources,
        _ => verdict([1, 499, 501, 998].iter().all(|needed| numbers.contains(needed))),
    };
    Ok(Evaluation { usage: taking(time), ..evaluation(verdict) })
}

#[test]
fn the_time_limit_falls_with_the_state_and_decides_alike_on_any_number_of_workers() {
    let search = |workers| {
        let mut simulation = Simulation::new(workers, slow_evaluator);
        let limits = default_limits(taking(Duration::from_secs(10)));
        let run = simulation.search_within(
            Numbers((0..1000).collect()),
            vec![remove()],
            SearchOptions::default(),
            limits,
        );
        let limits: Vec<_> =
            simulation.started.iter().map(|job| job.limits.cpu_time.unwrap().as_millis()).collect();
        (run, limits)
    };
    let (alone, limits) = search(1);
    // Ten times 10 s and ten times 80 ms, each rounded up.
    assert_eq!((limits[0], *limits.iter().min().unwrap()), (112_000, 875));
    assert!(alone.tally.out_of_resources > 0);
    assert_eq!(search(64).0.commits, alone.commits);
}

#[test]
fn the_time_limits_of_a_quick_evaluator_are_their_floors() {
    let limits = default_limits(taking(Duration::from_millis(1))).current();
    assert_eq!(limits.cpu_time, Some(Duration::from_millis(500)));
    assert_eq!(limits.unloaded_time, Some(Duration::from_secs(5)));
}

#[test]
fn a_given_timeout_is_the_only_time_limit() {
    let options = LimitOptions { timeout: Some(Duration::from_secs(7)), ..Default::default() };
    let limits =
        options.for_candidates(options.for_original(GIB), Some(Usage::default())).current();
    assert_eq!(
        (limits.wall_time, limits.unloaded_time, limits.cpu_time),
        (options.timeout, None, None)
    );
}

#[test]
fn the_memory_limit_comes_from_the_first_run_and_the_machine() {
    let limit = |memory| default_limits(Usage { memory, ..Usage::default() }).current().memory;
    assert_eq!([limit(1 << 20), limit(GIB), limit(10 * GIB)], [GIB / 2, 4 * GIB, 12 * GIB]);
}

#[test]
fn the_limits_on_disk_and_output_come_from_the_first_run_unless_one_is_given() {
    let limits = |disk, used| {
        let options = LimitOptions { disk, ..Default::default() };
        let first = Usage { disk: used, output: used, ..Usage::default() };
        let limits = options.for_candidates(options.for_original(GIB), Some(first)).current();
        [limits.disk, limits.output]
    };
    assert_eq!(limits(None, 0), [GIB / 2; 2]);
    assert_eq!(limits(None, GIB), [4 * GIB, GIB]);
    assert_eq!(limits(Some(20 * GIB), 0), [20 * GIB; 2]);
    assert_eq!(limits(Some(1 << 20), 0), [1 << 20, GIB / 2]);
}
