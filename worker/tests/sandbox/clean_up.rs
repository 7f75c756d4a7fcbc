//! However a job ends, no process and no file of it is left.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use panga_proto::{Ending, Job, Resource, Verdict};
use panga_worker::{Outcome, Policy, Sandbox, Site};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::tempdir;

use crate::rig::*;

/// A job that ignores SIGTERM and leaves behind a child that holds its output and a daemon, notes
/// what there is to clear up, and goes on with `then`.
fn untidy(out: &Path, then: &str) -> Job {
    let script = format!(
        r#"trap '' TERM; sleep 300 & child=$!
           daemon=$(cd /; setsid env -i sh -c 'echo $$; exec sleep 300 >/dev/null' &)
           echo $PWD $PPID $$ $child $daemon >$OUT/traces; {then}"#
    );
    shell(&script).writing(out)
}

struct Traces {
    folder: String,
    supervisor: String,
    processes: Vec<String>,
}

impl Traces {
    fn wait_for(out: &Path) -> Self {
        let mut words = wait_for_words(&out.join("traces"));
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
        let rig = Rig::new(Policy { site: Site::Local, sandbox }, u32::MAX);
        assert_eq!(rig.run(untidy(out.path(), "exit 0")).verdict, Verdict::Present);
        assert!(Traces::wait_for(out.path()).are_gone());
    }
}

#[test]
fn a_job_past_its_limit_leaves_nothing() {
    let out = tempdir().unwrap();
    let rig = Rig::local();
    let run = rig.run(untidy(out.path(), "timeout 300 yes").within(|limits| limits.output = 1000));
    assert_eq!(run.steps[0].ending, Ending::Exceeded(Resource::Output));
    assert!(Traces::wait_for(out.path()).are_gone());
}

#[test]
fn a_cancelled_job_leaves_nothing_and_its_slot_is_used_again() {
    let out = tempdir().unwrap();
    let rig = Rig::local();
    rig.start(7, untidy(out.path(), "wait"));
    let traces = Traces::wait_for(out.path());
    rig.slots.cancel(8);
    assert!(!traces.are_gone());
    rig.slots.cancel(7);
    assert_eq!(rig.next(), (7, Outcome::Cancelled));
    assert!(traces.are_gone());
    rig.slots.cancel(7);
    assert_eq!(rig.output(shell("echo $PPID")).trim(), traces.supervisor);
}

#[test]
fn a_late_cancellation_never_hits_the_next_job() {
    let rig = Rig::local();
    let job = command(&["true"]);
    for _ in 0..100 {
        rig.start(1, job.clone());
        rig.slots.cancel(1);
        rig.slots.cancel(1);
        assert_eq!(rig.next().0, 1);
        assert_eq!(rig.run(job.clone()).verdict, Verdict::Present);
    }
}

#[test]
fn dropping_the_slots_leaves_nothing() {
    let out = tempdir().unwrap();
    let rig = Rig::local();
    rig.start(0, untidy(out.path(), "wait"));
    let traces = Traces::wait_for(out.path());
    drop(rig);
    assert!(traces.are_gone() && !is_alive(&traces.supervisor));
}

#[test]
fn killing_pangas_whole_group_leaves_nothing() {
    if let Some(out) = role() {
        let rig = Rig::local();
        rig.start(0, untidy(&out, "wait"));
        panic!("not killed: {:?}", rig.next());
    }
    let out = tempdir().unwrap();
    let mut panga =
        as_other_process("clean_up::killing_pangas_whole_group_leaves_nothing", out.path());
    let mut panga = panga.process_group(0).stdout(Stdio::null()).spawn().unwrap();
    let traces = Traces::wait_for(out.path());
    kill_process_group(Pid::from_child(&panga), Signal::KILL).unwrap();
    panga.wait().unwrap();
    wait_until(|| traces.are_gone() && !is_alive(&traces.supervisor));
}

#[test]
fn a_job_whose_supervisor_dies_is_refused_and_leaves_nothing() {
    let rig = Rig::local();
    for signal in [Signal::KILL, Signal::TERM] {
        let out = tempdir().unwrap();
        rig.start(0, untidy(out.path(), "wait"));
        let traces = Traces::wait_for(out.path());
        kill_process(Pid::from_raw(traces.supervisor.parse().unwrap()).unwrap(), signal).unwrap();
        let (_, outcome) = rig.next();
        assert!(matches!(&outcome, Outcome::Refused(why) if why.cause.contains("supervisor")));
        assert!(traces.are_gone());
    }
    assert_eq!(rig.run(shell("true")).verdict, Verdict::Present);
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
        let folder = Rig::at(site).output(python(script).knowing(outside.path()));
        assert!(!Path::new(folder.trim()).exists());
        assert!(outside.path().join("precious").exists());
    }
}

#[test]
fn what_a_script_keeps_in_dev_shm_is_counted_and_removed_unless_it_is_writable() {
    let shared = tempfile::tempdir_in("/dev/shm").unwrap();
    std::fs::write(shared.path().join("others"), "").unwrap();
    let count = || std::fs::read_dir(shared.path()).unwrap().count();
    let litter = "cd $OUT; echo >>others; echo >$$; echo >$OUT/$$.too; echo >$(mktemp -dp .)/in";
    let rig = Rig::local();
    // The second job is watched because of what the first one did.
    for _ in 0..2 {
        let direct = format!("{}-direct", shared.path().display());
        rig.output(shell(&format!("{litter}; echo >{direct}")).knowing(shared.path()));
        assert!(count() == 1 && !Path::new(&direct).exists());
    }
    let filler = shell("head -c 3M /dev/zero >$OUT/big; sleep 300").knowing(shared.path());
    let run = rig.run(filler.within(|limits| limits.disk = 1 << 20));
    assert_eq!((run.exceeded(), count()), (Some(Resource::Disk), 1));
    rig.output(shell(litter).writing(shared.path()));
    assert_eq!(count(), 4);
}
