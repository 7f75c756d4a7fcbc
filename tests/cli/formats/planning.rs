//! Planning tasks in the forms in which users have them: with a plan, in one file, in HDDL.

use super::*;
use crate::workdir::assert_mentions;

const DOMAIN: &str = "(define (domain walk) (:predicates (at ?p) (seen ?p))
  (:action go :parameters (?a ?b) :precondition (at ?a) :effect (and (at ?b) (seen ?b))))\n";
const PROBLEM: &str = "(define (problem trip) (:domain walk) (:objects inn mill pond)
  (:init (at inn) (seen inn)) (:goal (seen pond)))\n";
const PLAN: &str = "(go inn mill)\n(go mill pond)\n; cost = 2 (unit cost)\n";
const SAS: &str = "begin_version\n3\nend_version\nbegin_metric\n0\nend_metric\n1\n\
    begin_variable\nplace\n-1\n3\ninn\nmill\npond\nend_variable\n0\nbegin_state\n0\nend_state\n\
    begin_goal\n1\n0 2\nend_goal\n2\nbegin_operator\ngo inn mill\n0\n1\n0 0 0 1\n1\nend_operator\n\
    begin_operator\ngo mill pond\n0\n1\n0 0 1 2\n1\nend_operator\n0\n";

fn task() -> Workdir {
    let both = format!("{DOMAIN}{PROBLEM}");
    let pddl = [("domain.pddl", DOMAIN), ("problem.pddl", PROBLEM), ("both.pddl", &both)];
    let others = [("output.sas", SAS), ("steps", PLAN), ("search.cfg", "astar(blind())\n")];
    Workdir::with(&[pddl, others].concat())
}

#[test]
fn a_plan_is_reduced_with_its_task_in_whatever_order_the_files_are_given() {
    for (inputs, format, expected) in [
        ("steps problem.pddl domain.pddl", "pddl", "(go pond)\n"),
        ("search.cfg problem.pddl steps", "pddl", "(go pond)\n"),
        ("both.pddl steps", "pddl", "(go pond)\n"),
        ("steps output.sas", "sas", "(go mill pond)\n"),
        ("steps --keep problem.pddl --keep domain.pddl", "pddl", "(go mill pond)\n"),
        ("steps --keep output.sas", "sas", "(go mill pond)\n"),
    ] {
        let dir = task();
        let printed =
            dir.panga(&format!("reduce {inputs} -- grep -q 'go.*pond' {{plan}}")).unwrap();
        assert_mentions(printed.lines().next().unwrap(), &["The plan is steps."]);
        assert_eq!(dir.report("panga-out")["format"], format);
        assert_eq!(dir.read("panga-out/steps"), expected, "{inputs}");
    }
}

#[test]
fn a_kept_plan_keeps_the_actions_and_objects_that_it_names() {
    let dir = task();
    dir.panga("reduce problem.pddl --keep steps --exit-code 0 -- grep -q go {plan}").unwrap();
    assert_mentions(&dir.read("panga-out/domain.pddl"), &[":action go", "(?a ?b)"]);
    assert_mentions(&dir.read("panga-out/problem.pddl"), &["inn mill pond", "(:init)"]);
}

#[test]
fn a_kept_domain_leaves_the_problem_to_be_reduced() {
    let dir = task();
    dir.panga("reduce problem.pddl --keep domain.pddl -- grep -q '(at inn)' {problem}").unwrap();
    assert_eq!(dir.read("panga-out/domain.pddl"), DOMAIN);
    assert_mentions(&dir.read("panga-out/problem.pddl"), &["(:objects inn)", "(:init (at inn))"]);
}

#[test]
fn one_file_is_both_the_domain_and_the_problem() {
    let dir = task();
    dir.script("check", r#"[ "$1" = "$2" ] && grep -q '(:goal (seen' "$1""#);
    dir.panga("reduce both.pddl -- ./check {domain} {problem}").unwrap();
    let expected = "(define (domain walk)\n  (:predicates (seen)))\n\
        (define (problem trip)\n  (:domain walk)\n  (:init)\n  (:goal (seen)))\n";
    assert_eq!(dir.read("panga-out/both.pddl"), expected);
}

#[test]
fn a_domain_alone_has_no_problem_and_takes_no_plan() {
    let dir = task();
    dir.panga("reduce domain.pddl -- grep -q :action {domain}").unwrap();
    assert_mentions(&dir.read("panga-out/domain.pddl"), &[":parameters ()\n    :effect (and))"]);
    let refusal = |arguments| dir.panga(arguments).unwrap_err();
    assert_mentions(&refusal("check domain.pddl -- cat {problem}"), &["{problem}"]);
    assert_mentions(&refusal("check problem.pddl -- cat {plan}"), &["{plan}"]);
    assert_mentions(&refusal("inspect domain.pddl steps"), &["Give its problem"]);
}

#[test]
fn a_generator_that_usually_waits_for_the_others_can_run_alone() {
    let dir = task();
    dir.panga("reduce problem.pddl --generators merge-objects -- grep -q seen {problem}").unwrap();
    assert_mentions(&dir.read("panga-out/problem.pddl"), &["(:objects inn)", "(:goal (seen inn))"]);
}

#[test]
fn the_domain_of_an_hddl_problem_is_found() {
    let domain = "(define (domain d) (:task t :parameters ()))";
    let problem = "(define (problem p) (:domain d) (:htn :subtasks (t)))";
    let dir = Workdir::with(&[("domain.hddl", domain), ("p01.hddl", problem)]);
    assert_mentions(&dir.panga("inspect p01.hddl").unwrap(), &["domain.hddl", "1 task, 0 methods"]);
}
