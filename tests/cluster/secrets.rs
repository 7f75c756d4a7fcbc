use std::fs;
use std::process::Command;

use crate::broker::{self, PASSWORD, SHARED};
use crate::fixture::{BEHAVIOUR, Fixture, GATE};
use crate::proxy::{Condition, Proxy};

#[test]
fn a_broker_that_cannot_be_used_is_an_error_that_does_not_show_the_password() {
    let fixture = Fixture::new();
    let dead = Proxy::to(fixture.port);
    dead.set(Condition::Cut);
    let good = broker::url(fixture.port);
    for (url, cause) in [
        (good.replace(PASSWORD, &format!("{PASSWORD}-2")), "ACCESS_REFUSED"),
        (format!("{good}/no-such-vhost"), "NOT_ALLOWED"),
        (broker::url(dead.port), "cannot connect to the broker at amqp://127.0.0.1"),
        (good.replace("amqp", "http"), "must look like amqp://"),
        (good.replace(PASSWORD, &format!("1/{PASSWORD}")), "%2F"),
    ] {
        for arguments in ["worker", "status", "check input -- ./check"] {
            let mut process = fixture.start(fixture.command(arguments).env("PANGA_BROKER", &url));
            assert!(!process.fails_with(cause).contains(PASSWORD));
        }
    }
    assert!(!fixture.panga("worker --help").succeeds().contains(PASSWORD));
}

#[test]
fn tls_takes_a_private_authority_and_client_certificates() {
    let fixture = Fixture::new();
    let url = broker::url(SHARED.tls_port()).replace("amqp", "amqps");
    let folder = SHARED.folder.display();
    let authority = format!("--tls-ca '{folder}/ca.pem'");
    let client = format!("--tls-cert '{folder}/client.pem' --tls-key '{folder}/client.key'");
    let both = format!("{authority} {client}");

    let mut without_authorities = fixture.worker_command(&both);
    without_authorities.env("SSL_CERT_DIR", fixture.path("notes"));
    let _worker = fixture.join(without_authorities.env("PANGA_BROKER", &url));
    fixture.start(fixture.reduce_command("out", &both).env("PANGA_BROKER", &url)).succeeds();
    fixture.assert_local_result();

    let status = |options: &str| {
        fixture.start(fixture.command(&format!("status {options}")).env("PANGA_BROKER", &url))
    };
    status(&client).fails_with("UnknownIssuer");
    status(&authority).fails_with("cannot connect");
    status("--tls-ca input").fails_with("--tls-ca holds no certificate");
    fixture.panga(&format!("status {both}")).fails_with("amqps://");
}

#[test]
fn the_password_is_in_no_log_result_or_command_line_and_out_of_a_jobs_reach() {
    let fixture = Fixture::new();
    let url = broker::url(fixture.port);
    fixture.write("secret", format!("\u{feff}{url}\r\n"));
    let mut by_file = fixture.worker_command("--slots 1 --log-level trace --broker-file secret");
    let workers = [
        fixture.join(by_file.env_remove("PANGA_BROKER")),
        fixture.worker(&format!("--slots 1 --log-level trace --broker {url}")),
    ];
    let own = workers.iter().map(|it| format!("/proc/{0}/cmdline /proc/{0}/environ ", it.id()));
    let look = format!(
        r#"{{ env; cat {} {}; }} >> "$NOTES/seen" 2>&1"#,
        String::from_iter(own),
        fixture.path("secret").display()
    );
    fixture.script("check", &[&look, GATE, BEHAVIOUR]);
    let mut run = fixture.reduce(&format!("--broker={url}"));
    fixture.wait_at_gate(1);
    for process in workers.iter().chain([&run]) {
        let line = fs::read_to_string(format!("/proc/{}/cmdline", process.id())).unwrap();
        assert!(line.contains("panga") && !line.contains(PASSWORD), "{line}");
    }
    fixture.open_gate();
    run.succeeds();
    assert!(fixture.count("seen") > 0);
    let mut search = Command::new("grep");
    search.args(["-Rl", PASSWORD]).args(["logs", "notes", "out"].map(|it| fixture.path(it)));
    assert_eq!(fixture.start(&mut search).fails_with(""), "");
}

#[test]
fn a_worker_does_not_start_with_its_secret_where_jobs_can_read() {
    let fixture = Fixture::new();
    fixture.write("notes/secret", broker::url(fixture.port));
    let mut worker = fixture.worker_command("--broker-file notes/secret");
    fixture.start(worker.env_remove("PANGA_BROKER")).fails_with("jobs could read notes/secret");
}

#[test]
fn a_runs_secret_is_not_shipped_with_its_folder() {
    let fixture = Fixture::new();
    fixture.write("project/secret", broker::url(fixture.port));
    fixture.script("project/check", &[r#"[ "$(ls "$(dirname "$0")")" = check ]"#]);
    let _worker = fixture.worker("");
    let mut check =
        fixture.command("check input --broker-file project/secret --ship project -- project/check");
    fixture.start(check.env_remove("PANGA_BROKER")).succeeds();
}
