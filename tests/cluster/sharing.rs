use rustix::process::Signal;
use serde_json::Value;

use crate::fixture::{Fixture, GATE};
use crate::process::Process;

fn running(status: &Value, run: &Process) -> Option<u64> {
    let is_own = |it: &&Value| it["name"].as_str().unwrap().ends_with(&format!(":{}", run.id()));
    status["runs"].as_array()?.iter().find(is_own)?["running"].as_u64()
}

#[test]
fn the_window_follows_the_slots_with_a_backlog_unless_jobs_limits_it() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE]);
    let _first = fixture.worker("--slots 4");
    let limited = fixture.endless_run("--jobs 3", "./check");
    fixture.wait_at_gate(3);
    let _second = fixture.worker("--slots 4");
    let status = fixture.wait_for_status("both workers", |status| status["slots"] == 8);
    assert_eq!([&status["slots_in_use"], &status["queue_depth"]], [3, 0]);
    limited.signal(Signal::INT);

    let _run = fixture.endless_run("", "./check");
    fixture.wait_for_status("8 in use", |it| it["slots_in_use"] == 8 && it["queue_depth"] == 2);
    let _third = fixture.worker("--slots 8");
    fixture.wait_for_status("16 in use", |it| it["slots_in_use"] == 16 && it["queue_depth"] == 3);
}

#[test]
fn a_run_of_short_jobs_gets_its_share_beside_a_greedy_one_and_all_when_that_ends() {
    const SAMPLES: u64 = 10;
    let fixture = Fixture::new();
    let _worker = fixture.worker("--slots 8");
    let greedy = fixture.endless_run("--jobs 1000", "sh -c 'sleep 3'");
    fixture.wait_for_status("a full pool", |status| running(status, &greedy) == Some(8));
    let modest = fixture.endless_run("", "sh -c 'sleep 0.5'");
    fixture.wait_for_status("the second run", |status| running(status, &modest) > Some(0));

    let both = |it: &Value| running(it, &greedy).and(running(it, &modest)).is_some();
    let samples: Vec<_> =
        (0..SAMPLES).map(|_| fixture.wait_for_status("both runs", both)).collect();
    for run in [&greedy, &modest] {
        let used: u64 = samples.iter().filter_map(|status| running(status, run)).sum();
        assert!(used >= 2 * SAMPLES, "{used} slots in {SAMPLES} samples");
    }
    greedy.signal(Signal::INT);
    fixture.wait_for_status("all slots", |status| running(status, &modest) == Some(8));
}
