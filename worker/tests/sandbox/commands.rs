//! What a command starts with, and what is said when it cannot start.

use std::fs;
use std::path::Path;
use std::process::Command;

use panga_proto::Job;
use panga_proto::{FileKind, FileSpec, KeptFile};
use panga_worker::Site;
use tempfile::tempdir;

use crate::fixture::*;

#[test]
fn the_command_runs_in_a_fresh_private_folder_with_the_candidate() {
    let fixture = Fixture::local();
    let script = r#"test "$TMPDIR" = "$(pwd -P)" && stat -c %a . && ls && cat - 'a b/-c'
                    wc -c <input; echo changed >input; touch left"#;
    let mut job = shell(script).with(|evaluator| {
        evaluator.files.extend(["a b/-c".into(), "empty".into(), "last".into()]);
        evaluator.stdin = Some(3);
    });
    job.files = vec![vec![7; 3_000_000].into(), "second\n".into(), "".into(), "piped\n".into()];
    for _ in 0..2 {
        let expected = "700\na b\nempty\ninput\nlast\npiped\nsecond\n3000000\n";
        assert_eq!(fixture.output(job.clone()), expected);
    }
    assert_eq!(fixture.output(shell("cat")), "");
}

#[test]
fn a_command_inherits_no_descriptor_signal_setting_or_secret() {
    if child_folder().is_none() {
        let name = "commands::a_command_inherits_no_descriptor_signal_setting_or_secret";
        let test = as_other_process(name, Path::new("/"));
        let mut spoilt = Command::new("sh");
        spoilt.args(["-c", r#"trap '' INT USR1 HUP; exec "$@" 7</dev/null"#, "sh"]);
        spoilt.arg(test.get_program()).args(test.get_args());
        spoilt.envs(test.get_envs().filter_map(|(name, value)| Some((name, value?))));
        spoilt.envs([("PANGA_BROKER", "secret"), ("PANGA_KEY", "secret"), ("OWN", "mine")]);
        return assert_passes(&mut spoilt);
    }
    for site in [Site::Local, pool()] {
        let fixture = Fixture::at(site.clone());
        assert_eq!(fixture.output(command(&["ls", "/proc/self/fd"])), "0\n1\n2\n3\n");
        let masks = fixture.output(command(&["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]));
        assert_eq!(masks.matches("0000000000000000").count(), 2, "{masks}");
        assert_eq!(fixture.output(shell("ulimit -c")), "0\n");

        let added = [("PANGA_BROKER", "secret"), ("ADDED", "a=b")];
        let environment = fixture.output(
            command(&["env"]).with(|e| e.env.extend(added.map(|(k, v)| (k.into(), v.into())))),
        );
        assert!(!environment.contains("PANGA_") && environment.contains("ADDED=a=b\n"));
        assert_eq!(environment.contains("OWN=mine"), site == Site::Local);
        assert_eq!(
            fixture.output(shell(r#"test "$HOME" = "$PWD"; echo $?"#)) == "0\n",
            site == pool()
        );
    }
}

#[test]
fn a_bare_name_is_found_on_the_jobs_own_path() {
    let folder = tempdir().unwrap();
    write_program(&folder.path().join("planner"), "#!/bin/sh\necho found");
    let job = command(&["planner"]);
    let fixture = Fixture::local();
    fixture.assert_refused(job.clone(), &["planner", "PATH", "/usr/bin"]);
    let job = job.with(|evaluator| evaluator.env = vec![("PATH".into(), folder.path().into())]);
    assert_eq!(fixture.output(job), "found\n");
}

#[test]
fn a_program_that_cannot_run_is_refused_with_cause_and_remedy() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("script");
    let job = command(&[path.to_str().unwrap()]);
    let fixture = Fixture::local();
    fixture.assert_refused(job.clone(), &["script", "not found"]);
    fs::write(&path, "#!/bin/sh\n").unwrap();
    fixture.assert_refused(job.clone(), &["not executable", "chmod +x"]);
    for (contents, words) in [
        ("#!/bin/sh\r\ntrue\r\n", ["CRLF", "dos2unix"]),
        ("#!/usr/bin/env sh\r\ntrue\r\n", ["CRLF", "dos2unix"]),
        ("\u{FEFF}#!/bin/sh\n", ["byte-order mark", "save"]),
        ("true\n", ["no #! line", "#!/bin/sh"]),
        ("#!/no/such/shell\n", ["/no/such/shell", "install"]),
        ("#!/usr/bin/env no-such-shell\n", ["no-such-shell", "install"]),
    ] {
        write_program(&path, contents);
        fixture.assert_refused(job.clone(), &words);
    }
    fixture.assert_refused(command(&["/usr"]), &["is a folder"]);
    fixture.assert_refused(command(&[]), &["empty"]);
    fixture.assert_refused(command(&["echo", "a\0b"]), &["NUL"]);
    assert_eq!(fixture.output(shell("echo still working")), "still working\n");
}

#[test]
fn files_that_do_not_fit_the_folder_are_refused() {
    let fixture = Fixture::local();
    let outside = tempdir().unwrap();
    let absolute = outside.path().join("file");
    for name in [Path::new("../up"), Path::new("a/../../up"), Path::new(""), &absolute] {
        let job = shell("true").with(|evaluator| evaluator.files = vec![name.into()]);
        fixture.assert_refused(job, &["leaves the job's folder"]);
    }
    assert!(!absolute.exists());
    let twice = shell("true").with(|evaluator| evaluator.files.push("input".into()));
    fixture.assert_refused(twice.clone(), &["1 files for 2"]);
    let files = vec![vec![0; 1 << 20].into(); 2];
    fixture.assert_refused(Job { files, ..twice }, &["clashes"]);
    fixture.assert_refused(shell("true").with(|e| e.stdin = Some(1)), &["standard input"]);
    assert_eq!(fixture.output(command(&["cat", "input"])), "candidate\n");
}

#[test]
fn a_candidate_that_cannot_be_written_is_refused() {
    let Some(scratch) = child_folder() else {
        let scratch = tempdir().unwrap();
        let name = "commands::a_candidate_that_cannot_be_written_is_refused";
        return assert_passes(as_other_process(name, scratch.path()).env("TMPDIR", scratch.path()));
    };
    let fixture = Fixture::local();
    fs::remove_dir(&scratch).unwrap();
    fixture.assert_refused(shell("true"), &["cannot write", "TMPDIR"]);
    fs::create_dir(&scratch).unwrap();
    assert_eq!(fixture.output(command(&["cat", "input"])), "candidate\n");
}

#[test]
fn a_pool_refuses_what_its_operator_does_not_allow() {
    let (allowed, other) = (tempdir().unwrap(), tempdir().unwrap());
    let link = allowed.path().join("link");
    std::os::unix::fs::symlink(other.path(), &link).unwrap();
    let writable = vec![allowed.path().into()];
    let fixture = Fixture::at(Site::Pool { readable: vec![], writable, network: false });
    fixture.assert_refused(shell("true").with(|e| e.network = true), &["--network"]);
    for path in [other.path(), &link, &allowed.path().join("..")] {
        fixture.assert_refused(
            shell("true").with_writable_out(path),
            &["--writable", path.to_str().unwrap()],
        );
    }
    fixture.assert_refused(
        shell("true").with_writable_out(&allowed.path().join("new")),
        &["create it"],
    );
    fixture.output(shell("echo note >$OUT/log").with_writable_out(allowed.path()));
    assert_eq!(fixture.output(shell("cat $OUT/log").with_out(allowed.path())), "note\n");
}

/// A folder with a script in a subfolder, and a link called `link`.
fn archive(link: &Path) -> bytes::Bytes {
    let mut archive = tar::Builder::new(Vec::new());
    let (script, mut header) = (b"#!/bin/sh\necho inner\n", tar::Header::new_gnu());
    header.set_mode(0o755);
    header.set_size(script.len() as u64);
    archive.append_data(&mut header, "bin/run", &script[..]).unwrap();
    header.set_size(0);
    header.set_entry_type(tar::EntryType::Symlink);
    archive.append_link(&mut header, "link", link).unwrap();
    archive.into_inner().unwrap().into()
}

#[test]
fn files_keep_their_run_bits_and_folders_are_unpacked() {
    let spec = |name: &str, kind| FileSpec { name: name.into(), kind };
    let mut job =
        shell("work/link && sub/folder/bin/run && ./tool && test ! -x input").with(|evaluator| {
            let more = [
                ("work", FileKind::Folder),
                ("sub/folder", FileKind::Folder),
                ("tool", FileKind::Executable),
            ];
            evaluator.files.extend(more.map(|(name, kind)| spec(name, kind)));
        });
    let folder = archive("bin/run".as_ref());
    job.files.extend([folder.clone(), folder, "#!/bin/sh\necho outer\n".into()]);
    assert_eq!(Fixture::local().output(job), "inner\ninner\nouter\n");
}

#[test]
fn no_file_is_written_through_a_link_in_a_folder() {
    let outside = tempdir().unwrap();
    let mut job = shell("true").with(|evaluator| {
        let folder = FileSpec { name: "work".into(), kind: FileKind::Folder };
        evaluator.files = vec![folder, "work/link/file".into()];
    });
    job.files.insert(0, archive(outside.path()));
    Fixture::local().assert_refused(job, &["work"]);
    assert!(!outside.path().join("file").exists());
}

#[test]
fn declared_outputs_come_back_even_if_no_message_could_hold_them() {
    let script = "head -c 20000000 /dev/zero >large; echo small >small; ln -s /etc/passwd link";
    let job = shell(script).with(|evaluator| {
        evaluator.outputs = ["large", "missing", "link", "small"].map(Into::into).into();
    });
    let kept = |name: &str, content: Vec<u8>| KeptFile {
        name: name.into(),
        content: Some(content.into()),
    };
    let expected = [kept("large", vec![0; 20_000_000]), kept("small", b"small\n".into())];
    assert!(Fixture::local().run(job).outputs == expected);
}

#[test]
fn commands_may_run_in_a_subfolder_and_their_outputs_are_found_from_there() {
    let job = shell(r#"test "$PWD" = "$TMPDIR/a/b" && cp ../../input copy"#).with(|evaluator| {
        (evaluator.directory, evaluator.outputs) = ("a/b".into(), vec!["copy".into()]);
    });
    let fixture = Fixture::local();
    assert_eq!(fixture.run(job).outputs[0].content, Some("candidate\n".into()));
    let outside = shell("true").with(|evaluator| evaluator.directory = "..".into());
    fixture.assert_refused(outside, &["leaves the job's folder"]);
}
