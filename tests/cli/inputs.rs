//! Reading inputs, and the commands that need no evaluator.

use std::fs;

use crate::desk::{Desk, assert_mentions};

#[test]
fn a_malformed_input_gets_its_place_and_a_way_to_reduce_it_anyway() {
    let desk = Desk::with_example();
    fs::write(desk.path("problem.pddl"), "(define (problem p)\n  (:init (a))))\n").unwrap();
    fs::write(desk.path("output"), "begin_version\n3\nend_version\nbegin_metric\nyes\n").unwrap();
    for (inputs, place) in
        [("problem.pddl domain.pddl", "problem.pddl:2:15: "), ("output", "output:5:1: ")]
    {
        let printed = desk.panga(&format!("reduce {inputs} -- true")).unwrap_err();
        assert_mentions(&printed, &[place, "expected", "--format text"]);
    }
    desk.panga("reduce output --format text -- grep -q yes").unwrap();
    assert_eq!(desk.read("panga-out/output"), "yes");
}

#[test]
fn a_problems_domain_is_found_by_its_name_or_asked_for() {
    let desk = Desk::with_example();
    assert_mentions(&desk.panga("inspect domain.pddl").unwrap_err(), &["Give its problem"]);
    fs::rename(desk.path("domain.pddl"), desk.path("elsewhere.pddl")).unwrap();
    assert_mentions(
        &desk.panga("inspect problem.pddl").unwrap_err(),
        &["no domain", "domain.pddl"],
    );
    fs::rename(desk.path("elsewhere.pddl"), desk.path("problem-domain.pddl")).unwrap();
    assert_mentions(
        &desk.panga("inspect problem.pddl").unwrap(),
        &["problem-domain.pddl problem.pddl"],
    );
}

#[test]
fn inspect_counts_edits_and_writes_the_input_back() {
    let desk = Desk::with_example();
    let printed = desk.panga("inspect problem.pddl domain.pddl --write copy").unwrap();
    let edits = printed.lines().find(|line| line.contains("remove-actions")).unwrap();
    assert_eq!(edits.split_whitespace().last(), Some("5"));
    for name in ["domain.pddl", "problem.pddl"] {
        assert_eq!(desk.read(&format!("copy/{name}")), desk.read(name));
    }
    assert_mentions(
        &desk.panga("inspect problem.pddl --write .").unwrap_err(),
        &["never overwritten"],
    );
}

#[test]
fn successors_go_into_numbered_folders() {
    let desk = Desk::with_lines(3);
    desk.panga("successors in.txt --generator remove-lines --out next --limit 2").unwrap();
    assert_eq!([desk.read("next/1/in.txt"), desk.read("next/2/in.txt")], ["1\n2\n", "1\n3\n"]);
    assert!(!desk.path("next/3").exists());
    let printed =
        desk.panga("successors in.txt --generator remove-actions --out other").unwrap_err();
    assert_mentions(&printed, &["no generator `remove-actions`", "remove-lines"]);
}

#[test]
fn every_generator_is_listed_and_documented() {
    for format in ["pddl", "sas", "text"] {
        let listed = Desk::with(&[]).panga(&format!("generators --format {format}")).unwrap();
        let manual =
            fs::read_to_string(format!("{}/docs/reference/{format}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(listed.lines().count() > 5);
        for (name, description) in listed.lines().map(|line| line.split_once(' ').unwrap()) {
            assert!(manual.contains(&format!("`{name}`")), "docs/reference/{format}.md lacks {name}");
            assert!(!description.trim().is_empty());
        }
    }
}

#[test]
fn renaming_is_added_to_the_default_generators_on_request() {
    let desk = Desk::with_example();
    desk.panga("reduce problem.pddl --generators default,rename --stdout forall -- cat").unwrap();
    let result = desk.read("panga-out/domain.pddl") + &desk.read("panga-out/problem.pddl");
    assert!(
        result.contains("forall") && !result.contains("greenhouse") && !result.contains("sprinkle")
    );
}

#[test]
fn every_test_that_the_manual_names_for_a_promise_exists() {
    let mut grep = std::process::Command::new("grep");
    grep.args(["-rhoP", r"fn \K\w+", "tests", "coordinator", "formats", "proto", "worker"]);
    let functions = grep.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap().stdout;
    let functions = String::from_utf8(functions).unwrap();
    let quoted = include_str!("../../docs/internals/reliability.md").split('`').skip(1).step_by(2);
    let tests = Vec::from_iter(quoted.filter(|word| word.matches('_').count() > 2));
    assert!(tests.len() > 30);
    for test in tests {
        assert!(functions.lines().any(|function| function == test), "there is no test {test}");
    }
}
