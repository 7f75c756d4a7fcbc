use std::fs;

use panga_proto::Sequence;
use panga_proto::codec;
use panga_proto::message::{Letter, Message, Report, Ticket};
use panga_proto::names::{Address, PeerId};

use crate::fixture::{BEHAVIOUR, Fixture, GATE, METRICS, metric};
use crate::process::eventually;
use crate::tap::Tap;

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
    for attempt in 1..=3 {
        fixture.wait_at_gate(attempt);
        drop(worker);
        worker = fixture.worker("--slots 1");
    }
    run.fails_with("3 workers in turn vanished");
    assert!(fs::read_to_string(fixture.path("out/input")).unwrap().contains("line 7 "));
    assert_eq!(fixture.count("waiting"), 3);
}

#[test]
fn a_worker_refuses_a_job_of_another_protocol_version() {
    let fixture = Fixture::new();
    let _worker = fixture.worker("");
    let mut tap = Tap::open(&fixture, PeerId(9));
    tap.send(Address::Jobs, b"panga\x63\x09\x01\x05\x00 in words of the future");
    let Letter::Read { message, .. } = codec::open(&tap.receive()).unwrap() else { panic!() };
    let Message::Finished { ticket, report: Report::Refused(refusal), .. } = message else {
        panic!("{message:?}")
    };
    assert_eq!(ticket, Ticket { sequence: Sequence(5), issue: 0 });
    assert!(refusal.cause.contains("version 99"));
}

#[test]
fn a_run_names_the_protocol_version_of_a_worker_that_it_cannot_understand() {
    let fixture = Fixture::new();
    let tap = Tap::open(&fixture, PeerId(9));
    let mut run = fixture.panga("check input -- ./check");
    eventually("the run to give up", || {
        if let Some(job) = tap.take_job()
            && let Ok(Letter::Read { sender, message: Message::Job(ticket, _) }) = codec::open(&job)
        {
            let reply = Message::Finished { ticket, report: Report::Returned, repeats: false };
            let mut reply = codec::seal(PeerId(9), &reply).unwrap();
            reply[VERSION_BYTE] = 99;
            tap.send(Address::Peer(sender), &reply);
        }
        (!run.is_running()).then_some(())
    });
    run.fails_with("version 99");
}

#[test]
fn malformed_messages_are_dropped_without_harm() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE, BEHAVIOUR]);
    let worker = fixture.worker(&format!("--slots 2 {METRICS}"));
    let mut run = fixture.reduce("");
    fixture.wait_at_gate(1);
    let tap = Tap::open(&fixture, PeerId(9));
    let start = &codec::seal(PeerId(9), &Message::Farewell).unwrap()[..=VERSION_BYTE];
    let endless_list = [start, b"\x09\x00\x01\xfd", &[0x7f; 8]].concat();
    let garbage = [Vec::new(), start.into(), endless_list, vec![0xff; 16 << 20]];
    for bytes in &garbage {
        for to in [Address::Jobs, Address::Workers, Address::Runs] {
            tap.send(to, bytes);
        }
    }
    eventually("them to be dropped", || {
        (metric(&worker, "dropped_messages_total") == 2 * garbage.len() as u64).then_some(())
    });
    fixture.open_gate();
    run.succeeds();
    fixture.assert_local_result();
}
