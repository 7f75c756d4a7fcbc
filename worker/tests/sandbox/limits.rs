//! Limits stop a job that passes them and no other, and usage is what the job used.

use std::time::Duration;

use panga_proto::{Ending, Job, Resource, Verdict};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

use crate::fixture::*;

const MB: u64 = 1 << 20;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[track_caller]
fn assert_exceeds(job: Job, resource: Resource) {
    let run = Fixture::local().run(job);
    assert_eq!(
        (run.verdict, run.steps[0].ending),
        (Verdict::OutOfResources, Ending::Exceeded(resource))
    );
}

#[test]
fn each_clock_stops_a_job_that_runs_on() {
    let (sleeper, spinner) = (shell("sleep 300"), shell("while :; do :; done"));
    let forker = shell("while :; do /bin/true; done");
    let limit = Some(ms(100));
    assert_exceeds(sleeper.clone().within(|l| l.wall_time = limit), Resource::WallTime);
    for job in [&spinner, &forker] {
        assert_exceeds(job.clone().within(|l| l.cpu_time = limit), Resource::CpuTime);
    }
    for job in [sleeper, spinner, forker] {
        assert_exceeds(job.within(|l| l.unloaded_time = limit), Resource::UnloadedTime);
    }
}

#[test]
fn waiting_for_a_processor_does_not_count_as_unloaded_time() {
    // The supervisors and their jobs inherit this thread's one processor.
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    sched_setaffinity(None, &one).unwrap();
    let fixture = Fixture::local();
    for step in ["i=$((i+1))", "i=$((i+400)); /bin/true"] {
        let job = shell(&format!("i=0; while [ $i -lt 30000 ]; do {step}; done"));
        let alone = fixture.run(job.clone()).usage;
        let limit = alone.unloaded_time.max(alone.cpu_time) * 6;
        for ticket in 0..24 {
            fixture.start(ticket, job.clone().within(|limits| limits.unloaded_time = Some(limit)));
        }
        let runs: Vec<_> = (0..24).map(|_| evaluation(fixture.next().1)).collect();
        assert!(runs.iter().all(|run| run.verdict == Verdict::Present), "{limit:?}: {runs:?}");
        assert!(runs.iter().any(|run| run.usage.wall_time > limit), "there was no load");
    }
}

#[test]
fn usage_counts_sleep_as_time_and_covers_short_lived_children() {
    let fixture = Fixture::local();
    let asleep = fixture.run(shell("sleep 0.4")).usage;
    assert!(asleep.wall_time >= ms(400) && asleep.cpu_time < ms(200), "{asleep:?}");
    assert!((ms(200)..=asleep.wall_time).contains(&asleep.unloaded_time), "{asleep:?}");

    let brief = fixture.run(shell("dd if=/dev/zero of=/dev/null bs=30M count=1; true")).usage;
    assert!((30 * MB..60 * MB).contains(&brief.memory), "{brief:?}");
    assert!(!brief.cpu_time.is_zero() && !brief.unloaded_time.is_zero(), "{brief:?}");
}

#[test]
fn usage_counts_what_was_printed_and_written() {
    let usage = Fixture::local().run(shell("head -c 2M /dev/urandom >file; printf 12345")).usage;
    assert!((2 * MB..3 * MB).contains(&usage.disk) && usage.output == 5, "{usage:?}");
}

#[test]
fn memory_is_summed_over_processes() {
    let script = "import os, time; os.fork(); os.fork(); held = b'x' * (30 << 20); time.sleep(300)";
    assert_exceeds(python(script).within(|limits| limits.memory = 80 * MB), Resource::Memory);
}

#[test]
fn a_fast_eater_is_stopped_and_a_brief_peak_counts() {
    let eater = python("import time; held = b'x' * (900 << 20); time.sleep(300)");
    let run = Fixture::local().run(eater.within(|limits| limits.memory = 50 * MB));
    assert_eq!(run.steps[0].ending, Ending::Exceeded(Resource::Memory));
    assert!(run.usage.memory < 800 * MB, "{:?}", run.usage);
    let brief = shell("dd if=/dev/zero of=/dev/null bs=24M count=1");
    assert_exceeds(brief.within(|limits| limits.memory = 24 * MB), Resource::Memory);
}

#[test]
fn shared_and_untouched_memory_is_not_held_against_a_job() {
    let script = "
import mmap, os, time
reserved = mmap.mmap(-1, 1 << 30)
held = b'x' * (40 << 20)
for _ in range(8):
    if os.fork() == 0:
        time.sleep(300)
time.sleep(0.5)";
    let run = Fixture::local().run(python(script).within(|limits| limits.memory = 120 * MB));
    assert_eq!(run.verdict, Verdict::Present, "{run:?}");
}

#[test]
fn too_many_processes_stop_a_job_but_ended_orphans_do_not() {
    let crowd = shell("for i in $(seq 60); do (setsid sleep 300 &); done; sleep 300");
    assert_exceeds(crowd.within(|limits| limits.processes = 40), Resource::Processes);
    let orphans = shell("for i in $(seq 100); do orphan=$(true &); done; sleep 0.4");
    let run = Fixture::local().run(orphans.within(|limits| limits.processes = 40));
    assert_eq!(run.verdict, Verdict::Present);
}

#[test]
fn the_disk_limit_counts_what_the_command_wrote() {
    for script in [
        "mkdir -p a/b; head -c 3M /dev/zero >a/b/big; sleep 300",
        "head -c 3M /dev/zero >big",
        "exec >hidden; rm hidden; head -c 3M /dev/zero; sleep 300",
        "seq 1500 | xargs touch",
    ] {
        assert_exceeds(shell(script).within(|limits| limits.disk = MB), Resource::Disk);
    }
    let job = shell("truncate -s 100M sparse; sleep 0.2").within(|limits| limits.disk = MB);
    let files = vec![vec![1; 3 << 20].into()];
    assert_eq!(Fixture::local().run(Job { files, ..job }).verdict, Verdict::Present);
}

#[test]
fn the_output_limit_is_exact_and_counts_both_streams() {
    let job = shell("printf 12345; printf 12345 >&2");
    assert_exceeds(job.clone().within(|limits| limits.output = 9), Resource::Output);
    assert_eq!(Fixture::local().run(job.within(|l| l.output = 10)).verdict, Verdict::Present);
    assert_exceeds(shell("yes").within(|limits| limits.output = 10 * MB), Resource::Output);
}
