//! A task of which one file is to stay as it is.

use std::sync::Arc;

use panga_formats::pddl::Task;
use panga_formats::{Format, State};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::checker::faults;
use crate::support::*;

fn keeping(name: &str, kept: usize) -> Arc<Task> {
    Arc::new(Task::clone(&sample(name)).keeping(|file| file == kept))
}

#[test]
fn the_kept_file_never_changes_and_the_task_stays_valid() {
    let mut random = ChaCha8Rng::seed_from_u64(6);
    for (name, kept) in [("greenhouse", 0), ("workshop", 0), ("crew", 1), ("ferry", 1), ("kiln", 2)]
    {
        let task = keeping(name, kept);
        for _ in 0..4 {
            walk(&task, &mut random, |generator, _, after| {
                assert_eq!(after.write()[kept], task.write()[kept], "{generator}");
                assert_eq!(faults(&after.write()), [].into(), "{generator} gave {after:?}");
            });
        }
    }
}

#[test]
fn with_the_domain_kept_no_edit_of_it_spoils_a_set_of_edits() {
    let task = keeping("greenhouse", 0);
    for generator in ["remove-actions", "remove-predicates", "remove-types", "remove-effects"] {
        assert_eq!(edits(generator, &task).count(), 0, "{generator}");
    }
    assert!(all_applied("remove-objects", &task).summary().ends_with("1 object, 2 initial facts"));
    assert!(texts(&applied("rename", &task, &[0]))[1].contains("(lies obj3 store)"));
    for generator in ["remove-comments", "tidy-layout", "shrink-numbers"] {
        assert_eq!(all_applied(generator, &task).write()[0], task.write()[0]);
    }
    let reread = Arc::new(task.with_files(task.write()).unwrap());
    assert_eq!(edits("remove-actions", &reread).count(), 0);
}

#[test]
fn with_the_domain_kept_the_shortcuts_still_cut_the_problem() {
    let task = small(
        "(:predicates (g) (noise ?x) (idle)) (:action a :effect (g)) \
         | (:objects m n) (:init (noise m)) (:goal (g))",
    );
    let task = Arc::new(Task::clone(&task).keeping(|file| file == 0));
    let cut = all_applied("remove-unused", &all_applied("remove-irrelevant", &task));
    assert!(
        shown(&cut).ends_with("(idle)) (:action a :effect (g)) | (:objects) (:init) (:goal (g))")
    );
}
