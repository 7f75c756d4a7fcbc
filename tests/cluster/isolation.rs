//! A submission runs nothing on the server, and reads none of its files or variables.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use bytes::Bytes;
use panga_broker::{Broker, Tls};
use panga_engine::config::RunConfig;
use panga_engine::{Event, Submission};
use panga_proto::codec;
use panga_server::{Remote, RunId, RunState};
use serde_json::{Value, json};

use crate::broker;
use crate::fixture::{BEHAVIOUR, Fixture};
use crate::server::{GATE_FOR_CANDIDATES, id_from};

/// Submits `input` as a program could that skips the checks of `panga submit`, and returns the error.
fn submit_changed(fixture: &Fixture, change: impl FnOnce(&mut Value)) -> String {
    let broker =
        Broker::new(&broker::url(fixture.port), Tls::default(), fixture.pool.parse().unwrap());
    let mut remote = Remote::connect(broker.unwrap(), |_| {}).unwrap();
    let config = RunConfig::from_flags([fixture.path("input").into(), "--".into(), "true".into()]);
    let mut submission =
        Submission::pack(&config.unwrap(), remote.store(), &mut |_: &Event| {}).unwrap();
    let first = submission.files[0].read(0, u64::MAX).unwrap();
    let (description, inputs): (String, Vec<Vec<Bytes>>) = codec::decode(&first).unwrap();
    let mut description = serde_json::from_str(&description).unwrap();
    change(&mut description);
    let first = codec::encode(&(description.to_string(), inputs)).unwrap();
    submission.files[0] = remote.store().keep_in_memory(first.into());

    let id = RunId::random();
    remote.submit(id, &submission).unwrap();
    let run = remote.follow(id, |_| false).unwrap();
    assert_eq!(run.state, RunState::Failed);
    run.error.unwrap()
}

#[test]
fn plug_ins_are_refused_by_submit_and_by_the_server() {
    let fixture = Fixture::new();
    let _server = fixture.server("");
    let plugin = format!("touch {}", fixture.path("ran").display());
    let reason = "a submission runs nothing there";
    fixture
        .start(&mut fixture.submit_command(&format!("--generator-command '{plugin}'")))
        .fails_with(reason);
    let error = submit_changed(&fixture, |run| {
        run["config"]["generators"]["plugins"]["generator-command"] = json!([plugin]);
    });
    assert!(error.contains(reason) && !fixture.path("ran").exists(), "{error}");
}

#[test]
fn a_name_that_leads_out_of_the_output_folder_is_refused() {
    let fixture = Fixture::new();
    let _server = fixture.server("");
    for name in [fixture.path("escaped").to_str().unwrap(), "../../../../escaped"] {
        let error = submit_changed(&fixture, |run| {
            run["first_stage"]["input"]["inputs"][0]["name"] = name.into()
        });
        assert!(
            error.contains("lies outside the input") && !fixture.path("escaped").exists(),
            "{error}"
        );
    }
}

#[test]
fn variables_are_the_users_are_kept_private_and_go_when_the_run_ends() {
    let fixture = Fixture::new();
    let has_values = r#"[ "$PASSED/$GIVEN" = from-the-user/hunter2 ] || exit 1"#;
    fixture.script("check", &[has_values, GATE_FOR_CANDIDATES, BEHAVIOUR]);
    let mut server = fixture.server_command("");
    let server =
        fixture.join(server.env("PASSED", "from-the-server").env("OWN", "from-the-server"));
    let _worker = fixture.worker("--slots 2");
    fixture.start(&mut fixture.submit_command("--env OWN")).fails_with("no such variable is set");
    let mut submit = fixture.submit_command("--env PASSED --env GIVEN=hunter2");
    let id = id_from(fixture.start(submit.env("PASSED", "from-the-user")));

    // The script has the values too, and is shipped.
    let holders = |folder| {
        let has_secret = |text: &str| {
            ["hunter2", "from-the-", broker::PASSWORD].iter().any(|it| text.contains(it))
        };
        let holds =
            |file: &_| fs::read(file).is_ok_and(|it| has_secret(&String::from_utf8_lossy(&it)));
        Vec::from_iter(fixture.files_in(folder).into_iter().filter(holds))
    };
    let modes =
        holders("data").into_iter().map(|file| file.metadata().unwrap().permissions().mode());
    assert_eq!(Vec::from_iter(modes.map(|mode| mode & 0o777)), [0o600; 2]);
    fixture.open_gate();
    let log = fixture.finish(&id, "out") + &server.output();
    assert!(holders("data").is_empty() && holders("out").is_empty() && !log.contains("hunter2"));
}

#[test]
fn a_link_in_a_submitted_folder_comes_back_as_a_link() {
    let fixture = Fixture::new();
    fixture.write("private/file", "of the server");
    fixture.write("work/input", "one\ntwo\nthree\n");
    for name in ["private", "private/file"] {
        symlink(fixture.path(name), fixture.path("work").join(name.replace('/', "-"))).unwrap();
    }
    fixture.script(
        "check",
        &["[ -L work/private ] && [ -L work/private-file ] && grep -q two work/input"],
    );
    let (_server, _worker) = (fixture.server(""), fixture.worker("--slots 2"));
    fixture.finish(&id_from(fixture.panga("submit work --exit-code 0 -- ./check")), "out");
    assert_eq!(fs::read_link(fixture.path("out/work/private")).unwrap(), fixture.path("private"));
    assert!(fs::read(fixture.path("out/work/input")).unwrap().starts_with(b"two"));
    let plain = fixture.files_in("out").into_iter().filter(|file| !file.is_symlink());
    assert!(plain.map(|file| fs::read(file).unwrap()).all(|text| text != b"of the server"));
}
