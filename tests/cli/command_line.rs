//! How the command that the user typed finds its program and the candidate.

use crate::workdir::{Workdir, assert_mentions};

/// What the command prints under `panga check`.
fn output(dir: &Workdir, arguments: &str) -> String {
    let printed = dir.panga(&format!("check {arguments}")).unwrap();
    assert_mentions(&printed, &["Verdict: present"]);
    printed.lines().filter_map(|line| line.strip_prefix("  | ")).collect::<Vec<_>>().join("\n")
}

#[test]
fn placeholders_and_the_inputs_own_names_stand_for_the_candidate() {
    let dir = Workdir::with_example();
    let absolute = dir.path("problem.pddl");
    for (typed, expected) in [
        ("-n", "domain.pddl problem.pddl"),
        ("a {} b", "a domain.pddl problem.pddl b"),
        ("{problem} --domain={domain}", "problem.pddl --domain=domain.pddl"),
        (&format!("'{}' --d=./domain.pddl", absolute.display()), "problem.pddl --d=domain.pddl"),
        ("${domain} {other}", "${domain} {other} domain.pddl problem.pddl"),
    ] {
        assert_eq!(output(&dir, &format!("problem.pddl domain.pddl -- echo {typed}")), expected);
    }
}

#[test]
fn awkward_file_names_stay_one_word_and_no_option() {
    let dir = Workdir::with(&[("in/a b; exit 3", "spaces"), ("-n", "dash")]);
    assert_eq!(output(&dir, "'in/a b; exit 3' -- sh -c 'cat {}'"), "spaces");
    assert_eq!(output(&dir, "./-n -- cat"), "dash");
}

#[test]
fn with_stdin_no_file_is_appended() {
    assert_eq!(output(&Workdir::with_lines(3), "in.txt --stdin -- wc -l"), "3");
}

#[test]
fn scripts_are_found_beside_the_user_and_outputs_stay_in_the_fresh_folder() {
    let dir =
        Workdir::with(&[("in.txt", ""), ("plan", "stale"), ("run.sh", "echo new > $1; cat $1")]);
    assert_eq!(output(&dir, "in.txt -- sh run.sh plan"), "new");
    assert_eq!(dir.read("plan"), "stale");
    dir.script("tool", "echo found");
    assert_eq!(output(&dir, "in.txt -- tool"), "found");
    assert_eq!(output(&dir, "in.txt -- timeout 60 ./tool"), "found");
}

#[test]
fn a_data_file_left_behind_and_a_missing_program_are_named() {
    let dir = Workdir::with(&[("in.txt", ""), ("settings", "")]);
    let printed = dir.panga("check in.txt -- cat settings").unwrap_err();
    assert_mentions(&printed, &["Verdict: absent", "If it reads settings"]);
    assert_mentions(&dir.panga("reduce in.txt -- ./no-such").unwrap_err(), &["no-such"]);
}

#[test]
fn variables_and_writable_folders_reach_the_command() {
    let dir = Workdir::with(&[("in.txt", ""), ("log/calls", "")]);
    let command =
        format!("--env 'LOG={}' -- sh -c 'echo x >> \"$LOG\"'", dir.path("log/calls").display());
    // The write is thrown away in `/tmp`, and denied elsewhere.
    let _ = dir.panga(&format!("check in.txt {command}"));
    assert_eq!(dir.read("log/calls"), "");
    dir.panga(&format!("check in.txt --writable log {command}")).unwrap();
    assert_eq!(dir.read("log/calls"), "x\n");
}

#[test]
fn doubled_braces_are_text_and_a_placeholder_of_another_format_is_an_error() {
    let dir = Workdir::with_lines(1);
    assert_eq!(
        output(&dir, "in.txt -- echo {{}} a{{}}} {{domain}} {{x}}"),
        "{} a{}} {domain} {{x}} in.txt"
    );
    let printed = dir.panga("check in.txt -- cat {domain}").unwrap_err();
    assert_mentions(&printed, &["has no {domain}", "read as text", "write {{domain}}"]);
    let printed =
        Workdir::with_example().panga("check problem.pddl -- cat --in={task}").unwrap_err();
    assert_mentions(&printed, &["has no {task}", "{}, {domain}, {problem}"]);
}

#[test]
fn the_order_that_c_reduce_takes_gets_the_right_command_as_its_hint() {
    let dir = Workdir::with(&[("file.c", "BUG\n"), ("plain.sh", "grep -q BUG file.c")]);
    dir.script("test.sh", "grep -q BUG file.c");
    for (typed, hint) in [
        ("test.sh file.c", "reduce file.c -- ./test.sh"),
        ("./plain.sh file.c", "reduce file.c -- bash ./plain.sh"),
    ] {
        assert_mentions(
            &dir.panga(&format!("reduce {typed}")).unwrap_err(),
            &[&format!("panga {hint}\n")],
        );
        dir.panga(hint).unwrap();
    }
}
