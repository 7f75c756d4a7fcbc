//! Every fault that a run has to survive, each at a seeded moment, with the result of an
//! undisturbed run. `FAULT_ROUNDS` repeats them with the seeds from `FAULT_SEED` on.

use std::time::{Duration, Instant};
use std::{env, fs, thread};

use panga_proto::codec;
use panga_proto::message::{Letter, Message};
use panga_proto::names::{Address, PeerId};
use panga_proto::timing::{BEAT, SILENCE};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::Signal;

use crate::broker::{self, ACKNOWLEDGEMENT_TIMEOUT, Broker, SHARED};
use crate::fixture::{BEHAVIOUR, Fixture, GATE};
use crate::process::{Process, eventually};
use crate::relay::{Condition, Relay};
use crate::tap::Tap;

/// A run in mid-flight, with a job waiting at the gate.
struct Flight {
    run: Process,
    workers: Vec<Process>,
    run_link: Relay,
    workers_link: Relay,
    random: ChaCha8Rng,
    fixture: Fixture,
}

impl Flight {
    fn start(port: u16, seed: u64) -> Self {
        let (fixture, mut random) = (Fixture::at(port), ChaCha8Rng::seed_from_u64(seed));
        fixture.write_input(60, 50);
        let free_calls = random.random_range(0..25);
        let count = r#"echo >> "$NOTES/calls"; [ "$(wc -l < "$NOTES/calls")" -le"#;
        fixture.script("check", &[&format!("{count} {free_calls} ] || {{ {GATE}; }}"), BEHAVIOUR]);
        let (run_link, workers_link) = (Relay::to(port), Relay::to(port));
        let run = fixture.reduce(&format!("--timeout 10m --broker {}", broker::url(run_link.port)));
        let mut flight = Self { run, workers: Vec::new(), run_link, workers_link, random, fixture };
        flight.add_worker("");
        flight.add_worker("");
        flight.fixture.wait_at_gate(1);
        flight
    }

    fn add_worker(&mut self, options: &str) {
        let (slots, url) = (self.random.random_range(1..=3), broker::url(self.workers_link.port));
        let options = format!("--slots {slots} --cache cache --broker {url} {options}");
        self.workers.push(self.fixture.worker(&options));
    }

    /// Lets the jobs end during the fault in some rounds, and after it in others.
    fn maybe_open_gate(&mut self) {
        if self.random.random() {
            self.fixture.open_gate();
        }
    }

    fn land(mut self) {
        self.fixture.open_gate();
        self.run.succeeds();
        self.fixture.assert_local_result();
    }
}

type Fault = fn(&mut Flight);

fn seeds() -> impl Iterator<Item = u64> {
    let number = |name, usual| env::var(name).map_or(usual, |text| text.parse().unwrap());
    (number("FAULT_SEED", 1)..).take(number("FAULT_ROUNDS", 1) as usize)
}

/// The faults mostly wait, so they go side by side.
fn survive(faults: &[(&str, Fault)]) {
    for seed in seeds() {
        thread::scope(|scope| {
            for (index, (name, fault)) in (0..).zip(faults) {
                let thread = thread::Builder::new().name(format!("{name}, seed {seed}"));
                let fly = move || {
                    let mut flight = Flight::start(SHARED.port, seed << 8 | index);
                    fault(&mut flight);
                    flight.land();
                };
                thread.spawn_scoped(scope, fly).unwrap();
            }
        });
    }
}

