//! What `reduce` leaves in the output folder.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::workdir::{Workdir, assert_mentions};

const NEEDS_THREE: &str = r#"grep -qx 7 "$1" && grep -qx 40 "$1" && grep -qx 93 "$1""#;

#[test]
fn the_example_shrinks_to_its_bug_and_the_inputs_stay_as_they_were() {
    let dir = Workdir::with_example();
    let original = dir.read("domain.pddl");
    let printed = dir.panga("reduce problem.pddl -- ./planner.sh").unwrap();
    assert_mentions(printed.lines().next().unwrap(), &["signal 11"]);
    assert_mentions(&printed, &["Removed 1 action: ", "panga-out/problem.pddl"]);
    assert_mentions(&dir.read("panga-out/domain.pddl"), &[":effect (when (lies-in) (lies-in))"]);
    assert_mentions(&dir.read("panga-out/problem.pddl"), &["(:goal (not (lies-in)))"]);
    assert!(!dir.path("panga-out/domain.pddl").is_symlink());
    assert_eq!(dir.read("domain.pddl"), original);
    assert!(dir.report("panga-out")["size"].as_u64().unwrap() < 30);
}

#[test]
fn the_number_of_jobs_does_not_change_the_result() {
    let dir = Workdir::with_example();
    for strategy in ["adaptive", "first-choice"] {
        let result = |jobs| {
            let out = format!("{strategy}-{jobs}");
            let options = format!("--strategy {strategy} --seed 3 --jobs {jobs} --out {out}");
            dir.panga(&format!("reduce problem.pddl domain.pddl {options} -- ./planner.sh"))
                .unwrap();
            let files = ["domain", "problem"].map(|part| dir.read(&format!("{out}/{part}.pddl")));
            (files, dir.report(&out)["generators"].clone())
        };
        assert_eq!(result(1), result(6));
    }
}

#[test]
fn a_race_also_ends_at_a_minimal_result() {
    let dir = Workdir::with_lines(100);
    dir.script("check", NEEDS_THREE);
    dir.panga("reduce in.txt --race --jobs 4 --generators remove-lines -- ./check").unwrap();
    assert_eq!(dir.read("panga-out/in.txt"), "7\n40\n93\n");
}

#[test]
fn an_earlier_result_and_the_input_itself_are_never_overwritten() {
    let dir = Workdir::with_lines(10);
    dir.panga("reduce in.txt -- grep -q 3").unwrap();
    dir.panga("reduce in.txt -- grep -q 4").unwrap();
    for out in ["panga-out", "."] {
        let printed = dir.panga(&format!("reduce in.txt --out {out} -- grep -q 5")).unwrap_err();
        assert_mentions(&printed, &["never overwritten"]);
    }
    assert_eq!([dir.read("panga-out/in.txt"), dir.read("panga-out-2/in.txt")], ["3", "4"]);
    assert_eq!(dir.read("in.txt").lines().count(), 10);
}

#[test]
fn a_kill_after_any_commit_leaves_files_of_one_state() {
    let lines = String::from_iter((1..=200).map(|line| format!("(p{line})")));
    let dir = Workdir::with(&[
        ("domain.pddl", &format!("(define (domain d) (:predicates {lines}))")),
        (
            "problem.pddl",
            &format!("(define (problem p) (:domain d) (:init {lines}) (:goal (and)))"),
        ),
    ]);
    dir.script("check", r#"[ "$(grep -o '(p[0-9]*7)' "$1" | wc -l)" = 20 ]"#);
    for commits in [1, 2, 5, 17] {
        let arguments = format!(
            "reduce problem.pddl --generators remove-predicates --out {commits} -- ./check"
        );
        let mut run = dir.command(&arguments).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(printed.filter(|line| line.contains("Removed")).take(commits).count(), commits);
        run.kill().unwrap();
        run.wait().unwrap();
        let atoms = |part| {
            let text = dir.read(&format!("{commits}/{part}.pddl"));
            Vec::from_iter((1..=200).filter(|atom| text.contains(&format!("(p{atom})"))))
        };
        assert!(atoms("domain").len() < 200);
        assert_eq!(atoms("domain"), atoms("problem"));
    }
}

#[test]
fn a_candidate_that_hangs_is_counted_and_the_search_goes_on() {
    let dir = Workdir::with_lines(4);
    // The default limit stops the busy loop.
    dir.script("check", r#"grep -qx 1 "$1" || exit 1; grep -qx 4 "$1" || while :; do :; done"#);
    let printed = dir.panga("reduce in.txt --generators remove-lines -- ./check").unwrap();
    assert_eq!(dir.read("panga-out/in.txt"), "1\n4\n");
    assert_mentions(&printed, &["ran out of resources (--cpu-time)"]);
    assert!(!printed.contains("A higher"), "{printed}");
    assert!(dir.report("panga-out")["out_of_resources"].as_u64().unwrap() > 0);
}

#[test]
fn a_higher_limit_is_advised_where_the_original_comes_close_to_it() {
    let dir = Workdir::with_lines(2);
    dir.script(
        "check",
        r#"grep -qx 1 "$1" || exec cat /dev/zero >big; head -c 600000 /dev/zero >big"#,
    );
    let printed =
        dir.panga("reduce in.txt --generators remove-lines --disk 1M -- ./check").unwrap();
    assert_mentions(&printed, &["A higher --disk may give a smaller result"]);
}

#[test]
fn no_evaluation_leaves_a_file_behind() {
    let dir = Workdir::with_lines(100);
    dir.script("check", &format!("touch litter \"$TMPDIR/more\"; {NEEDS_THREE}"));
    fs::create_dir(dir.path("tmp")).unwrap();
    let mut run = dir.command("reduce in.txt --generators remove-lines -- ./check");
    assert!(run.env("TMPDIR", dir.path("tmp")).output().unwrap().status.success());
    assert_eq!(fs::read_dir(dir.path("tmp")).unwrap().count(), 0);
    assert!(!dir.path("litter").exists());
}
