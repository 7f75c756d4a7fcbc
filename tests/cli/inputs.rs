//! Reading inputs, and the commands that need no evaluator.

use std::fs;

use crate::workdir::{Workdir, assert_mentions};

#[test]
fn a_malformed_input_gets_its_place_and_a_way_to_reduce_it_anyway() {
    let dir = Workdir::with_example();
    fs::write(dir.path("problem.pddl"), "(define (problem p)\n  (:init (a))))\n").unwrap();
    fs::write(dir.path("output"), "begin_version\n3\nend_version\nbegin_metric\nyes\n").unwrap();
    for (inputs, place) in
        [("problem.pddl domain.pddl", "problem.pddl:2:15: "), ("output", "output:5:1: ")]
    {
        let printed = dir.panga(&format!("reduce {inputs} -- true")).unwrap_err();
        assert_mentions(&printed, &[place, "expected", "--format text"]);
    }
    dir.panga("reduce output --format text -- grep -q yes").unwrap();
    assert_eq!(dir.read("panga-out/output"), "yes");
}

#[test]
fn an_error_shows_a_short_and_harmless_piece_of_its_line() {
    let dir = Workdir::with_example();
    let padding = "(é) ".repeat(100_000);
    let problem = format!("(define (problem p)\n(:init {padding})) ) \x1B[2J\u{9B} {padding}");
    fs::write(dir.path("problem.pddl"), problem).unwrap();
    let printed = dir.panga("inspect problem.pddl").unwrap_err();
    assert!(printed.len() < 1000 && !printed.contains(['\x1B', '\u{9B}']), "{printed}");
    let mut lines = printed.lines().skip_while(|line| !line.starts_with("2 | ..."));
    let (line, mark) = (lines.next().unwrap(), lines.next().unwrap());
    let marked = String::from_iter(line.chars().skip(mark.find('^').unwrap()));
    assert!(
        printed.contains("problem.pddl:2:400011: ") && marked.starts_with(") \u{FFFD}[2J"),
        "{printed}"
    );
}

#[test]
fn utf_16_and_bare_carriage_returns_are_named_as_the_cause() {
    let task = include_str!("../../fuzz/seeds/task.sas");
    let utf16 =
        |text: &str, unit: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(unit));
    let domain = format!("\u{FEFF}{}", include_str!("../../examples/pddl/domain.pddl"));
    for (name, content, inputs, cause) in [
        (
            "domain.pddl",
            utf16(&domain, u16::to_le_bytes),
            "problem.pddl",
            "domain.pddl is in UTF-16",
        ),
        ("output", utf16(task, u16::to_be_bytes), "output", "output is in UTF-16"),
        ("a.tex", utf16("\u{FEFF}é", u16::to_be_bytes), "a.tex", "a.tex is in UTF-16"),
        (
            "g",
            utf16("\u{FEFF}e 1 2", u16::to_le_bytes),
            "g --schema s --instance-size 2",
            "g is in UTF-16",
        ),
        (
            "output",
            task.replace('\n', "\r").into(),
            "output",
            "output:1:14: this line ends in a bare carriage return",
        ),
    ] {
        let dir = Workdir::with_example();
        fs::write(dir.path(name), content).unwrap();
        assert_mentions(
            &dir.panga(&format!("inspect {inputs}")).unwrap_err(),
            &[cause, "--format text"],
        );
        dir.panga(&format!("inspect {name} --format text")).unwrap();
    }
}

#[test]
fn a_problems_domain_is_found_by_its_name_or_asked_for() {
    let dir = Workdir::with_example();
    fs::rename(dir.path("domain.pddl"), dir.path("elsewhere.pddl")).unwrap();
    assert_mentions(&dir.panga("inspect problem.pddl").unwrap_err(), &["no domain", "domain.pddl"]);
    fs::rename(dir.path("elsewhere.pddl"), dir.path("problem-domain.pddl")).unwrap();
    assert_mentions(
        &dir.panga("inspect problem.pddl").unwrap(),
        &["problem-domain.pddl problem.pddl"],
    );
}

#[test]
fn inspect_counts_edits_and_writes_the_input_back() {
    let dir = Workdir::with_example();
    let printed = dir.panga("inspect problem.pddl domain.pddl --write copy").unwrap();
    let edits = printed.lines().find(|line| line.contains("remove-actions")).unwrap();
    assert_eq!(edits.split_whitespace().last(), Some("5"));
    for name in ["domain.pddl", "problem.pddl"] {
        assert_eq!(dir.read(&format!("copy/{name}")), dir.read(name));
    }
    assert_mentions(
        &dir.panga("inspect problem.pddl --write .").unwrap_err(),
        &["never overwritten"],
    );
}

#[test]
fn successors_go_into_numbered_folders() {
    let dir = Workdir::with_lines(3);
    dir.panga("successors in.txt --generator remove-lines --out next --limit 2").unwrap();
    assert_eq!([dir.read("next/1/in.txt"), dir.read("next/2/in.txt")], ["1\n2\n", "1\n3\n"]);
    assert!(!dir.path("next/3").exists());
    let printed =
        dir.panga("successors in.txt --generator remove-actions --out other").unwrap_err();
    assert_mentions(&printed, &["no generator `remove-actions`", "remove-lines"]);
}

#[test]
fn every_generator_is_listed_and_documented() {
    for format in ["pddl", "sas", "text"] {
        let listed = Workdir::with(&[]).panga(&format!("generators --format {format}")).unwrap();
        let manual = fs::read_to_string(format!(
            "{}/docs/reference/{format}.md",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        assert!(listed.lines().count() > 5);
        for (name, description) in listed.lines().map(|line| line.split_once(' ').unwrap()) {
            assert!(
                manual.contains(&format!("`{name}`")),
                "docs/reference/{format}.md lacks {name}"
            );
            assert!(!description.trim().is_empty());
        }
    }
}

#[test]
fn renaming_is_added_to_the_default_generators_on_request() {
    let dir = Workdir::with_example();
    dir.panga("reduce problem.pddl --generators default,rename --stdout forall -- cat").unwrap();
    let result = dir.read("panga-out/domain.pddl") + &dir.read("panga-out/problem.pddl");
    assert!(
        result.contains("forall") && !result.contains("greenhouse") && !result.contains("sprinkle")
    );
}

#[test]
fn every_test_that_the_manual_names_for_a_promise_exists() {
    let mut grep = std::process::Command::new("grep");
    grep.args([
        "-rhoP",
        r"fn \K\w+",
        "tests",
        "coordinator",
        "engine",
        "formats",
        "proto",
        "server",
        "worker",
    ]);
    let functions = grep.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap().stdout;
    let functions = String::from_utf8(functions).unwrap();
    let quoted = include_str!("../../docs/internals/reliability.md").split('`').skip(1).step_by(2);
    let tests = Vec::from_iter(quoted.filter(|word| word.matches('_').count() > 2));
    assert!(tests.len() > 30);
    for test in tests {
        assert!(functions.lines().any(|function| function == test), "there is no test {test}");
    }
}
