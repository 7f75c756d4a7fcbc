//! Which behaviour a run keeps, and what it says when there is none.

use std::process::Command;

use crate::workdir::{Workdir, assert_mentions};

/// Reduces twenty numbers by lines with this script, and returns what is printed and what is left.
fn reduce(options: &str, script: &str) -> Result<(String, String), String> {
    let dir = Workdir::with_lines(20);
    dir.script("run", script);
    let result = dir.panga(&format!("reduce in.txt --generators remove-lines {options} -- ./run"));
    assert_eq!(result.is_ok(), dir.path("panga-out").exists());
    result.map(|printed| (printed, dir.read("panga-out/in.txt")))
}

#[test]
fn the_original_picks_exit_0_machetlis_codes_or_its_signal() {
    for (ending, said) in
        [("exit 0", "code 0"), ("exit 42", "Machetli"), ("kill -ABRT $$", "SIGABRT")]
    {
        let (printed, result) =
            reduce("", &format!("grep -qx 13 $1 && {ending}; exit 33")).unwrap();
        assert_mentions(printed.lines().next().unwrap(), &[said]);
        assert_eq!(result, "13\n");
    }
}

#[test]
fn another_signal_is_not_the_behaviour() {
    let (_, result) = reduce("", "grep -qx 13 $1 && kill -ABRT $$; kill -SEGV $$").unwrap();
    assert_eq!(result, "13\n");
}

#[test]
fn under_machetlis_codes_only_42_commits() {
    let script = "grep -qx 2 $1 || exit 34; grep -qx 13 $1 || exit 0; exit 42";
    let (printed, result) = reduce("", script).unwrap();
    assert_eq!(result, "2\n13\n");
    assert_mentions(&printed, &["ran out of resources", "failed on"]);
}

#[test]
fn all_conditions_must_hold() {
    let script = "grep -x 5 $1; grep -x 11 $1 >&2; grep -qx 19 $1 && exit 3";
    let (_, result) = reduce("--stdout '^5$' --stderr 11 --exit-code 3", script).unwrap();
    assert_eq!(result, "5\n11\n19\n");
}

#[test]
fn a_missing_behaviour_shows_the_run_and_a_command_that_repeats_it() {
    let dir = Workdir::with(&[("my input.txt", "the content\n")]);
    dir.script("run", r#"cat "$1"; echo trouble >&2; exit 245"#);
    let printed = dir.panga("reduce 'my input.txt' -- ./run").unwrap_err();
    assert_mentions(&printed, &["code 245", "| the content", "| trouble", "--exit-code 245"]);

    let repeat = printed.lines().find(|line| line.contains("mktemp")).unwrap();
    let again =
        Command::new("sh").args(["-c", repeat]).env("TMPDIR", dir.path(".")).output().unwrap();
    assert_eq!((again.status.code(), &again.stdout[..]), (Some(245), &b"the content\n"[..]));
}

#[test]
fn a_command_that_accepts_the_smallest_input_is_refused_unless_that_is_asked_for() {
    assert_mentions(&reduce("", "exit 0").unwrap_err(), &["smallest valid input", "--stdout"]);
    assert_eq!(reduce("--exit-code 0", "exit 0").unwrap().1, "");
}

#[test]
fn without_the_initial_check_a_successor_may_be_the_first_to_show_the_behaviour() {
    let script = "grep -qx 3 $1 && ! grep -qx 20 $1 && exit 42; exit 33";
    assert_mentions(&reduce("", script).unwrap_err(), &["does not show"]);
    assert_eq!(reduce("--no-initial-check", script).unwrap().1, "3\n");
    assert_mentions(&reduce("--no-initial-check", "exit 33").unwrap_err(), &["nor any successor"]);
    let only_original = "[ $(wc -l < $1) = 20 ] && exit 42; exit 33";
    assert_eq!(reduce("--no-initial-check", only_original).unwrap().1.lines().count(), 20);
}

#[test]
fn an_original_that_exceeds_a_limit_names_the_option_to_raise() {
    assert_mentions(&reduce("--timeout 200ms", "sleep 60").unwrap_err(), &["200ms", "--timeout"]);
}

#[test]
fn control_characters_in_the_output_never_reach_the_terminal() {
    let printed = reduce("", r"printf '\033[2J'; exit 1").unwrap_err();
    assert!(printed.contains("[2J") && !printed.contains('\x1b'));
}
