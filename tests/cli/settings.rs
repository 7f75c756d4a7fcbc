//! `panga.toml`, and how the command line overrides it.

use std::fs;

use crate::workdir::{Workdir, assert_mentions};

const SETTINGS: &str = r#"
inputs = "in.txt"
command = "./count.sh {}"
generators = ["remove-lines"]
out = "out"
jobs = 2
race = false
exit-code = 0
value = 'n=(\d+)'
compare = ["n >= 2"]

[[then]]
command = ["grep", "-x", "5"]
stdout = "5"
"#;

fn dir(settings: &str) -> Workdir {
    let dir = Workdir::with_lines(9);
    dir.script("count.sh", r#"grep -c . "$1""#);
    fs::write(dir.path("panga.toml"), settings).unwrap();
    dir
}

#[test]
fn reduce_and_check_read_the_file_however_it_was_saved() {
    let from_windows = format!("\u{FEFF}format-version = 1{}", SETTINGS.replace('\n', "\r\n"));
    for settings in [SETTINGS, from_windows.trim_end()] {
        let dir = dir(settings);
        assert_mentions(
            &dir.panga("check").unwrap(),
            &["holds: has n (9) >= 2", "Command 2 exited"],
        );
        dir.panga("reduce").unwrap();
        let result = dir.read("out/in.txt");
        assert!(result.lines().count() == 2 && result.contains('5'), "{result}");
    }
}

#[test]
fn flags_replace_their_keys_and_those_that_they_exclude() {
    let dir = dir(SETTINGS);
    dir.panga("reduce --compare 'n >= 1' -o other -j1").unwrap();
    assert_eq!(dir.read("other/in.txt"), "5\n");
    assert!(!dir.path("out").exists());
    dir.panga("check --signal TERM -- sh -c 'echo 3; kill $$'").unwrap();
}

#[test]
fn the_file_is_not_read_where_an_input_is_given() {
    dir("nonsense").panga("check in.txt --exit-code 0 -- true").unwrap();
    assert_mentions(&Workdir::with(&[]).panga("reduce").unwrap_err(), &["panga init"]);
}

#[test]
fn paths_in_the_file_are_relative_to_it_and_typed_ones_to_the_user() {
    let dir = dir(SETTINGS);
    fs::create_dir(dir.path("elsewhere")).unwrap();
    let mut command = dir.command("reduce --config ../panga.toml --out here");
    assert!(command.current_dir(dir.path("elsewhere")).output().unwrap().status.success());
    assert_eq!(dir.read("elsewhere/here/in.txt").lines().count(), 2);
}

#[test]
fn a_run_is_resumed_without_the_file() {
    let dir = dir(&format!("max-evaluations = 1{SETTINGS}"));
    assert_mentions(&dir.panga("reduce").unwrap_or_else(|printed| printed), &["panga resume"]);
    fs::remove_file(dir.path("panga.toml")).unwrap();
    dir.panga("resume out").unwrap();
    assert_eq!(dir.read("out/in.txt").lines().count(), 2);
}

#[test]
fn a_fault_in_the_file_is_named_with_its_place() {
    for (settings, message) in [
        ("inputs = 'in.txt'\r\n  timout = 3", "panga.toml:2:3: unknown key `timout`"),
        ("[reference]\ncommand = 'a'\njobs = 1", "panga.toml:3:1: unknown key `jobs`"),
        ("[reference]\nstdout = 'a'", "panga.toml:1:1: expected a table with a `command`"),
        ("timeout = 'soon'", "panga.toml:1:11: invalid value 'soon'"),
        ("stdout = ['a', '(']", "panga.toml:1:16: invalid value '('"),
        ("stdin = 'yes'", "panga.toml:1:9: expected true or false"),
        ("jobs = [1, 2]", "panga.toml:1:8: expected one value"),
        ("command = \"a 'b\"", "panga.toml:1:11: a quotation mark"),
        ("\nformat-version = 2", "panga.toml:2:18: this Panga reads only format-version 1"),
        ("inputs = é", "panga.toml:1:10:"),
        (
            "inputs = 'a'\ncommand = 'b'\nexit-code = 1\nsignal = 9",
            "panga.toml:4:1: --signal cannot",
        ),
        ("[reference]\ncommand = 'a'\nsignal = 9\nhang = true", "panga.toml:4:1: --hang cannot"),
        (
            "inputs = 'a'\ncommand = 'b'\nschema = 'c'",
            "panga.toml:3:1: --schema and --instance-size",
        ),
        (
            "inputs = 'a'\ncommand = 'b'\ncompare = 'n > 1'",
            "panga.toml:3:1: no value is called `n`",
        ),
        ("strategy = 'best'", "panga.toml:1:12: invalid value 'best'"),
        ("inputs = 'in.txt'", "panga.toml has no `command`"),
    ] {
        assert_mentions(&dir(settings).panga("reduce").unwrap_err(), &[message]);
    }
}

#[test]
fn numbers_may_be_texts_and_an_optional_value_may_be_a_switch() {
    let settings = SETTINGS.replace("jobs = 2", "jobs = '2'\ntimeout = 60\nkeep-failed = true");
    dir(&settings.replace(r#"["remove-lines"]"#, "'remove-lines,remove-bytes'"))
        .panga("reduce")
        .unwrap();
}

#[test]
fn a_plug_in_and_the_default_output_folder_are_beside_the_file() {
    let dir = dir(&SETTINGS.replace("out = \"out\"", "generator-command = 'pwd > where'"));
    fs::create_dir(dir.path("elsewhere")).unwrap();
    let mut command = dir.command("reduce --config ../panga.toml");
    assert!(command.current_dir(dir.path("elsewhere")).output().unwrap().status.success());
    assert!(dir.path("where").exists() && dir.path("panga-out/in.txt").exists());
}

#[test]
fn quiet_and_verbose_hold_for_one_process_however_they_are_spelt() {
    for flag in ["-q", "--quiet", "-v"] {
        let dir = dir(SETTINGS);
        let printed = dir.panga(&format!("reduce {flag} --max-evaluations 2")).unwrap();
        assert_eq!(printed.contains("Verdict after"), flag == "-v", "{printed}");
        let printed = dir.panga("resume out").unwrap();
        assert!(printed.contains("Result: ") && !printed.contains("Verdict after"), "{printed}");
    }
}
