//! Edits that make the state larger, so that others can make it smaller.

use std::num::NonZeroU32;
use std::sync::Arc;

use panga_coordinator::{SearchOptions, StrategyKind};
use panga_formats::{About, AnyGenerator, Edits, Generator, Key, Stage, State};

use crate::numbers::{Numbers, remove};
use crate::simulation::Simulation;

/// Replaces a number from 100 on by its hundreds, its tens and its ones.
struct Split;

impl Generator for Split {
    type State = Numbers;
    type Edit = u16;

    fn about(&self) -> About {
        About::new("split", Stage::Detour, "")
    }

    fn edits(&self, state: &Arc<Numbers>) -> Edits<u16> {
        state.0.iter().copied().filter(|&number| number >= 100).collect()
    }

    fn apply(&self, state: &Numbers, edits: &[u16]) -> Option<Numbers> {
        let parts = |&n: &u16| match edits.contains(&n) {
            true => vec![n / 100, n / 10 % 10, n % 10],
            false => vec![n],
        };
        Some(Numbers(state.0.iter().flat_map(parts).collect()))
    }

    fn key(&self, _: &Numbers, edit: &u16) -> Key {
        Key::of(edit)
    }

    fn message(&self, edits: &[u16], _: &Numbers, _: &Numbers) -> String {
        format!("split {edits:?}")
    }
}

fn generators() -> Vec<AnyGenerator<Numbers>> {
    vec![remove(), AnyGenerator::new(Split)]
}

fn strategies() -> [SearchOptions; 3] {
    let usual = SearchOptions::default();
    let first_choice = SearchOptions { strategy: StrategyKind::FirstChoice, ..usual };
    [usual, first_choice, SearchOptions { width: NonZeroU32::new(8), ..usual }]
}

#[test]
fn a_detour_is_committed_together_with_the_cuts_that_make_it_a_gain() {
    let has = |numbers: &[u16], digit: u16| {
        numbers.iter().any(|number| number.to_string().contains(&digit.to_string()))
    };
    let original = || Numbers(vec![123, 456, 789]);
    for options in strategies() {
        for workers in [1, 16] {
            let bug = |numbers: &[u16]| has(numbers, 2) && has(numbers, 8);
            let mut simulation = Simulation::judging(workers, bug).disordered(1);
            let run = simulation.search(original(), generators(), options);
            assert_eq!(run.best.0, [2, 8]);
            let states = run.commits.iter().map(|it| Numbers::read(it.files.clone()).unwrap());
            let measures = [original()].into_iter().chain(states).map(|state| state.measure());
            assert!(measures.is_sorted_by(|a, b| a > b));
            let last = run.commits.last().unwrap();
            assert_eq!((&*last.generator, last.message.matches("remove").count()), ("split", 2));
        }
    }
}

#[test]
fn detours_that_lead_nowhere_commit_nothing_and_cost_a_bounded_number_of_calls() {
    let original = Vec::from_iter(200..260);
    for options in strategies() {
        let digits = |numbers: &[u16]| numbers.iter().map(|n| n.to_string().len()).sum::<usize>();
        let mut simulation = Simulation::judging(1, |numbers| digits(numbers) == 180);
        let run = simulation.search(Numbers(original.clone()), generators(), options);
        assert!(run.ended.is_ok() && run.commits.is_empty());
        assert_eq!((&run.best.0, run.tally.uncommitted), (&original, 60));
        assert!(simulation.started.len() <= 60 * 13, "{}", simulation.started.len());
    }
}
