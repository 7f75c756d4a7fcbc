//! Which worker gets a job, and what happens when none will have it.

use super::*;

const SMALL: Caps = Caps { time: None, memory: Some(1 << 20), processes: None, disk: None };

fn workers(sent: &[Sent]) -> BTreeSet<u64> {
    sent.iter().map(|(worker, _)| *worker).collect()
}

#[test]
fn a_job_goes_only_to_a_worker_with_room_the_files_and_high_enough_caps() {
    let mut harness = Harness::new(6, 1, 6);
    harness.announce(0, |it| it.caps = SMALL);
    harness.announce(1, |it| it.runs.clear());
    harness.announce(2, |it| it.draining = true);
    harness.announce(3, |it| it.runs.extend([(PeerId(7), RunOnWorker { jobs: 1, files: 0 })]));
    harness.membership.exclude(PeerId(4));
    assert_eq!(harness.send(9), [(5, Attempt { sequence: JOB, number: 0 })]);
    // The slot of the worker that is still downloading is no reason to add workers.
    assert_eq!(harness.scheduler.backlog(&harness.membership, harness.now), 4);
    harness.announce(1, |it| it.runs.extend([(RUN, RunOnWorker { jobs: 0, files: 1 })]));
    assert_eq!(workers(&harness.send(9)), [1].into());
}

#[test]
fn jobs_spread_over_idle_machines_but_one_at_a_time_stays_with_its_worker() {
    assert_eq!(workers(&Harness::new(3, 8, 3).send(9)).len(), 3);
    let (mut harness, mut sent) = (Harness::new(3, 8, 5), Vec::new());
    for _ in 0..5 {
        let job = *sent.push_mut(harness.send(1)[0]);
        harness.evaluate(job);
    }
    assert_eq!(workers(&sent).len(), 1);
}

#[test]
fn a_job_that_no_worker_can_take_is_given_up_with_the_highest_cap() {
    let mut harness = Harness::new(0, 0, 1);
    harness.pass(RETURN_TIME);
    harness.announce(0, |it| it.caps = SMALL);
    harness.announce(1, |it| it.caps = Caps { memory: Some(2 << 20), ..SMALL });
    harness.pass(Duration::ZERO);
    assert_eq!((harness.send(1), harness.gave_up()), (vec![], None));
    harness.pass(REFUSAL_TIME);
    assert!(harness.gave_up().unwrap().ends_with("--max-memory 2.0 MiB: lower --memory"));
}

#[test]
fn a_pinned_job_waits_at_its_worker_and_is_never_sent_to_another() {
    let mut harness = Harness::new(2, 1, 3);
    harness.send(2);
    (3..6).for_each(|job| harness.start(job, Some(1)));
    let [refused, lost, returned] = harness.send(2)[..] else { panic!() };
    assert_eq!(workers(&[refused, lost, returned]), [1].into());
    harness.refuse(refused);
    harness.scheduler.release(returned.1);
    assert_eq!(harness.send(2), [(1, Attempt { number: 1, ..returned.1 })]);
    harness.alive.remove(&1);
    harness.pass(LEASE_TIME);
    assert!(harness.send(9).iter().all(|(_, attempt)| attempt.sequence.0 < 3));
    assert!(matches!(harness.events[0], Event::GaveUp(Sequence(3), _)));
    assert_eq!(harness.events[1..], [4, 5].map(|job| Event::WorkerLeft(Sequence(job))));
}

/// Lets every worker that gets the job refuse it, and returns how long that was put up with.
fn refuse_for(harness: &mut Harness, most: Duration) -> Option<Duration> {
    let start = harness.now;
    while harness.now < start + most {
        harness.send(1).into_iter().for_each(|job| harness.refuse(job));
        if let Some(cause) = harness.gave_up() {
            assert!(cause.ends_with("refused it: the disk is full"));
            return Some(harness.now - start);
        }
        harness.pass(REFUSAL_PAUSE[0]);
    }
    None
}

/// Another run keeps this worker busy.
fn occupy(harness: &mut Harness, worker: u64) {
    harness.announce(worker, |it| it.runs.extend([(PeerId(7), RunOnWorker { jobs: 1, files: 0 })]));
}

#[test]
fn a_refusal_is_final_once_it_has_lasted_and_every_worker_has_made_it() {
    let lasted = refuse_for(&mut Harness::new(3, 1, 1), RETURN_TIME).unwrap();
    assert!((REFUSAL_TIME..=REFUSAL_TIME + REFUSAL_PAUSE[1]).contains(&lasted));
    let mut harness = Harness::new(3, 1, 1);
    occupy(&mut harness, 2);
    assert_eq!(refuse_for(&mut harness, RETURN_TIME), None);
}

#[test]
fn a_large_pool_is_not_asked_to_the_end_unless_a_worker_has_served_the_run() {
    for has_served in [false, true] {
        let mut harness = Harness::new(100, 1, 1);
        occupy(&mut harness, 99);
        if has_served {
            harness.membership.evaluated(PeerId(99));
        }
        assert_eq!(refuse_for(&mut harness, 2 * REFUSAL_TIME).is_none(), has_served);
    }
}

#[test]
fn a_refusal_is_not_final_while_a_worker_that_served_may_come_back() {
    let mut harness = Harness::new(2, 1, 1);
    harness.membership.evaluated(PeerId(1));
    harness.membership.left(PeerId(1));
    harness.alive.remove(&1);
    assert!(refuse_for(&mut harness, 2 * RETURN_TIME).unwrap() >= RETURN_TIME);
}
