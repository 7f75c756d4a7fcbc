//! Broken workers never change a result, and checking healthy ones costs little.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use panga_coordinator::{Diagnosis, Dispatcher, Search, SearchError, SearchOptions, StrategyKind};
use panga_formats::State;
use panga_proto::{Evaluation, Job, Usage, Verdict};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::machines::{Fault, Machine, Machines, PoolOutcome, TIME, Told, has_bug, original};
use crate::numbers::Numbers;
use crate::simulation::default_limits;

const LENGTH: u16 = 60;
const ALWAYS: Range<usize> = 0..usize::MAX;
const ABSENT: Fault = Fault::Says(Verdict::Absent);
const PRESENT: Fault = Fault::Says(Verdict::Present);

fn search(machines: &mut Machines) -> PoolOutcome {
    machines.search(LENGTH, |_| ())
}

fn healthy_run() -> PoolOutcome {
    search(&mut Machines::local(Machine::healthy(1), 0))
}

/// Up to half of the pool has one of the `faults`, from the start or from any moment on.
fn pool_with(faults: &[Fault], seed: u64) -> Vec<Machine> {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let (size, slots) = (random.random_range(2..=8), random.random_range(1..=3));
    let mut machines = vec![Machine::healthy(slots); size];
    let mut healthy = Machines::pool(machines.clone(), seed);
    let jobs = search(&mut healthy).tally.evaluations as usize;
    for machine in &mut machines[..random.random_range(1..=size / 2)] {
        let from = if random.random_bool(0.3) { 0 } else { random.random_range(0..jobs + 20) };
        machine.fault = Some((*faults.choose(random).unwrap(), from..usize::MAX));
        machine.fails_fast = random.random_bool(0.5);
    }
    machines.shuffle(random);
    machines
}

fn assert_unharmed(
    faults: &[Fault],
    seeds: u64,
    options: SearchOptions,
    set_up: fn(&mut Search<Numbers>),
) {
    let expected = Machines::local(Machine::healthy(1), 0).search_with(LENGTH, options, |_| ());
    let mut excluded = 0;
    for seed in 0..seeds {
        let machines = pool_with(faults, seed);
        let run = Machines::pool(machines.clone(), seed).search_with(LENGTH, options, set_up);
        let case = format!("seed {seed}: {machines:?} {:?} {:?}", run.ended, run.told.failures);
        assert!(run.ended.is_ok(), "{case}");
        assert_eq!(run.result, expected.result, "{case}");
        assert!(run.told.commits == expected.told.commits, "{case}");
        for (name, diagnosis) in &run.told.failures {
            assert!(machines[name[1..].parse::<usize>().unwrap()].fault.is_some(), "{case}");
            assert_ne!(*diagnosis, Diagnosis::Flaky, "{case}");
        }
        excluded += run.tally.excluded_workers.len() as u64;
    }
    assert!(excluded > seeds / 2, "the faults must matter");
}

