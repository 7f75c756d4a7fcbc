use panga_proto::message::WorkerPresence;
use panga_proto::{Caps, Evaluation, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::pool::roster::COMEBACK;

const JOB: Sequence = Sequence(0);

fn evaluation() -> Evaluation {
    Evaluation::new(Verdict::Present)
}

fn evaluated() -> Report {
    Report::Evaluated(evaluation().into())
}

fn refused() -> Report {
    Report::Refused(Refusal { cause: "the disk is full".into() })
}

/// A ledger with a roster and a time of its own, and all that it has asked for.
struct Bench {
    ledger: Ledger,
    roster: Roster,
    now: Instant,
    forgotten: Vec<(Address, Ticket)>,
    events: Vec<Event>,
}

impl Bench {
    fn new(workers: u64, jobs: u64) -> Self {
        let (ledger, roster, now) = (Ledger::default(), Roster::default(), Instant::now());
        let mut bench = Self { ledger, roster, now, forgotten: Vec::new(), events: Vec::new() };
        (0..workers).for_each(|worker| bench.announce(worker, false));
        (0..jobs).for_each(|job| bench.ledger.start(Sequence(job)));
        bench
    }

    fn announce(&mut self, worker: u64, draining: bool) {
        let (name, caps) = (format!("host{worker}"), Caps::default());
        let presence = WorkerPresence { name, slots: 1, busy: 0, draining, caps };
        self.roster.worker_announced(PeerId(worker), presence, self.now);
        self.ledger.alive(PeerId(worker));
    }

    /// What is published now.
    fn send(&mut self, allowance: usize) -> Vec<Ticket> {
        self.ledger.send(allowance, self.now);
        let mut published = Vec::new();
        for effect in self.ledger.take_effects() {
            match effect {
                Effect::Publish(ticket) => published.push(ticket),
                Effect::Forget(to, ticket) => self.forgotten.push((to, ticket)),
                Effect::Tell(event) => self.events.push(event),
            }
        }
        published
    }

    fn hold(&mut self, worker: u64, ticket: Ticket) {
        self.ledger.holding(PeerId(worker), ticket, &self.roster, self.now);
    }

    fn finish(&mut self, worker: u64, ticket: Ticket, report: Report) {
        self.ledger.finished(PeerId(worker), ticket, report, &self.roster, self.now);
    }

    fn pass(&mut self, time: Duration) {
        self.now += time;
        self.ledger.expire(self.now);
    }

    /// The worker takes all that is published, something happens, and it is not heard of again.
    fn vanish(&mut self, worker: u64, meanwhile: impl Fn(&mut Self)) -> Vec<Ticket> {
        let tickets = self.send(usize::MAX);
        tickets.iter().for_each(|ticket| self.hold(worker, *ticket));
        meanwhile(self);
        self.pass(SILENCE);
        tickets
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
    let mut bench = Bench::new(1, 4);
    let first = bench.send(2);
    assert_eq!(first.iter().map(|ticket| ticket.sequence.0).collect::<Vec<_>>(), [0, 1]);
    bench.finish(0, first[1], Report::Returned);
    assert_eq!(bench.send(2), [Ticket { issue: 1, ..first[1] }]);
}

#[test]
fn cancelling_is_answered_at_once_but_a_place_is_free_only_when_the_job_has_stopped() {
    let mut bench = Bench::new(1, 3);
    let [running, queued] = bench.send(2)[..] else { panic!() };
    bench.hold(0, running);
    (0..3).for_each(|job| bench.ledger.cancel(Sequence(job)));
    bench.ledger.start(Sequence(3));
    assert_eq!(bench.send(2), []);
    assert_eq!(bench.events, [0, 1, 2].map(|job| Event::Cancelled(Sequence(job))));
    assert_eq!(bench.forgotten, [(Address::Peer(PeerId(0)), running), (Address::Workers, queued)]);
    bench.finish(0, running, Report::Returned);
    assert_eq!(bench.send(2).len(), 1);
}

#[test]
fn a_lost_cancellation_is_repeated_when_the_job_is_heard_of() {
    let mut bench = Bench::new(1, 1);
    let ticket = bench.send(1)[0];
    bench.ledger.cancel(JOB);
    bench.hold(0, ticket);
    bench.send(1);
    assert_eq!(bench.forgotten.last(), Some(&(Address::Peer(PeerId(0)), ticket)));
}

#[test]
fn heartbeats_keep_a_job_for_hours_and_one_that_waits_is_renewed_for_free() {
    let mut bench = Bench::new(1, 2);
    let running = bench.send(2)[0];
    let mut renewals = 0;
    for _ in 0..5000 {
        bench.hold(0, running);
        bench.pass(BEAT);
        for ticket in bench.send(2) {
            assert_eq!(ticket.sequence, Sequence(1));
            renewals += 1;
        }
    }
    assert_eq!((renewals, bench.events), (1000, vec![]));
}

#[test]
fn a_job_that_kills_three_workers_is_given_up_and_its_last_attempt_is_alone() {
    let mut bench = Bench::new(3, 2);
    assert_eq!([0, 1, 2].map(|worker| bench.vanish(worker, |_| ()).len()), [2, 2, 1]);
    assert_eq!(bench.send(2), [Ticket { sequence: Sequence(1), issue: 2 }]);
    assert!(bench.gave_up().unwrap().starts_with("3 workers in turn vanished"));
}

#[test]
fn a_job_that_the_broker_redelivers_costs_an_attempt_without_a_wait() {
    let mut bench = Bench::new(4, 1);
    for worker in 0..3 {
        let ticket = bench.send(1)[0];
        bench.hold(worker, ticket);
        bench.finish(worker + 1, ticket, Report::Orphaned);
    }
    assert!(bench.gave_up().is_some());
}

#[test]
fn outages_drains_farewells_and_healed_links_cost_no_attempt() {
    let mut benches = [(); 4].map(|()| Bench::new(0, 1));
    for worker in 0..10 {
        let [outage, drain, farewell, healed] = &mut benches;
        outage.vanish(worker, |bench| bench.ledger.excuse(bench.now));
        drain.announce(worker, true);
        drain.vanish(worker, |_| ());
        farewell.vanish(worker, |bench| bench.ledger.left(PeerId(worker)));
        healed.vanish(worker, |_| ());
        healed.announce(worker, false);
    }
    assert_eq!(benches.map(|mut bench| bench.send(1)), [[Ticket { sequence: JOB, issue: 10 }]; 4]);
}

#[test]
fn after_an_outage_what_was_queued_is_sent_again_and_what_runs_is_not() {
    let mut bench = Bench::new(1, 2);
    let [running, queued] = bench.send(2)[..] else { panic!() };
    bench.hold(0, running);
    bench.ledger.excuse(bench.now);
    assert_eq!(bench.send(2), [Ticket { issue: 1, ..queued }]);
}

#[test]
fn a_worker_that_comes_back_keeps_its_job_and_the_replacement_is_stopped() {
    let mut bench = Bench::new(2, 1);
    let old = bench.vanish(0, |_| ())[0];
    let new = bench.send(1)[0];
    bench.hold(1, new);
    bench.hold(0, old);
    bench.finish(1, new, Report::Returned);
    assert_eq!(bench.send(2), []);
    assert_eq!(bench.forgotten, [(Address::Peer(PeerId(1)), new)]);
}

#[test]
fn a_late_reply_counts_and_a_second_does_not() {
    let mut bench = Bench::new(2, 1);
    let old = bench.vanish(0, |_| ())[0];
    let new = bench.send(1)[0];
    for (worker, ticket) in [(0, old), (0, old), (1, new)] {
        bench.finish(worker, ticket, evaluated());
    }
    bench.send(1);
    assert!(matches!(&bench.events[..], [Event::Evaluated(JOB, by, _)] if by.id == PeerId(0)));
}

/// Lets the workers refuse in turn for a minute, and returns how long that was put up with.
fn refuse(bench: &mut Bench, workers: u64) -> Option<Duration> {
    let start = bench.now;
    (0..600).find_map(|turn| {
        let ticket = bench.send(1)[0];
        bench.finish(turn % workers, ticket, refused());
        let cause = bench.gave_up();
        bench.pass(REFUSAL_PAUSE);
        assert!(cause.as_ref().is_none_or(|cause| cause.ends_with("refused it: the disk is full")));
        cause.map(|_| bench.now - REFUSAL_PAUSE - start)
    })
}

#[test]
fn a_refusal_is_final_once_it_has_lasted_and_every_worker_has_made_it() {
    assert_eq!(refuse(&mut Bench::new(3, 1), 3), Some(REFUSAL_PATIENCE));
    assert_eq!(refuse(&mut Bench::new(3, 1), 2), None);
}

#[test]
fn a_large_pool_is_not_asked_to_the_end_unless_a_worker_has_served_the_run() {
    assert_eq!(refuse(&mut Bench::new(1000, 1), 999), Some(REFUSAL_PATIENCE));
    let mut bench = Bench::new(1000, 1);
    bench.roster.answered(PeerId(999), true);
    assert_eq!(refuse(&mut bench, 999), None);
}

#[test]
fn a_refusal_is_not_final_while_a_worker_that_served_may_come_back() {
    let mut bench = Bench::new(2, 1);
    bench.roster.answered(PeerId(1), true);
    bench.roster.left(PeerId(1));
    let left = bench.now;
    assert_eq!(refuse(&mut bench, 1), None);
    bench.roster.expire(left + COMEBACK);
    assert_eq!(refuse(&mut bench, 1), Some(Duration::ZERO));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_happens_every_job_ends_exactly_once(
        steps in prop::collection::vec((0..10, 0..4_u64, any::<prop::sample::Index>()), 0..120),
    ) {
        let mut bench = Bench::new(4, 6);
        let mut tickets = Vec::new();
        for (step, worker, choice) in steps {
            tickets.extend(bench.send(3));
            let ticket = *choice.get(&tickets);
            match step {
                0..=2 => bench.hold(worker, ticket),
                3 => bench.finish(worker, ticket, Report::Returned),
                4 => bench.finish(worker, ticket, Report::Orphaned),
                5 => bench.finish(worker, ticket, if worker == 0 { evaluated() } else { refused() }),
                6 => bench.ledger.cancel(ticket.sequence),
                7 => bench.ledger.excuse(bench.now),
                8 => bench.ledger.left(PeerId(worker)),
                _ => bench.pass(BEAT * worker as u32),
            }
        }
        for _ in 0..8 {
            bench.pass(QUEUE_LIFE);
            bench.send(3).into_iter().for_each(|ticket| bench.finish(0, ticket, evaluated()));
        }
        let mut ended: Vec<_> = bench.events.iter().filter_map(Event::ended).collect();
        ended.sort();
        prop_assert_eq!(ended, (0..6).map(Sequence).collect::<Vec<_>>());
        prop_assert!(bench.ledger.out.is_empty());
    }
}
