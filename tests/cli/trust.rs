//! A machine that breaks, and commands that do not look at the candidate.

use std::fs;

use crate::workdir::{Workdir, assert_mentions};

const REDUCE: &str = "reduce in.txt --out out --generators remove-lines --writable log --jobs 1";
const RESULT: &str = "7\n23\n31\n";

/// `check` runs `fault` first, in which `$call` is the number of the call.
fn breaking(fault: &str) -> Workdir {
    let dir = Workdir::with_lines(40);
    fs::create_dir(dir.path("log")).unwrap();
    let log = dir.path("log");
    let count = format!("log='{}'; echo >> $log/calls; call=$(wc -l < $log/calls)", log.display());
    dir.script("check", &format!("{count}\n{fault}\n[ $(grep -cxE '7|23|31' \"$1\") = 3 ]"));
    dir
}

fn commits(dir: &Workdir) -> Vec<serde_json::Value> {
    let report = dir.report("out");
    report["commits"].as_array().unwrap().iter().map(|commit| commit["size"].clone()).collect()
}

#[test]
fn a_machine_that_breaks_stops_the_run_with_its_output_and_resumes_to_the_usual_result() {
    let healthy = breaking("");
    healthy.panga(&format!("{REDUCE} -- ./check")).unwrap();
    for code in [0, 1] {
        let fault = "[ $call -gt 12 ] && [ ! -e $log/mended ] && echo no planner >&2 && exit";
        let dir = breaking(&format!("{fault} {code}"));
        let printed = dir.panga(&format!("{REDUCE} -- ./check")).unwrap_err();
        assert_mentions(&printed, &["On this machine", "| no planner", "panga resume out"]);
        let best = dir.read("out/in.txt");
        assert!(RESULT.lines().all(|needed| best.lines().any(|line| line == needed)), "{best}");
        assert_eq!(dir.report("out")["complete"], false);

        fs::write(dir.path("log/mended"), "").unwrap();
        dir.panga("resume out").unwrap();
        assert_eq!(dir.read("out/in.txt"), RESULT);
        assert_eq!(commits(&dir), commits(&healthy));
    }
}

#[test]
fn a_fault_that_has_passed_by_the_next_check_is_undone() {
    let healthy = breaking("");
    healthy.panga(&format!("{REDUCE} -- ./check")).unwrap();
    for call in 8..14 {
        let dir = breaking(&format!("[ $call = {call} ] && exit 127"));
        dir.panga(&format!("{REDUCE} -- ./check")).unwrap();
        assert_eq!(commits(&dir), commits(&healthy), "call {call}");
    }
}

#[test]
fn what_a_broken_machine_said_before_a_kill_is_not_reused() {
    let fault = "if [ ! -e $log/mended ]; then [ $call -gt 20 ] && sleep 60; [ $call -gt 12 ] && exit 1; fi";
    let dir = breaking(fault);
    let mut run =
        dir.command(&format!("{REDUCE} --timeout 2m --quiet -- ./check")).spawn().unwrap();
    while fs::read(dir.path("log/calls")).map_or(0, |calls| calls.len()) <= 20 {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    fs::write(dir.path("log/mended"), "").unwrap();
    dir.panga("resume out").unwrap();

    let healthy = breaking("");
    healthy.panga(&format!("{REDUCE} -- ./check")).unwrap();
    assert_eq!(commits(&dir), commits(&healthy));
}

#[test]
fn a_changed_shipped_file_drops_the_old_verdicts_and_the_runs_own_files_do_not() {
    let dir = Workdir::with_lines(40);
    fs::write(dir.path("needed"), RESULT).unwrap();
    dir.script("check", r#"! grep -qvxFf "$1" "$(dirname "$0")/needed""#);
    dir.panga("reduce in.txt --out out --generators remove-lines --ship . -- ./check").unwrap();
    assert!(!dir.panga("resume out").unwrap().contains("changed"));
    fs::write(dir.path("needed"), "23\n").unwrap();
    assert_mentions(&dir.panga("resume out").unwrap(), &["--ship names has changed"]);
    assert_eq!(dir.read("out/in.txt"), "23\n");
}

#[test]
fn a_command_that_reads_an_original_is_refused() {
    let dir = Workdir::with(&[("in.txt", "one\nBUG\n"), ("other.txt", "two\nBUG\n")]);
    dir.script("show", &format!("grep BUG '{}'", dir.path("in.txt").display()));
    dir.script("both", &format!("grep BUG other.txt && {}", dir.path("show").display()));
    for arguments in [
        "in.txt -- ./show",
        "in.txt --stdout BUG -- ./show",
        "in.txt --stdout BUG --no-initial-check -- ./show",
        "other.txt in.txt -- ./both",
    ] {
        let printed = dir.panga(&format!("reduce --out out {arguments}")).unwrap_err();
        assert_mentions(&printed, &["reads the original in.txt"]);
        assert!(!dir.path("out").exists(), "{arguments}");
    }
}

#[test]
fn a_command_may_read_the_original_besides_the_candidate() {
    let dir = Workdir::with(&[("in.txt", "one\nBUG\nthree\n")]);
    dir.script("check", &format!("grep -xFf '{}' \"$1\" | grep BUG", dir.path("in.txt").display()));
    dir.panga("reduce in.txt --out out --generators remove-lines -- ./check").unwrap();
    assert_eq!(dir.read("out/in.txt"), "BUG\n");
}

#[test]
fn a_tiny_result_gets_no_warning_where_the_smallest_input_fails() {
    let dir = Workdir::with_example();
    dir.panga("reduce problem.pddl --out task --exit-code 0 -- grep -q ':objects' {problem}")
        .unwrap();
    fs::write(dir.path("in.txt"), "one\ttwo\n").unwrap();
    dir.panga("reduce in.txt --out text --exit-code 0 -- grep -qP '\\t'").unwrap();
    for out in ["task", "text"] {
        assert_eq!(dir.report(out)["warnings"], serde_json::json!([]));
    }
}
