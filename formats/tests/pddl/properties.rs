//! What holds for every generator and every set of edits.

use std::collections::BTreeSet;
use std::sync::Arc;

use panga_formats::pddl::Task;
use panga_formats::{AnyGenerator, Bytes, Format, Stage, State};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::checker::faults;
use crate::support::*;

/// These learn only by trying whether an edit leaves the task well typed and smaller.
const MAY_DECLINE: [&str; 7] =
    ["advance-", "apply-steps", "bind-", "inline-methods", "merge-", "regress-", "shorten-"];

fn assert_smaller(generator: &str, before: &Task, after: &Task) {
    let read_back = Task::read(after.write()).unwrap();
    assert_eq!((read_back.write(), read_back.measure()), (after.write(), after.measure()));
    let is_detour =
        |it: &AnyGenerator<Task>| it.about().name == generator && it.about().stage == Stage::Detour;
    assert!(
        after.measure() < before.measure() || Task::generators().iter().any(is_detour),
        "{generator} on {before:?} gave {after:?}"
    );
}

fn assert_valid_and_smaller(generator: &str, before: &Task, after: &Task) {
    assert_eq!(faults(&after.write()), [].into(), "{generator} on {before:?} gave {after:?}");
    assert_smaller(generator, before, after);
}

#[test]
fn the_checker_passes_the_samples_and_finds_faults() {
    let cases = [
        ("greenhouse", "(has ?t - tool)", "", "undeclared predicate"),
        ("greenhouse", "basil mint", "basil", "undeclared term"),
        ("greenhouse", "(?t - tool ?p - place)", "(?t - tool)", "undeclared term"),
        ("greenhouse", "rake - tool", "- tool", "dangling type"),
        ("greenhouse", "rake - tool", "rake - gear", "undeclared type"),
        ("greenhouse", "(wet west)", "(wet tin)", "ill-typed argument"),
        ("greenhouse", "(wet west)", "(wet)", "arity"),
        ("greenhouse", "(reachable ?q)", "(cut-off ?q)", "unstratified"),
        ("greenhouse", "(not (at east))", "(not (at store))", "repeated fact"),
        ("greenhouse", ":derived-predicates", "", "missing requirement"),
        ("bakery", "preference both", "preference", "undeclared preference"),
        ("canal", "0.2 (assign", "(assign", "probability"),
        ("canal", "boat)\n  (:pred", "boat boat)\n  (:pred", "repeated type"),
        ("workshop", "(:task finish", "(:task polish", "undeclared action"),
        ("workshop", "(s4 (sweep))", "", "undeclared label"),
        ("workshop", "(sand ?b vice)", "(sand vice ?b)", "ill-typed argument"),
        ("crew", "blue - diver", "", "undeclared term"),
        ("dice", ":mdp", "", "missing requirement"),
        ("cellar", "(key-in box)", "(key-in bag)", "undeclared term"),
        ("ferry", "(land van south)", "(land van)", "arity"),
        ("kiln", " [3.000]", "", "step's duration"),
    ];
    for (name, old, new, kind) in cases {
        assert_eq!(faults(&sample(name).write()), [].into());
        let damaged = |file: Bytes| String::from_utf8_lossy(&file).replace(old, new).into();
        let found = faults(&Vec::from_iter(sample(name).write().into_iter().map(damaged)));
        assert!(found.iter().any(|fault| fault.starts_with(kind)), "{kind} is not in {found:?}");
    }
}

#[test]
fn each_edit_and_all_at_once_give_a_valid_and_smaller_task() {
    for task in samples() {
        for generator in Task::generators() {
            let edits = generator.list(&task);
            let all = Vec::from_iter(0..edits.count());
            for chosen in all.chunks(1).chain(all.chunks(all.len().max(1))) {
                let name = &*generator.about().name;
                match edits.apply(chosen) {
                    Some(successor) => {
                        assert_valid_and_smaller(name, &task, &successor);
                        assert!(edits.message(chosen, &task, &successor).ends_with('.'));
                    }
                    None => assert!(
                        MAY_DECLINE.iter().any(|it| name.starts_with(it)),
                        "{name} on {task:?}"
                    ),
                }
            }
        }
    }
}

#[test]
fn random_walks_stay_valid_and_use_every_generator() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut unused = BTreeSet::from_iter(Task::generators().iter().map(|g| g.about().name.clone()));
    for task in samples().iter().cycle().take(180) {
        walk(task, &mut random, |generator, before, after| {
            assert_valid_and_smaller(generator, before, after);
            unused.remove(generator);
        });
    }
    assert_eq!(unused, [].into());
}

#[test]
fn damaged_tasks_are_refused_or_kept_byte_for_byte_and_shrink_without_panic() {
    let scraps: Vec<_> =
        "( ) () - ; ? \r \u{FEFF} and not at either :effect 1 (and) (-) (not) (either) (=)"
            .split(' ')
            .collect();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut accepted = 0;
    for task in samples().iter().cycle().take(150) {
        let files = task.write().into_iter().map(|file| {
            let text = String::from_utf8_lossy(&file);
            let mut pieces: Vec<_> = text.split(' ').collect();
            for _ in 0..random.random_range(0..8) {
                let at = random.random_range(0..pieces.len());
                let scrap = scraps[random.random_range(0..scraps.len())];
                match pieces[at].contains(['(', ')']) {
                    true => pieces.insert(at, scrap),
                    false => pieces[at] = scrap,
                }
            }
            Bytes::from(pieces.join(" "))
        });
        let files = Vec::from_iter(files);
        if let Ok(task) = Task::read(files.clone()) {
            accepted += 1;
            assert_eq!(task.write(), files);
            assert!(task.cost().is_some());
            walk(&Arc::new(task), &mut random, assert_smaller);
        }
    }
    assert!((30..140).contains(&accepted), "{accepted} were accepted");
}

#[test]
fn keys_tell_edits_apart_and_survive_other_removals() {
    let task = sample("greenhouse");
    let later = applied("remove-actions", &applied("remove-facts", &task, &[0]), &[0]);
    let later = all_applied("tidy-layout", &later);
    for generator in ["actions", "objects", "facts", "effects", "parameters", "arguments"] {
        let keys = |task| {
            let edits = edits(&format!("remove-{generator}"), task);
            let keys = BTreeSet::from_iter((0..edits.count()).map(|position| edits.key(position)));
            assert_eq!(keys.len(), edits.count(), "{generator}");
            keys
        };
        assert!(keys(&later).is_subset(&keys(&task)), "{generator}");
    }
}
