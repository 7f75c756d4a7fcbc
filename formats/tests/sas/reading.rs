//! Files as users save them, and malformed ones.

use panga_formats::sas::{Task, is_sas};
use panga_formats::{Format, State};

use crate::notation::sas;
use crate::{edits, read, written};

fn clean() -> String {
    sas("var x: a* b; layer0 d: no* yes; mutex: x=a d=yes; goal: d=yes;
        op go: d=no x:a>b; op back: d=yes?x:>a; rule: x=b?d:no>yes")
}

/// Every single edit's key and successor.
fn reduction(file: &str) -> Vec<String> {
    let task = read(file);
    let lists = Task::generators().into_iter().map(|generator| generator.list(&task));
    let singles = lists.flat_map(|edits| {
        (0..edits.count()).map(move |position| {
            let successor = edits.apply(&[position]).map(|task| written(&task));
            format!("{:?}\t{}", edits.key(position), successor.unwrap_or_default())
        })
    });
    singles.collect()
}

fn error(file: &str) -> String {
    Task::read(vec![file.to_owned().into()]).unwrap_err().to_string()
}

#[test]
fn a_task_is_degenerate_if_its_goal_holds_at_once_or_cannot_be_reached() {
    let is_degenerate = |rest| {
        let task = crate::notation::sas(&format!("var x: a* b; var y: a* b; {rest}"));
        crate::read(&task).is_degenerate()
    };
    assert!(!is_degenerate("goal: x=b; op go: y=a x:a>b"));
    assert!(is_degenerate("goal: x=a; op go: y=a x:a>b"));
    assert!(is_degenerate("goal: x=b; op go: y=b x:a>b"));
}

#[test]
fn an_untidy_file_is_written_back_whole_and_reduced_like_the_clean_one() {
    let clean = clean();
    for untidy in [
        format!("\u{feff}{clean}"),
        format!("\n \n{}\t\n", clean.replace('\n', "\n\n \n")),
        clean.replace('\n', " \t\n"),
        clean.replace("\n0 ", "\n  0\t "),
        clean.trim_end().to_owned(),
    ] {
        assert!(is_sas(untidy.as_bytes()));
        assert_eq!(written(&read(&untidy)), untidy);
        assert_eq!(read(&untidy).measure(), read(&clean).measure());
        assert_eq!(reduction(&untidy), reduction(&clean), "{untidy:?}");
    }
}

#[test]
fn successors_keep_windows_line_ends() {
    let crlf = |text: &String| text.replace('\n', "\r\n");
    assert_eq!(reduction(&crlf(&clean())), Vec::from_iter(reduction(&clean()).iter().map(crlf)));
}

#[test]
fn names_are_opaque_and_may_repeat() {
    let file = |operators: &str| {
        let text = sas(&format!("var x: a* b; goal: x=b; {operators}"));
        let text = text.replace("go\n", " end_operator ~ \n").replace("\na\n", "\n-1\n");
        Vec::from_iter(text.bytes().map(|byte| if byte == b'~' { 0xE9 } else { byte }))
    };
    let task = Task::read(vec![file("op go: x:a>b; op go: x:b>a").into()]).unwrap().into();
    let successor = edits(&task, "remove-operators").apply(&[1]).unwrap();
    assert_eq!(successor.write(), [file("op go: x:b>a")]);
}

#[test]
fn an_unsound_task_is_read_and_keeps_its_oddities() {
    let odd =
        "var x: a* b; layer0 d: no* yes maybe; mutex: x=a; op idle: x=a x=b $-1; op set: d:>yes;
        rule: d=no?x:>a";
    let task = read(&sas(&format!("var y: a*; {odd}")));
    assert_eq!(written(&edits(&task, "remove-variables").apply(&[0]).unwrap()), sas(odd));
}

#[test]
fn an_error_gives_the_place_and_what_was_expected() {
    for (good, bad, message) in [
        ("begin_version", "(define", "1:1: expected `begin_version`, found `(define`"),
        ("\n3\n", "\n2\n", "2:1: expected version 3, found `2`"),
        ("metric\n0", "metric\n0 1", "5:3: expected the end of the line, found `1`"),
        ("metric\n2", "metric\n-2", "7:1: expected the number of variables, found `-2`"),
        ("end_variable", "end_variables", "14:1: expected `end_variable`, found `end_variables`"),
        ("state\n0", "state\n2", "29:1: expected a value of variable 0 below 2, found `2`"),
        ("goal\n1\n1 1", "goal\n1\n2 1", "34:1: expected a variable below 2, found `2`"),
        ("0 0 0 1", "0 0 -2 1", "42:5: expected -1 or a value of variable 0 below 2, found `-2`"),
        ("0 0 0 1", "0 0 0 1x", "42:7: expected a value of variable 0 below 2, found `1x`"),
        (
            "0 0 0 1",
            "0 0 0",
            "42:6: expected a value of variable 0 below 2, found the end of the line",
        ),
        ("end_rule\n", "", "57:1: expected `end_rule`, found the end of the file"),
        (
            "end_rule\n",
            "end_rule\nbegin_SG\n",
            "58:1: expected the end of the file after the axioms, found `begin_SG`",
        ),
    ] {
        assert_eq!(error(&clean().replacen(good, bad, 1)), message);
    }
}

#[test]
fn a_huge_count_allocates_nothing() {
    let file = |count: &str| clean().replace("end_goal\n2", &format!("end_goal\n{count}"));
    assert_eq!(error(&file(&"9".repeat(18))), "52:1: expected `begin_operator`, found `1`");
    let message = format!("36:1: expected the number of operators, found `{}...`", "9".repeat(40));
    assert_eq!(error(&file(&"9".repeat(99))), message);
}

#[test]
fn every_truncation_is_an_error() {
    let file = clean();
    for length in 0..file.trim_end().len() {
        assert!(error(&file[..length]).contains("expected"));
    }
}

#[test]
fn a_task_begins_with_its_version_and_has_one_plan_at_most() {
    assert!(!is_sas(b"(define (domain begin_version))") && !is_sas(b""));
    let error = Task::read(vec![clean().into(); 3]).unwrap_err();
    assert_eq!(error.message, "expected a SAS+ task and a plan at most, found 3 files");
}

#[test]
fn the_summary_counts_the_parts() {
    assert_eq!(
        read(&clean()).summary(),
        "2 variables, 2 operators, 1 goal, 1 axiom, 1 mutex group"
    );
}
