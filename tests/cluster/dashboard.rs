//! The server's pages.

use serde_json::Value;

use crate::browser::Browser;
use crate::fixture::{BEHAVIOUR, Fixture};
use crate::process::eventually;
use crate::server::{GATE_FOR_CANDIDATES, address, id_from, request};

const LOCAL: &str = "Host: localhost";
const TOKEN: &str = "a-token-that-is-long-enough";
const MARKUP: &str = r#"<img src=x onerror="document.title='run'">"#;

#[test]
fn a_browser_follows_a_run_to_its_report_and_shows_users_text_as_text() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE_FOR_CANDIDATES, BEHAVIOUR]);
    let server = fixture.join(fixture.server_command("").env("PANGA_DASHBOARD_TOKEN", TOKEN));
    let url = format!("http://anyone:{TOKEN}@{}/", address(&server));
    let mut browser = Browser::open(&fixture.path("profile"), &url);
    browser.wait_for("main", "There are none");

    let _worker = fixture.worker("--slots 2");
    let id = id_from(fixture.start(fixture.submit_command("").env("USER", MARKUP)));
    for text in [&id, MARKUP, "running", "530 bytes", "2 slots"] {
        browser.wait_for("#runs", text);
    }
    browser.wait_for("#workers", "healthy");
    browser.wait_for(".figures", "2 of 2");
    fixture.open_gate();
    browser.wait_for("#runs", "finished");
    browser.wait_for("#workers", "absent");
    for check in [
        "document.images.length == 0 && document.title.startsWith('Panga')",
        "document.querySelector('svg.size path').getAttribute('d').split('H').length > 4",
        "getComputedStyle(document.querySelector('svg.load .slots')).stroke != 'none'",
        "performance.getEntriesByType('resource').every(it => new URL(it.name).host == location.host)",
    ] {
        assert_eq!(browser.evaluate(check), true, "{check}");
    }
    browser.evaluate("document.querySelector('#runs a').click()");
    browser.wait_for("h1", "Reduction of input");
}

#[test]
fn a_broken_worker_is_shown_with_the_run_that_distrusts_it() {
    let fixture = Fixture::new();
    fixture.write("library", "");
    let needs_library = format!("cat {} || exit 1", fixture.path("library").display());
    // A gate would hold up the checks too, so the run is made longer than the test instead.
    fixture.write_input(2000, 0);
    fixture.script("check", &[&needs_library, "sleep 0.2", r#"[ "$(wc -l < "$1")" = 2000 ]"#]);
    let server = fixture.server("");
    let _workers = [fixture.worker("--slots 1 --readable library"), fixture.worker("--slots 1")];
    let id = fixture.submit("");
    eventually("the worker's row", || {
        let page = request(&server, "GET /", LOCAL);
        let (_, row) = page.split_once(">distrusted<")?;
        row.split("</tr>").next()?.contains(&id).then_some(())
    });
}

#[test]
fn the_dashboard_is_read_only_and_needs_a_token_beyond_loopback() {
    let fixture = Fixture::new();
    fixture.panga("serve --data data --listen 0.0.0.0:0").fails_with("needs a token");
    let status =
        |server: &_, start, headers: &str| request(server, start, headers)[9..12].to_owned();
    let open = fixture.server("");
    assert_eq!(status(&open, "GET /", LOCAL), "200");
    assert_eq!(status(&open, "POST /", LOCAL), "405");
    assert_eq!(status(&open, "GET /", "Host: rebound.example"), "403");
    assert_eq!(status(&open, "GET /reports/../.lock", LOCAL), "404");
    drop(open);

    fixture.write("token", "short");
    fixture.start(&mut fixture.server_command("--token-file token")).fails_with("at least 16");
    fixture.write("token", format!("\u{feff}{TOKEN}\r\n"));
    let closed = fixture.server("--token-file token");
    for page in ["GET /", "GET /live", "GET /metrics", "GET /reports/0123456789ab"] {
        assert_eq!(status(&closed, page, LOCAL), "401");
        assert_eq!(status(&closed, page, &format!("Authorization: Bearer {TOKEN}x")), "401");
    }
    assert_eq!(status(&closed, "GET /metrics", &format!("Authorization: Bearer {TOKEN}")), "200");
    assert_eq!(status(&closed, "GET /health", LOCAL), "200");
}

#[test]
fn the_metrics_have_each_run_and_all_that_the_grafana_dashboard_asks_for() {
    let fixture = Fixture::new();
    fixture.script("check", &[GATE_FOR_CANDIDATES, BEHAVIOUR]);
    let (server, worker) = (fixture.server(""), fixture.worker(crate::fixture::METRICS));
    let id = id_from(fixture.start(fixture.submit_command("").env("USER", "a\"b")));
    let size =
        regex::Regex::new(&format!(r#"panga_run_size\{{run="{id}",owner="a\\"b@.*\}} 530\n"#))
            .unwrap();
    let page = eventually("the run's size", || {
        Some(request(&server, "GET /metrics", LOCAL)).filter(|page| size.is_match(page))
    });
    let pages = page + &crate::fixture::get(&worker, "/metrics");

    let grafana: Value = serde_json::from_str(include_str!("../../deploy/grafana.json")).unwrap();
    let (panels, name) = (grafana["panels"].to_string(), regex::Regex::new(r"panga_\w+").unwrap());
    assert!(name.is_match(&panels));
    for name in name.find_iter(&panels).map(|name| name.as_str()) {
        assert!([' ', '{'].iter().any(|next| pages.contains(&format!("\n{name}{next}"))), "{name}");
    }
}
