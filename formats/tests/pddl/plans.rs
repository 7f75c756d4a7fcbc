//! A task with its plan: how edits mend the plan, and the edits of the plan itself.

use std::path::Path;
use std::sync::Arc;

use panga_formats::Format;
use panga_formats::pddl::{Task, is_plan};

use crate::support::*;

const WALK: &str = "(:predicates (at ?p) (seen ?p)) \
    (:action go :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b) (seen ?b))) \
    (:action rest :parameters () :effect (and)) \
    | (:objects inn mill pond) (:init (at inn)) (:goal (and (seen mill) (seen pond)))";

fn planned(task: &str, plan: &str) -> Arc<Task> {
    with_plan(&small(task), plan)
}

fn plan_after(generator: &str, positions: &[usize], task: &str, plan: &str) -> String {
    plan_of(&applied(generator, &planned(task, plan), positions))
}

#[test]
fn steps_go_with_their_action_or_object_and_lose_a_removed_parameter() {
    let plan = "(GO inn mill)\n(rest)\n(go mill pond)\n; cost = 3\n";
    assert_eq!(plan_after("remove-actions", &[0], WALK, plan), "(rest)\n; cost = 3\n");
    assert_eq!(
        plan_after("remove-objects", &[2], WALK, plan),
        "(GO inn mill)\n(rest)\n; cost = 3\n"
    );
    assert_eq!(
        plan_after("remove-parameters", &[0], WALK, plan),
        "(GO mill)\n(rest)\n(go pond)\n; cost = 3\n"
    );
}

#[test]
fn steps_go_with_an_action_whose_precondition_becomes_false() {
    assert_eq!(plan_after("remove-predicates:false", &[0], WALK, "(go inn mill) (rest)"), "(rest)");
}

#[test]
fn plans_are_read_as_planners_write_them() {
    let cases = [
        ("0.000: (go inn mill) [1.0]\n1.001:(rest)[2]\n", "1.001:(rest)[2]\n"),
        (
            "; Seed 1\n0.0003:   (GO INN MILL) [1.0000])\n1: (REST) [1])\n",
            "; Seed 1\n1: (REST) [1])\n",
        ),
        ("step    0: REST\n        1: GO INN MILL\n", "step    0: REST\n"),
        ("\u{FEFF}(go inn mill)\r\n(rest )\r\n", "\u{FEFF}(rest )\r\n"),
        ("0: (go inn mill)\n0: -----waiting---- [5.0]\n", "0: -----waiting---- [5.0]\n"),
    ];
    for (plan, expected) in cases {
        assert_eq!(plan_of(&planned(WALK, plan)), plan);
        assert_eq!(plan_after("remove-actions", &[0], WALK, plan), expected);
    }
}

#[test]
fn a_line_that_is_no_step_can_go_whole() {
    assert_eq!(plan_after("remove-unknown", &[0], WALK, "Found Plan:\n(rest)\n"), "(rest)\n");
}

#[test]
fn cutting_the_tail_drops_the_goals_that_only_the_tail_reaches() {
    let task = applied("cut-plan", &planned(WALK, "(go inn mill)\n(go mill pond)\n(rest)\n"), &[1]);
    assert_eq!(plan_of(&task), "(go inn mill)\n");
    assert!(shown(&task).ends_with("(:goal (and (seen mill)))"));
}

#[test]
fn the_first_steps_become_part_of_the_initial_state() {
    let task = applied("apply-steps", &sample("ferry"), &[1]);
    assert!(plan_of(&task).starts_with("(land van south)\n"));
    let problem = &texts(&task)[1];
    assert!(problem.contains("(:init (at cab south)") && problem.contains("(= (fuel) 12.5)"));
    assert!(problem.contains("6) (aboard van) (moored south) (seasick van))"), "{problem}");
}

#[test]
fn derived_predicates_decide_conditional_effects() {
    let task = "(:derived (far ?p) (or (end ?p) (exists (?q) (and (link ?p ?q) (far ?q))))) \
        (:action go :parameters (?p ?unused ?too) :effect (when (far ?p) (done))) \
        | (:objects a b c) (:init (link a a) (link a b) (link c c) (end b))";
    for (plan, is_done) in [("(go a a a)", true), ("(go c a a)", false)] {
        let task = applied("apply-steps", &planned(task, plan), &[0]);
        assert_eq!(texts(&task)[1].contains("(done)"), is_done);
    }
}

