use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use crate::fixture::{Fixture, GATE};

#[test]
fn a_job_on_a_worker_is_kept_to_its_own_files_and_processes() {
    let fixture = Fixture::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut worker = fixture.worker("--slots 2");

    fixture.script("other", &[r#"echo "$PWD/input" "$0" > "$NOTES/files""#, GATE]);
    let mut other = fixture.panga("check input --writable notes -- ./other");
    fixture.wait_at_gate(1);
    let others_files = fs::read_to_string(fixture.path("notes/files")).unwrap();

    fs::create_dir(fixture.path("shipment")).unwrap();
    symlink(fixture.path("input"), fixture.path("shipment/way-out")).unwrap();
    let mut attempts = vec![
        r#"cat "$1/way-out""#.to_owned(),
        format!("touch {}; false", fixture.path("outside").display()),
        format!("bash -c ': > /dev/tcp/127.0.0.1/{}'", listener.local_addr().unwrap().port()),
        format!("kill -INT {}", worker.id()),
    ];
    attempts.extend(others_files.split_whitespace().map(|file| format!("cat {file}")));
    let refused = attempts.iter().map(|attempt| format!("if {attempt}; then exit 1; fi\n"));
    let linger = r#"setsid sleep 600 & echo $! > "$NOTES/lingering""#;
    fixture.script("check", &["set -x", &String::from_iter(refused), linger]);
    fixture.panga("check input --writable notes --ship shipment -- ./check shipment").succeeds();

    assert!(!fixture.path("outside").exists());
    let lingering = fs::read_to_string(fixture.path("notes/lingering")).unwrap();
    assert!(!fs::exists(format!("/proc/{}", lingering.trim())).unwrap());
    fixture.open_gate();
    other.succeeds();
    assert!(worker.is_running());
}
