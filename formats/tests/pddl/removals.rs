//! The generators that remove actions, objects, predicates and other whole elements.

use crate::support::*;

#[test]
fn every_kind_of_action_can_go() {
    let task = "(:action a) (:durative-action b) (:process c) (:event e)";
    assert_eq!(after("remove-actions", &[1, 2], task), "(:action a) (:event e)");
}

#[test]
fn a_constant_takes_its_literals_along() {
    let task = "(:constants c) (:action a :precondition (or (p c) (not (= ?x c)) (q)) \
        :effect (and (when (p c) (q)) (not (p c)))) | (:init (at 5 (p c))) (:goal (p c))";
    let expected = "(:action a :precondition (or (q)) :effect (and (q))) | (:init) (:goal (and))";
    assert_eq!(each("remove-objects", task), [expected]);
}

#[test]
fn an_object_goes_from_a_domain_that_uses_it_undeclared() {
    let task = "(:action a :effect (and (p o) (q))) | (:objects o)";
    assert_eq!(each("remove-objects", task), ["(:action a :effect (and (q))) | (:objects)"]);
}

#[test]
fn a_removed_predicate_is_folded_away() {
    // A precondition, and what the dynamic, true and false variants make of it.
    let cases = [
        ("(and (p) (q))", ["(and (q))", "(and (q))", "gone"]),
        ("(and (not (p)) (q))", ["(and (q))", "gone", "(and (q))"]),
        ("(or (p) (q))", ["(and)", "(and)", "(or (q))"]),
        ("(imply (p) (q))", ["(and)", "(q)", "(and)"]),
        ("(imply (q) (p))", ["(and)", "(and)", "(not (q))"]),
        ("(not (and (p) (q)))", ["(and)", "(not (and (q)))", "(and)"]),
        ("(forall (?x) (p))", ["(and)", "(and)", "gone"]),
        ("(and (preference w (p)) (q))", ["(and (q))"; 3]),
    ];
    let action = |condition: &str| format!(" (:action a :precondition {condition})");
    for (condition, outcomes) in cases {
        for (variant, outcome) in ["", ":true", ":false"].into_iter().zip(outcomes) {
            let task = format!("(:predicates (p) (q)){}", action(condition));
            let left = if outcome == "gone" { String::new() } else { action(outcome) };
            let successor = after(&format!("remove-predicates{variant}"), &[0], &task);
            assert_eq!(successor, format!("(:predicates (q)){left}"), "{condition} {variant}");
        }
    }
}

#[test]
fn a_false_condition_takes_its_effect_or_rule_along() {
    let task = "(:predicates (p) (q)) (:derived (q) (p)) (:action a :effect (when (p) (q)))";
    let expected = "(:predicates (q)) (:action a :effect (and))";
    assert_eq!(after("remove-predicates:false", &[0], task), expected);
}

#[test]
fn a_false_goal_brings_its_requirement() {
    let task = "(:predicates (p ?x) (q)) | (:goal (and (p a) (q)))";
    let expected = "(:requirements :disjunctive-preconditions) (:predicates (q)) | (:goal (or))";
    assert_eq!(after("remove-predicates:false", &[0], task), expected);
    assert_eq!(
        after("remove-predicates:false", &[0], &format!("(:requirements :strips) {task}")),
        expected.replace(":requirements", ":requirements :strips")
    );
}

#[test]
fn the_predicate_at_is_not_the_time_at() {
    let task = "(:predicates (at ?x ?y) (p)) (:durative-action a \
        :condition (and (at start (at start ?y)) (at end (p)))) | (:init (at start b) (at 2 (p)))";
    let expected = "(:predicates (p)) (:durative-action a \
        :condition (and (at end (p)))) | (:init (at 2 (p)))";
    assert_eq!(after("remove-predicates", &[0], task), expected);
}

#[test]
fn equality_keeps_the_predicates_section_until_that_is_tried_on_its_own() {
    assert_eq!(each("remove-predicates", "(:predicates (p))"), [""]);
    let task = "(:predicates (p)) | (:goal (= a a))";
    assert_eq!(each("remove-predicates", task), ["(:predicates) | (:goal (= a a))"]);
    assert_eq!(each("remove-empty", task), ["| (:goal (= a a))"]);
}

#[test]
fn a_derived_predicate_goes_rule_by_rule_or_whole() {
    let task = "(:predicates (p) (r)) (:derived (r) (p)) (:derived (r) (not (p)))";
    assert_eq!(
        after("remove-derived", &[0], task),
        "(:predicates (p) (r)) (:derived (r) (not (p)))"
    );
    assert_eq!(after("remove-predicates", &[1], task), "(:predicates (p))");
}

#[test]
fn a_function_goes_from_conditions_effects_durations_and_the_metric() {
    let task = "(:functions (f) - number (g)) (:durative-action a :duration (= ?duration (* 2 (f))) \
        :condition (at start (< f 3)) :effect (at end (increase (g) (f)))) \
        | (:init (= (f) 1) (= (g) 0)) (:metric minimize (+ (f) (g)))";
    let expected = "(:functions (g)) (:durative-action a :duration (= ?duration 1) \
        :condition (and) :effect (and)) | (:init (= (g) 0)) (:metric minimize (g))";
    assert_eq!(after("remove-functions", &[0], task), expected);
    assert!(after("remove-functions", &[0, 1], task).ends_with("| (:init)"));
}

#[test]
fn the_metric_can_go_alone() {
    assert_eq!(each("remove-metric", "| (:init) (:metric minimize (total-time))"), ["| (:init)"]);
}

#[test]
fn the_metric_names_a_preference_only_while_one_has_that_name() {
    let task = "(:action a :precondition (preference w (p))) | (:goal (preference w (q))) \
        (:metric minimize (+ (total-time) (* 2 (is-violated w))))";
    assert!(after("remove-preferences", &[0], task).contains("(is-violated w)"));
    assert_eq!(
        after("remove-preferences", &[0, 1], task),
        "(:action a :precondition (and)) | (:goal (and)) (:metric minimize (total-time))"
    );
    let in_action = task.replace("(preference w (q))", "(q)");
    assert_eq!(
        each("remove-actions", &in_action),
        ["| (:goal (q)) (:metric minimize (total-time))"]
    );
}

#[test]
fn the_last_constraint_takes_its_section_along() {
    let task = "| (:init) (:constraints (and (always (p)) (within 3 (q))))";
    assert_eq!(
        after("remove-constraints", &[0], task),
        "| (:init) (:constraints (and (within 3 (q))))"
    );
    assert_eq!(after("remove-constraints", &[0, 1], task), "| (:init)");
}

#[test]
fn a_message_names_what_went_and_counts_what_remains() {
    let task = sample("greenhouse");
    let successor = applied("remove-objects", &task, &[1, 2]);
    let message = edits("remove-objects", &task).message(&[1, 2], &task, &successor);
    assert_eq!(message, "Removed 2 objects: east, west. 5 remain.");
}
