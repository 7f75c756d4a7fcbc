//! The estimate of a task's grounding.

use std::sync::Arc;

use panga_formats::State;
use panga_formats::pddl::Task;

use crate::support::{all_applied, small};

/// A truck with two crates on a line of 40 places.
fn haulage(precondition: &str, goal: &str) -> Arc<Task> {
    let places = String::from_iter((0..40).map(|at| format!("p{at} ")));
    let roads = String::from_iter((1..40).map(|at| format!("(road p{} p{at})", at - 1)));
    small(&format!(
        "(:types place crate) (:predicates (at ?p) (road ?p ?q) (seen ?c ?p ?q) (broken))
         (:action go :parameters (?p ?q ?r - place ?c ?d - crate) :precondition (and {precondition})
          :effect (and (at ?r) (not (at ?p)) (seen ?c ?p ?q)))
         | (:objects {places} - place c1 c2 - crate) (:init (at p0) {roads}) (:goal {goal})"
    ))
}

const ON_ROADS: &str = "(at ?p) (road ?p ?q) (road ?q ?r)";

#[test]
fn the_cost_explodes_without_static_preconditions_or_types() {
    let task = haulage(ON_ROADS, "(at p4)");
    let cost = |task: Arc<Task>| task.cost().unwrap();
    assert!(cost(haulage("(at ?p)", "(at p4)")) > 20 * cost(task.clone()));
    assert!(cost(all_applied("remove-types", &task)) > 20 * cost(task));
}

#[test]
fn an_action_that_is_never_applicable_costs_next_to_nothing() {
    let [dead, alive] = ["(broken)", ""].map(|it| haulage(it, "(at p4)").cost().unwrap());
    assert!(20 * dead < alive, "{dead} against {alive}");
}

#[test]
fn a_task_is_degenerate_if_its_goal_holds_at_once_or_cannot_be_reached() {
    assert!(!haulage(ON_ROADS, "(at p4)").is_degenerate());
    assert!(!haulage(ON_ROADS, "(or (broken) (at p4))").is_degenerate());
    assert!(haulage(ON_ROADS, "(at p0)").is_degenerate());
    assert!(haulage(ON_ROADS, "(and (at p4) (broken))").is_degenerate());
    assert!(haulage("(broken)", "(at p4)").is_degenerate());
}