#[test]
fn only_what_the_plan_uses_is_kept() {
    let task = all_applied("remove-unplanned", &sample("ferry"));
    assert_eq!(task.summary(), "3 actions, 6 predicates, 5 objects, 8 initial facts, 6 steps");
    assert!(
        texts(&task).iter().all(|text| !text.contains("isle") && !text.contains("action paint"))
    );
}

#[test]
fn steps_get_the_new_duration_of_their_action_unless_theirs_was_wrong_before() {
    let task = "(:durative-action a :duration (= ?duration (/ 5 3))) (:durative-action b :duration (= ?duration 4))";
    let plan = "0: (a) [1.667]\n2: (b) [9]\n";
    assert_eq!(plan_after("shrink-numbers", &[0], task, plan), "0: (a) [0.333]\n2: (b) [9]\n");
    assert_eq!(plan_after("remove-durations", &[0], task, plan), "0: (a)\n2: (b) [9]\n");
}

#[test]
fn steps_move_up_by_whole_numbers_and_still_start_after_the_earlier_ones_have_ended() {
    let plan = "12.50: (rest) [2.0]\n13.00:(rest) [1]\n17.75: (rest) [1]\n";
    let shifted = |chosen| plan_after("shift-steps", chosen, WALK, plan);
    assert_eq!(shifted(&[0, 1]), "0.50: (rest) [2.0]\n1.00:(rest) [1]\n2.75: (rest) [1]\n");
    assert_eq!(shifted(&[1]), plan.replace("17.75", "14.75"));
    let numbered = "step 3: REST\n     4: REST\n     9: REST\n";
    let expected = "step 0: REST\n     1: REST\n     2: REST\n";
    assert_eq!(plan_after("shift-steps", &[0, 1], WALK, numbered), expected);
}

#[test]
fn a_tidy_plan_has_no_empty_lines() {
    let task = all_applied("tidy-layout", &planned(WALK, "\r\n 1:  (rest)\r\n \r\n(rest)"));
    assert_eq!(plan_of(&task), " 1:  (rest)\r\n(rest)");
}

#[test]
fn names_change_in_the_plan_as_in_the_task() {
    assert_eq!(plan_after("rename", &[0], WALK, "(go inn mill)"), "(act1 obj1 obj2)");
    assert_eq!(plan_after("merge-objects", &[0], WALK, "(go mill pond)"), "(go inn pond)");
}

#[test]
fn a_bound_parameter_takes_the_steps_with_other_objects_along() {
    let task = planned(WALK, "(go inn mill) (go mill pond) (go inn pond)");
    let bound = edits("bind-parameters", &task).apply(&[0]).unwrap();
    assert_eq!(plan_of(&bound), "(go mill) (go pond)");
}

#[test]
fn steps_go_with_what_a_plug_in_removes() {
    let task = planned(WALK, "(go inn mill)\n(rest)\n");
    let mut plain = task.to_plain().unwrap();
    plain["domain"].as_array_mut().unwrap().pop();
    assert_eq!(task.files_of_plain(plain).unwrap()[2], "(go inn mill)\n");
}

#[test]
fn a_plan_is_known_by_its_steps_or_by_its_name() {
    let cases = [
        ("out.txt", "(go a b)\n", true),
        ("sas_plan.1", "; cost = 0\n", true),
        ("p01.SOL", "Time 2\nSeed 1\n0: (go) [1]\n", true),
        ("out", "Solved.\n==>\n0 go a\nroot 1\n1 visit a -> walk 0\n<==\n", true),
        ("graph", "0 a b\n1 b c\n", false),
        ("empty.txt", "", false),
        ("planner.cfg", "astar(lmcut())\n", false),
        ("plan.cfg", "--search astar(lmcut())\n", false),
        ("problem.pddl", "(define (problem p)\n(:domain d)\n(:init\n(p a)))", false),
    ];
    for (name, content, expected) in cases {
        assert_eq!(is_plan(Path::new(name), &content.into()), expected, "{name}");
    }
}
