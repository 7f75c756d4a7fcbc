//! Runs that the server hosts, from `submit` to `fetch`.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use crate::fixture::{BEHAVIOUR, Fixture, GATE};
use crate::process::eventually;
use crate::server::{GATE_FOR_CANDIDATES, id_from};

#[test]
fn a_submitted_run_needs_nothing_more_from_its_user_and_gives_the_local_result() {
    let fixture = Fixture::new();
    fixture.write("tools/data", "shipped");
    fixture
        .script("check", &[r#"grep -q shipped "$DATA" || exit 1"#, GATE_FOR_CANDIDATES, BEHAVIOUR]);
    let (mut server, _worker) = (fixture.server(""), fixture.worker("--slots 2"));
    let id = fixture.submit("--ship tools --env DATA=tools/data");
    let run = fixture.wait_for_run(&id, "the run", |run| run["state"] == "running");
    assert_eq!((&run["input"], &run["size_before"]), (&"input".into(), &530.into()));

    server.signal(Signal::TERM);
    server.succeeds();
    fs::create_dir(fixture.path("away")).unwrap();
    for name in ["input", "check", "tools"] {
        fs::rename(fixture.path(name), fixture.path("away").join(name)).unwrap();
    }
    let _server = fixture.server("");
    fixture.open_gate();
    assert!(fixture.finish(&id, "out").contains("Reduced 530 bytes to"));
    fixture.write_input(60, 0);
    fixture.assert_local_result();
    assert!(fixture.path("out/report.html").exists());
    assert_eq!(fixture.runs()[0]["exit_code"], 0);
    assert!(fixture.panga("runs").succeeds().contains(&format!("{id}  finished")));
}

#[test]
fn a_submission_that_shows_no_behaviour_fails_as_reduce_would_and_leaves_no_run() {
    let fixture = Fixture::new();
    let (_server, _worker) = (fixture.server(""), fixture.worker("--slots 2"));
    fixture.panga("submit input --exit-code 7 -- ./check").fails_with("fails: exits with code 7");
    fixture.panga("submit input -- true").fails_with("also on the smallest valid input");
    assert!(fixture.runs().is_empty());
    fixture.panga("follow 0123456789ab").fails_with("the server has no run 0123456789ab");
}

#[test]
fn an_interrupted_submit_leaves_no_run() {
    let fixture = Fixture::new();
    let _server = fixture.server("");
    let mut submit = fixture.start(&mut fixture.submit_command(""));
    submit.wait_for("has no workers");
    submit.signal(Signal::INT);
    assert_eq!(submit.wait().code(), Some(130));
    assert!(fixture.runs().is_empty());
    eventually("an empty data folder", || (fixture.files_in("data").len() == 1).then_some(()));
}

#[test]
fn a_pool_has_exactly_one_server() {
    let fixture = Fixture::new();
    fixture.panga("runs").fails_with("no server answers");
    let _server = fixture.server("");
    fixture.start(&mut fixture.server_command("")).fails_with("another server is using it");
    fixture.panga("serve --data other --listen 127.0.0.1:0").fails_with("has a server already");
}

#[test]
fn kills_of_the_server_and_of_a_runs_process_lose_no_run() {
    let fixture = Fixture::new();
    let budget = r#"until [ "$(wc -l < "$NOTES/calls")" -lt "$(cat "$NOTES/budget")" ]; do sleep 0.05; done"#;
    fixture.script("check", &[budget, r#"echo >> "$NOTES/calls""#, BEHAVIOUR]);
    fixture.write("notes/calls", "");
    let allow = |more: usize| {
        let calls = fixture.count("calls").saturating_add(more);
        fixture.write("notes/draft", calls.to_string());
        fs::rename(fixture.path("notes/draft"), fixture.path("notes/budget")).unwrap();
        calls
    };
    allow(6);
    let (mut server, _worker) = (fixture.server(""), fixture.worker("--slots 2"));
    let id = fixture.submit("");
    let mut follow = fixture.panga(&format!("follow {id}"));
    follow.wait_for("Starting from");
    for is_server in [true, false, true] {
        let calls = allow(8);
        eventually("more calls", || (fixture.count("calls") >= calls).then_some(()));
        if is_server {
            server.signal(Signal::KILL);
            server = fixture.server("");
        } else {
            let status =
                fixture.wait_for_status("the run", |it| it["runs"].as_array().unwrap().len() == 1);
            let (_, process) =
                status["runs"][0]["name"].as_str().unwrap().rsplit_once(':').unwrap();
            kill_process(Pid::from_raw(process.parse().unwrap()).unwrap(), Signal::KILL).unwrap();
        }
    }
    allow(100_000);
    assert!(follow.succeeds().contains("Resuming at"));
    fixture.finish(&id, "out");
    fixture.assert_local_result();
}

#[test]
fn a_folder_that_is_fetched_midway_has_plain_files_and_resumes_here_with_its_verdicts() {
    let fixture = Fixture::new();
    fixture.write("other", "one\ntwo\n");
    let when_small =
        format!("[ \"$(wc -l < \"$1\")\" -gt 30 ] || ! {{ {BEHAVIOUR}; }} || {{ {GATE}; }}");
    fixture.script("check", &[&when_small, BEHAVIOUR]);
    let (_server, _worker) = (fixture.server(""), fixture.worker("--slots 2"));
    let id = fixture.submit("other");
    fixture.wait_for_run(&id, "a commit", |run| run["size"].as_u64() < run["size_before"].as_u64());
    let fetch = || fixture.panga(&format!("fetch {id} --out out"));
    for _ in 0..2 {
        assert!(fetch().succeeds().contains("running"));
    }
    assert!(fixture.path("out/input").symlink_metadata().unwrap().is_file());

    fixture.open_gate();
    let resumed =
        fixture.start(fixture.command("resume out").env_remove("PANGA_BROKER")).succeeds();
    assert!(resumed.contains("from the journal") && !resumed.contains("have changed"), "{resumed}");
    fetch().fails_with("never overwritten");
    fixture.finish(&id, "served");
    for name in ["input", "other"] {
        let [here, there] =
            ["out", "served"].map(|it| fs::read(fixture.path(it).join(name)).unwrap());
        assert_eq!(here, there);
    }
}

#[test]
fn the_sas_stage_of_a_submitted_run_has_its_translator_on_the_workers() {
    let fixture = Fixture::new();
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    for (name, source) in
        [("domain.pddl", "pddl/domain.pddl"), ("problem.pddl", "pddl/problem.pddl")]
    {
        fixture.write(name, fs::read(format!("{examples}/{source}")).unwrap());
    }
    let task = include_str!("../cli/stored/version-1/sas/.panga/inputs/lamps.sas");
    fixture.script("translate", &[&format!("cat > output.sas <<'END'\n{task}END")]);
    fixture.script("check-sas", &["grep -q begin_operator output.sas"]);
    let (_server, _worker) = (fixture.server(""), fixture.worker("--slots 2"));
    let run = "domain.pddl problem.pddl --exit-code 0 --translate ./translate \
        --sas-stage '--exit-code 0 -- ./check-sas' -- grep -q :action {domain}";
    fixture.finish(&id_from(fixture.panga(&format!("submit {run}"))), "out");
    let mut local = fixture.command(&format!("reduce --out local {run}"));
    fixture.start(local.env_remove("PANGA_BROKER")).succeeds();
    for name in ["domain.pddl", "sas/output.sas"] {
        let [pool, here] =
            ["out", "local"].map(|it| fs::read(fixture.path(it).join(name)).unwrap());
        assert_eq!(pool, here);
    }
    let resumed =
        fixture.start(fixture.command("resume out").env_remove("PANGA_BROKER")).succeeds();
    assert!(!fixture.path("out/sas-2").exists() && !resumed.contains("have changed"), "{resumed}");
}

#[test]
fn the_server_refuses_runs_past_its_limits_and_deletes_old_results() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE_FOR_CANDIDATES, BEHAVIOUR]);
    let (server, _worker) =
        (fixture.server("--max-runs 1 --max-disk 2M"), fixture.worker("--slots 2"));
    fixture.write("large", vec![1; 3_000_000]);
    fixture.start(&mut fixture.submit_command("--ship large")).fails_with("left of its --max-disk");
    let id = fixture.submit("");
    fixture.start(&mut fixture.submit_command("")).fails_with("its --max-runs of 1");

    fixture.write(&format!("data/runs/{id}/grown"), vec![1; 3_000_000]);
    let mut follow = fixture.panga(&format!("follow {id}"));
    assert_eq!(follow.wait().code(), Some(130));
    assert!(follow.output().contains("more than its --max-disk"));
    drop(server);
    let _server = fixture.server("--keep-for 1s");
    eventually("the deletion", || (fixture.files_in("data").len() == 1).then_some(()));
    assert!(fixture.runs().is_empty());
}
