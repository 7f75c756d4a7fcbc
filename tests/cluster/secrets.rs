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

#[test]
fn a_client_certificate_can_stand_in_for_the_password() {
    let (fixture, folder) = (Fixture::new(), SHARED.folder.display());
    let url = format!("amqps://127.0.0.1:{}?auth_mechanism=external", SHARED.tls_port());
    let files = format!("'{folder}/ca.pem' --tls-cert '{folder}/client.pem' --tls-key");
    let mut status = fixture.command(&format!("status --tls-ca {files} '{folder}/client.key'"));
    fixture.start(status.env("PANGA_BROKER", url)).succeeds();
}

const UNUSUAL_CERTIFICATES: &str = "
    key='-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test-broker'
    name='-addext subjectAltName=IP:127.0.0.1'
    openssl req -x509 $key $name -keyout authority.key -out authority.pem
    openssl req -x509 $key $name -addext basicConstraints=CA:FALSE -keyout good.key -out good.pem
    openssl req -x509 $key -addext basicConstraints=CA:FALSE -keyout nameless.key -out nameless.pem
    openssl req -new $key -keyout old.key -out old.csr
    openssl x509 -req -in old.csr -CA authority.pem -CAkey authority.key -out old.pem
    openssl x509 -text -in old.pem | grep -q 'Version: 1' ||
        openssl req -x509v1 $key -CA authority.pem -CAkey authority.key -keyout old.key -out old.pem";

#[test]
fn a_certificate_that_cannot_be_used_is_explained() {
    let fixture = Fixture::new();
    let mut making = Command::new("sh");
    fixture
        .start(making.args(["-ec", UNUSUAL_CERTIFICATES]).current_dir(fixture.path("")))
        .succeeds();
    let old_client = "--tls-ca good.pem --tls-cert old.pem --tls-key old.key";
    for (server, options, cause) in [
        ("authority", "--tls-ca authority.pem", "self-signed and marked as an authority"),
        ("good", "", "self-signed or from an unknown authority"),
        ("good", "--tls-ca authority.pem", "not signed by the authority of that name"),
        ("nameless", "--tls-ca nameless.pem", "not among the subjectAltName"),
        ("old", "--tls-ca authority.pem", "the broker's certificate is of X.509 version 1"),
        ("good", old_client, "--tls-cert is of X.509 version 1"),
    ] {
        let mut serving = Command::new("openssl");
        serving.args(["s_server", "-www", "-accept", "127.0.0.1:0"]).current_dir(fixture.path(""));
        serving.args(["-cert", &format!("{server}.pem"), "-key", &format!("{server}.key")]);
        let mut server = fixture.start(&mut serving);
        server.wait_for("ACCEPT 127.0.0.1:");
        let url = server.output().lines().last().unwrap().replace("ACCEPT ", "amqps://");
        let mut status = fixture.command(&format!("status {options}"));
        fixture.start(status.env("PANGA_BROKER", url)).fails_with(cause);
    }
}

#[test]
fn a_pool_with_a_dot_in_its_name_works_and_is_not_part_of_the_pool_before_the_dot() {
    let mut fixture = Fixture::new();
    let user = fixture.pool.clone();
    let pattern = format!("'^panga[.]{user}[.]'");
    SHARED.control(&format!("add_user {user} {PASSWORD}"));
    SHARED.control(&format!("set_permissions {user} {pattern} {pattern} {pattern}"));
    let restricted = format!("--broker {}", broker::url(fixture.port).replace("panga", &user));
    fixture.panga(&format!("status {restricted}")).succeeds();
    fixture.pool += ".lovelace";
    fixture.panga(&format!("status {restricted}")).fails_with("ACCESS_REFUSED");
    let _worker = fixture.worker("");
    fixture.panga("check input -- ./check").succeeds();
}
