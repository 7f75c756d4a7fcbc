//! A `panga serve` for a test's pool, and what its users type.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::fixture::Fixture;
use crate::process::{Process, eventually};

/// Lets the checks on the original pass, and holds up every candidate that has lost a line.
pub const GATE_FOR_CANDIDATES: &str = r#"
    [ "$(wc -l < "$1")" = 60 ] || [ ! -s "$1" ] || {
        echo >> "$NOTES/waiting"
        until [ -e "$NOTES/go" ]; do sleep 0.1; done
    }"#;

impl Fixture {
    pub fn server_command(&self, options: &str) -> Command {
        self.command(&format!("serve --data data --listen 127.0.0.1:0 {options}"))
    }

    pub fn server(&self, options: &str) -> Process {
        self.join(&mut self.server_command(options))
    }

    /// Submits what [`Fixture::reduce_command`] reduces.
    pub fn submit_command(&self, options: &str) -> Command {
        let usual = "input --generators remove-lines --writable notes --timeout 10m --exit-code 0";
        self.command(&format!("submit {usual} {options} -- ./check"))
    }

    /// Returns the run's id.
    #[track_caller]
    pub fn submit(&self, options: &str) -> String {
        id_from(self.start(&mut self.submit_command(options)))
    }

    pub fn runs(&self) -> Vec<Value> {
        let list: Value = serde_json::from_str(&self.panga("runs --json").succeeds()).unwrap();
        list["runs"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn wait_for_run(&self, id: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || self.runs().into_iter().find(|run| run["id"] == id && holds(run)))
    }

    /// Waits for the run to succeed, fetches it into `out`, and returns what `follow` printed.
    #[track_caller]
    pub fn finish(&self, id: &str, out: &str) -> String {
        let log = self.panga(&format!("follow {id}")).succeeds();
        self.panga(&format!("fetch {id} --out {out}")).succeeds();
        log
    }

    /// Every file and link below one of the fixture's folders.
    pub fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        let found = Command::new("find").arg(self.path(folder)).args(["!", "-type", "d"]).output();
        String::from_utf8(found.unwrap().stdout).unwrap().lines().map(Into::into).collect()
    }
}

/// The last line of a `panga submit` that succeeds.
#[track_caller]
pub fn id_from(mut submit: Process) -> String {
    submit.succeeds().lines().last().unwrap().into()
}

/// Where the server's dashboard is.
pub fn address(server: &Process) -> String {
    let address = regex::Regex::new(r"dashboard at http://(127\.0\.0\.1:\d+)").unwrap();
    address.captures(&server.output()).unwrap()[1].into()
}

/// The whole answer to a request, given its method and path, and its headers.
pub fn request(server: &Process, start: &str, headers: &str) -> String {
    let mut stream = TcpStream::connect(address(server)).unwrap();
    write!(stream, "{start} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}
