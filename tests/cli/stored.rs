//! Output folders of format version 1, as an earlier Panga left them.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::workdir::{Workdir, assert_mentions};

const SETTINGS: &str = include_str!("stored/settings.json");
const JOURNAL: &str = include_str!("stored/journal");

fn stored(settings: &str, journal: &str) -> Workdir {
    Workdir::with(&[
        ("out/in.txt", include_str!("stored/result.txt")),
        ("out/.panga/inputs/in.txt", include_str!("stored/input.txt")),
        ("out/.panga/settings.json", settings),
        ("out/.panga/journal", journal),
    ])
}

#[test]
fn a_folder_of_an_earlier_panga_is_resumed_with_all_its_history() {
    let dir = stored(SETTINGS, JOURNAL);
    assert_mentions(&dir.panga("resume out").unwrap(), &["Panga's version has changed"]);
    assert_eq!(dir.read("out/in.txt"), "3\n");

    let (report, journal) = (dir.report("out"), dir.read("out/.panga/journal"));
    assert!(journal.starts_with(JOURNAL));
    assert_eq!(report["evaluations"], journal.matches("{\"evaluation\"").count());
    assert_eq!(report["present"], journal.matches("{\"commit\"").count());
}

#[test]
fn a_file_that_an_earlier_panga_read_as_text_is_still_text() {
    for name in ["in.c", "in.py", "in.json", "in.cnf", "in.smt2"] {
        let mut settings: serde_json::Value =
            serde_json::from_str(&SETTINGS.replace("in.txt", name)).unwrap();
        let words = settings["words"].as_array_mut().unwrap();
        words.retain(|word| word != "--generators" && word != "remove-lines");
        let dir = stored(&settings.to_string(), JOURNAL);
        for folder in ["out", "out/.panga/inputs"] {
            fs::rename(dir.path(folder).join("in.txt"), dir.path(folder).join(name)).unwrap();
        }
        dir.panga("resume out").unwrap();
        assert_eq!(dir.read(&format!("out/{name}")), "3");
        assert_eq!(dir.report("out")["format"], "text");
        assert!(dir.read("out/.panga/journal").starts_with(JOURNAL));
    }
}

/// The folders in `stored/version-1` were stopped after six evaluations of this script. Its path and
/// its content are part of their fingerprints.
const CHECK: &str = "/tmp/panga-format-1/check";
const CHECK_SCRIPT: &str = "#!/bin/sh\npattern=$1\nshift\ncat \"$@\" | grep -q \"$pattern\"\n";

fn stopped_by_version_1(format: &str) -> Workdir {
    let dir = Workdir::with(&[("check", CHECK_SCRIPT)]);
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/stored/version-1").join(format);
    // The script is moved into place in one step, as another test may be running it.
    let install =
        r#"mkdir -p "${1%/*}" && install check "$1.$$" && mv "$1.$$" "$1" && cp -R "$2" out"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", install, "sh", CHECK]).arg(source).current_dir(dir.path("."));
    assert!(shell.status().unwrap().success());
    dir
}

#[test]
fn a_stopped_run_of_every_format_goes_on_with_its_commits_and_verdicts() {
    for format in ["latex", "pddl", "records", "sas", "text"] {
        let dir = stopped_by_version_1(format);
        let (before, journal) = (dir.report("out"), dir.read("out/.panga/journal"));
        let resume = if format == "sas" { "resume out --env TOKEN=x" } else { "resume out" };
        let printed = dir.panga(resume).unwrap();
        assert_mentions(&printed, &["with 6 evaluations from the journal"]);
        assert!(!printed.contains("changed"), "{format}: {printed}");

        let after = dir.report("out");
        let commits = |report: &serde_json::Value| report["commits"].as_array().unwrap().clone();
        assert!(commits(&after).starts_with(&commits(&before)), "{format}");
        assert!(after["complete"] == true && after["size"].as_u64() <= before["size"].as_u64());
        assert!(dir.read("out/.panga/journal").starts_with(&journal));
        // The folder has been converted, and opens again.
        assert!(!dir.panga(resume).unwrap().contains("changed"), "{format}");
        assert_eq!(dir.report("out")["evaluations"], after["evaluations"], "{format}");
    }
}

#[test]
fn a_short_flag_that_version_1_stored_by_mistake_no_longer_holds() {
    let dir = stopped_by_version_1("text");
    assert_mentions(&dir.read("out/.panga/settings.json"), &["\"-q\""]);
    assert_mentions(&dir.panga("resume out").unwrap(), &["Result: "]);
}

#[test]
fn of_the_commits_of_version_1_only_the_original_can_be_gone_back_to() {
    let dir = stopped_by_version_1("latex");
    let result = fs::read(dir.path("out/paper.tex")).unwrap();
    assert_mentions(&dir.panga("resume out --from 1").unwrap_err(), &["earlier Panga", "--from 0"]);
    assert_eq!(fs::read(dir.path("out/paper.tex")).unwrap(), result);
    dir.panga("resume out --from 0 --max-evaluations 1").unwrap();
    assert_eq!(fs::read(dir.path("out/.panga/replaced-1/paper.tex")).unwrap(), result);
}

#[test]
fn a_later_format_is_refused_by_its_version() {
    let later = |text: &str| text.replacen('1', "9", 1);
    for dir in [stored(&later(SETTINGS), JOURNAL), stored(SETTINGS, &later(JOURNAL))] {
        assert_mentions(&dir.panga("resume out").unwrap_err(), &["format version 9"]);
    }
}
