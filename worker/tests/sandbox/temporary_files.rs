//! A job has `/tmp` and `/dev/shm` to itself, harms nothing there, and leaves nothing.

use std::fs;
use std::path::{Path, PathBuf};

use panga_proto::{Job, Resource};
use panga_worker::Site;
use tempfile::tempdir_in;

use crate::fixture::*;
use crate::machines::{may_mount, on_each_machine};

const TEMPORARY: [&str; 2] = ["/tmp", "/dev/shm"];

fn unused_path(folder: &str) -> PathBuf {
    format!("{folder}/unused-{}", rand::random::<u64>()).into()
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

#[test]
fn a_project_in_a_temporary_folder_is_read_and_never_changed() {
    let script = r#"set -e; cp input "$OUT/in"; cd "$OUT"; cat in notes; echo more >>notes
        chmod 700 notes; mv notes moved; cat moved; [ ! -e notes ]; rm -r moved sub; [ ! -e sub ]"#;
    on_each_machine(|fixture, site| {
        for folder in TEMPORARY.iter().filter(|_| *site == Site::Local) {
            let project = tempdir_in(folder).unwrap();
            let files = ["in", "notes", "sub/file"].map(|name| project.path().join(name));
            fs::create_dir(project.path().join("sub")).unwrap();
            files.iter().for_each(|file| fs::write(file, "precious\n").unwrap());
            let output = fixture.output(shell(script).with_out(project.path()));
            assert_eq!(output, "candidate\nprecious\nprecious\nmore\n");
            assert!(files.iter().all(|file| fs::read_to_string(file).unwrap() == "precious\n"));
            assert_eq!(fs::read_dir(&project).unwrap().count(), 3);
        }
    });
}

#[test]
fn hard_coded_temporary_files_work_and_are_gone_for_the_next_job() {
    let script = r#"set -e; [ ! -e $OUT ]; mkdir -p $OUT/sub; cp input $OUT/sub/a
        ln $OUT/sub/a $OUT/b; mv $OUT/sub $OUT/moved; ln -s nowhere $OUT/link; readlink $OUT/link
        cat $OUT/b; stat -c %s $OUT/moved/a; ls $OUT; echo $OUT* | wc -w; mv $OUT/b .; cat b"#;
    on_each_machine(|fixture, _| {
        for path in TEMPORARY.map(unused_path) {
            let job = shell(script).with_out(&path);
            for _ in 0..2 {
                let expected = "nowhere\ncandidate\n10\nb\nlink\nmoved\n1\ncandidate\n";
                assert_eq!(fixture.output(job.clone()), expected);
                assert!(!is_there(&path));
            }
        }
    });
}

#[test]
fn jobs_side_by_side_do_not_share_a_fixed_name() {
    on_each_machine(|_, site| {
        let (meeting, path) = (project_folder(), unused_path("/tmp"));
        let fixture = Fixture::at(match site {
            Site::Local => Site::Local,
            _ => Site::Pool {
                readable: vec![],
                writable: vec![meeting.path().into()],
                network: false,
            },
        });
        for (own, other) in [(0, 1), (1, 0)] {
            let script = format!(
                "echo {own} >{0}; : >$OUT/{own}; until [ -e $OUT/{other} ]; do sleep 0.01; done; cat {0}",
                path.display()
            );
            fixture.start(own, shell(&script).with_writable_out(meeting.path()));
        }
        for (ticket, outcome) in [fixture.next(), fixture.next()] {
            assert_eq!(text(&evaluation(outcome).steps[0].stdout.head), format!("{ticket}\n"));
        }
    });
}

#[test]
fn a_program_in_a_temporary_folder_runs_or_the_job_is_refused_with_the_remedy() {
    let script = "mkdir $OUT && cd $OUT && cp /bin/echo . && $OUT/echo ran && ./echo again";
    on_each_machine(|fixture, site| {
        let path = unused_path("/tmp");
        let job = shell(script).with_out(&path);
        match *site == Site::Local || may_mount() {
            true => assert_eq!(fixture.output(job), "ran\nagain\n"),
            false => fixture.assert_refused(job, &[path.to_str().unwrap(), "--writable /tmp"]),
        }
        assert!(!is_there(&path));
    });
}

#[test]
fn a_private_tmp_on_a_pool_shows_shipments_unchanged_and_nothing_else() {
    let script = "echo own >$OUT.new; cat $OUT.new $OUT/tool $SECRET/file; echo >$OUT/tool; :";
    on_each_machine(|_, site| {
        let [shipped, secret] = [(); 2].map(|()| tempdir_in("/tmp").unwrap());
        let tool = shipped.path().join("tool");
        fs::write(&tool, "shipped\n").unwrap();
        fs::write(secret.path().join("file"), "secret\n").unwrap();
        let mut fixture = Fixture::at(site.clone());
        fixture.shipped = vec![shipped.path().into()];
        let job = shell(script).with_out(shipped.path());
        let job = job.with(|evaluator| evaluator.env.push(("SECRET".into(), secret.path().into())));
        let expected =
            if *site == Site::Local { "own\nshipped\nsecret\n" } else { "own\nshipped\n" };
        assert_eq!(fixture.output(job), expected);
        assert_eq!(fs::read_to_string(tool).unwrap(), "shipped\n");
    });
}

#[test]
fn temporary_files_count_as_disk_and_writable_ones_stay() {
    on_each_machine(|fixture, site| {
        for then in ["sleep 300", "true"] {
            let job = shell(&format!("head -c 3M /dev/zero >$OUT; {then}"));
            let job = job.with_out(&unused_path("/dev/shm")).within(|limits| limits.disk = 1 << 20);
            assert_eq!(fixture.run(job).exceeded(), Some(Resource::Disk));
        }
        if *site == Site::Local {
            let kept = tempdir_in("/dev/shm").unwrap();
            fixture
                .output(shell("echo >$OUT.gone; echo >$OUT/kept").with_writable_out(kept.path()));
            assert!(kept.path().join("kept").exists());
        }
    });
}

#[test]
fn semaphores_and_shared_memory_work_and_do_not_outlast_the_job() {
    let script = "
import _multiprocessing, _posixshmem, ctypes, multiprocessing, os
name = '/' + os.path.basename(os.environ['OUT'])
_multiprocessing.SemLock(1, 1, 1, name, False)
os.write(_posixshmem.shm_open(name, os.O_CREAT | os.O_EXCL | os.O_RDWR), b'shared')
with multiprocessing.get_context('spawn').Pool(1) as pool:
    print(os.read(_posixshmem.shm_open(name, os.O_RDONLY), 9), pool.map(abs, [-1]))
print(ctypes.CDLL(None).tmpfile() != 0)";
    on_each_machine(|fixture, _| {
        let path = unused_path("/dev/shm");
        assert_eq!(fixture.output(python(script).with_out(&path)), "b'shared' [1]\nTrue\n");
        let semaphore = format!("/dev/shm/sem.{}", path.file_name().unwrap().display());
        assert!(!is_there(&path) && !is_there(semaphore.as_ref()));
    });
}

#[test]
fn a_command_starts_twice_only_once_even_if_runs_take_turns() {
    let calls = project_folder();
    let job = shell(&format!("echo >>$OUT/count; echo >{}", unused_path("/tmp").display()));
    let (job, fixture) = (job.with_writable_out(calls.path()), Fixture::local());
    for _ in 0..3 {
        fixture.output(job.clone());
        fixture.output(shell("true"));
    }
    assert_eq!(fs::read(calls.path().join("count")).unwrap().len(), 4);
}

#[test]
fn java_creates_its_temporary_files() {
    let source = r#"import java.nio.file.*;
        class A { public static void main(String[] a) throws Exception {
            Path file = java.io.File.createTempFile("test", null).toPath();
            Files.writeString(file, "/tmp");
            if (file.startsWith(Files.readString(file))) System.out.print(file);
        } }"#;
    let job = Job { files: vec![source.into()], ..command(&["java", "--source", "11", "input"]) };
    on_each_machine(|fixture, _| {
        let path = fixture.output(job.clone());
        assert!(path.starts_with("/tmp/test") && !is_there(path.as_ref()), "{path}");
    });
}
