//! The generators that write new text: numbers, merges, bindings and shorter plans.

use crate::support::*;

#[test]
fn numbers_fall_towards_one_and_zero() {
    let lowered = |number: &str| {
        let tasks = each("shrink-numbers", &format!("| (:init (= (f) {number}))"));
        Vec::from_iter(tasks.iter().map(|task| &task[16..task.len() - 2])).join(" ")
    };
    assert_eq!(lowered("38"), "1 0 2 19 28");
    assert_eq!(lowered("7.25"), "1 0 2 7 3 6 0.5");
    assert_eq!(lowered("-4"), "1 0 2 -2 -3");
    assert_eq!([lowered("1"), lowered("0")], ["0", ""]);
}

#[test]
fn equal_numbers_also_fall_together() {
    let tasks = each("shrink-numbers", "(:action a :effect (assign (f) 9)) | (:goal (= (f) 9))");
    assert!(tasks.contains(&"(:action a :effect (assign (f) 4)) | (:goal (= (f) 4))".into()));
}

#[test]
fn no_divisor_or_duration_becomes_zero_and_probabilities_stay() {
    let task = "(:durative-action a :duration (= ?duration 1) \
        :effect (probabilistic 0.5 (assign (f) (/ (f) 1))))";
    assert_eq!(each("shrink-numbers", task), [""; 0]);
}

#[test]
fn arithmetic_is_folded_where_the_result_is_exact() {
    let task = "| (:goal (< (- 0.3 0.1) (+ (/ 1 3) (/ 1 0) (* 2 (f)))))";
    assert_eq!(each("fold-constants", task), [task.replace("(- 0.3 0.1)", "0.2")]);
}

#[test]
fn numbers_move_across_a_comparison_and_keep_its_meaning() {
    let cases = [
        ("(> 5 (- 7 (f)))", "(> (f) 2)"),
        ("(<= (- (f) 1) 3)", "(<= (f) 4)"),
        ("(< 3 (+ 1 (f)))", "(< 2 (f))"),
        ("(< (* (f) -2) 3)", "(< -1.5 (f))"),
        ("(= (/ (f) 4) 2)", "(= (f) 8)"),
    ];
    for (before, after) in cases {
        assert_eq!(
            each("fold-constants", &format!("| (:goal {before})")),
            [format!("| (:goal {after})")]
        );
    }
    assert_eq!(each("fold-constants", "| (:goal (or (< (/ 4 (f)) 2) (< (* 0 (f)) 2)))"), [""; 0]);
}

#[test]
fn a_function_that_nothing_changes_gives_way_to_its_value() {
    let task = "(:functions (f ?x) (g)) (:action a :effect (increase (g) (f ?x))) \
        | (:init (= (f m) 3) (= (f n) 4) (= (g) 0)) (:goal (> (g) (f n)))";
    let expected = "(:functions (g)) (:action a :effect (increase (g) 3)) \
        | (:init (= (g) 0)) (:goal (> (g) 4))";
    assert_eq!(each("inline-functions", task), [expected]);
}

#[test]
fn an_object_merges_into_one_that_fits_wherever_it_stands() {
    let task =
        "(:types van - car) | (:objects c - car v - van x) (:init (p c) (p v)) (:goal (q c))";
    assert_eq!(
        each("merge-objects", task)[0],
        "(:types van - car) | (:objects v - van x) (:init (p v)) (:goal (q v))"
    );
    assert!(each("merge-objects", task).iter().all(|task| task.contains("v - van")));
}

#[test]
fn a_constant_does_not_merge_into_an_object_of_the_problem() {
    assert_eq!(
        each("merge-objects", "(:constants c) | (:objects o)"),
        ["(:constants c) | (:objects)"]
    );
}

#[test]
fn predicates_and_functions_merge_with_those_of_the_same_arity() {
    let task = "(:predicates (p ?x) (q ?y) (r)) (:functions (f) (g)) | (:init (p a) (q a) (= (f) 1) (= (g) 2))";
    assert_eq!(each("merge-predicates", task), [task.replace(" (q ?y)", "").replace(" (q a)", "")]);
    assert_eq!(each("merge-functions", task), [task.replace(" (= (g) 2)", "").replace(" (g)", "")]);
}

#[test]
fn a_type_merges_into_another_and_passes_its_children_on() {
    let task = "(:types van - car car boat) | (:objects c - car b - boat)";
    assert!(
        each("merge-types", task)
            .contains(&"(:types van - car car) | (:objects c - car b - car)".into())
    );
}

#[test]
fn a_bound_parameter_makes_its_object_a_constant() {
    let task = small(
        "(:types t) (:action a :parameters (?x - t) :precondition (and (p ?x) (exists (?x) (p ?x)))) \
         | (:objects m n - t)",
    );
    let expected = "(:types t) (:constants n - t) \
        (:action a :parameters () :precondition (and (p n) (exists (?x) (p ?x)))) | (:objects m - t)";
    assert_eq!(shown(&edits("bind-parameters", &task).apply(&[1]).unwrap()), expected);
}

const ERRAND: &str = "(:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b)) \
    :effect (and (not (at ?a)) (at ?b))) | (:objects m n) (:init (at m) (road m n)) (:goal (and (at n) (q)))";

#[test]
fn an_applicable_action_moves_into_the_initial_state() {
    let expected = "| (:objects m n) (:init (road m n) (at n)) (:goal (and (at n) (q)))";
    assert_eq!(each("advance-initial-state", ERRAND), [expected]);
}

#[test]
fn the_precondition_of_a_last_action_moves_into_the_goal() {
    let expected = "| (:objects m n) (:init (at m) (road m n)) (:goal (and (q) (at m) (road m n)))";
    assert_eq!(each("regress-goal", ERRAND), [expected]);
}

#[test]
fn a_plain_action_needs_and_leaves_what_the_durative_one_did() {
    let task = "(:durative-action a :duration (= ?duration 2) \
        :condition (and (at start (p)) (over all (busy))) \
        :effect (and (at start (busy)) (at end (not (busy))) (at end (assign (f) ?duration))))";
    let expected = "(:action a :precondition (and (p)) :effect (and (not (busy)) (assign (f) 1)))";
    assert_eq!(each("remove-durations", task), [expected]);
}

#[test]
fn either_loses_only_members_that_no_argument_needs() {
    let task = small("(:predicates (p ?x - (either a b c))) | (:objects o - a) (:init (p o))");
    let shortened = |chosen: &[usize]| Some(shown(&edits("shorten-either", &task).apply(chosen)?));
    assert_eq!(shortened(&[0]), None);
    assert!(shortened(&[1]).unwrap().contains("(p ?x - (either a c))"));
    assert!(shortened(&[1, 2]).unwrap().contains("(p ?x - a)"));
    assert!(shortened(&[3]).unwrap().contains("(p ?x - object)"));
}

#[test]
fn members_of_either_that_become_the_same_type_stand_once() {
    let task = "(:types a b - c) (:predicates (p ?x - (either a b)))";
    assert!(after("remove-types", &[0, 1], task).ends_with("(p ?x - (either c)))"));
    assert!(after("merge-types", &[0], task).ends_with("(p ?x - (either a)))"));
}

#[test]
fn a_numeric_task_does_without_the_predicates_section() {
    assert_eq!(
        each("remove-predicates", "(:predicates (p)) | (:goal (> (f) 1))"),
        ["| (:goal (> (f) 1))"]
    );
    assert_eq!(each("remove-empty", "(:predicates) | (:goal (= (f) 1))"), ["| (:goal (= (f) 1))"]);
}
