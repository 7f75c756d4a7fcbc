//! An HDDL task with a hierarchical plan.

use std::collections::BTreeSet;
use std::sync::Arc;

use panga_formats::pddl::Task;
use panga_formats::{Format, State};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::checker::faults;
use crate::support::*;

const PLAN: &str = "==>
0 saw oak trestle
1 sand oak vice
2 sweep
3 sand pine vice
root 8 4
4 build oak -> from-scratch 5 0 6 2
5 fetch oak trestle -> already-there
6 finish oak -> in-the-vice 1
8 finish pine -> in-the-vice 3
<==
";

fn workshop() -> Arc<Task> {
    with_plan(&sample("workshop"), PLAN)
}

/// The lines of the plan that the edit has changed or removed, and those that are new.
fn difference(generator: &str, position: usize) -> [Vec<String>; 2] {
    let after = plan_of(&applied(generator, &workshop(), &[position]));
    [(PLAN, &*after), (&after, PLAN)].map(|(one, other)| {
        one.lines().filter(|&line| other.lines().all(|it| it != line)).map(String::from).collect()
    })
}

#[test]
fn a_subtask_takes_its_decomposition_along() {
    let [old, new] = difference("remove-subtasks", 1);
    assert_eq!(old, ["3 sand pine vice", "root 8 4", "8 finish pine -> in-the-vice 3"]);
    assert_eq!(new, ["root 4"]);
    let [old, new] = difference("remove-subtasks", 5);
    assert_eq!((old.len(), &*new[0]), (3, "4 build oak -> from-scratch 5 0 2"));
}

#[test]
fn lines_go_with_their_action_or_method_and_lose_a_removed_parameter() {
    assert_eq!(difference("remove-actions", 3)[1], ["4 build oak -> from-scratch 5 0 6"]);
    assert_eq!(difference("remove-methods", 3)[1], ["root 4", "4 build oak -> from-scratch 5 0 2"]);
    assert_eq!(difference("remove-parameters", 0)[1], ["4 build -> from-scratch 5 0 6 2"]);
}

#[test]
fn only_the_methods_tasks_and_actions_of_the_plan_are_kept() {
    let task = all_applied("remove-unplanned", &workshop());
    assert!(task.summary().starts_with("3 tasks, 3 methods, 3 actions"), "{}", task.summary());
    assert_eq!(plan_of(&task), PLAN);
}

#[test]
fn on_random_walks_the_plan_stays_one_tree_whose_names_the_task_declares() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    for _ in 0..20 {
        walk(&workshop(), &mut random, |generator, _, after| {
            let (plan, [domain, _]) = (plan_of(after), texts(after));
            let (mut numbers, mut children, mut flat) = (Vec::new(), Vec::new(), String::new());
            for line in plan.lines().filter(|line| !line.contains("==")) {
                let (task, decomposition) = line.split_once(" -> ").unwrap_or((line, ""));
                let (number, task) = task.split_once(' ').unwrap_or((task, ""));
                let mut decomposition = decomposition.split_whitespace();
                if number == "root" {
                    children.extend(task.split_whitespace());
                    continue;
                }
                if let Some(method) = decomposition.next() {
                    assert!(domain.contains(&format!("(:method {method}")), "{generator}: {plan}");
                }
                numbers.push(number);
                children.extend(decomposition);
                flat += &format!("({task})\n");
            }
            assert_eq!(children.len(), numbers.len(), "{generator}: {plan}");
            assert_eq!(BTreeSet::from_iter(children), BTreeSet::from_iter(numbers), "{generator}");
            let files = [&after.write()[..2], &[flat.into()]].concat();
            assert_eq!(faults(&files), [].into(), "{generator} gave {after:?}");
        });
    }
}
