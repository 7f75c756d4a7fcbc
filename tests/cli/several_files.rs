//! Inputs of several files: their paths, their run bits and their formats.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::workdir::{Workdir, assert_mentions};

#[test]
fn inputs_keep_their_paths_below_the_folder_that_holds_them_all() {
    let dir = Workdir::with(&[("p/a/mod", "1\nA\n"), ("p/b/c/mod", "B\n2\n")]);
    let printed = dir.panga("check p/b/c/mod p/a/../a/mod -- echo {} --x=p/a/mod").unwrap();
    assert_mentions(&printed, &["Command: echo b/c/mod a/mod '--x=a/mod'"]);
    dir.panga("reduce p/a/mod p/b/c/mod -o out -- sh -c 'grep A a/mod && grep B b/c/mod'").unwrap();
    assert_eq!(dir.reproduce("out"), "A\nB\n");
}

#[test]
fn a_file_alone_and_the_files_of_a_pddl_task_have_bare_names() {
    let dir = Workdir::with_example();
    fs::create_dir(dir.path("sub")).unwrap();
    fs::rename(dir.path("problem.pddl"), dir.path("sub/p.pddl")).unwrap();
    for (inputs, words) in
        [("sub/p.pddl domain.pddl", "domain.pddl p.pddl"), ("sub/p.pddl --format text", "p.pddl")]
    {
        let printed = dir.panga(&format!("check {inputs} -- echo")).unwrap();
        assert_mentions(&printed, &[&format!("Command: echo {words}\n")]);
    }
}

#[test]
fn an_input_keeps_its_run_bit_and_may_be_the_program() {
    for command in ["./prog", "{}", "sh -c ./prog", "timeout 60 ./prog"] {
        let dir = Workdir::with(&[]);
        dir.script("prog", "echo other\necho BUG");
        dir.panga(&format!(
            "reduce prog -o out --generators remove-lines --stdout BUG -- {command}"
        ))
        .unwrap();
        assert_ne!(dir.path("out/prog").metadata().unwrap().permissions().mode() & 0o100, 0);
        assert_eq!(dir.reproduce("out"), "BUG\n");
    }
}

#[test]
fn a_file_beside_a_task_is_reduced_in_its_own_format() {
    let sas = include_str!("../../fuzz/seeds/task.sas");
    for (inputs, format, reading, check) in [
        ("search.cfg problem.pddl", "pddl", "domain.pddl, problem.pddl as pddl", "forall {domain}"),
        ("search.cfg task.sas", "sas", "task.sas as sas", "switch {task}"),
    ] {
        let dir = Workdir::with_example();
        fs::write(dir.path("task.sas"), sas).unwrap();
        fs::write(dir.path("search.cfg"), "--seed 1\n--search lazy\n").unwrap();
        let command = format!("sh -c 'grep -q lazy \"$0\" && grep -q {check}' {{}}");
        let printed = dir.panga(&format!("reduce {inputs} -o out -- {command}")).unwrap();
        assert!(
            printed.starts_with(&format!("Reading {reading}; search.cfg as text.\n")),
            "{printed}"
        );
        assert_eq!(dir.read("out/search.cfg"), "lazy");
        let report = dir.report("out");
        assert_eq!(report["format"], format);
        assert!(report["size"].as_u64() < report["size_before"].as_u64());
        dir.panga(&format!("inspect out/{}", &inputs["search.cfg ".len()..])).unwrap();
    }
}

#[test]
fn the_reports_command_for_records_needs_neither_panga_nor_the_schema() {
    let dir =
        Workdir::with(&[("g", "e 1 2\ne 3 4\n"), ("schema", "[instance]\ne = ['node', 'node']")]);
    dir.panga("reduce g --schema schema --instance-size 4 --stdin -o out -- grep 'e 1'").unwrap();
    assert_eq!(dir.reproduce("out"), "e 1 2\n");
}

#[test]
fn the_command_that_repeats_a_failed_check_lays_the_files_out_as_a_job_has_them() {
    let dir = Workdir::with(&[("a/x", "1\n"), ("b/y", "2\n"), ("lib/z", "3\n")]);
    for (inputs, command, expected) in
        [("a/x", "cat x", "1\n"), ("a/x b --keep lib", "cat a/x b/y lib/z", "1\n2\n3\n")]
    {
        let printed =
            dir.panga(&format!("reduce {inputs} --stdout BUG -- sh -c '{command}'")).unwrap_err();
        let line = printed.lines().find(|line| line.contains("mktemp")).unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            &line.replace("panga inspect", concat!(env!("CARGO_BIN_EXE_panga"), " inspect")),
        ]);
        assert_eq!(
            shell.env("TMPDIR", dir.path("")).output().unwrap().stdout,
            expected.as_bytes(),
            "{line}"
        );
    }
}
