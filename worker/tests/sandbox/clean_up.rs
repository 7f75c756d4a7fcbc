//! However a job ends, no process and no file of it is left.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use panga_proto::{Ending, Job, Resource, Verdict};
use panga_worker::{Outcome, Policy, Sandbox, Site};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::tempdir;

use crate::fixture::*;

/// A job that ignores SIGTERM and leaves behind a child that holds its output and a daemon, notes
/// what there is to clean up, and goes on with `then`.
fn with_stray_processes(out: &Path, then: &str) -> Job {
    let script = format!(
        r#"trap '' TERM; sleep 300 & child=$!
           daemon=$(cd /; setsid env -i sh -c 'echo $$; exec sleep 300 >/dev/null' &)
           echo $PWD $PPID $$ $child $daemon >$OUT/leftovers; {then}"#
    );
    shell(&script).with_writable_out(out)
}

struct Leftovers {
    folder: String,
    supervisor: String,
    processes: Vec<String>,
}

impl Leftovers {
    fn wait_for(out: &Path) -> Self {
        let mut words = wait_for_words(&out.join("leftovers"));
        assert_eq!(words.len(), 5);
        Self { folder: words.remove(0), supervisor: words.remove(0), processes: words }
    }

    fn are_gone(&self) -> bool {
        !Path::new(&self.folder).exists() && !self.processes.iter().any(|id| is_alive(id))
    }
}

#[test]
fn the_verdict_comes_when_the_main_process_ends() {
    for sandbox in [Sandbox::Auto, Sandbox::None] {
        let out = tempdir().unwrap();
        let fixture = Fixture::new(Policy { site: Site::Local, sandbox }, u32::MAX);
        assert_eq!(
            fixture.run(with_stray_processes(out.path(), "exit 0")).verdict,
            Verdict::Present
        );
        assert!(Leftovers::wait_for(out.path()).are_gone());
    }
}

#[test]
fn a_job_past_its_limit_leaves_nothing() {
    let out = tempdir().unwrap();
    let fixture = Fixture::local();
    let run = fixture.run(
        with_stray_processes(out.path(), "timeout 300 yes").within(|limits| limits.output = 1000),
    );
    assert_eq!(run.steps[0].ending, Ending::Exceeded(Resource::Output));
    assert!(Leftovers::wait_for(out.path()).are_gone());
}

#[test]
fn a_cancelled_job_leaves_nothing_and_its_slot_is_used_again() {
    let out = tempdir().unwrap();
    let fixture = Fixture::local();
    fixture.start(7, with_stray_processes(out.path(), "wait"));
    let leftovers = Leftovers::wait_for(out.path());
    fixture.slots.cancel(8);
    assert!(!leftovers.are_gone());
    fixture.slots.cancel(7);
    assert_eq!(fixture.next(), (7, Outcome::Cancelled));
    assert!(leftovers.are_gone());
    fixture.slots.cancel(7);
    assert_eq!(fixture.output(shell("echo $PPID")).trim(), leftovers.supervisor);
}

#[test]
fn a_late_cancellation_never_hits_the_next_job() {
    let fixture = Fixture::local();
    let job = command(&["true"]);
    for _ in 0..100 {
        fixture.start(1, job.clone());
        fixture.slots.cancel(1);
        fixture.slots.cancel(1);
        assert_eq!(fixture.next().0, 1);
        assert_eq!(fixture.run(job.clone()).verdict, Verdict::Present);
    }
}

#[test]
fn dropping_the_slots_leaves_nothing() {
    let out = tempdir().unwrap();
    let fixture = Fixture::local();
    fixture.start(0, with_stray_processes(out.path(), "wait"));
    let leftovers = Leftovers::wait_for(out.path());
    drop(fixture);
    assert!(leftovers.are_gone() && !is_alive(&leftovers.supervisor));
}

#[test]
fn killing_pangas_whole_group_leaves_nothing() {
    if let Some(out) = child_folder() {
        let fixture = Fixture::local();
        fixture.start(0, with_stray_processes(&out, "wait"));
        panic!("not killed: {:?}", fixture.next());
    }
    let out = tempdir().unwrap();
    let mut panga =
        as_other_process("clean_up::killing_pangas_whole_group_leaves_nothing", out.path());
    let mut panga = panga.process_group(0).stdout(Stdio::null()).spawn().unwrap();
    let leftovers = Leftovers::wait_for(out.path());
    kill_process_group(Pid::from_child(&panga), Signal::KILL).unwrap();
    panga.wait().unwrap();
    wait_until(|| leftovers.are_gone() && !is_alive(&leftovers.supervisor));
}

#[test]
fn a_job_whose_supervisor_dies_is_refused_and_leaves_nothing() {
    let fixture = Fixture::local();
    for signal in [Signal::KILL, Signal::TERM] {
        let out = tempdir().unwrap();
        fixture.start(0, with_stray_processes(out.path(), "wait"));
        let leftovers = Leftovers::wait_for(out.path());
        kill_process(Pid::from_raw(leftovers.supervisor.parse().unwrap()).unwrap(), signal)
            .unwrap();
        let (_, outcome) = fixture.next();
        assert!(matches!(&outcome, Outcome::Refused(why) if why.cause.contains("supervisor")));
        assert!(leftovers.are_gone());
    }
    assert_eq!(fixture.run(shell("true")).verdict, Verdict::Present);
}

#[test]
fn a_locked_and_deeply_nested_folder_is_removed_without_following_links() {
    let outside = tempdir().unwrap();
    std::fs::write(outside.path().join("precious"), "").unwrap();
    let script = "
import os
print(top := os.getcwd())
os.symlink(os.environ['OUT'], 'link')
os.mkfifo('pipe')
for depth in range(3000):
    os.mkdir('deeper')
    os.chdir('deeper')
    if depth in (10, 100):
        open('file', 'w').close()
        os.chmod('..', 0)
os.chmod(top, 0o500)";
    // On a pool, not even root may ignore permissions.
    for site in [Site::Local, pool()] {
        let folder = Fixture::at(site).output(python(script).with_out(outside.path()));
        assert!(!Path::new(folder.trim()).exists());
        assert!(outside.path().join("precious").exists());
    }
}
