//! `status`, `cancel` and `drain`, from another machine than the one that they act on.

use crate::fixture::{BEHAVIOUR, Fixture, GATE};
use crate::server::GATE_FOR_CANDIDATES;

#[test]
fn status_describes_a_run_on_a_laptop_and_cancel_stops_it_with_its_result() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE_FOR_CANDIDATES, BEHAVIOUR]);
    let _worker = fixture.worker("--slots 2");
    let mut run =
        fixture.start(fixture.reduce_command("out", "--timeout 10m").env("USER", "owner"));
    fixture.wait_at_gate(1);
    let listed =
        fixture.wait_for_status("the run", |it| it["runs"][0]["size"] == 530)["runs"][0].take();
    assert!(listed["owner"].as_str().unwrap().starts_with("owner@"));
    assert!(listed["input"] == "input" && listed["age_seconds"].is_u64());

    fixture.panga("cancel nothing").fails_with("has no run nothing");
    let mut cancel = fixture.command(&format!("cancel {}", listed["id"].as_str().unwrap()));
    fixture.start(cancel.env("USER", "operator")).succeeds();
    assert_eq!(run.wait().code(), Some(130));
    assert!(run.output().contains("Cancelled by operator@"));
    fixture.open_gate();
    fixture.panga("resume out").succeeds();
    fixture.assert_local_result();
}

#[test]
fn a_cancelled_submission_keeps_its_result_until_it_is_deleted() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE_FOR_CANDIDATES, BEHAVIOUR]);
    let (server, _worker) = (fixture.server(""), fixture.worker("--slots 2"));
    let id = fixture.submit("");
    fixture.wait_for_status("the run under its id", |it| it["runs"][0]["id"] == id);
    fixture.panga(&format!("cancel {id}")).succeeds();
    drop(server);
    let _server = fixture.server("");
    assert_eq!(fixture.runs()[0]["state"], "cancelled");
    assert_eq!(fixture.panga(&format!("follow {id}")).wait().code(), Some(130));
    fixture.panga(&format!("fetch {id} --out out")).succeeds();
    assert!(fixture.path("out/input").exists() && fixture.path("out/report.json").exists());
    fixture.panga(&format!("cancel --delete {id}")).succeeds();
    fixture.panga(&format!("fetch {id} --out again")).fails_with("has no run");
    assert!(!fixture.path("again").exists());
}

#[test]
fn drain_lets_one_worker_finish_its_job_and_leave() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE]);
    let mut worker = fixture.worker("--slots 1");
    let mut check = fixture.panga("check input --writable notes -- ./check");
    fixture.wait_at_gate(1);
    let name =
        fixture.wait_for_status("the worker", |it| it["slots"] == 1)["workers"][0]["name"].take();
    let mut other = fixture.worker("--slots 1");
    fixture.panga("drain nobody").fails_with("has no worker nobody");
    fixture.panga(&format!("drain {name}")).succeeds();
    assert!(worker.is_running());
    fixture.open_gate();
    check.succeeds();
    assert!(worker.succeeds().contains("told it to drain"));
    assert!(other.is_running() && fixture.count("waiting") == 1);
}
