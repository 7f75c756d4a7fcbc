//! Iterators that panic, have no end or get nowhere.

use std::sync::{Arc, OnceLock};

use panga::{AnyGenerator, Successor};

use crate::numbers::{Numbers, Outcome, STRATEGIES, drop_one, drops, run};

#[track_caller]
fn assert_named(run: &Outcome, generator: &str, fault: &str) {
    let [shortfall] = &run.tally.not_minimal_for[..] else { panic!("{run:?}") };
    assert_eq!(shortfall.generator, generator);
    assert!(shortfall.fault.contains(fault), "{run:?}");
    assert!(matches!(&run.notices[..], [notice] if notice.contains(generator)), "{run:?}");
}

#[test]
fn a_generator_that_panics_is_named_and_the_others_go_on() {
    let bad = AnyGenerator::lazy("bad", |_| -> Vec<Successor<Numbers>> { panic!("no luck") });
    for strategy in STRATEGIES {
        let run = run(Numbers::below(9), [bad.clone(), drop_one()], |it| it.has(&[3]), strategy, 4);
        assert_eq!(run.result, [3]);
        assert_named(&run, "bad", "crashed: no luck");
    }
}

#[test]
fn a_panic_on_a_state_that_is_never_committed_leaves_no_trace() {
    for strategy in STRATEGIES {
        let panicked = Arc::new(OnceLock::new());
        let flag = panicked.clone();
        let picky = AnyGenerator::lazy("picky", move |numbers: Arc<Numbers>| {
            if !numbers.has(&[0]) {
                let _ = flag.set(());
                panic!("no 0");
            }
            drops(numbers)
        });
        let behaviour = |it: &Numbers| {
            // The state without 0 is rejected only once the generator has panicked on it.
            if !it.has(&[0]) {
                panicked.wait();
            }
            it.has(&[0, 6])
        };
        let run = run(Numbers::below(9), [picky], behaviour, strategy, 16);
        assert_eq!(run.result, [0, 6]);
        assert_eq!((run.notices, run.tally.not_minimal_for), (vec![], vec![]));
    }
}

#[test]
fn an_endless_list_that_repeats_itself_does_its_work_and_is_then_cut_off() {
    let endless = AnyGenerator::lazy("again", |it: Arc<Numbers>| {
        (0..it.0.len()).cycle().map(move |at| it.without(at))
    });
    for strategy in STRATEGIES {
        let run = run(Numbers::below(9), [endless.clone()], |it| it.has(&[2, 7]), strategy, 3);
        assert_eq!(run.result, [2, 7]);
        assert_named(&run, "again", "circles");
    }
}

#[test]
fn an_endless_list_of_new_successors_is_cut_off() {
    let endless = AnyGenerator::lazy("count", |_| {
        (0u32..).map(|number| Successor::new(Numbers(number.to_le_bytes().into()), ""))
    });
    let run = run(Numbers::below(1), [endless], |it| it.0.len() == 1, STRATEGIES[1], 1);
    assert_eq!(run.result, [0]);
    assert_named(&run, "count", "10001 successors");
}

#[test]
fn a_return_to_an_earlier_state_is_refused_and_named() {
    let turn = AnyGenerator::lazy("turn", |it: Arc<Numbers>| {
        [Successor::new(Numbers(it.0.iter().rev().copied().collect()), "Turned.")]
    });
    for strategy in STRATEGIES {
        let run = run(Numbers::below(3), [turn.clone()], |_| true, strategy, 4);
        assert_eq!(run.result, [2, 1, 0]);
        assert_named(&run, "turn", "earlier state");
    }
}

#[test]
fn commits_that_gain_nothing_do_not_go_on_for_ever() {
    let grow = AnyGenerator::lazy("grow", |it: Arc<Numbers>| {
        [Successor::new(Numbers([&it.0[..], &[9]].concat()), "")]
    });
    let run = run(Numbers::below(1), [grow], |_| true, STRATEGIES[0], 1);
    assert_named(&run, "grow", "1000 commits made nothing smaller");
}

#[test]
fn a_generator_that_never_gives_a_candidate_is_named() {
    let same =
        AnyGenerator::lazy("same", |it: Arc<Numbers>| [Successor::new(Numbers(it.0.clone()), "")]);
    let run = run(Numbers::below(9), [same, drop_one()], |it| it.has(&[3]), STRATEGIES[0], 1);
    assert_eq!(run.result, [3]);
    let names_it = |notice: &String| {
        notice.contains("`same` never did anything") && notice.contains("repeats")
    };
    assert!(matches!(&run.notices[..], [notice] if names_it(notice)), "{run:?}");
}
