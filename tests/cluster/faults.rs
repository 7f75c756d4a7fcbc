//! Every fault that a run has to survive, each at a seeded moment, with the result of an
//! undisturbed run. `FAULT_ROUNDS` repeats them with the seeds from `FAULT_SEED` on.

use std::time::{Duration, Instant};
use std::{env, fs, thread};

use panga_proto::codec;
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};
use panga_proto::timing::{HEARTBEAT, LEASE_TIME};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::Signal;

use crate::broker::{self, ACKNOWLEDGEMENT_TIMEOUT, Broker, SHARED};
use crate::fixture::{BEHAVIOUR, Fixture, GATE};
use crate::process::{Process, eventually};
use crate::proxy::{Condition, Proxy};
use crate::raw_client::RawClient;

/// A run half way, with a job waiting at the gate.
struct Scenario {
    run: Process,
    workers: Vec<Process>,
    run_link: Proxy,
    workers_link: Proxy,
    random: ChaCha8Rng,
    fixture: Fixture,
}

impl Scenario {
    fn start(port: u16, seed: u64) -> Self {
        let (fixture, mut random) = (Fixture::at(port), ChaCha8Rng::seed_from_u64(seed));
        fixture.write_input(60, 50);
        let free_calls = random.random_range(0..25);
        let count = r#"echo >> "$NOTES/calls"; [ "$(wc -l < "$NOTES/calls")" -le"#;
        fixture.script("check", &[&format!("{count} {free_calls} ] || {{ {GATE}; }}"), BEHAVIOUR]);
        let (run_link, workers_link) = (Proxy::to(port), Proxy::to(port));
        let run = fixture.reduce(&format!("--timeout 10m --broker {}", broker::url(run_link.port)));
        let mut scenario =
            Self { run, workers: Vec::new(), run_link, workers_link, random, fixture };
        scenario.add_worker("");
        scenario.add_worker("");
        scenario.fixture.wait_at_gate(1);
        scenario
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

    fn finish(mut self) {
        self.fixture.open_gate();
        self.run.succeeds();
        self.fixture.assert_local_result();
    }
}

type Fault = fn(&mut Scenario);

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
                let play = move || {
                    let mut scenario = Scenario::start(SHARED.port, seed << 8 | index);
                    fault(&mut scenario);
                    scenario.finish();
                };
                thread.spawn_scoped(scope, play).unwrap();
            }
        });
    }
}

#[test]
fn workers_that_join_leave_die_and_refuse_change_nothing() {
    survive(&[
        ("workers die", |scenario| {
            scenario.workers.clear();
            scenario.add_worker("");
        }),
        ("workers drain", |scenario| {
            scenario.workers.iter().for_each(|worker| worker.signal(Signal::TERM));
            scenario.add_worker("");
            scenario.fixture.open_gate();
            scenario.workers.drain(..2).for_each(|mut worker| drop(worker.succeeds()));
        }),
        ("workers hand their jobs back, more often than a job has attempts", |scenario| {
            for _ in 0..9 {
                scenario.workers.iter().for_each(|worker| worker.signal(Signal::INT));
                scenario.workers.drain(..).for_each(|mut worker| drop(worker.succeeds()));
                let waiting = scenario.fixture.count("waiting");
                scenario.add_worker("");
                scenario.fixture.wait_at_gate(waiting + 1);
            }
        }),
        ("workers refuse", |scenario| {
            scenario.add_worker("--max-memory 1M");
            scenario.workers.push(scenario.fixture.worker("--cache broken"));
            fs::remove_dir_all(scenario.fixture.path("broken")).unwrap();
            scenario.fixture.write("broken", "a file, so nothing can be stored here");
        }),
        ("the cache is deleted again and again", |scenario| {
            scenario.maybe_open_gate();
            for _ in 0..10 {
                let _ = fs::remove_dir_all(scenario.fixture.path("cache"));
                thread::sleep(Duration::from_millis(scenario.random.random_range(0..100)));
            }
        }),
    ]);
}

#[test]
fn links_that_break_and_replies_that_come_twice_or_late_change_nothing() {
    survive(&[
        ("the run is cut off", |scenario| {
            scenario.run_link.set(Condition::Cut);
            scenario.maybe_open_gate();
            scenario.run.wait_for("Lost the broker");
            scenario.run_link.set(Condition::Healthy);
            scenario.run.wait_for("The broker is back");
        }),
        ("the workers are cut off", |scenario| {
            scenario.workers_link.set(Condition::Cut);
            scenario.maybe_open_gate();
            scenario.run.wait_for("has no workers");
            scenario.workers_link.set(Condition::Healthy);
        }),
        ("the run's link goes silent", |scenario| {
            scenario.run_link.set(Condition::Frozen);
            scenario.maybe_open_gate();
            scenario.run.wait_for("Lost the broker");
            scenario.run_link.set(Condition::Healthy);
        }),
        ("replies come after their jobs were given to others", |scenario| {
            scenario.workers_link.set(Condition::Frozen);
            scenario.maybe_open_gate();
            scenario.run.wait_for("has no workers");
            scenario.workers.push(scenario.fixture.worker("--slots 1"));
            scenario.workers_link.set(Condition::Healthy);
        }),
        ("replies come twice", replay),
        ("the run is suspended for longer than a lease", |scenario| {
            scenario.run.signal(Signal::STOP);
            scenario.maybe_open_gate();
            thread::sleep(LEASE_TIME + HEARTBEAT);
            scenario.run.signal(Signal::CONT);
        }),
        ("an evaluation outlasts the acknowledgement timeout", |scenario| {
            thread::sleep(2 * ACKNOWLEDGEMENT_TIMEOUT);
            assert!(scenario.workers.iter().all(|it| !it.output().contains("lost the broker")));
        }),
    ]);
}

/// Sends the run again, in reverse, what workers have told it up to its next three replies.
fn replay(scenario: &mut Scenario) {
    let status =
        scenario.fixture.wait_for_status("the run", |status| status["runs"][0].is_object());
    let run = PeerId(u64::from_str_radix(status["runs"][0]["id"].as_str().unwrap(), 16).unwrap());
    let mut client = RawClient::open(&scenario.fixture, run, None);
    scenario.fixture.open_gate();
    let (mut heard, mut replies) = (Vec::new(), 0);
    while replies < 3 {
        let envelope = codec::open(heard.push_mut(client.receive())).unwrap();
        replies += u32::from(matches!(
            envelope,
            Envelope::Message { message: Message::Finished { .. }, .. }
        ));
    }
    heard.iter().rev().for_each(|bytes| client.send(Address::Peer(run), bytes));
}

#[test]
fn a_restart_of_the_broker_changes_nothing() {
    let mut broker = Broker::start("restarted");
    for seed in seeds() {
        let mut scenarios = [0, 1].map(|index| Scenario::start(broker.port, seed << 8 | index));
        broker.halt();
        scenarios[0].fixture.open_gate();
        scenarios.iter_mut().for_each(|scenario| scenario.run.wait_for("Lost the broker"));
        broker.resume();
        let (back, calls) = (Instant::now(), scenarios[0].fixture.count("calls"));
        eventually("the run to go on", || {
            (scenarios[0].fixture.count("calls") > calls).then_some(())
        });
        println!("seed {seed}: the run went on {:.1?} after the broker", back.elapsed());
        scenarios.into_iter().for_each(Scenario::finish);
    }
}
