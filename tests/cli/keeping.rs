//! `--keep`: files and folders that the command gets, and that never change.

use std::fs;

use crate::workdir::{Workdir, assert_mentions};

#[test]
fn kept_files_lie_beside_the_candidate_and_the_result_but_are_no_arguments() {
    let dir =
        Workdir::with(&[("in", "a\nBUG\n"), ("include/sub/h", "BUG\nmore\n"), ("data", "x\n")]);
    dir.script("check", "test $# = 1 && test -s data && grep -qf include/sub/h \"$1\"");
    let keep = "--keep include --keep data --keep check";
    let printed =
        dir.panga(&format!("reduce in {keep} -o out --max-evaluations 2 -- ./check")).unwrap();
    assert_mentions(&printed, &["Reading in as text. Keeping include, data, check unchanged."]);
    fs::remove_dir_all(dir.path("include")).unwrap();
    dir.panga("resume out").unwrap();
    assert_eq!([dir.read("out/in"), dir.read("out/include/sub/h")], ["BUG", "BUG\nmore\n"]);
    assert_eq!(dir.report("out")["size_before"], 6);
    dir.reproduce("out");
}

#[test]
fn a_kept_path_leads_to_the_same_place_from_the_candidate() {
    let dir =
        Workdir::with(&[("src/m.c", "a\nBUG\n"), ("inc/m.h", "BUG\n"), ("far/away/data", "BUG\n")]);
    let far =
        format!("m.c --keep {} -- sh -c 'grep -f data m.c'", dir.path("far/away/data").display());
    for (folder, arguments, result) in [
        ("", "src/m.c --keep inc -- sh -c 'grep -f src/../inc/m.h src/m.c'", "src/m.c"),
        ("", "src/m.c --keep . -- sh -c 'grep -f inc/m.h src/m.c'", ""),
        ("src", "m.c --keep ../inc -- sh -c 'grep -f ../inc/m.h m.c'", "src/m.c"),
        ("src", &far, "m.c"),
    ] {
        let out = Workdir::with(&[]);
        let mut run = dir.command(&format!("reduce -o {} {arguments}", out.path("o").display()));
        let output = run.current_dir(dir.path(folder)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let file = out.report("o")["files"][0].as_str().unwrap().to_owned();
        assert!(file == result || result.is_empty() && file.ends_with("/src/m.c"), "{file}");
        assert_eq!(out.reproduce("o"), "BUG\n");
    }
}

#[test]
fn a_kept_input_keeps_its_place_among_the_arguments() {
    let dir = Workdir::with(&[("patterns", "BUG\nother\n"), ("in", "a\nBUG\n")]);
    dir.panga("reduce patterns in --keep patterns -o out -- grep -qf").unwrap();
    assert_eq!([dir.read("out/patterns"), dir.read("out/in")], ["BUG\nother\n", "BUG"]);
}

#[test]
fn with_its_domain_kept_a_problem_is_still_reduced_as_pddl() {
    for (inputs, kept) in [
        ("domain.pddl problem.pddl", "domain.pddl"),
        ("problem.pddl", "domain.pddl"),
        ("problem.pddl", "other.pddl"),
    ] {
        let dir = Workdir::with_example();
        fs::rename(dir.path("domain.pddl"), dir.path(kept)).unwrap();
        dir.panga(&format!("reduce {inputs} --keep {kept} -o out -- ./planner.sh")).unwrap();
        assert_eq!(dir.read(&format!("out/{kept}")), dir.read(kept));
        assert!(dir.read("out/problem.pddl").len() < dir.read("problem.pddl").len() / 2);
        assert_eq!(dir.report("out")["format"], "pddl");
    }
}

#[test]
fn a_plug_in_cannot_change_a_kept_file() {
    let dir = Workdir::with(&[("kept", "a\nb\n"), ("in", "c\n")]);
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lines/drop_line.py");
    let options = format!("--generator-command 'python3 {plugin}' --generators drop-line");
    let printed = dir
        .panga(&format!("reduce kept in --keep kept {options} -o out --exit-code 0 -- true"))
        .unwrap();
    assert_mentions(&printed, &["is to be kept"]);
    assert_eq!(dir.read("out/kept"), "a\nb\n");
}
