//! The generators that work on parameters, arguments, types and requirements.

use crate::support::*;

#[test]
fn a_parameter_takes_its_literals_along_but_not_those_of_a_namesake() {
    let task = "(:action a :parameters (?x - t ?y - u) \
        :precondition (and (p ?x ?y) (exists (?x) (q ?x))) :effect (q ?x))";
    assert_eq!(
        after("remove-parameters", &[0], task),
        "(:action a :parameters (?y - u) :precondition (and (exists (?x) (q ?x))) :effect (and))"
    );
}

#[test]
fn a_quantifier_goes_with_its_last_variable() {
    let task = "| (:goal (forall (?x ?y) (or (p ?x) (q))))";
    assert_eq!(after("remove-parameters", &[0], task), "| (:goal (forall (?y) (or (q))))");
    assert_eq!(after("remove-parameters", &[0, 1], task), "| (:goal (or (q)))");
}

#[test]
fn an_argument_goes_from_every_atom_and_from_rules() {
    let task = "(:predicates (r ?x - t ?y - u)) (:derived (r ?a ?b) (and (q ?a) (r ?a ?b))) \
        | (:goal (r m n))";
    let expected = "(:predicates (r ?y - u)) (:derived (r ?b) (and (r ?b))) | (:goal (r n))";
    assert_eq!(after("remove-arguments", &[0], task), expected);
}

#[test]
fn of_facts_that_become_the_same_the_first_stays() {
    let task = "(:predicates (p ?x)) (:functions (f ?x)) \
        | (:init (p a) (not (p b)) (at 1 (p a)) (= (f a) 1) (= (f b) 2))";
    let expected = "(:predicates (p)) (:functions (f)) | (:init (p) (at 1 (p)) (= (f) 1))";
    assert_eq!(after("remove-arguments", &[0, 1], task), expected);
}

#[test]
fn a_type_gives_way_to_its_nearest_remaining_ancestor() {
    let task = "(:types van - car car - Thing Thing) | (:objects v - van c - (either car thing))";
    assert_eq!(
        after("remove-types", &[0, 1], task),
        "(:types Thing) | (:objects v - Thing c - (either Thing))"
    );
    assert_eq!(after("remove-types", &[0, 1, 2], task), "| (:objects v c)");
}

#[test]
fn an_item_that_loses_its_type_does_not_get_its_neighbours() {
    let task = "(:types t u) (:functions (f) - t) | (:objects a - t b - u c - t)";
    let expected = "(:types u) (:functions (f) - object) | (:objects a - object b - u c)";
    assert_eq!(after("remove-types", &[0], task), expected);
}

#[test]
fn a_type_waits_for_a_second_parent_and_is_never_left_declared_twice() {
    let task = "(:types a - b a - c b c)";
    assert_eq!(each("remove-types", task), ["(:types a - c c)", "(:types a - b b)"]);
    assert_eq!(after("remove-types", &[0, 1], task), "(:types a)");
}

#[test]
fn an_undeclared_parent_is_declared_once_its_last_child_has_gone_if_anything_has_that_type() {
    let task = "(:types van bus - car) | (:objects v - van)";
    assert_eq!(after("remove-types", &[0], task), "(:types bus - car) | (:objects v - car)");
    assert_eq!(after("remove-types", &[0, 1], task), "(:types car) | (:objects v - car)");
    assert_eq!(after("remove-types", &[0], "(:types van - car tug - boat)"), "(:types tug - boat)");
}

#[test]
fn annotations_go_where_every_atom_still_fits() {
    let task = "(:predicates (p ?a - t ?b - u)) (:functions (f) - number) \
        (:action a :parameters (?x - t ?y - t)) | (:objects m - t n - object)";
    let expected = "(:predicates (p ?a - t ?b)) (:functions (f)) \
        (:action a :parameters (?x ?y - t)) | (:objects m - t n)";
    assert_eq!(shown(&all_applied("remove-annotations", &small(task))), expected);
}

#[test]
fn only_requirements_that_are_not_needed_go() {
    let task = "(:requirements :strips :equality :negative-preconditions :fluents :odd) \
        | (:goal (not (p)))";
    let expected = "(:requirements :negative-preconditions) | (:goal (not (p)))";
    assert_eq!(shown(&all_applied("remove-requirements", &small(task))), expected);
    assert_eq!(each("remove-requirements", "(:requirements :typing)"), [""]);
}

#[test]
fn of_two_requirements_that_cover_each_other_one_stays() {
    let task = "(:requirements :adl :typing) (:types t)";
    assert_eq!(after("remove-requirements", &[1], task), "(:requirements :adl) (:types t)");
    assert_eq!(after("remove-requirements", &[0, 1], task), "(:requirements :typing) (:types t)");
}

#[test]
fn an_unknown_requirement_stays_with_an_unknown_section() {
    assert_eq!(each("remove-requirements", "(:requirements :odd) (:oddity t)"), [""; 0]);
}
