use std::fs;
use std::process::Command;

use crate::broker;
use crate::fixture::{BEHAVIOUR, Fixture, GATE, METRICS, metric};

#[test]
fn a_pool_gives_the_bytes_of_one_local_job_and_candidates_travel_as_deltas() {
    let fixture = Fixture::new();
    fixture.write_input(200, 200);
    let workers = [(); 2].map(|()| fixture.worker(&format!("--slots 1 {METRICS}")));
    fixture.reduce("--jobs 4").succeeds();
    fixture.assert_local_result();
    let input = fs::metadata(fixture.path("input")).unwrap().len();
    for worker in &workers {
        assert!(metric(worker, r#"jobs_total{outcome="absent"}"#) > 0);
        assert!(metric(worker, "fetched_bytes_total") < 3 * input);
    }
}

#[test]
fn an_input_over_the_message_limit_arrives_whole() {
    let fixture = Fixture::new();
    fixture.write_input(1100, 1000);
    assert!(fs::metadata(fixture.path("input")).unwrap().len() > 16 << 20);
    fs::copy(fixture.path("input"), fixture.path("notes/copy")).unwrap();
    fixture.script("check", &[r#"cmp "$1" "$NOTES/copy""#]);
    let _worker = fixture.worker("--slots 1");
    fixture.panga("check input --writable notes -- ./check").succeeds();
}

#[test]
fn an_empty_pool_is_announced_shows_its_demand_and_is_used_within_the_caps_of_who_joins() {
    let fixture = Fixture::new();
    let mut run = fixture.reduce("");
    run.wait_for("has no workers");
    fixture.wait_for_status("a queued job", |status| status["queue_depth"] == 1);
    let _worker =
        fixture.worker("--max-time 1m --max-memory 500M --max-processes 20 --max-disk 10M");
    run.succeeds();
    fixture.assert_local_result();
}

#[test]
fn a_job_that_can_no_longer_matter_is_stopped() {
    let fixture = Fixture::new();
    // The first successor to arrive has the behaviour, and its siblings would never end.
    fixture.write("input", "line 0\nline 1\nline 2\nline 3\n");
    let is_first = r#"[ "$(wc -l < "$1")" = 3 ] && mkdir "$NOTES/first" 2> /dev/null"#;
    let others_wait = r#"until [ -e "$NOTES/waiting" ]; do sleep 0.1; done"#;
    let first = format!(r#"if {is_first}; then {others_wait}; cp "$1" "$NOTES/first"; fi"#);
    let again = r#"cmp -s "$1" "$NOTES/first/input" && exit 0"#;
    let rest = format!(r#"if [ "$(wc -l < "$1")" = 3 ]; then {GATE}; fi; exit 1"#);
    fixture.script("check", &[&first, again, &rest]);
    let worker = fixture.worker(&format!("--slots 4 {METRICS}"));
    fixture.reduce("--strategy first-choice --race --no-initial-check --timeout 10m").succeeds();
    assert!(metric(&worker, r#"jobs_total{outcome="returned"}"#) > 0);
    assert_eq!(fs::read_to_string(fixture.path("out/input")).unwrap().lines().count(), 3);
}

#[test]
fn a_command_with_ship_works_without_a_pool_too() {
    let fixture = Fixture::new();
    fixture.write("data/needle", "line 7 ");
    fixture.script("check", &[r#"grep -qf "$NEEDLE" "$1" &&"#, BEHAVIOUR]);
    let mut check = fixture.command("check input --ship data --env NEEDLE=data/needle -- ./check");
    fixture.start(check.env("PANGA_BROKER", "")).succeeds();
}

#[test]
fn a_run_moves_between_this_machine_and_a_pool_and_stores_no_password() {
    let fixture = Fixture::new();
    let _worker = fixture.worker("--slots 2");
    let here = |mut command: Command| fixture.start(command.env_remove("PANGA_BROKER")).succeeds();
    let broker = format!("--broker {}", broker::url(fixture.port));
    here(fixture.reduce_command("out", &format!("{broker} --max-evaluations 6")));
    assert!(
        !fs::read_to_string(fixture.path("out/.panga/settings.json")).unwrap().contains("amqp")
    );
    here(fixture.command("resume out --max-evaluations 6"));
    here(fixture.command(&format!("resume out {broker}")));
    let journal = fs::read_to_string(fixture.path("out/.panga/journal")).unwrap();
    assert_eq!(journal.matches(r#"{"start""#).count(), 1, "the verdicts were dropped");
    fixture.assert_local_result();
}

#[test]
fn a_folder_and_what_is_kept_reach_the_workers_even_from_a_shipped_working_folder() {
    let fixture = Fixture::new();
    let _worker = fixture.worker("--slots 2");
    fixture.write("project/work/a/notes", "one\nBUG\n");
    fixture.write("project/work/b/notes", "two\n");
    fixture.write("project/data/needle", "BUG\n");
    fixture.script("project/work/check", &["grep -qf data/needle \"$1\""]);
    let mut run =
        fixture.command("reduce work --keep data --ship . -o ../out -- work/check work/a/notes");
    fixture.start(run.current_dir(fixture.path("project"))).succeeds();
    assert_eq!(fs::read(fixture.path("out/work/a/notes")).unwrap(), b"BUG");
    assert!(fixture.path("out/data/needle").exists() && !fixture.path("out/work/b").exists());
}
