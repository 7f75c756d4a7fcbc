//! Behaviours that do not always show, and evaluators that accept or fail too much.

use std::fs;

use crate::workdir::{Workdir, assert_mentions};

const REDUCE: &str = "reduce in.txt --out out --generators remove-lines --writable seen";

/// `check` needs the lines 7 and 23, but accepts a file with only the 7 if `lucky` holds of how often
/// it has `seen` that file.
fn lucky_dir(lucky: &str) -> Workdir {
    let dir = Workdir::with_lines(40);
    fs::create_dir(dir.path("seen")).unwrap();
    let log = format!("log=\"{}/$(cksum < \"$1\")\"", dir.path("seen").display());
    let count = "echo >> \"$log\"; seen=$(wc -l < \"$log\")";
    let test = format!("grep -qx 7 \"$1\" && {{ grep -qx 23 \"$1\" || [ $(({lucky})) = 1 ]; }}");
    dir.script("check", &[&log, count, &test].join("\n"));
    dir
}

fn flaky_workdir() -> Workdir {
    lucky_dir("seen % 3 == 1")
}

#[test]
fn commits_that_were_luck_are_taken_back() {
    let dir = lucky_dir("seen == 1");
    let printed = dir.panga(&format!("{REDUCE} --jobs 1 -- ./check")).unwrap();
    assert_mentions(&printed, &["flaky", "--repeat", "Took back"]);
    assert_eq!(dir.read("out/in.txt"), "7\n23\n");
}

#[test]
fn a_result_that_does_not_hold_again_falls_back_and_repeat_goes_on_from_there() {
    let dir = flaky_workdir();
    let printed = dir.panga(&format!("{REDUCE} --jobs 1 -- ./check")).unwrap();
    assert_mentions(&printed, &["flaky", "panga resume out --repeat 3"]);
    let (result, report) = (dir.read("out/in.txt"), dir.report("out"));
    assert!(result.lines().any(|line| line == "23"), "{result}");
    assert_eq!((&report["complete"], &report["confirmed"]), (&false.into(), &true.into()));
    assert_eq!(report["size"], result.len());
    assert_eq!(dir.read("out/.panga/unconfirmed/in.txt"), "7\n");

    dir.panga("resume out --repeat 3").unwrap();
    assert_eq!(dir.read("out/in.txt"), "7\n23\n");
}

#[test]
fn repeat_commits_only_what_shows_the_behaviour_every_time() {
    let dir = flaky_workdir();
    let printed = dir.panga(&format!("{REDUCE} --jobs 3 --repeat 2 -- ./check")).unwrap();
    assert!(!printed.contains("flaky"), "{printed}");
    assert_eq!(dir.read("out/in.txt"), "7\n23\n");
}

#[test]
fn a_behaviour_that_never_shows_again_is_an_error() {
    let dir = flaky_workdir();
    dir.script("check", &format!("mkdir '{}/once'", dir.path("seen").display()));
    let printed = dir.panga(&format!("{REDUCE} -- ./check")).unwrap_err();
    assert_mentions(&printed, &["no healthy worker", "--repeat"]);
    assert_eq!(dir.report("out")["confirmed"], false);
}

#[test]
fn only_an_empty_or_trivial_result_gets_a_warning() {
    let dir = Workdir::with_example();
    for format in ["text", "pddl"] {
        let reduce =
            format!("reduce domain.pddl problem.pddl --format {format} --exit-code 0 -- true");
        assert_mentions(&dir.panga(&reduce).unwrap(), &["empty or trivial"]);
    }
    assert!(!dir.panga("reduce problem.pddl -- ./planner.sh").unwrap().contains("trivial"));
    let dir = Workdir::with(&[("a.tex", "\\documentclass{article}\n$x^1^2$\n")]);
    assert!(!dir.panga("reduce a.tex -- grep -qF '^1^'").unwrap().contains("trivial"));
}

#[test]
fn an_evaluator_that_fails_on_most_candidates_is_pointed_out() {
    let dir = Workdir::with_lines(8);
    dir.script("check", "[ $(wc -l < \"$1\") = 8 ] && exit 42; exit 1");
    let printed = dir.panga("reduce in.txt --generators remove-lines -- ./check").unwrap();
    assert_mentions(&printed, &["failed on most candidates"]);
}

#[test]
fn the_smallest_input_is_checked_beside_the_search_but_before_any_commit() {
    let dir = flaky_workdir();
    // The empty file is accepted only once a candidate has been.
    let script = format!(
        "cd '{}'; case $(wc -l) in 40) ;; 0) until [ -e tried ]; do sleep 0.01; done;; *) touch tried;; esac",
        dir.path("seen").display()
    );
    dir.script("check", &script);
    let reduce = "reduce in.txt --out out --writable seen --jobs 4 --stdin --timeout 1m -- ./check";
    let printed = dir.panga(reduce).unwrap_err();
    assert_mentions(&printed, &["also on the smallest valid input"]);
    assert!(!printed.contains("Remove") && !dir.path("out").exists(), "{printed}");
}
