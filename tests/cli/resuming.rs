//! Runs that are stopped or killed, and go on.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::workdir::{Workdir, assert_mentions};

const NEEDS: &str = r#"grep -qx 7 "$1" && grep -qx 23 "$1" && grep -qx 31 "$1""#;
const REDUCE: &str = "reduce in.txt --out out --generators remove-lines --writable log";

/// `check` adds a line to `log/calls` for each call.
fn dir() -> Workdir {
    let dir = Workdir::with_lines(40);
    fs::create_dir(dir.path("log")).unwrap();
    checking(&dir, NEEDS);
    dir
}

fn checking(dir: &Workdir, test: &str) {
    dir.script(
        "check",
        &format!("cksum < \"$1\" >> '{}'\n{test}", dir.path("log/calls").display()),
    );
}

fn stopped_run() -> Workdir {
    let dir = dir();
    dir.panga(&format!("{REDUCE} --jobs 1 --max-evaluations 9 -- ./check")).unwrap();
    dir
}

fn commits(dir: &Workdir, folder: &str) -> Vec<String> {
    let report = dir.report(folder);
    let message = |commit: &serde_json::Value| commit["message"].as_str().unwrap().into();
    report["commits"].as_array().unwrap().iter().map(message).collect()
}

/// Starts Panga as a shell would, in a process group of its own.
fn spawn(dir: &Workdir, arguments: &str) -> Child {
    let mut command = dir.command(arguments);
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn().unwrap()
}

