//! A folder as an input.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::workdir::{Workdir, assert_mentions};

fn project() -> Workdir {
    Workdir::with(&[
        ("work/a/notes", "one\nBUG\ntwo\n"),
        ("work/a/empty", ""),
        ("work/b/notes", "three\n"),
        ("work/b/c/d", "four\n"),
    ])
}

#[test]
fn files_and_subfolders_that_do_not_matter_go() {
    let dir = project();
    fs::create_dir_all(dir.path("work/x/y")).unwrap();
    let printed = dir.panga("reduce work/ -o out -- grep -rq BUG").unwrap();
    assert_mentions(
        &printed,
        &["Reading work as a folder (4 files as text).", "Result: out/work\n"],
    );
    assert_eq!(dir.tree("out/work"), ["a", "a/notes"]);
    assert_eq!(dir.read("out/work/a/notes"), "BUG");
    assert!(!dir.path("out/work").is_symlink());
    assert_eq!(dir.report("out")["files"][0], "work/a/notes");
    assert_eq!(dir.read("work/b/c/d"), "four\n");
    dir.reproduce("out");
}

#[test]
fn an_empty_file_or_subfolder_that_matters_stays() {
    let dir = project();
    dir.panga("reduce work -o out -- sh -c 'test -d work/b/c && test -f work/a/empty'").unwrap();
    assert_eq!(dir.tree("out/work"), ["a", "a/empty", "b", "b/c"]);
}

#[test]
fn links_lead_to_the_candidate_and_never_to_the_original() {
    let dir = project();
    fs::write(dir.path("outside"), "far\n").unwrap();
    symlink(dir.path("work/a/notes"), dir.path("work/absolute")).unwrap();
    symlink("../absolute", dir.path("work/b/relative")).unwrap();
    symlink("../outside", dir.path("work/far")).unwrap();
    symlink("..", dir.path("work/b/loop")).unwrap();
    symlink("nowhere", dir.path("work/dangling")).unwrap();
    let command = "sh -c 'grep -q BUG work/b/relative && grep -q far work/far'";
    dir.panga(&format!("reduce work -o out -- {command}")).unwrap();
    assert_eq!(dir.tree("out/work"), ["a", "a/notes", "absolute", "b", "b/relative", "far"]);
    assert_eq!(fs::read_link(dir.path("out/work/absolute")).unwrap(), Path::new("a/notes"));
    assert_eq!([dir.read("out/work/b/relative"), dir.read("outside")], ["BUG", "far\n"]);
}

#[test]
fn the_working_folder_is_reduced_without_its_history_results_and_secrets() {
    let dir = project();
    fs::create_dir(dir.path("work/.git")).unwrap();
    fs::write(dir.path("work/.git/HEAD"), "").unwrap();
    fs::write(dir.path("work/key"), "").unwrap();
    dir.script(
        "work/test.sh",
        "test $# = 0 && ! ls .git && ! ls key && ! ls first && grep -q BUG a/notes",
    );
    for out in ["first", "second"] {
        let mut run =
            dir.command(&format!("reduce . --tls-key key --tls-cert key -o {out} -- ./test.sh"));
        let output = run.current_dir(dir.path("work")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_mentions(
            str::from_utf8(&output.stderr).unwrap(),
            &["Left out of the input: ./.git and 1 more"],
        );
        assert_eq!(dir.tree(&format!("work/{out}/work")), ["a", "a/notes", "test.sh"]);
    }
    assert_eq!(dir.read("work/second/work/test.sh"), dir.read("work/test.sh"));
    dir.reproduce("work/second");
}

#[test]
fn a_script_in_the_folder_runs_on_the_candidate_and_is_reduced_only_on_request() {
    let dir = project();
    dir.script("work/run", "# Shows the bug.\ncat \"$(dirname \"$0\")\"/a/notes");
    for (number, command) in
        ["work/run", "sh work/run", "sh -c 'timeout 60 work/run'"].iter().enumerate()
    {
        let printed =
            dir.panga(&format!("reduce work -o {number} --stdout BUG -- {command}")).unwrap();
        assert_mentions(&printed, &["Keeping work/run unchanged."]);
        assert_eq!(dir.read(&format!("{number}/work/a/notes")), "BUG");
    }
    dir.panga("reduce work work/run -o out --stdout BUG -- sh work/run").unwrap();
    assert!(!dir.read("out/work/run").contains("Shows"));
}

#[test]
fn a_stopped_run_on_a_folder_goes_on_to_the_same_result_in_as_many_evaluations() {
    let dir = project();
    fs::write(dir.path(&format!("work/a/{}", "long".repeat(40))), "x\ny\n").unwrap();
    let reduce = "reduce work --keep work/b/c/d -j1";
    let command = "sh -c 'grep -rq BUG work && grep -rq y work/a'";
    dir.panga(&format!("{reduce} -o whole -- {command}")).unwrap();
    dir.panga(&format!("{reduce} -o out --max-evaluations 3 -- {command}")).unwrap();
    fs::remove_dir_all(dir.path("work")).unwrap();
    while dir.report("out")["complete"] == false {
        dir.panga("resume out --max-evaluations 7").unwrap();
    }
    assert_eq!(dir.tree("out/work"), dir.tree("whole/work"));
    for field in ["evaluations", "present", "size"] {
        assert_eq!(dir.report("out")[field], dir.report("whole")[field], "{field}");
    }
}

#[test]
fn a_thousand_files_take_few_evaluations() {
    let names =
        Vec::from_iter((0..1000).map(|file| format!("work/{}/{}/{file}", file / 100, file / 10)));
    let dir = Workdir::with(&Vec::from_iter(names.iter().map(|name| (&**name, "some\nlines\n"))));
    dir.panga("reduce work -j1 -o out -- test -s work/6/61/617").unwrap();
    assert_eq!(dir.tree("out/work"), ["6", "6/61", "6/61/617"]);
    assert!(dir.report("out")["evaluations"].as_u64().unwrap() < 60, "{}", dir.report("out"));
}

#[test]
fn each_file_is_read_in_its_own_format_unless_one_is_named() {
    let dir = Workdir::with(&[
        ("work/task.sas", include_str!("../../fuzz/seeds/task.sas")),
        ("work/broken.sas", "begin_version\n"),
        ("work/paper.tex", "text"),
    ]);
    let printed = dir.panga("inspect work").unwrap();
    assert_mentions(
        &printed,
        &["1 file as latex, 1 file as sas, 1 file as text", "remove-operators"],
    );
    assert_mentions(&dir.panga("inspect work --format text").unwrap(), &["(3 files as text)"]);
    dir.panga("reduce work -o out -- grep -q switch work/task.sas").unwrap();
    assert_mentions(&dir.panga("inspect out/work/task.sas").unwrap(), &["Format: sas"]);
}

#[test]
fn a_plug_in_sees_and_edits_the_files_in_a_folder() {
    let dir = Workdir::with(&[("work/a/list", "tea\nplums\n")]);
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/lines/drop_line.py");
    let options = format!("--generator-command 'python3 {plugin}' --generators drop-line");
    dir.panga(&format!("reduce work {options} -o out -- grep -rq plums")).unwrap();
    assert_eq!(dir.read("out/work/a/list"), "plums\n");
}
