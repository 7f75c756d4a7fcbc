//! Badly behaved evaluators, each through the command line, the library and a worker.

use std::fs;
use std::path::Path;
use std::time::Duration;

use panga::formats::text::Text;
use panga::{Command, Environment, Format, Options, Progress, State};
use rustix::process::Signal;

use crate::fixture::Fixture;
use crate::process::eventually;

/// Notes what there will be to clear up.
const TRACE: &str = r#"echo "$PWD" >> "$NOTES/left"; echo "/proc/$$/exe" >> "$NOTES/left""#;

/// Ignores SIGTERM, and starts a daemon and a grandchild that holds the output open.
const LINGER: &str = r#"
    trap '' TERM
    (setsid sleep 600 > /dev/null 2>&1 & echo "/proc/$!/exe" >> "$NOTES/left")
    (sleep 600 & echo "/proc/$!/exe" >> "$NOTES/left")"#;

/// Generous, so that it is not the clock that stops a bad evaluator.
const TIMEOUT: Duration = Duration::from_secs(100);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    CommandLine,
    Library,
    Worker,
}

/// Reduces two lines with `./check`. Returns the result if there is one, and all that was said.
fn reduce(fixture: &Fixture, route: Route) -> (Option<Vec<u8>>, String) {
    fixture.write("input", "hay\nneedle\n");
    if route == Route::Library {
        return search(fixture);
    }
    let _worker = (route == Route::Worker).then(|| fixture.worker("--slots 1"));
    let mut command = fixture.command(&format!(
        "reduce input --generators remove-lines --writable notes --jobs 1 --timeout {} \
         --out {route:?} -- ./check",
        TIMEOUT.as_secs()
    ));
    if route == Route::CommandLine {
        command.env_remove("PANGA_BROKER");
    }
    let mut run = fixture.start(&mut command);
    let result = run.wait().success().then(|| fs::read(fixture.path(&format!("{route:?}/input"))));
    (result.map(Result::unwrap), run.output())
}

fn search(fixture: &Fixture) -> (Option<Vec<u8>>, String) {
    let mut said = String::new();
    let options = Options::new().jobs(1).timeout(TIMEOUT).on_progress(|progress| match progress {
        Progress::Notice(text) => said += text,
        Progress::Ended(tally) if tally.out_of_resources > 0 => said += "ran out of resources",
        _ => {}
    });
    let text: Text = panga::read([fixture.path("input")]).unwrap();
    let by_lines = Text::generators().into_iter().filter(|it| it.about().name == "remove-lines");
    let command = Command::new([fixture.path("check")]).writable(fixture.path("notes"));
    match panga::search(text, by_lines, command, Environment::local(), options) {
        Ok(text) => (Some(text.write().concat()), said),
        Err(error) => (None, error.to_string()),
    }
}

fn is_cleared_up(fixture: &Fixture) -> bool {
    let traces = fs::read_to_string(fixture.path("notes/left")).unwrap_or_default();
    !traces.lines().any(|trace| Path::new(trace).exists())
}

/// Every route gives `result`, says all of `words`, and leaves nothing behind. The library names
/// no options, and `|` stands between wordings.
#[track_caller]
fn assert_ends(fixture: &Fixture, result: Option<&str>, words: &[&str]) {
    for route in [Route::CommandLine, Route::Library, Route::Worker] {
        let (found, said) = reduce(fixture, route);
        assert_eq!(found.as_deref(), result.map(str::as_bytes), "{route:?}: {said}");
        for word in words.iter().filter(|word| route != Route::Library || !word.starts_with('-')) {
            assert!(
                word.split('|').any(|way| said.contains(way)),
                "{route:?} did not say {word:?}: {said}"
            );
        }
        assert!(is_cleared_up(fixture), "{route:?} left something behind");
        assert_eq!(fs::read(fixture.path("input")).unwrap(), b"hay\nneedle\n");
    }
}

fn with_script(parts: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    fixture.script("check", &[&[TRACE], parts].concat());
    fixture
}