/// `PANGA_TEST_SEEDS` asks for more than the few that are quick.
fn seeds(usual: u64) -> u64 {
    std::env::var("PANGA_TEST_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

#[test]
fn half_a_pool_that_says_absent_present_or_anything_leaves_the_result_as_it_is() {
    assert_unharmed(&[ABSENT, PRESENT, Fault::Random], seeds(40), SearchOptions::default(), |_| ());
}

#[test]
fn workers_that_fail_run_out_of_resources_or_leave_change_nothing_in_any_strategy() {
    let says = [Verdict::Failed, Verdict::OutOfResources, Verdict::Present].map(Fault::Says);
    let options = SearchOptions { strategy: StrategyKind::FirstChoice, ..Default::default() };
    assert_unharmed(&[&says[..], &[Fault::Leaves]].concat(), seeds(10), options, |_| ());
}

#[test]
fn broken_workers_are_found_without_a_run_on_the_original_and_under_repeat() {
    let (faults, options) = ([ABSENT, PRESENT], SearchOptions::default());
    assert_unharmed(&faults, seeds(10), options, Search::skip_original);
    assert_unharmed(&faults, seeds(10), options, |search| search.repeat(2.try_into().unwrap()));
}

#[test]
fn a_race_on_a_broken_pool_ends_with_a_state_that_has_the_bug_and_is_minimal() {
    for seed in 0..seeds(10) {
        let mut machines = Machines::pool(pool_with(&[ABSENT, PRESENT, Fault::Random], seed), seed);
        let options = SearchOptions { race: true, ..Default::default() };
        let run = machines.search_with(LENGTH, options, |_| ());
        assert!(run.ended.is_ok() && has_bug(&run.result) && run.result.len() == 6, "{run:?}");
    }
}

#[test]
fn nothing_is_committed_on_the_word_of_a_worker_that_has_passed_no_check() {
    for seed in 0..20 {
        let machines = vec![Machine::broken(4, PRESENT, ALWAYS), Machine::healthy(1)];
        let run = search(&mut Machines::pool(machines, seed));
        assert_eq!((run.told.undone, run.tally.excluded_workers), (0, vec!["w0".into()]));
    }
}

#[test]
fn a_fault_that_lasts_only_a_moment_is_undone() {
    let expected = healthy_run();
    let mut mended = 0;
    for from in (10..expected.tally.evaluations as usize).step_by(3) {
        for (fault, jobs, slots) in
            [(ABSENT, 1, 1), (ABSENT, 6, 2), (PRESENT, 1, 1), (PRESENT, 4, 3)]
        {
            let machine = Machine::broken(slots, fault, from..from + jobs);
            let run = search(&mut Machines::local(machine, 0));
            assert!(run.ended.is_ok(), "{fault:?} from {from}: {run:?}");
            assert!(run.told.commits == expected.told.commits, "{fault:?} from {from}: {run:?}");
            mended += run.tally.voided;
        }
    }
    assert!(mended > 0);
}

#[test]
fn with_every_worker_broken_the_search_stops_at_a_state_that_has_the_bug() {
    for (fault, from) in [(ABSENT, 20), (PRESENT, 20), (ABSENT, 35), (PRESENT, 35)] {
        let machine = Machine::broken(2, fault, from..usize::MAX);
        let pool = Machines::pool(vec![machine.clone(); 3], 0);
        for mut machines in [Machines::local(machine, 0), pool] {
            let run = search(&mut machines);
            assert!(
                matches!(run.ended, Err(SearchError::NoHealthyWorker)),
                "{fault:?} from {from}"
            );
            assert!(fault == PRESENT || run.told.undone == 0, "true commits are kept");
            assert!(
                has_bug(&run.result)
                    && run
                        .told
                        .commits
                        .iter()
                        .all(|it| has_bug(&Numbers::read(it.files.clone()).unwrap().0))
            );
        }
    }
}

#[test]
fn a_slow_verdict_from_before_a_fault_does_not_hide_the_quick_ones_after_it() {
    let jobs = search(&mut Machines::local(Machine::healthy(3), 0)).tally.evaluations as usize;
    for from in 15..jobs {
        let machine = Machine::broken(3, PRESENT, from..usize::MAX);
        let run = search(&mut Machines::local(machine, 0));
        assert!(has_bug(&run.result), "from {from}: {:?}", run.result);
    }
}

#[test]
fn a_flaky_behaviour_is_not_blamed_on_a_healthy_worker_and_hides_no_broken_one() {
    let flaky = Machine { fails_fast: false, ..Machine::broken(2, Fault::Misses(0.4), ALWAYS) };
    for seed in 0..seeds(10) {
        let mut machines = vec![flaky.clone(); 4];
        machines[0] = Machine::broken(2, ABSENT, ALWAYS);
        let run = search(&mut Machines::pool(machines, seed));
        assert!(run.ended.is_ok() && has_bug(&run.result), "{run:?}");
        assert_eq!(run.tally.excluded_workers, ["w0"], "seed {seed}");
        assert!(run.told.failures.iter().any(|(_, it)| *it == Diagnosis::Flaky), "seed {seed}");
    }
}

#[test]
fn the_result_is_confirmed_on_two_workers_even_if_one_did_all_the_work() {
    let jobs = healthy_run().tally.evaluations as usize;
    let late = Machine::broken(1, Fault::Leaves, 0..jobs + 2);
    let mut machines = Machines::pool(vec![Machine::healthy(1), late], 0);
    let run = search(&mut machines);
    let on_result = machines.started.iter().filter(|(_, numbers)| *numbers == run.result);
    assert_eq!(BTreeSet::from_iter(on_result.map(|(machine, _)| *machine)).len(), 2);
}

#[test]
fn checks_add_at_most_five_percent_to_one_job() {
    for (length, strategy) in [(400, StrategyKind::Adaptive), (200, StrategyKind::FirstChoice)] {
        let options = SearchOptions { strategy, ..Default::default() };
        let tally =
            Machines::local(Machine::healthy(1), 0).search_with(length, options, |_| ()).tally;
        assert!(tally.checks * 20 <= tally.evaluations.max(200), "{tally:?}");
    }
}

#[test]
fn a_worker_without_room_for_large_states_is_found_although_the_later_ones_fit() {
    let expected = healthy_run();
    for seed in 0..seeds(10) {
        let small = Machine::broken(2, Fault::FailsAbove(25), ALWAYS);
        let run = search(&mut Machines::pool(
            vec![small, Machine::healthy(2), Machine::healthy(2)],
            seed,
        ));
        assert!(run.told.commits == expected.told.commits, "seed {seed}: {:?}", run.told.failures);
    }
}

#[test]
fn checks_add_at_most_two_rounds_to_64_jobs() {
    let rounds = |mut machines: Machines| {
        machines.is_uneven = false;
        assert!(machines.search(400, |_| ()).ended.is_ok());
        machines.ticks
    };
    // The run's own machine needs no first check, and its last is the final run on the result.
    let alone = rounds(Machines::local(Machine::healthy(64), 0));
    for workers in [1, 4, 64] {
        let pool = rounds(Machines::pool(vec![Machine::healthy(64 / workers); workers], 0));
        assert!(pool <= alone + 2, "{workers} workers: {pool} rounds against {alone}");
    }
}

/// The evaluation of the original that counts.
fn survey(machines: Vec<Machine>) -> Evaluation {
    let limits = default_limits(Usage::default()).current();
    let job = |_| Job {
        evaluator: Arc::default(),
        files: original(LENGTH).write(),
        limits,
        kept_output: 0,
    };
    let shows = |it: &Evaluation| (it.verdict == Verdict::Present).then_some(());
    let (mut machines, mut told) = (Machines::pool(machines, 0), Told::default());
    Dispatcher::new(&mut machines, &mut told)
        .survey(job, Numbers(vec![0]).write(), shows)
        .unwrap()
        .0
}

#[test]
fn a_broken_worker_settles_neither_the_behaviour_nor_the_limits() {
    for fault in [ABSENT, PRESENT, Fault::NeverAnswers, Fault::Says(Verdict::OutOfResources)] {
        for (broken, healthy) in [(1, 1), (1, 3), (4, 4)] {
            let machines = [
                vec![Machine::broken(1, fault, ALWAYS); broken],
                vec![Machine::healthy(1); healthy],
            ];
            let first = survey(machines.concat());
            assert_eq!(
                (first.verdict, first.usage.wall_time),
                (Verdict::Present, TIME),
                "{fault:?}"
            );
        }
    }
    assert_eq!(survey(vec![Machine::broken(1, ABSENT, ALWAYS); 20]).verdict, Verdict::Absent);
}
