use std::net::TcpListener;

use rustix::process::Signal;
use serde_json::Value;

use crate::broker;
use crate::fixture::{Fixture, GATE, METRICS, get, metric};
use crate::process::eventually;
use crate::proxy::{Condition, Proxy};

const CHECK: &str = "check input --writable notes -- ./check";

#[test]
fn status_lists_the_workers_and_runs_of_its_own_pool() {
    let (fixture, other) = (Fixture::new(), Fixture::new());
    fixture.script("check", &[GATE]);
    let (worker, _stranger) = (fixture.worker("--slots 3"), other.worker("--slots 5"));
    let run = fixture.panga(CHECK);
    fixture.wait_at_gate(1);
    let status =
        fixture.wait_for_status("both", |it| it["slots"] == 3 && it["runs"][0]["running"] == 1);
    assert_eq!([&status["slots_in_use"], &status["queue_depth"]], [1, 0]);
    for (list, process) in [("workers", &worker), ("runs", &run)] {
        assert!(status[list][0]["name"].as_str().unwrap().ends_with(&format!(":{}", process.id())));
    }
    let summary = "1 worker, 1 of 3 slots in use, 0 jobs in the queue, 1 run.";
    eventually(summary, || fixture.panga("status").succeeds().contains(summary).then_some(()));
}

#[test]
fn health_follows_the_link_and_the_log_is_json() {
    let fixture = Fixture::new();
    let proxy = Proxy::to(fixture.port);
    let url = broker::url(proxy.port);
    let worker =
        fixture.worker(&format!("{METRICS} --broker {url} --log-format json --log-level debug"));
    for (condition, code) in
        [(Condition::Healthy, 200), (Condition::Cut, 503), (Condition::Healthy, 200)]
    {
        proxy.set(condition);
        let start = format!("HTTP/1.1 {code}");
        eventually(&start, || get(&worker, "/health").starts_with(&start).then_some(()));
    }
    fixture.panga(CHECK).succeeds();
    assert_eq!(metric(&worker, r#"jobs_total{outcome="present"}"#), 1);
    assert_eq!(metric(&worker, "outages_total"), 1);
    assert!(get(&worker, "/other").starts_with("HTTP/1.1 404"));
    let log = worker.output();
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().any(|it| it["message"] == "finished" && it["outcome"] == "present"));
}

#[test]
fn sigterm_lets_a_worker_finish_its_job_and_take_no_other() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE]);
    let mut worker = fixture.worker("--slots 2");
    let mut first = fixture.panga(CHECK);
    fixture.wait_at_gate(1);
    worker.signal(Signal::TERM);
    fixture.wait_for_status("the drain", |status| status["workers"][0]["draining"] == true);
    fixture.panga(CHECK).wait_for("has no workers");
    fixture.open_gate();
    first.succeeds();
    worker.succeeds();
    assert_eq!(fixture.count("waiting"), 1);
}

#[test]
fn sigterm_ends_a_worker_that_is_still_connecting() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    silent.set_nonblocking(true).unwrap();
    let fixture = Fixture::at(silent.local_addr().unwrap().port());
    let mut worker = fixture.panga("worker");
    let _connection = eventually("a connection", || silent.accept().ok());
    worker.signal(Signal::TERM);
    worker.succeeds();
}

#[test]
fn a_worker_exits_when_idle_and_not_while_it_works() {
    let fixture = Fixture::new();
    fixture.script("check", &["sleep 5"]);
    let mut check = fixture.panga(CHECK);
    check.wait_for("has no workers");
    let mut worker = fixture.panga("worker --writable notes --idle-exit 4s");
    check.succeeds();
    assert!(worker.succeeds().contains("idle for too long; taking no more jobs jobs=0"));
}

#[test]
fn the_jobs_of_a_run_go_away_when_it_is_interrupted_and_when_it_is_killed() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE]);
    let _worker = fixture.worker("--slots 2");
    for signal in [Signal::INT, Signal::KILL] {
        let run = fixture.endless_run("", "./check");
        fixture
            .wait_for_status("a full pool", |it| it["slots_in_use"] == 2 && it["queue_depth"] == 1);
        run.signal(signal);
        fixture.wait_for_status("an empty pool", |it| {
            it["slots"] == 2 && it["slots_in_use"] == 0 && it["queue_depth"] == 0
        });
        assert!(fixture.status()["runs"][0].is_null());
    }
}