#[test]
fn workers_that_join_leave_die_and_refuse_change_nothing() {
    survive(&[
        ("workers die", |flight| {
            flight.workers.clear();
            flight.add_worker("");
        }),
        ("workers drain", |flight| {
            flight.workers.iter().for_each(|worker| worker.signal(Signal::TERM));
            flight.add_worker("");
            flight.fixture.open_gate();
            flight.workers.drain(..2).for_each(|mut worker| drop(worker.succeeds()));
        }),
        ("workers hand their jobs back, more often than a job has attempts", |flight| {
            for _ in 0..4 {
                flight.workers.iter().for_each(|worker| worker.signal(Signal::INT));
                flight.workers.drain(..).for_each(|mut worker| drop(worker.succeeds()));
                let waiting = flight.fixture.count("waiting");
                flight.add_worker("");
                flight.fixture.wait_at_gate(waiting + 1);
            }
        }),
        ("workers refuse", |flight| {
            flight.add_worker("--max-memory 1M");
            flight.workers.push(flight.fixture.worker("--cache broken"));
            fs::remove_dir_all(flight.fixture.path("broken")).unwrap();
            flight.fixture.write("broken", "a file, so nothing can be stored here");
        }),
        ("the cache is deleted again and again", |flight| {
            flight.maybe_open_gate();
            for _ in 0..10 {
                let _ = fs::remove_dir_all(flight.fixture.path("cache"));
                thread::sleep(Duration::from_millis(flight.random.random_range(0..100)));
            }
        }),
    ]);
}

#[test]
fn links_that_break_and_replies_that_come_twice_or_late_change_nothing() {
    survive(&[
        ("the run is cut off", |flight| {
            flight.run_link.set(Condition::Cut);
            flight.maybe_open_gate();
            flight.run.wait_for("Lost the broker");
            flight.run_link.set(Condition::Sound);
            flight.run.wait_for("The broker is back");
        }),
        ("the workers are cut off", |flight| {
            flight.workers_link.set(Condition::Cut);
            flight.maybe_open_gate();
            flight.run.wait_for("has no workers");
            flight.workers_link.set(Condition::Sound);
        }),
        ("the run's link goes silent", |flight| {
            flight.run_link.set(Condition::Frozen);
            flight.maybe_open_gate();
            flight.run.wait_for("Lost the broker");
            flight.run_link.set(Condition::Sound);
        }),
        ("replies come after their jobs were given to others", |flight| {
            flight.workers_link.set(Condition::Frozen);
            flight.maybe_open_gate();
            flight.run.wait_for("has no workers");
            flight.workers.push(flight.fixture.worker("--slots 1"));
            flight.workers_link.set(Condition::Sound);
        }),
        ("replies come twice", replay),
        ("the run is suspended for longer than a lease", |flight| {
            flight.run.signal(Signal::STOP);
            flight.maybe_open_gate();
            thread::sleep(SILENCE + BEAT);
            flight.run.signal(Signal::CONT);
        }),
        ("an evaluation outlasts the acknowledgement timeout", |flight| {
            thread::sleep(2 * ACKNOWLEDGEMENT_TIMEOUT);
            assert!(flight.workers.iter().all(|it| !it.output().contains("lost the broker")));
        }),
    ]);
}

/// Sends the run again, in reverse, what workers have told it up to its next three replies.
fn replay(flight: &mut Flight) {
    let status = flight.fixture.wait_for_status("the run", |status| status["runs"][0].is_object());
    let run = PeerId(u64::from_str_radix(status["runs"][0]["id"].as_str().unwrap(), 16).unwrap());
    let mut tap = Tap::open(&flight.fixture, run);
    flight.fixture.open_gate();
    let (mut heard, mut replies) = (Vec::new(), 0);
    while replies < 3 {
        let letter = codec::open(heard.push_mut(tap.receive())).unwrap();
        replies +=
            u32::from(matches!(letter, Letter::Read { message: Message::Finished { .. }, .. }));
    }
    heard.iter().rev().for_each(|bytes| tap.send(Address::Peer(run), bytes));
}

#[test]
fn a_restart_of_the_broker_changes_nothing() {
    let mut broker = Broker::start("restarted");
    for seed in seeds() {
        let mut flights = [0, 1].map(|index| Flight::start(broker.port, seed << 8 | index));
        broker.halt();
        flights[0].fixture.open_gate();
        flights.iter_mut().for_each(|flight| flight.run.wait_for("Lost the broker"));
        broker.resume();
        let (back, calls) = (Instant::now(), flights[0].fixture.count("calls"));
        eventually("the run to go on", || {
            (flights[0].fixture.count("calls") > calls).then_some(())
        });
        println!("seed {seed}: the run went on {:.1?} after the broker", back.elapsed());
        flights.into_iter().for_each(Flight::land);
    }
}
