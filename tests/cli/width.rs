//! The search in rounds.

use crate::workdir::{Workdir, assert_mentions};

const REDUCE: &str = "reduce in.txt --generators remove-lines";
const CHECK: &str = r#"-- sh -c 'grep -qx 7 "$0" && grep -qx 23 "$0" && grep -qx 31 "$0"'"#;

fn commits(dir: &Workdir, folder: &str) -> Vec<String> {
    let commit = |it: &serde_json::Value| format!("{} {}", it["size"], it["message"]);
    dir.report(folder)["commits"].as_array().unwrap().iter().map(commit).collect()
}

#[test]
fn the_commits_depend_on_the_width_and_not_on_the_jobs() {
    let dir = Workdir::with_lines(40);
    for (out, options) in [("a", "8 -j1"), ("b", "8 -j12"), ("c", "24 -j12")] {
        dir.panga(&format!("{REDUCE} -o {out} --width {options} {CHECK}")).unwrap();
        assert_eq!(dir.read(&format!("{out}/in.txt")), "7\n23\n31\n");
    }
    assert_eq!(commits(&dir, "a"), commits(&dir, "b"));
    assert_ne!(commits(&dir, "b"), commits(&dir, "c"));
    assert_eq!(dir.report("c")["width"], 24);
}

#[test]
fn a_run_that_is_stopped_within_a_round_resumes_on_the_same_path() {
    let dir = Workdir::with_lines(40);
    dir.panga(&format!("{REDUCE} -o whole --width 8 -j1 {CHECK}")).unwrap();
    dir.panga(&format!("{REDUCE} -o out --width 8 -j1 --max-evaluations 19 {CHECK}")).unwrap();
    assert_mentions(&dir.panga("resume out -j3").unwrap(), &["with 19 evaluations from the"]);
    assert_eq!(commits(&dir, "out"), commits(&dir, "whole"));
    assert_eq!(dir.report("out")["evaluations"], dir.report("whole")["evaluations"]);
}

#[test]
fn a_run_can_be_resumed_with_a_width_and_without() {
    let dir = Workdir::with_lines(40);
    dir.panga(&format!("{REDUCE} -o out -j1 --max-evaluations 9 {CHECK}")).unwrap();
    let printed = dir.panga("resume out --width 8 --max-evaluations 9").unwrap();
    assert_mentions(&printed, &["options have changed"]);
    assert_eq!(dir.report("out")["width"], 8);
    dir.panga("resume out --strategy adaptive").unwrap();
    assert!(dir.report("out")["width"].is_null());
    assert_eq!(dir.read("out/in.txt"), "7\n23\n31\n");
}

#[test]
fn a_planning_task_is_reduced_in_rounds_from_a_settings_file() {
    let dir = Workdir::with_example();
    let settings = "inputs = ['problem.pddl']\ncommand = './planner.sh'\nwidth = 16\n";
    std::fs::write(dir.path("panga.toml"), settings).unwrap();
    dir.panga("reduce -o out").unwrap();
    let report = dir.report("out");
    assert!(report["width"] == 16 && report["confirmed"] == true);
    assert_eq!(dir.read("out/domain.pddl").matches(":action").count(), 1);
}

#[test]
fn a_width_is_suggested_once_from_sixteen_slots_on_unless_the_search_was_chosen() {
    let suggestions = |options: &str| {
        let dir = Workdir::with_lines(2);
        let printed = dir.panga(&format!("{REDUCE} {options} -- grep -qx 1")).unwrap();
        printed.matches("--width 16").count()
    };
    let all = ["-j16", "-j15", "-j16 --width 4", "-j16 --strategy adaptive"];
    assert_eq!(all.map(suggestions), [1, 0, 0, 0]);
}

#[test]
fn a_width_that_cannot_be_used_is_refused() {
    let dir = Workdir::with_lines(2);
    for (options, cause) in [
        ("0", "--width"),
        ("5000", "at most 4096"),
        ("8 --race", "--race"),
        ("8 --strategy first-choice", "first-choice"),
    ] {
        let printed = dir.panga(&format!("{REDUCE} --width {options} {CHECK}")).unwrap_err();
        assert_mentions(&printed, &[cause]);
    }
}