#[test]
fn processes_that_linger_delay_no_verdict_and_do_not_survive() {
    assert_ends(&with_script(&[LINGER, r#"grep -q needle "$1""#]), Some("needle\n"), &[]);
}

#[test]
fn nothing_survives_kill_9_of_a_run_or_of_its_worker() {
    for on_pool in [false, true] {
        let fixture = with_script(&[LINGER, r#"echo >> "$NOTES/waiting"; sleep 600"#]);
        let worker = on_pool.then(|| fixture.worker("--slots 1"));
        let mut command = fixture.reduce_command("out", "");
        let run =
            fixture.start(if on_pool { &mut command } else { command.env_remove("PANGA_BROKER") });
        fixture.wait_at_gate(1);
        assert!(!is_cleared_up(&fixture));
        worker.as_ref().unwrap_or(&run).signal(Signal::KILL);
        eventually("the clean-up", || is_cleared_up(&fixture).then_some(()));
    }
}

#[test]
fn the_default_limits_stop_a_candidate_that_runs_away() {
    for (runaway, option) in [
        ("head -c 900M /dev/zero", "--disk"),
        ("head -c 600M /dev/zero > large", "--disk"),
        ("dd if=/dev/zero of=/dev/null bs=900M count=1", "--memory"),
        ("for i in $(seq 400); do sleep 600 & done; wait", "--processes"),
    ] {
        let fixture =
            with_script(&[r#"grep -qx needle "$1" && exit; [ -s "$1" ] || exit 1"#, runaway]);
        assert_ends(&fixture, Some("needle\n"), &["ran out of resources", option]);
    }
}

#[test]
fn wrecking_the_folder_or_printing_noise_touches_no_other_evaluation() {
    let wrecker = r#"
        [ "$(ls -A)" = "$1" ] || exit 1
        printf '\377\376\0\033' | tee /dev/stderr
        cat
        grep -q needle "$1"; verdict=$?
        echo needle > "$1"; cp "$1" copy; rm "$1"
        mkdir -p locked/in; chmod 0 locked; chmod 500 .
        (ulimit -c unlimited; sh -c 'kill -SEGV $$')
        exit $verdict"#;
    assert_ends(&with_script(&[wrecker]), Some("needle\n"), &[]);
}

#[test]
fn a_script_that_cannot_start_is_named_with_its_remedy() {
    let fixture = Fixture::new();
    for (script, words) in [
        ("#!/bin/sh\r\ntrue\r\n", ["CRLF", "dos2unix"]),
        ("true\n", ["no #! line", "#!/bin/sh"]),
        ("#!/no/such/shell\n", ["/no/such/shell", "install it"]),
    ] {
        fixture.write("check", script);
        assert_ends(&fixture, None, &words);
    }
    fs::remove_file(fixture.path("check")).unwrap();
    assert_ends(&fixture, None, &["check", "not found|No such file"]);
    fixture.write("check", "#!/bin/sh\n");
    assert_ends(&fixture, None, &["not executable", "chmod +x"]);
}

#[test]
fn tripping_over_the_sandbox_is_named_with_its_remedy() {
    let fixture = with_script(&[r#"python3 -Sc 'import socket; socket.socket()'"#]);
    assert_ends(&fixture, None, &["Permission denied", "The sandbox", "--network"]);
}

#[test]
fn a_silently_denied_write_stops_the_run_and_is_named() {
    let cache = tempfile::tempdir_in("/var/tmp").unwrap();
    let folder = cache.path().display();
    let script = format!(
        r#"[ $(wc -l < "$1") = 2 ] || cp "$1" {folder}/entry 2>/dev/null || exit 33
           grep -q needle "$1" && exit 42; exit 33"#
    );
    assert_ends(&with_script(&[&script]), None, &[&format!("--writable {folder}")]);
}

#[test]
fn a_run_ends_and_says_so_if_all_is_accepted_or_most_fails() {
    assert_ends(&with_script(&["exit 42"]), Some(""), &["accepts too much"]);
    let fragile = with_script(&[r#"[ $(wc -l < "$1") = 2 ] && exit 42"#]);
    assert_ends(&fragile, Some("hay\nneedle\n"), &["failed on most candidates"]);
}
