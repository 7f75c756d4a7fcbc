//! Jobs that cannot be run are never verdicts.

use std::collections::HashSet;

use panga_coordinator::{SearchError, SearchOptions};
use panga_proto::Refusal;

use crate::numbers::{Numbers, remove};
use crate::simulation::{Outcome, Simulation, evaluation, numbers_of, verdict};

fn bug(numbers: &[u16]) -> bool {
    [3, 40, 77].iter().all(|needed| numbers.contains(needed))
}

fn search(simulation: &mut Simulation) -> Outcome<Numbers> {
    simulation.search(Numbers((0..100).collect()), vec![remove()], SearchOptions::default())
}

fn refusing<'a>(workers: usize, refuses: impl Fn(&[u16]) -> bool + 'a) -> Simulation<'a> {
    Simulation::new(workers, move |job| match numbers_of(job) {
        numbers if refuses(&numbers) => Err(Refusal { cause: "the disk is full".into() }),
        numbers => Ok(evaluation(verdict(bug(&numbers)))),
    })
}

#[test]
fn a_needed_candidate_that_cannot_be_run_stops_the_search_at_its_best_state() {
    for workers in [1, 8] {
        let run = search(&mut refusing(workers, |numbers| numbers.len() < 20));
        assert!(
            matches!(run.ended, Err(SearchError::Refused(refusal)) if refusal.cause == "the disk is full")
        );
        assert!(bug(&run.best.0) && (20..100).contains(&run.best.0.len()));
    }
}

#[test]
fn a_speculative_candidate_that_cannot_be_run_is_dropped() {
    let mut alone = Simulation::judging(1, bug);
    let expected = search(&mut alone).commits;
    let needed: HashSet<_> = alone.started.iter().map(numbers_of).collect();

    let mut many = refusing(16, |numbers| !needed.contains(numbers));
    let run = search(&mut many);
    assert!(many.started.iter().any(|job| !needed.contains(&numbers_of(job))));
    assert!(run.ended.is_ok());
    assert_eq!(run.commits, expected);
}
