//! A headless Chromium with one page, driven through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::process::eventually;

/// It reaches nothing but loopback, and ends when its pipe is closed.
const START: &str = r#"exec chromium --headless --no-sandbox --disable-gpu --no-first-run \
    --disable-background-networking --disable-component-update --no-proxy-server \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir="$HOME" \
    --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    calls: u64,
    session: Option<Value>,
}

impl Browser {
    pub fn open(profile: &Path, url: &str) -> Self {
        let mut command = Command::new("sh");
        command
            .args(["-c", START])
            .env("HOME", profile)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        command.envs(
            ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"].map(|it| (it, "disabled:")),
        );
        let mut child = command.spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, replies, calls: 0, session: None };
        let page = browser.call("Target.createTarget", json!({ "url": url }))["targetId"].take();
        let attach = json!({ "targetId": page, "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser
    }

    /// The value of a JavaScript expression on the page, or null if it fails.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let parameters = json!({ "expression": expression, "returnByValue": true });
        self.call("Runtime.evaluate", parameters)["result"]["value"].take()
    }

    /// Waits until the element that a selector finds shows this text.
    #[track_caller]
    pub fn wait_for(&mut self, selector: &str, text: &str) {
        let [selector, text] = [selector, text].map(Value::from);
        let shows = format!("document.querySelector({selector}).innerText.includes({text})");
        eventually(&shows, || (self.evaluate(&shows) == true).then_some(()));
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{call}\0").unwrap();
        loop {
            let mut text = Vec::new();
            self.replies.read_until(0, &mut text).unwrap();
            assert_eq!(text.pop(), Some(0), "Chromium has ended: run scripts/test");
            let mut reply: Value = serde_json::from_slice(&text).unwrap();
            if reply["id"] == self.calls {
                return reply["result"].take();
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
