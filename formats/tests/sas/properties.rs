//! What holds of every task, tried on random ones against the plain model.

use std::collections::BTreeSet;
use std::sync::Arc;

use panga_formats::sas::{Cuts, Task};
use panga_formats::{Format, State};

use crate::model::Model;
use crate::random::Random;
use crate::{edits, read, written};

fn tasks(count: u64) -> impl Iterator<Item = (Random, Model, Arc<Task>)> {
    (0..count).map(|seed| {
        let mut random = Random::new(seed);
        let model = random.task();
        let task = read(&model.to_string());
        (random, model, task)
    })
}

#[test]
fn parsing_and_printing_round_trip() {
    for (_, model, task) in tasks(200) {
        model.assert_valid();
        assert_eq!(Model::of(&task).to_string(), model.to_string());
        assert_eq!(written(&task.without(&Cuts::default()).unwrap()), model.to_string());
    }
}

#[test]
fn random_walks_pass_through_valid_and_ever_smaller_tasks() {
    let generators = read(&Random::new(0).task().to_string()).own_generators();
    let mut productive = BTreeSet::new();
    for (mut random, _, mut task) in tasks(200) {
        for _ in 0..30 {
            let generator = &generators[random.below(generators.len())];
            let Some(successor) = random.successor(&task, generator) else { continue };
            let (name, text) = (&generator.about().name, written(&successor));
            assert!(successor.measure() < task.measure(), "{name} on {}", written(&task));
            assert_eq!(successor.measure().unwrap().size(), text.lines().count() as u64);
            let reread = read(&text);
            assert_eq!(reread.measure(), successor.measure());
            Model::of(&reread).assert_valid();
            productive.insert(name);
            task = Arc::new(successor);
        }
    }
    assert_eq!(productive.len(), generators.len());
}

#[test]
fn a_merged_operator_does_what_its_two_parts_do_in_every_state() {
    let mut merged_pairs = 0;
    for (_, model, task) in tasks(250) {
        let (merges, states) = (edits(&task, "merge-operators"), model.states());
        for position in 0..merges.count() {
            let successor = Model::of(&merges.apply(&[position]).unwrap());
            let merged = successor.operators.iter().find(|op| op.name.contains("then")).unwrap();
            let (first, second) = merged.name.split_once(" then ").unwrap();
            let [first, second] = [first, second]
                .map(|name| model.operators.iter().find(|op| op.name == name).unwrap());
            assert_eq!(merged.cost, first.cost + second.cost);
            for state in &states {
                let both = model.apply(first, state).and_then(|next| model.apply(second, &next));
                assert_eq!(model.apply(merged, state), both, "{merged:?} in {state:?} of {model}");
            }
            merged_pairs += 1;
        }
    }
    assert!(merged_pairs > 1000, "{merged_pairs}");
}

#[test]
fn advancing_is_applying_the_operators_that_go() {
    let mut long_walks = 0;
    for (_, model, task) in tasks(500) {
        let steps = edits(&task, "advance-initial-state");
        let gone = |after: &Model| {
            let stays = |name: &str| after.operators.iter().any(|op| op.name == name);
            Vec::from_iter(model.operators.iter().filter(|op| !stays(&op.name)))
        };

        let singles = (0..steps.count()).filter_map(|position| steps.apply(&[position]));
        let taken = singles.map(|successor| gone(&Model::of(&successor))[0].name.clone());
        let applicable =
            model.operators.iter().filter(|op| model.apply(op, &model.initial).is_some());
        assert!(BTreeSet::from_iter(taken).iter().eq(applicable.map(|op| &op.name)), "{model}");

        let (mut state, mut applied) = (model.initial.clone(), BTreeSet::new());
        for last in 0..steps.count() {
            let successor = Model::of(&steps.apply(&Vec::from_iter(0..=last)).unwrap());
            for operator in gone(&successor).into_iter().filter(|op| applied.insert(&op.name)) {
                state = model.apply(operator, &state).unwrap();
            }
            assert_eq!(successor.initial, state, "{model}");
        }
        long_walks += usize::from(applied.len() > 3);
    }
    assert!(long_walks > 50, "{long_walks}");
}

#[test]
fn the_shortcuts_keep_the_cost_of_the_best_plan() {
    let mut cut_and_solvable = 0;
    for (_, model, task) in tasks(1500) {
        for shortcut in ["remove-irrelevant", "remove-unused"].map(|name| edits(&task, name)) {
            if shortcut.count() > 0 {
                let (successor, cost) = (shortcut.apply(&[0]).unwrap(), model.solve());
                assert!(successor.measure() < task.measure(), "{model}");
                assert_eq!(Model::of(&successor).solve(), cost, "{model}");
                cut_and_solvable += usize::from(cost > Some(0));
            }
        }
    }
    assert!(cut_and_solvable > 150, "{cut_and_solvable}");
}

#[test]
fn merging_two_variables_keeps_the_cost_of_the_best_plan() {
    let mut solvable = 0;
    for (_, model, task) in tasks(1500) {
        let merges = edits(&task, "merge-variables");
        for successor in (0..merges.count()).filter_map(|position| merges.apply(&[position])) {
            let (merged, cost) = (Model::of(&successor), model.solve());
            merged.assert_valid();
            assert_eq!(merged.solve(), cost, "{model}");
            solvable += usize::from(cost > Some(0));
        }
    }
    assert!(solvable > 0);
}

#[test]
fn a_damaged_task_is_refused_or_can_be_edited() {
    let generators = Task::generators();
    let mut accepted = 0;
    for (mut random, model, _) in tasks(1000) {
        let mut file = model.to_string().into_bytes();
        let digits = Vec::from_iter((0..file.len()).filter(|&at| file[at].is_ascii_digit()));
        for _ in 0..1 + random.below(3) {
            file[digits[random.below(digits.len())]] = b"0011-\n"[random.below(6)];
        }
        let Ok(task) = Task::read(vec![file.into()]).map(Arc::new) else { continue };
        accepted += 1;
        for successor in generators.iter().filter_map(|any| random.successor(&task, any)) {
            assert!(successor.measure() < task.measure(), "{}", written(&task));
            read(&written(&successor));
        }
    }
    assert!(accepted > 100, "{accepted}");
}
