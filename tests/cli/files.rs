//! Files as users name and save them, and output folders that give trouble.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;

use crate::workdir::{Workdir, assert_mentions};

#[test]
fn any_name_will_do_for_an_input_its_folder_and_the_temporary_folder() {
    for name in [&b"a b"[..], b"-x", "задача".as_bytes(), b"caf\xE9", b"a\nb", b"$(false)'*"]
    {
        let (dir, name) = (Workdir::with(&[]), Path::new(OsStr::from_bytes(name)));
        let (folder, input) = (dir.path(".").join(name), Path::new(".").join(name).join(name));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join(name), "hay\nneedle\n").unwrap();
        let mut run = dir.command("reduce --max-evaluations 1");
        run.arg(&input).arg("--writable").arg(&folder).env("TMPDIR", &folder);
        let output = run.args(["--", "grep", "-q", "needle"]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        dir.panga("resume panga-out").unwrap();
        assert_eq!(fs::read(dir.path("panga-out").join(name)).unwrap(), b"needle");
    }
}

#[test]
fn a_leading_dash_is_explained_and_never_printed_as_an_option() {
    let dir = Workdir::with(&[("-x", "1\n2\n3\n")]);
    assert_mentions(&dir.panga("reduce -x -- grep -q 2").unwrap_err(), &["Give the file as ./-x"]);
    let printed = dir.panga("reduce ./-x --out=-o --max-evaluations 1 -- grep -q 2").unwrap();
    assert_mentions(&printed, &["panga resume ./-o"]);
}

#[test]
fn a_link_to_a_read_only_input_gives_a_plain_result_and_is_never_written_through() {
    let dir = Workdir::with(&[("store/real", "1\n2\n3\n")]);
    fs::set_permissions(dir.path("store/real"), Permissions::from_mode(0o444)).unwrap();
    symlink("store/real", dir.path("link")).unwrap();
    symlink("store", dir.path("alias")).unwrap();
    dir.script("check", r#"grep -q 2 "$1" && echo spoilt > "$1""#);
    dir.panga("reduce link -- ./check link").unwrap();
    assert_eq!(dir.read("panga-out/link"), "2");
    for (input, out) in [("store/real", "alias"), ("alias/real", "store"), ("link", ".")] {
        let printed = dir.panga(&format!("reduce {input} --out {out} -- ./check")).unwrap_err();
        assert_mentions(&printed, &["never overwritten"]);
    }
    assert_eq!(dir.read("store/real"), "1\n2\n3\n");
}

#[test]
fn inputs_and_output_folders_that_cannot_work_are_refused_before_any_evaluation() {
    let dir = Workdir::with(&[("a/in", "1"), ("b/in", "2"), ("c/.panga", "3")]);
    File::create(dir.path("huge")).unwrap().set_len((1 << 30) + 1).unwrap();
    for (arguments, cause) in [
        ("a/in ./a/in", "a/in and ./a/in have the same name"),
        ("a/in --keep a/in", "nothing to reduce"),
        ("a/in --keep gone", "cannot read gone"),
        (".", "the limit of 1 GiB"),
        ("c/.panga", "needs the name .panga"),
        ("d", "cannot read d"),
        ("huge", "the limit of 1 GiB"),
        ("a/in --out b/in", "cannot write to the output folder b/in"),
        ("a/in --out /proc/out", "cannot write to the output folder /proc/out"),
    ] {
        let run = format!("reduce {arguments} --writable . -- touch {}", dir.path("ran").display());
        assert_mentions(&dir.panga(&run).unwrap_err(), &[cause]);
    }
    assert!(!dir.path("ran").exists() && !dir.path("panga-out").exists());
    assert_eq!(dir.read("b/in"), "2");
    let error = panga::read::<panga::formats::text::Text>([dir.path("huge")]).err().unwrap();
    assert_mentions(&error.to_string(), &["the limit of 1 GiB"]);
}

#[test]
fn an_output_folder_that_fills_up_keeps_a_good_result_and_is_resumed() {
    let dir = Workdir::with_example();
    dir.panga("reduce problem.pddl --out whole -- ./planner.sh").unwrap();
    // A limit on the size of files fails the journal's write half-way, as a full disk does.
    let reduce = r#"trap '' XFSZ; ulimit -f 24; exec "$0" reduce problem.pddl -- ./planner.sh"#;
    let mut limited = Command::new("sh");
    limited.args(["-c", reduce, env!("CARGO_BIN_EXE_panga")]).current_dir(dir.path("."));
    let output = limited.env_remove("PANGA_BROKER").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&output.stderr.to_str_lossy(), &["could not be saved"]);
    assert_mentions(&output.stdout.to_str_lossy(), &["Removed", "panga resume panga-out"]);
    dir.panga("check panga-out/problem.pddl -- ./planner.sh").unwrap();
    dir.panga("resume panga-out").unwrap();
    assert_eq!(dir.read("panga-out/domain.pddl"), dir.read("whole/domain.pddl"));
}

#[test]
fn a_script_with_crlf_that_is_given_to_a_shell_is_named() {
    let dir = Workdir::with(&[("in", "1\n"), ("check.sh", "if true; then\r\n:\r\nfi\r\n")]);
    let printed = dir.panga("reduce in -- sh check.sh").unwrap_err();
    assert_mentions(&printed, &["check.sh has CRLF line ends", "dos2unix"]);
}

/// The ways in which an editor may save a file, which has an `é` in it.
fn as_saved(clean: &str) -> [Vec<u8>; 5] {
    [
        clean.replace('\n', "\r\n").into(),
        format!("\u{FEFF}{clean}").into(),
        clean.as_bytes().replace("é", b"\xE9"),
        clean.trim_end().into(),
        format!("\n{}\n", clean.replace('\n', "\n\n")).into(),
    ]
}

#[test]
fn a_file_reduces_alike_however_it_is_saved_and_whatever_the_case_of_its_extension() {
    let domain = format!("; Café\n{}", include_str!("../../examples/pddl/domain.pddl"));
    let task = include_str!("../../fuzz/seeds/task.sas").replace("away", "café");
    let paper = include_str!("../../fuzz/seeds/paper.tex").replace("prose", "café");
    let graph = "c café\ne 1 2\ne 2 3\ne 3 4\n";
    for (names, clean, rest) in [
        (["d.pddl", "D.PDDL"], &*domain, "problem.pddl -- ./planner.sh"),
        (["task.sas", "output"], &task, "-- grep -q switch"),
        (["paper.tex", "PAPER.TEX"], &paper, "-- grep -q 'textbf{bold}'"),
        (["g.txt", "G.TXT"], graph, "--schema schema --instance-size 4 -- grep -q 'e 3 4'"),
        (["in.txt", "IN.TXT"], graph, "-- grep -q 'e 3 4'"),
    ] {
        let reduce = |name: &str, content: &[u8]| {
            let dir = Workdir::with_example();
            fs::write(dir.path("schema"), "[instance]\ne = ['node', 'node']").unwrap();
            fs::write(dir.path(name), content).unwrap();
            dir.panga(&format!("reduce {name} {rest}")).unwrap();
            let result = dir.read(&format!("panga-out/{name}")).replace('\u{FEFF}', "");
            let words = Vec::from_iter(result.split_whitespace().map(String::from));
            (dir.report("panga-out")["format"].clone(), words)
        };
        let expected = reduce(names[0], clean.as_bytes());
        for content in as_saved(clean) {
            assert_eq!(reduce(names[1], &content), expected, "{}", content.as_bstr());
        }
    }
}
