use panga_proto::message::{RunOnWorker, WorkerPresence};
use panga_proto::{Caps, Limits, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::failures::{MAX_LOSSES, REFUSAL_TIME};
use super::*;
use crate::LimitOptions;
use crate::pool::membership::{REFUSAL_PAUSE, RETURN_TIME};

mod placing;

const RUN: PeerId = PeerId(u64::MAX);
const JOB: Sequence = Sequence(0);

/// A job as it was sent: to which worker, and as which attempt.
type Sent = (u64, Attempt);

fn limits() -> Limits {
    LimitOptions::default().for_original(4 << 30)
}

/// A scheduler with a membership and a clock of its own, and all that it has asked for.
struct Harness {
    scheduler: Scheduler,
    membership: Membership,
    /// The workers that send heartbeats.
    alive: BTreeMap<u64, WorkerPresence>,
    now: Instant,
    cancelled: Vec<Sent>,
    events: Vec<Event>,
}

impl Harness {
    fn new(workers: u64, slots: u32, jobs: u64) -> Self {
        let (scheduler, alive, cancelled, events) = Default::default();
        let (membership, now) = (Membership::new(RUN), Instant::now());
        let mut harness = Self { scheduler, membership, alive, now, cancelled, events };
        (0..workers).for_each(|worker| harness.announce(worker, |it| it.slots = slots));
        (0..jobs).for_each(|job| harness.start(job, None));
        harness
    }

    fn start(&mut self, job: u64, pinned_to: Option<u64>) {
        let needs = Needs { limits: limits(), files: 1 };
        self.scheduler.start(Sequence(job), needs, pinned_to.map(PeerId));
    }

    /// The worker joins if it is new, with one slot and the run's files.
    fn announce(&mut self, worker: u64, change: impl FnOnce(&mut WorkerPresence)) {
        let presence = self.alive.entry(worker).or_insert_with(|| WorkerPresence {
            name: format!("host{worker}"),
            slots: 1,
            draining: false,
            caps: Caps::default(),
            runs: [(RUN, RunOnWorker { jobs: 0, files: 1 })].into(),
            done: Default::default(),
        });
        change(presence);
        self.membership.worker_announced(PeerId(worker), presence.clone(), self.now);
        self.scheduler.alive(PeerId(worker));
    }

    /// What is sent now.
    fn send(&mut self, allowance: usize) -> Vec<Sent> {
        self.scheduler.dispatch(allowance, &self.membership, self.now);
        let mut sent = Vec::new();
        for effect in self.scheduler.take_effects() {
            match effect {
                Effect::Send { to, attempt, .. } => sent.push((to.0, attempt)),
                Effect::Cancel(to, attempt) => self.cancelled.push((to.0, attempt)),
                Effect::Emit(event) => self.events.push(event),
            }
        }
        sent
    }

    fn renew(&mut self, (worker, attempt): Sent) {
        self.scheduler.renew(PeerId(worker), attempt, &self.membership, self.now);
    }

    fn evaluate(&mut self, (worker, attempt): Sent) {
        self.membership.evaluated(PeerId(worker));
        let by = self.membership.worker(PeerId(worker));
        self.scheduler.evaluated(by, attempt, Evaluation::new(Verdict::Present));
    }

    fn refuse(&mut self, (worker, attempt): Sent) {
        let refusal = Refusal { cause: "the disk is full".into() };
        self.membership.refused(PeerId(worker), self.now);
        self.scheduler.refused(PeerId(worker), attempt, &refusal, &self.membership, self.now);
    }

    fn pass(&mut self, time: Duration) {
        self.now += time;
        Vec::from_iter(self.alive.keys().copied())
            .into_iter()
            .for_each(|it| self.announce(it, |_| ()));
        self.membership.expire(self.now);
        self.scheduler.expire(&self.membership, self.now);
    }

    /// A new worker takes all that is sent, something happens, and it is not heard of again.
    fn vanish(&mut self, worker: u64, meanwhile: impl Fn(&mut Self, Sent)) -> Vec<Sent> {
        self.announce(worker, |it| it.slots = 9);
        let sent = self.send(usize::MAX);
        sent.iter().for_each(|job| self.renew(*job));
        meanwhile(self, sent[0]);
        self.alive.remove(&worker);
        self.pass(LEASE_TIME);
        sent
    }

    fn gave_up(&mut self) -> Option<String> {
        self.send(0);
        self.events.iter().find_map(|event| match event {
            Event::GaveUp(_, refusal) => Some(refusal.cause.clone()),
            _ => None,
        })
    }
}

#[test]
fn jobs_go_out_oldest_first_and_within_the_allowance() {
    let mut harness = Harness::new(1, 9, 4);
    let first = harness.send(2);
    assert_eq!(Vec::from_iter(first.iter().map(|(_, attempt)| attempt.sequence.0)), [0, 1]);
    harness.scheduler.release(first[1].1);
    assert_eq!(harness.send(2), [(0, Attempt { number: 1, ..first[1].1 })]);
}

#[test]
fn cancelling_is_answered_at_once_but_a_slot_is_free_only_when_the_job_has_stopped() {
    let mut harness = Harness::new(1, 2, 3);
    let sent = harness.send(9);
    (0..3).for_each(|job| harness.scheduler.cancel(Sequence(job)));
    harness.start(3, None);
    assert_eq!(harness.send(9), []);
    assert_eq!(harness.events, [0, 1, 2].map(|job| Event::Cancelled(Sequence(job))));
    assert_eq!(harness.cancelled, sent);
    harness.scheduler.release(sent[0].1);
    assert_eq!(harness.send(9).len(), 1);
}

#[test]
fn a_lost_cancellation_is_repeated_when_the_job_is_heard_of() {
    let mut harness = Harness::new(1, 1, 1);
    let job = harness.send(1)[0];
    harness.scheduler.cancel(JOB);
    harness.renew(job);
    harness.send(1);
    assert_eq!(harness.cancelled, [job, job]);
}

#[test]
fn heartbeats_keep_a_job_for_hours() {
    let mut harness = Harness::new(2, 1, 1);
    let job = harness.send(2)[0];
    for _ in 0..5000 {
        harness.renew(job);
        harness.pass(HEARTBEAT);
        assert_eq!(harness.send(2), []);
    }
}

#[test]
fn a_job_sent_to_a_dead_worker_goes_elsewhere_once_a_heartbeat_is_overdue() {
    let mut harness = Harness::new(2, 1, 1);
    let (dead, _) = harness.send(2)[0];
    harness.alive.remove(&dead);
    harness.pass(2 * HEARTBEAT);
    assert_eq!(harness.send(2), [(1 - dead, Attempt { sequence: JOB, number: 1 })]);
}

#[test]
fn a_job_that_kills_worker_after_worker_goes_alone_and_is_given_up_in_the_end() {
    let mut harness = Harness::new(0, 0, 2);
    for worker in 0..MAX_LOSSES as u64 {
        assert_eq!(harness.gave_up(), None);
        assert_eq!(harness.vanish(worker, |_, _| ()).len(), if worker < 2 { 2 } else { 1 });
    }
    assert!(harness.gave_up().unwrap().starts_with("8 workers in turn vanished"));
    assert_eq!(harness.vanish(99, |_, _| ()), [(99, Attempt { sequence: Sequence(1), number: 2 })]);
}

#[test]
fn outages_drains_goodbyes_and_healed_links_are_not_held_against_a_job() {
    let mut harnesses = [(); 4].map(|()| Harness::new(0, 0, 1));
    for worker in 0..2 * MAX_LOSSES as u64 {
        let [outage, drain, goodbye, healed] = &mut harnesses;
        outage.vanish(worker, |harness, _| harness.scheduler.excuse(harness.now));
        drain.vanish(worker, |harness, job| {
            harness.announce(worker, |it| it.draining = true);
            harness.renew(job);
        });
        goodbye.vanish(worker, |harness, _| harness.scheduler.left(PeerId(worker)));
        healed.vanish(worker, |_, _| ());
        healed.scheduler.alive(PeerId(worker));
    }
    assert_eq!(harnesses.map(|mut harness| harness.gave_up()), [None, None, None, None]);
}

#[test]
fn after_an_outage_what_may_not_have_arrived_is_sent_again_and_what_runs_is_not() {
    let mut harness = Harness::new(1, 2, 2);
    let [running, (_, unanswered)] = harness.send(2)[..] else { panic!() };
    harness.renew(running);
    harness.scheduler.excuse(harness.now);
    assert_eq!(harness.send(2), [(0, Attempt { number: 1, ..unanswered })]);
}

#[test]
fn a_worker_that_comes_back_keeps_its_job_and_the_replacement_is_stopped() {
    let mut harness = Harness::new(0, 0, 1);
    let old = harness.vanish(0, |_, _| ())[0];
    harness.announce(1, |_| ());
    let new = harness.send(1)[0];
    harness.renew(new);
    harness.renew(old);
    harness.scheduler.release(new.1);
    assert_eq!(harness.send(2), []);
    assert_eq!(harness.cancelled, [new]);
}

#[test]
fn a_late_reply_counts_and_a_second_does_not() {
    let mut harness = Harness::new(0, 0, 1);
    let old = harness.vanish(0, |_, _| ())[0];
    harness.announce(1, |_| ());
    let new = harness.send(1)[0];
    [old, old, new].into_iter().for_each(|job| harness.evaluate(job));
    harness.send(1);
    assert!(matches!(&harness.events[..], [Event::Evaluated(JOB, by, _)] if by.id == PeerId(0)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_happens_every_job_ends_exactly_once(
        steps in prop::collection::vec((0..11, 0..4_u64, any::<prop::sample::Index>()), 0..120),
    ) {
        let mut harness = Harness::new(4, 1, 5);
        harness.start(5, Some(1));
        let mut sent = Vec::new();
        for (step, worker, choice) in steps {
            sent.extend(harness.send(3));
            let job = *choice.get(&sent);
            match step {
                0..=2 => harness.renew(job),
                3 => drop(harness.scheduler.release(job.1)),
                4 => harness.refuse(job),
                5 if worker == 0 => harness.evaluate(job),
                5 => drop(harness.alive.remove(&worker)),
                6 => harness.scheduler.cancel(job.1.sequence),
                7 => harness.scheduler.excuse(harness.now),
                8 => harness.scheduler.left(PeerId(worker)),
                9 => harness.announce(worker, |_| ()),
                _ => harness.pass(HEARTBEAT * worker as u32),
            }
        }
        for _ in 0..8 {
            harness.pass(LEASE_TIME);
            harness.send(3).into_iter().for_each(|job| harness.evaluate(job));
        }
        let mut ended: Vec<_> = harness.events.iter().filter_map(Event::ended).collect();
        ended.sort();
        prop_assert_eq!(ended, (0..6).map(Sequence).collect::<Vec<_>>());
        prop_assert!(harness.scheduler.leases.is_empty());
    }
}
