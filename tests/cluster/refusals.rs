use std::fs;

use panga_proto::codec;
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};

use crate::fixture::{BEHAVIOUR, Fixture, GATE, METRICS, metric};
use crate::process::eventually;
use crate::raw_client::RawClient;

/// Where a message has its protocol version.
const VERSION_BYTE: usize = 5;

#[test]
fn a_refusal_by_every_worker_ends_the_run_with_its_cause() {
    let fixture = Fixture::new();
    let _workers = [(); 2].map(|()| fixture.worker("--slots 2 --max-memory 1GiB --max-time 1m"));
    let mut runs = [
        ("-- /no/such/planner", "/no/such/planner"),
        ("--memory 2G -- ./check", "--max-memory 1.0 GiB: lower --memory"),
        ("--timeout 2m -- ./check", "--max-time 1m: lower --timeout"),
        ("--network -- ./check", "start the worker with --network"),
        ("--writable logs -- ./check", "start the worker with --writable"),
    ]
    .map(|(options, cause)| (fixture.panga(&format!("check input {options}")), cause));
    for (run, cause) in &mut runs {
        let output = run.fails_with("refused it");
        assert!(output.lines().last().unwrap().contains(*cause), "{output}");
        assert!(!output.contains("Verdict"));
    }
}

#[test]
fn a_job_that_kills_every_worker_ends_the_run_and_the_best_result_is_kept() {
    let fixture = Fixture::new();
    fixture.script("check", &[&format!(r#"grep -q '^line 7 ' "$1" || {{ {GATE}; }}"#), BEHAVIOUR]);
    let mut worker = fixture.worker("--slots 1");
    let mut run = fixture.reduce("--jobs 1 --timeout 10m");
    for attempt in 1..=8 {
        fixture.wait_at_gate(attempt);
        drop(worker);
        worker = fixture.worker("--slots 1");
    }
    run.fails_with("8 workers in turn vanished");
    assert!(fs::read_to_string(fixture.path("out/input")).unwrap().contains("line 7 "));
    assert_eq!(fixture.count("waiting"), 8);
}

#[test]
fn a_worker_answers_a_run_of_another_protocol_version_in_a_way_that_any_can_read() {
    let fixture = Fixture::new();
    let mut worker = fixture.worker("");
    let mut client = RawClient::open(&fixture, PeerId(9), None);
    client.send(Address::Workers, b"panga\x63\x09\x00 in words of the future");
    let mut answer = client.receive();
    answer[VERSION_BYTE] = 98;
    let envelope = codec::open(&answer).unwrap();
    assert!(matches!(envelope, Envelope::OtherVersion { subject: Some(_), .. }), "{envelope:?}");
    worker.wait_for("version=99");
}

#[test]
fn a_run_names_the_protocol_version_of_a_worker_that_it_cannot_understand() {
    let fixture = Fixture::new();
    let client = RawClient::open(&fixture, PeerId(9), None);
    let mut answer = codec::seal(PeerId(9), &Message::WrongVersion).unwrap();
    answer[VERSION_BYTE] = 99;
    let mut run = fixture.panga("check input -- ./check");
    eventually("the run to give up", || {
        client.send(Address::Runs, &answer);
        (!run.is_running()).then_some(())
    });
    run.fails_with("version 99");
}

#[test]
fn a_small_worker_lowers_no_limit_and_gets_only_jobs_that_fit() {
    let fixture = Fixture::new();
    fixture.script("check", &["sleep 1.5"]);
    let small = fixture.worker(&format!("--slots 4 --max-time 1s --max-memory 100M {METRICS}"));
    let _large = fixture.worker("--slots 1 --max-time 1h");
    let jobs = |outcome| metric(&small, &format!("jobs_total{{outcome=\"{outcome}\"}}"));
    fixture.panga("check input -- ./check").succeeds();
    assert_eq!(["present", "out_of_resources", "refused"].map(jobs), [0, 0, 0]);
    fixture.panga("check input --timeout 1s --memory 50M -- true").succeeds();
    assert_eq!(jobs("present"), 1);
}

#[test]
fn the_default_limits_fit_a_worker_that_admits_the_users_own() {
    let fixture = Fixture::new();
    let _much_memory = fixture.worker("--max-time 1h");
    let _much_time = fixture.worker("--max-memory 200M");
    fixture.panga("check input --timeout 2h -- ./check").succeeds();
}

#[test]
fn malformed_messages_are_dropped_without_harm() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE, BEHAVIOUR]);
    let worker = fixture.worker(&format!("--slots 2 {METRICS}"));
    let mut run = fixture.reduce("");
    fixture.wait_at_gate(1);
    let client = RawClient::open(&fixture, PeerId(9), None);
    let start = &codec::seal(PeerId(9), &Message::Goodbye).unwrap()[..=VERSION_BYTE];
    let endless_list = [start, b"\x09\x00\x01\xfd", &[0x7f; 8]].concat();
    let garbage = [Vec::new(), start.into(), endless_list, vec![0xff; 16 << 20]];
    for bytes in &garbage {
        for to in [Address::Workers, Address::Runs] {
            client.send(to, bytes);
        }
    }
    eventually("them to be dropped", || {
        (metric(&worker, "dropped_messages_total") == garbage.len() as u64).then_some(())
    });
    fixture.open_gate();
    run.succeeds();
    fixture.assert_local_result();
}