fn wait_until(has_happened: impl Fn() -> bool) {
    for _ in 0..60_000 {
        if has_happened() {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("it never happened");
}

#[test]
fn twenty_runs_killed_at_random_moments_resume_to_the_same_bytes() {
    let dir = Workdir::with_example();
    let reduce = |out: &str| format!("reduce problem.pddl --out {out} -j2 -- ./planner.sh");
    let result =
        |out: &str| ["domain", "problem"].map(|name| dir.read(&format!("{out}/{name}.pddl")));
    let journal = |out: &str| dir.path(&format!("{out}/.panga/journal"));
    let length = |out: &str| journal(out).metadata().map_or(0, |journal| journal.len());
    dir.panga(&reduce("whole")).unwrap();

    let mut random = ChaCha8Rng::seed_from_u64(20);
    for run in 0..20 {
        let (out, moment) = (&format!("out{run}"), random.random_range(1..length("whole")));
        let child = std::cell::RefCell::new(spawn(&dir, &reduce(out)));
        wait_until(|| length(out) >= moment || child.borrow_mut().try_wait().unwrap().is_some());
        std::thread::sleep(Duration::from_micros(random.random_range(0..3000)));
        child.borrow_mut().kill().unwrap();
        child.borrow_mut().wait().unwrap();
        if run % 2 == 1 {
            let torn = length(out).saturating_sub(random.random_range(1..600));
            fs::File::options().write(true).open(journal(out)).unwrap().set_len(torn).unwrap();
        }
        dir.panga(&format!("resume {out} --jobs {}", run % 3 + 1)).unwrap();
        assert_eq!(result(out), result("whole"), "run {run}");
        assert_eq!(dir.report(out)["absent"], dir.report("whole")["absent"], "run {run}");
        assert!(!dir.path(&format!("{out}/domain.pddl")).is_symlink());
    }
}

#[test]
fn a_resumed_run_repeats_no_evaluation_and_prints_no_old_commit() {
    let whole = dir();
    whole.panga(&format!("{REDUCE} --jobs 1 -- ./check")).unwrap();
    let dir = stopped_run();
    let (report, earlier) = (dir.report("out"), commits(&dir, "out").len());
    assert_eq!((&report["complete"], &report["evaluations"]), (&false.into(), &9.into()));
    assert!(earlier > 0);

    fs::remove_file(dir.path("in.txt")).unwrap();
    let printed = dir.panga("resume out").unwrap();
    assert!(printed.starts_with("Keeping this behaviour: the command exits with code 0."));
    assert_eq!(dir.read("out/in.txt"), "7\n23\n31\n");
    assert_eq!(commits(&dir, "out"), commits(&whole, "out"));
    let printed_commits = printed.lines().filter(|line| line.starts_with(' ')).count();
    assert_eq!(earlier + printed_commits, commits(&whole, "out").len());
    assert_eq!(dir.report("out")["generators"], whole.report("out")["generators"]);
    // The one more is the check of the result so far.
    let calls = |dir: &Workdir| dir.read("log/calls").lines().count() as u64;
    let checks = |report: serde_json::Value| report["checks"].as_u64().unwrap();
    let (so_far, own_checks) = (calls(&dir), checks(report) + checks(dir.report("out")));
    assert_eq!(so_far - own_checks, calls(&whole) - checks(whole.report("out")) + 1);
    dir.panga("resume out").unwrap();
    assert_eq!(calls(&dir), so_far + 1);
}

#[test]
fn the_result_never_gets_worse_while_lost_verdicts_are_made_up() {
    let dir = stopped_run();
    let (best, journal) = (dir.read("out/in.txt"), dir.read("out/.panga/journal"));
    let start: String = journal.split_inclusive('\n').take(3).collect();
    fs::write(dir.path("out/.panga/journal"), start).unwrap();
    for _ in 0..5 {
        dir.panga("resume out --max-evaluations 1").unwrap();
        assert_eq!(dir.read("out/in.txt"), best);
    }
    dir.panga("resume out").unwrap();
    assert_eq!(dir.read("out/in.txt"), "7\n23\n31\n");
}

#[test]
fn ctrl_c_and_max_time_say_how_to_go_on_and_a_folder_in_use_is_refused() {
    let dir = dir();
    let hold = dir.path("hold");
    checking(
        &dir,
        &format!(
            "while [ -e '{}' ] && ! grep -qx 40 \"$1\"; do sleep 0.05; done\n{NEEDS}",
            hold.display()
        ),
    );
    fs::write(&hold, "").unwrap();
    let mut child = spawn(&dir, &format!("{REDUCE} --exit-code 0 --timeout 10m -- ./check"));
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.starts_with("Starting from")).unwrap();
    assert_mentions(&dir.panga("resume out").unwrap_err(), &["another run of Panga is using out"]);

    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    let how_to_go_on = ["Best result so far: out/in.txt", "To go on: panga resume out"];
    assert_mentions(&lines.collect::<String>(), &how_to_go_on);
    assert_eq!(child.wait().unwrap().code(), Some(130));

    let printed = dir.panga("resume out --max-time 0.3").unwrap();
    assert_mentions(&printed, &how_to_go_on);
    assert_mentions(&printed, &["--max-time"]);
    fs::remove_file(hold).unwrap();
    dir.panga("resume out").unwrap();
    assert_eq!(dir.read("out/in.txt"), "7\n23\n31\n");
}

#[test]
fn a_hang_up_stops_a_run_unless_that_is_under_nohup() {
    for (start, code) in [("env", 130), ("nohup", 0)] {
        let dir = dir();
        let hold = dir.path("hold");
        let wait = format!("while [ -e '{}' ]; do sleep 0.05; done", hold.display());
        checking(&dir, &format!("grep -qx 1 \"$1\" || {wait}\n{NEEDS}"));
        fs::write(&hold, "").unwrap();
        let arguments = format!("{REDUCE} --exit-code 0 --timeout 10m -- ./check");
        let mut command = Command::new(start);
        command
            .arg(env!("CARGO_BIN_EXE_panga"))
            .args(arguments.split(' '))
            .env_remove("PANGA_BROKER");
        command.current_dir(dir.path(".")).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.process_group(0).spawn().unwrap();
        wait_until(|| dir.path("out/in.txt").exists() && dir.read("log/calls").lines().count() > 1);
        kill_process_group(Pid::from_child(&child), Signal::HUP).unwrap();
        if code == 0 {
            fs::remove_file(&hold).unwrap();
        }
        assert_eq!(child.wait().unwrap().code(), Some(code), "{start}");
        assert_eq!(dir.report("out")["complete"], code == 0);
    }
}

#[test]
fn a_run_that_leaves_its_pool_does_not_keep_the_pools_number_of_jobs() {
    let dir = dir();
    dir.panga(&format!("{REDUCE} --jobs 200 --max-evaluations 1 -- ./check")).unwrap();
    let settings = || dir.read("out/.panga/settings.json");
    let on_pool = settings().replace(r#""used_pool": false"#, r#""used_pool": true"#);
    assert_mentions(&on_pool, &[r#""jobs": 200"#]);
    fs::write(dir.path("out/.panga/settings.json"), on_pool).unwrap();
    assert_mentions(&dir.panga("resume out").unwrap(), &["goes on here"]);
    assert!(!settings().contains("jobs"));
}

#[test]
fn ctrl_c_stops_a_run_that_is_too_busy_to_notice() {
    let dir = dir();
    // Panga's first line blocks, as the pipe is full and nobody reads it.
    let (_reader, mut full) = std::io::pipe().unwrap();
    fcntl_setfl(&full, OFlags::NONBLOCK).unwrap();
    while full.write(&[0; 4096]).is_ok() {}
    fcntl_setfl(&full, OFlags::empty()).unwrap();
    let mut command = dir.command(&format!("{REDUCE} -- ./check"));
    let child = command.stdout(full).stderr(Stdio::piped()).process_group(0).spawn().unwrap();
    let journal = dir.path("out/.panga/journal");
    wait_until(|| fs::read_to_string(&journal).is_ok_and(|it| it.contains("start")));
    kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["To go on: panga resume out"]);
    dir.panga("resume out").unwrap();
    assert_eq!(dir.read("out/in.txt"), "7\n23\n31\n");
}

#[test]
fn a_changed_script_searches_on_from_the_result_without_the_old_verdicts() {
    let dir = dir();
    dir.panga(&format!("{REDUCE} -- ./check")).unwrap();
    let earlier = commits(&dir, "out");
    checking(&dir, r#"grep -qx 23 "$1""#);
    assert_mentions(&dir.panga("resume out").unwrap(), &["have changed"]);
    assert_eq!(dir.read("out/in.txt"), "23\n");
    assert!(commits(&dir, "out").starts_with(&earlier));
    assert_eq!(dir.report("out")["generators"][0]["gain"], 108);
    assert!(!dir.panga("resume out").unwrap().contains("changed"));
}

#[test]
fn a_result_that_no_longer_holds_gives_way_to_an_earlier_state_or_stays() {
    let dir = dir();
    dir.panga(&format!("{REDUCE} -- ./check")).unwrap();
    checking(&dir, "exit 1");
    assert_mentions(&dir.panga("resume out").unwrap_err(), &["left as it was"]);
    assert_eq!(dir.read("out/in.txt"), "7\n23\n31\n");
    assert_eq!(dir.report("out")["complete"], true);

    checking(&dir, r#"grep -qx 8 "$1""#);
    assert_mentions(&dir.panga("resume out").unwrap(), &["Going back to the latest state"]);
    assert_eq!(dir.read("out/in.txt"), "8\n");
    assert_eq!(dir.read("out/.panga/unconfirmed/in.txt"), "7\n23\n31\n");
}

#[test]
fn a_result_that_the_user_has_made_smaller_is_kept() {
    let dir = Workdir::with_lines(40);
    dir.script("check", &format!("{NEEDS} || grep -q x \"$1\""));
    dir.panga("reduce in.txt --out out --generators remove-lines -- ./check").unwrap();
    fs::write(dir.path("out/in.txt"), "x\ny\n").unwrap();
    dir.panga("resume out").unwrap();
    assert_eq!(dir.read("out/in.txt"), "x\n");
}

#[test]
fn values_of_variables_are_never_stored_and_are_asked_for() {
    let dir = dir();
    checking(&dir, &format!("[ \"$TOKEN$OTHER\" = hunter2hunter3 ] && {NEEDS}"));
    let variables = "--env TOKEN=hunter2 --env=OTHER=hunter3";
    dir.panga(&format!("{REDUCE} {variables} --broker '' --max-evaluations 5 -- ./check")).unwrap();
    let printed = dir.panga("resume out --env TOKEN=hunter2").unwrap_err();
    assert_mentions(&printed, &["OTHER=VALUE"]);
    assert!(!dir.panga(&format!("resume out {variables}")).unwrap().contains("changed"));
    for file in [".panga/settings.json", ".panga/journal", "report.json", "report.html"] {
        let stored = dir.read(&format!("out/{file}"));
        assert!(!stored.contains("hunter") && !stored.contains("--broker"), "{stored}");
    }
}

#[test]
fn a_run_is_resumed_from_any_folder() {
    let dir = stopped_run();
    let resumed = dir.command("resume ../out").current_dir(dir.path("log")).output().unwrap();
    assert!(resumed.status.success() && resumed.stderr.is_empty(), "{resumed:?}");
    assert_eq!(dir.read("out/in.txt"), "7\n23\n31\n");
}

#[test]
fn a_folder_without_a_run_or_with_a_changed_copy_of_the_input_is_named() {
    let dir = stopped_run();
    assert_mentions(&dir.panga("resume log").unwrap_err(), &["log holds no run to resume"]);
    assert_mentions(
        &dir.panga(&format!("{REDUCE} -- ./check")).unwrap_err(),
        &["panga resume out"],
    );
    fs::write(dir.path("out/.panga/inputs/in.txt"), "7\n").unwrap();
    assert_mentions(&dir.panga("resume out").unwrap_err(), &["copy of the input", "has changed"]);
}

#[test]
fn line_records_are_resumed_from_a_copy_of_the_folder_without_links_or_schema() {
    let schema = include_str!("../../examples/graph/schema.toml");
    let dir = Workdir::with(&[("graph", "e 1 2\ne 2 3\ne 3 4\ne 4 5\n"), ("schema.toml", schema)]);
    let reduce = "reduce graph --schema schema.toml --instance-size 30 --out out -j1";
    let command = "sh -c 'test {instance-size} -ge 17 && test -s {instance}'";
    dir.panga(&format!("{reduce} --max-evaluations 4 -- {command}")).unwrap();
    let copied =
        Command::new("cp").args(["-RL", "out", "copy"]).current_dir(dir.path(".")).status();
    assert!(copied.unwrap().success());
    fs::remove_file(dir.path("schema.toml")).unwrap();
    assert_mentions(&dir.panga("resume copy").unwrap(), &["4 evaluations from the journal"]);
    assert_eq!([dir.read("copy/graph"), dir.read("copy/graph.size")], ["e 1 2\n", "17\n"]);
}
