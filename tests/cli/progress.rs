//! What a run prints, in a pipe and on a terminal.

use std::process::Command;

use crate::workdir::{Workdir, assert_mentions, tool};

const REDUCE: &str =
    "reduce in.txt --generators remove-lines -j1 -- sh -c 'sleep 0.1; grep -x 3 {}'";

fn on_terminal(dir: &Workdir, no_colour: bool) -> String {
    let spawn =
        format!("{} -c 'import pty, sys; pty.spawn(sys.argv[1:])'", tool("venv/bin/python"));
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{spawn} \"$0\" {REDUCE}"), env!("CARGO_BIN_EXE_panga")]);
    command.current_dir(dir.path(".")).env("TERM", "xterm").env("PANGA_BROKER", "");
    command.env_remove("NO_COLOR").envs(no_colour.then_some(("NO_COLOR", "1")));
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

#[test]
fn a_terminal_shows_a_panel_in_colour_unless_that_is_declined() {
    let dir = Workdir::with_lines(8);
    assert_mentions(&on_terminal(&dir, false), &["\x1b[32m"]);
    let plain = on_terminal(&dir, true);
    assert_mentions(
        &plain,
        &["of 16", "% gone", "/s", "1 of 1 slot busy", "remove-lines", "Remove"],
    );
    assert!(!regex::Regex::new(r"\x1b\[[\d;]*m").unwrap().is_match(&plain), "{plain:?}");
}

#[test]
fn a_pipe_gets_a_plain_line_a_commit_and_quiet_nothing() {
    let dir = Workdir::with_lines(8);
    let printed = dir.panga(REDUCE).unwrap();
    assert!(!printed.contains(['\x1b', '\r']));
    for commit in dir.report("panga-out")["commits"].as_array().unwrap() {
        assert_mentions(&printed, &[commit["message"].as_str().unwrap()]);
    }
    assert_eq!(dir.panga(&REDUCE.replace("-j1", "--quiet")).unwrap(), "");
}
