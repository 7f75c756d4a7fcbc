//! What a search returns, whatever the workers do.

use std::collections::HashSet;
use std::num::NonZeroU32;
use std::sync::Arc;

use bytes::Bytes;
use panga_coordinator::{SearchOptions, StrategyKind};
use panga_formats::{About, AnyGenerator, Edits, Generator, Key, ReadError, Stage, State};
use panga_proto::Verdict;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::numbers::{Numbers, all_generators, remove};
use crate::simulation::{Simulation, evaluation, numbers_of};

/// Needs one number out of each clause. Where there is noise, some verdicts are arbitrary.
#[derive(Clone, Debug)]
struct Bug {
    original: Vec<u16>,
    clauses: Vec<Vec<u16>>,
    noise: u8,
}

impl Bug {
    fn verdict(&self, numbers: &[u16]) -> Verdict {
        let hash = *blake3::hash(&Numbers(numbers.into()).write()[0]).as_bytes();
        if hash[0] < self.noise {
            let all = [Verdict::Present, Verdict::Absent, Verdict::Failed, Verdict::OutOfResources];
            return all[usize::from(hash[1]) % all.len()];
        }
        let holds = |clause: &Vec<u16>| clause.iter().any(|needed| numbers.contains(needed));
        crate::simulation::verdict(self.clauses.iter().all(holds))
    }

    fn simulation(&self, workers: usize) -> Simulation<'_> {
        Simulation::new(workers, |job| Ok(evaluation(self.verdict(&numbers_of(job)))))
    }

    fn assert_minimal(&self, best: &Arc<Numbers>) {
        assert!(best.0 == self.original || self.verdict(&best.0) == Verdict::Present);
        for edits in all_generators().iter().map(|generator| generator.list(best)) {
            for successor in (0..edits.count()).filter_map(|edit| edits.apply(&[edit])) {
                let keeps_it = self.verdict(&successor.0) == Verdict::Present;
                assert!(
                    !keeps_it || successor.measure() >= best.measure(),
                    "{best:?} to {successor:?}"
                );
            }
        }
    }
}

fn bugs() -> impl Strategy<Value = Bug> {
    prop::collection::vec(0..60u16, 1..60).prop_flat_map(|original| {
        let clause = prop::collection::vec(prop::sample::select(original.clone()), 1..3);
        (prop::collection::vec(clause, 0..10), prop_oneof![Just(0), 1..100u8])
            .prop_map(move |(clauses, noise)| Bug { original: original.clone(), clauses, noise })
    })
}

fn options() -> impl Strategy<Value = SearchOptions> {
    let kinds = prop::sample::select(&[StrategyKind::Adaptive, StrategyKind::FirstChoice]);
    (kinds, any::<u64>()).prop_map(|(strategy, seed)| SearchOptions {
        strategy,
        seed,
        ..SearchOptions::default()
    })
}

fn wide_options() -> impl Strategy<Value = SearchOptions> {
    (prop_oneof![1..4u32, 4..24u32].prop_map(NonZeroU32::new), any::<u64>())
        .prop_map(|(width, seed)| SearchOptions { width, seed, ..SearchOptions::default() })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_number_of_workers_commits_what_one_does(
        bug in bugs(),
        options in prop_oneof![options(), wide_options()],
        workers in 2..40usize,
        disorder: u64,
    ) {
        let original = || Numbers(bug.original.clone());
        let alone = bug.simulation(1).search(original(), all_generators(), options);
        let many = bug.simulation(workers).disordered(disorder).search(original(), all_generators(), options);
        prop_assert!(alone.ended.is_ok() && many.ended.is_ok());
        prop_assert_eq!(alone.commits, many.commits);
        prop_assert_eq!(alone.tally.generators, many.tally.generators);
        prop_assert_eq!(alone.tally.out_of_resources, many.tally.out_of_resources);
        bug.assert_minimal(&many.best);
    }

    #[test]
    fn a_race_ends_where_no_single_edit_keeps_the_behaviour(
        bug in bugs(), options in options(), workers in 1..20usize, disorder: u64,
    ) {
        let options = SearchOptions { race: true, ..options };
        let mut simulation = bug.simulation(workers).disordered(disorder);
        let run = simulation.search(Numbers(bug.original.clone()), all_generators(), options);
        prop_assert!(run.ended.is_ok());
        bug.assert_minimal(&run.best);
    }
}

#[test]
fn a_race_commits_a_later_success_that_arrives_first() {
    let options = SearchOptions { strategy: StrategyKind::FirstChoice, ..Default::default() };
    let first_commit = |race, disorder| {
        let mut simulation = Simulation::judging(8, |_| true).disordered(disorder);
        let run = simulation.search(
            Numbers((0..8).collect()),
            vec![remove()],
            SearchOptions { race, ..options },
        );
        run.commits[0].message.clone()
    };
    assert!((0..8).all(|disorder| first_commit(false, disorder) == first_commit(false, 0)));
    assert!((0..8).any(|disorder| first_commit(true, disorder) != first_commit(false, 0)));
}

#[test]
fn first_choice_commits_one_edit_and_returns_to_the_first_generator() {
    // The 8 can go only once the 6 has been halved.
    let bug = |numbers: &[u16]| {
        numbers == [6, 8] || numbers == [3, 8] || numbers == [3] || numbers == [3, 4]
    };
    let options = SearchOptions { strategy: StrategyKind::FirstChoice, ..Default::default() };
    let run = Simulation::judging(1, bug).search(Numbers(vec![6, 8]), all_generators(), options);
    let messages: Vec<_> = run.commits.iter().map(|commit| &commit.message).collect();
    assert_eq!(messages, ["halve [0]", "remove [1]"]);
}

/// A state without a measure, whose generator goes round in a circle.
struct Hour(u8);

impl State for Hour {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(Self(files[0][0]))
    }

    fn write(&self) -> Vec<Bytes> {
        vec![vec![self.0].into()]
    }
}

struct Tick;

impl Generator for Tick {
    type State = Hour;
    type Edit = ();

    fn about(&self) -> About {
        About::new("tick", Stage::Coarse, "")
    }

    fn edits(&self, _: &Arc<Hour>) -> Edits<()> {
        vec![()].into()
    }

    fn apply(&self, state: &Hour, _: &[()]) -> Option<Hour> {
        Some(Hour((state.0 + 1) % 12))
    }

    fn key(&self, _: &Hour, _: &()) -> Key {
        Key::of(())
    }

    fn message(&self, _: &[()], _: &Hour, _: &Hour) -> String {
        String::new()
    }
}

#[test]
fn a_generator_without_a_measure_never_returns_to_a_committed_state() {
    for (workers, width) in [(1, None), (16, None), (16, NonZeroU32::new(8))] {
        let options = SearchOptions { width, ..SearchOptions::default() };
        let mut simulation = Simulation::new(workers, |_| Ok(evaluation(Verdict::Present)));
        let run = simulation.search(Hour(0), vec![AnyGenerator::new(Tick)], options);
        let hours = HashSet::<u8>::from_iter(run.commits.iter().map(|it| it.files[0][0]));
        assert_eq!((hours.len(), run.best.0), (run.commits.len(), 11));
    }
}
