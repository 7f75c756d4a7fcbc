//! Seeing that a run has drifted to another bug, and going back to where it had not.

use crate::workdir::{Workdir, assert_mentions};

/// Either of two lines makes the program fail, each with its own message.
fn drifted() -> Workdir {
    let dir = Workdir::with_lines(16);
    dir.script(
        "check",
        r#"grep -qx 12 "$1" && echo first bug || { grep -qx 3 "$1" && echo other bug; }"#,
    );
    dir.panga("reduce in.txt -o out --generators remove-lines -j1 -- ./check").unwrap();
    assert_eq!(dir.read("out/in.txt"), "3\n");
    dir
}

#[test]
fn the_report_shows_both_outputs_and_what_each_commit_changed() {
    let dir = drifted();
    let report = dir.report("out");
    assert_mentions(report["first_run"].as_str().unwrap(), &["first bug"]);
    assert_mentions(report["final_run"].as_str().unwrap(), &["other bug"]);
    assert_mentions(report["commits"][0]["diff"].as_str().unwrap(), &["--- in.txt", "\n-12\n"]);
    assert_mentions(&dir.read("out/report.html"), &["first bug", "other bug", "<del>-12</del>"]);
}

#[test]
fn a_run_goes_back_with_a_sharper_condition_and_keeps_what_it_had() {
    let dir = drifted();
    let printed = dir.panga("resume out --from 0 --stdout first").unwrap();
    assert_mentions(&printed, &["exits with code 0 and prints /first/", "replaced-1"]);
    assert_eq!(dir.read("out/in.txt"), "12\n");
    assert_eq!(dir.read("out/.panga/replaced-1/in.txt"), "3\n");
    assert_mentions(&dir.read("out/.panga/replaced-1/report.json"), &["other bug"]);
    assert_mentions(&dir.panga("resume out --stdout bug").unwrap(), &["/first/", "/bug/"]);
}

#[test]
fn every_commit_can_be_gone_back_to_and_keeps_those_before_it() {
    let commits = drifted().report("out")["commits"].as_array().unwrap().clone();
    assert!(commits.len() > 2);
    for (number, commit) in (1..).zip(&commits) {
        let dir = drifted();
        let printed = dir.panga(&format!("resume out --from {number}")).unwrap();
        assert_mentions(&printed, &[&format!("Resuming at {} byte", commit["size"])]);
        assert_eq!(dir.report("out")["commits"][number - 1]["diff"], commit["diff"]);
        assert_eq!(dir.read("out/in.txt"), "3\n");
    }
}

#[test]
fn a_commit_that_is_missing_or_fails_the_new_condition_changes_nothing() {
    let dir = drifted();
    let stored = || {
        ["in.txt", "report.json", ".panga/settings.json"].map(|it| dir.read(&format!("out/{it}")))
    };
    let before = stored();
    assert_mentions(&dir.panga("resume out --from 99").unwrap_err(), &["there is no commit 99"]);
    let printed = dir.panga("resume out --from 1 --stdout first").unwrap_err();
    assert_mentions(&printed, &["commit 1 does not show the behaviour", "other bug"]);
    assert_eq!(stored(), before);
}
