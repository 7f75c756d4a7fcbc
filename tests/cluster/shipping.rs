use std::fs;
use std::os::unix::fs::symlink;

use crate::fixture::{Fixture, GATE, METRICS, metric, tool};

#[test]
fn shipments_keep_their_layout_run_bits_and_links_and_are_fetched_once() {
    const LARGE: u64 = 20 << 20;
    let fixture = Fixture::new();
    fixture.write("planner/large", vec![7; LARGE as usize]);
    fixture.script("planner/bin/search", &["echo solved"]);
    symlink(fixture.path("planner/bin/search"), fixture.path("planner/link")).unwrap();
    let checks = format!(
        r#"set -ex
        if cat {original}/large > /dev/null; then exit 1; fi
        [ "$($(dirname "$0")/../planner/link)" = solved ]
        [ "$("${{1#--planner=}}/bin/search")" = solved ] && [ "$(search)" = solved ]
        [ "$(wc -c < "$HERE/large")" = {LARGE} ] && [ ! -x "$HERE/large" ]
        if echo more >> "$HERE/large"; then exit 1; fi"#,
        original = fixture.path("planner").display()
    );
    let worker = fixture.worker(METRICS);
    for edition in ["# first", "# second"] {
        fixture.script("scripts/check", &[edition, &checks]);
        let mut check = fixture.panga(
            "check input --ship planner --env HERE=planner --env PATH=planner/bin:/usr/bin:/bin \
             -- scripts/check --planner=./planner",
        );
        check.succeeds();
    }
    assert!((LARGE..LARGE + 50_000).contains(&metric(&worker, "fetched_bytes_total")));
}

#[test]
fn a_job_whose_shipment_is_deleted_under_it_has_no_verdict_and_runs_again() {
    let fixture = Fixture::new();
    fixture.write("planner/data", "");
    fixture.script("check", &[GATE, r#"[ -e "$1/data" ]"#]);
    let _worker = fixture.worker("--slots 1 --cache cache");
    let mut check = fixture.panga("check input --ship planner --writable notes -- ./check planner");
    fixture.wait_at_gate(1);
    fs::remove_dir_all(fixture.path("cache")).unwrap();
    fixture.open_gate();
    check.succeeds();
    assert_eq!(fixture.count("waiting"), 2);
}

#[test]
fn the_cache_keeps_within_its_size_and_goes_with_its_worker() {
    let fixture = Fixture::new();
    let mut worker = fixture.worker(&format!("--cache cache --cache-size 3M {METRICS}"));
    for edition in 0..4 {
        fixture.write("data", vec![edition; 1_000_000]);
        fixture.panga("check input --ship data -- ./check").succeeds();
        assert!((2_000_000..=3_000_000).contains(&metric(&worker, "cache_bytes")));
    }
    fixture.write("data", vec![0; 2_000_000]);
    fixture.panga("check input --ship data -- ./check").fails_with("--cache-size");
    worker.signal(rustix::process::Signal::TERM);
    worker.succeeds();
    assert_eq!(fs::read_dir(fixture.path("cache")).unwrap().count(), 0);
}

const DOMAIN: &str = "(define (domain lamps) (:predicates (lit ?lamp))
  (:action light :parameters (?lamp) :precondition (and) :effect (lit ?lamp))
  (:action dim :parameters (?lamp) :precondition (lit ?lamp) :effect (not (lit ?lamp))))";
const PROBLEM: &str =
    "(define (problem hall) (:domain lamps) (:objects left) (:init) (:goal (lit left)))";
const MACHETLI_EVALUATOR: &str = r#"
import os, subprocess, sys
from machetli import pddl

def evaluate(domain, problem):
    driver = os.path.join(os.environ["DOWNWARD_REPO"], "fast-downward.py")
    command = [sys.executable, driver, domain, problem, "--search", "astar(blind())"]
    return "Plan length: 1 step" in subprocess.run(command, capture_output=True, text=True).stdout

pddl.run_evaluator(evaluate)
"#;

#[test]
fn a_machetli_evaluator_runs_with_its_planner_and_its_packages_shipped() {
    let fixture = Fixture::new();
    fixture.write("domain.pddl", DOMAIN);
    fixture.write("problem.pddl", PROBLEM);
    fixture.write("evaluator.py", MACHETLI_EVALUATOR);
    symlink(tool("fd-22.12/up_fast_downward/downward"), fixture.path("downward")).unwrap();
    let python = fs::read_dir(tool("venv/lib")).unwrap().next().unwrap().unwrap().path();
    fs::create_dir(fixture.path("packages")).unwrap();
    symlink(python.join("site-packages/machetli"), fixture.path("packages/machetli")).unwrap();

    let _worker = fixture.worker("--slots 2");
    let mut run = fixture.panga(
        "reduce domain.pddl problem.pddl --generators remove-actions --out out \
         --ship downward --env DOWNWARD_REPO=downward --ship packages --ship packages/machetli \
         --env PYTHONPATH=packages -- python3 evaluator.py",
    );
    run.succeeds();
    let domain = fs::read_to_string(fixture.path("out/domain.pddl")).unwrap();
    assert!(domain.contains("light") && !domain.contains("dim"), "{domain}");
}

#[test]
fn a_shipped_script_gets_each_candidates_instance_size() {
    let fixture = Fixture::new();
    fixture.write("graph", "e 9 20\n");
    fixture.write("schema", "instance.e = ['node', 'node']");
    fixture.script("check", &[r#"[ -s "$1" ] && [ "$2" -ge 5 ]"#]);
    let _worker = fixture.worker("--slots 1");
    let options = "graph --schema schema --instance-size 20 --out out";
    fixture
        .panga(&format!("reduce {options} -- ./check {{instance}} {{instance-size}}"))
        .succeeds();
    assert_eq!(fs::read_to_string(fixture.path("out/graph.size")).unwrap(), "5\n");
}

#[test]
fn every_command_of_several_is_shipped_filled_in_and_judged_on_the_worker() {
    let fixture = Fixture::new();
    let _worker = fixture.worker("");
    fixture.write("data/needle", "line 7 \n");
    fixture.script("count", &[r#"grep -c . "$1" > count"#]);
    fixture.script("others", &[r#"grep -cvf "$1" "$2" > count"#]);
    let options = r"--generators remove-lines --out out --ship data --value 'n@count=\d+'";
    let commands = "./count --reference ./others data/needle {}";
    let arguments = format!("reduce input {options} --compare 'n > reference.n' -- {commands}");
    fixture.panga(&arguments).succeeds();
    assert_eq!(std::fs::read_to_string(fixture.path("out/input")).unwrap(), "line 7 \n");
}

#[test]
fn the_folder_of_a_failed_evaluation_comes_back_from_the_worker() {
    let fixture = Fixture::new();
    let _worker = fixture.worker("");
    fixture.write_input(2, 0);
    fixture.script("check", &[r#"grep -c . "$1" > count; grep -qx 2 count && exit 42"#]);
    let options = "--generators remove-lines --out out --keep-failed=1";
    fixture.panga(&format!("reduce input {options} -- ./check")).succeeds();
    assert!(fixture.path("out/failed/1/count").exists() && !fixture.path("out/failed/2").exists());
}
