//! HDDL, MA-PDDL, and tasks with probabilities or an uncertain initial state.

use crate::support::*;

const CHAIN: &str = "(:task t :parameters (?x)) \
    (:method m :parameters (?x) :task (t ?x) \
    :subtasks (and (s1 (a ?x)) (s2 (b)) (s3 (a ?x))) :ordering (and (< s1 s2) (< s2 s3))) \
    (:action a :parameters (?y)) (:action b) | (:objects o) (:htn :subtasks (t o))";

#[test]
fn a_task_goes_with_its_methods_and_the_subtasks_that_name_it() {
    let expected = "(:action a :parameters (?y)) (:action b) | (:objects o) (:htn :subtasks ())";
    assert_eq!(each("remove-tasks", CHAIN), [expected]);
}

#[test]
fn the_subtasks_around_a_removed_one_keep_their_order() {
    let expected = ":subtasks (and (s1 (a ?x)) (s3 (a ?x))) :ordering (and (< s1 s3)))";
    assert!(after("remove-subtasks", &[2], CHAIN).contains(expected));
    assert!(after("remove-actions", &[1], CHAIN).contains(expected));
    assert!(after("remove-actions", &[0], CHAIN).contains(":subtasks (and (s2 (b))))"));
    let older = "| (:htn :tasks (and (x (a)) (y (a)) (z (a))) :order (and (x < y) (y < z)))";
    assert!(after("remove-subtasks", &[1], older).ends_with(":order (and (x < z)))"));
}

#[test]
fn a_parameter_goes_from_every_subtask_and_method_that_names_its_task() {
    let task = after("remove-parameters", &[0], CHAIN);
    assert!(task.contains(":task (t) ") && task.ends_with("(:htn :subtasks (t))"), "{task}");
    assert!(after("remove-parameters", &[1], CHAIN).contains("(s1 (a)) (s2 (b)) (s3 (a))"));
}

#[test]
fn orderings_go_singly_or_give_way_to_ordered_subtasks_whose_labels_then_go() {
    assert!(after("remove-orderings", &[1], CHAIN).contains(":ordering (and (< s2 s3)))"));
    let ordered = applied("remove-orderings", &small(CHAIN), &[0]);
    let unlabelled = shown(&all_applied("simplify-formulas", &ordered));
    assert!(unlabelled.contains(":ordered-subtasks (and (a ?x) (b) (a ?x)))"), "{unlabelled}");
}

#[test]
fn a_method_takes_the_place_of_its_task() {
    let expected = "(:action a :parameters (?y)) (:action b) | (:objects o) \
        (:htn :subtasks (and (a o) (b) (a o)))";
    assert_eq!(each("inline-methods", CHAIN), [expected]);
}

#[test]
fn what_no_decomposition_leads_to_is_unreachable() {
    let task = format!("(:task u) (:method n :task (u) :subtasks (c)) (:action c) {CHAIN}");
    assert_eq!(each("remove-irrelevant", &task), [CHAIN]);
}

#[test]
fn facts_within_a_conjunction_and_members_of_uncertain_facts_go_singly() {
    assert_eq!(
        each("remove-facts", "| (:init (and (p) (unknown (q)) (oneof (r) (s))))"),
        [
            "| (:init (and (unknown (q)) (oneof (r) (s))))",
            "| (:init (and (p) (oneof (r) (s))))",
            "| (:init (and (p) (unknown (q))))",
            "| (:init (and (p) (unknown (q)) (oneof (s))))",
            "| (:init (and (p) (unknown (q)) (oneof (r))))",
        ]
    );
}

#[test]
fn an_uncertain_fact_becomes_certain_and_the_conjunction_dissolves() {
    assert_eq!(
        each("simplify-formulas", "| (:init (and (p) (or (p) (q))))"),
        ["| (:init (p) (or (p) (q)))", "| (:init (and (p)))", "| (:init (and (p) (q)))"]
    );
}

#[test]
fn the_members_of_an_invariant_are_facts_and_a_lone_one_loses_its_conjunction() {
    let task = "(:predicates (p) (q)) | (:init (invariant (and (p)) (q)))";
    assert_eq!(
        after("remove-predicates", &[0], task),
        "(:predicates (q)) | (:init (invariant (q)))"
    );
    assert!(after("simplify-formulas", &[2], task).ends_with("(:init (invariant (p) (q)))"));
}

#[test]
fn a_sensing_action_goes_with_what_it_observes() {
    assert_eq!(each("remove-predicates", "(:predicates (p)) (:action a :observe (p))"), [""]);
}

#[test]
fn private_objects_go_singly_or_with_their_owner() {
    assert_eq!(
        each("remove-objects", "| (:objects (:private r r - robot k - key) h - hall)"),
        [
            "| (:objects h - hall)",
            "| (:objects (:private r r - robot) h - hall)",
            "| (:objects (:private r r - robot k - key))"
        ]
    );
    assert_eq!(
        after("remove-objects", &[0], "| (:objects (:private a b - key))"),
        "| (:objects (:private b - key))"
    );
}

#[test]
fn private_predicates_go_or_become_public_and_keep_their_owner() {
    let task = "(:predicates (:private ?r - robot (has ?r - robot ?k) (up ?r - robot)))";
    assert_eq!(
        after("remove-predicates", &[0], task),
        "(:predicates (:private ?r - robot (up ?r - robot)))"
    );
    assert_eq!(after("remove-predicates", &[0, 1], task), "");
    assert_eq!(each("remove-privacy", task), ["(:predicates (has ?r - robot ?k) (up ?r - robot))"]);
    assert_eq!(each("remove-arguments", task), [task.replace(" ?k", "")]);
}

#[test]
fn the_agent_is_a_parameter() {
    let task = "(:types robot) (:action a :agent ?r - robot :parameters () :effect (up ?r))";
    assert_eq!(
        each("remove-types", task),
        ["(:action a :agent ?r :parameters () :effect (up ?r))"]
    );
    assert_eq!(
        each("remove-parameters", task),
        ["(:types robot) (:action a :parameters () :effect (and))"]
    );
}

#[test]
fn mdp_stays_while_rewards_or_probabilities_need_it() {
    let spare =
        |rest: &str| each("remove-requirements", &format!("(:requirements :mdp) {rest}")).len();
    assert_eq!(spare("(:action a :effect (probabilistic 0.5 (p)))"), 0);
    assert_eq!(spare("(:action a :effect (increase (reward) 1))"), 0);
    assert_eq!(spare("| (:goal-reward 5)"), 0);
    assert_eq!(spare("(:action a :effect (oneof (p) (q)))"), 1);
}
