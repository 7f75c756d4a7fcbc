//! The interview of `panga init`, with piped answers.

use std::fs::{self, File};

use crate::workdir::{Workdir, assert_mentions};

/// Answers the questions on the input and the limits, and then gives `answers`.
fn interview(dir: &Workdir, timeout: &str, answers: &[&str]) -> Result<String, String> {
    let all = [&["in.txt", timeout, ""], answers, &[""]].concat().join("\r\n");
    fs::write(dir.path("answers"), all).unwrap();
    let output = dir.command("init").stdin(File::open(dir.path("answers")).unwrap()).output();
    let output = output.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

#[track_caller]
fn reduced(dir: &Workdir) -> String {
    dir.panga("reduce --generators remove-lines --out out").unwrap();
    dir.read("out/in.txt")
}

#[test]
fn a_crash_is_proposed_with_its_message_and_a_reference_stays_sound() {
    let dir = Workdir::with_lines(9);
    let message = r#"echo "error in $PWD/x (line $(grep -c . "$1"))" >&2"#;
    dir.script("planner", &format!(r#"grep -qx 7 "$1" && {message}; kill -SEGV $$"#));
    interview(&dir, "", &["./planner", "", "", "grep -qx 2"]).unwrap();
    let settings = dir.read("panga.toml");
    assert_mentions(
        &settings,
        &["signal = \"SIGSEGV\"", r"error in \S+ \(line \d+\)", "# Condition"],
    );
    assert_eq!(reduced(&dir), "2\n7\n");
}

#[test]
fn a_number_is_compared_with_that_of_a_reference() {
    let dir = Workdir::with_lines(9);
    dir.script("planner", r#"echo "[t=0.1s] Plan cost: $(grep -c .)"; echo Time: 3"#);
    dir.script("optimal", r#"echo "Best value = $(grep -cvx 4)" >&2"#);
    interview(&dir, "", &["./planner < {}", "3", "", "", "./optimal", ""]).unwrap();
    assert_eq!(reduced(&dir), "4\n");
}

#[test]
fn the_default_answers_compare_the_cost_and_no_timing_or_length_and_set_no_time_limit() {
    let dir = Workdir::with_lines(9);
    let report = |cost: &str| {
        format!(
            r#"echo "Metric (Search):$({cost} "$1").5"; echo Plan-Length:3
               for phase in a b c d e f g h i; do echo "Cost of phase $phase: $(date +%N)"; done"#
        )
    };
    dir.script("planner", &report("grep -c ."));
    dir.script("optimal", &report("grep -cvx 4"));
    let printed = interview(&dir, "", &["./planner", "3", "", "", "./optimal"]).unwrap();
    assert_mentions(&printed, &["1  Metric (Search):9.5", "the reference gives 8.5"]);
    assert!(!printed.contains("  3  Cost of phase"), "{printed}");
    assert!(!dir.read("panga.toml").contains("timeout"));
    assert_eq!(reduced(&dir), "4\n");
}

#[test]
fn a_run_that_uses_up_its_time_is_proposed_as_a_hang() {
    let dir = Workdir::with_lines(1);
    let printed = interview(&dir, "0.2", &["cat {} && sleep 600", "", ""]).unwrap();
    assert_mentions(&printed, &["It hangs"]);
    assert_mentions(&dir.read("panga.toml"), &["hang = true"]);
}

#[test]
fn nothing_is_written_after_bad_or_missing_answers_or_over_a_file() {
    let dir = Workdir::with_lines(1);
    assert_mentions(&interview(&dir, "", &["false"]).unwrap_err(), &["the answers ended"]);
    assert_mentions(&interview(&dir, "", &["false", "7"]).unwrap_err(), &["answer with 1 to 3"]);
    assert!(!dir.path("panga.toml").exists());
    fs::write(dir.path("panga.toml"), "mine").unwrap();
    assert_mentions(
        &interview(&dir, "", &["false", "", ""]).unwrap_err(),
        &["Replace panga.toml?"],
    );
    assert_eq!(dir.read("panga.toml"), "mine");
}
