//! The program that has started this process to do a run for it, as the Python package does.
//!
//! Such a host sets `PANGA_HOST`, and makes standard input a socket. It gets events there as lines
//! of JSON, errors among them, and stops the run by closing its end. This is no public interface.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;

use panga_engine::config::Word;
use panga_engine::output::resume_command;
use panga_engine::{Error, Event, Listener};
use panga_proto::Verdict;
use serde_json::{Value, json};

static HOST: LazyLock<Option<Host>> = LazyLock::new(|| {
    let to_go_on = std::env::var("PANGA_HOST").ok()?;
    let socket = io::stdin().as_fd().try_clone_to_owned().ok()?.into();
    Some(Host { socket, to_go_on })
});

pub struct Host {
    socket: UnixStream,
    /// The variable's value: how the user resumes the run, unless that is `panga resume`.
    to_go_on: String,
}

impl Host {
    pub fn get() -> Option<&'static Self> {
        HOST.as_ref()
    }

    /// Sets `flag` when the host closes its end, or has itself ended.
    pub fn stop_by(&'static self, flag: Arc<AtomicBool>) -> io::Result<()> {
        let wait = move || {
            let _ = io::copy(&mut &self.socket, &mut io::sink());
            flag.store(true, Ordering::Relaxed);
        };
        thread::Builder::new().spawn(wait).map(drop)
    }

    /// A listener that passes events on to `listener`, and some to the host too.
    pub fn beside<L: Listener>(&'static self, listener: L) -> impl Listener {
        Hosted { host: self, listener }
    }

    pub fn tell_of(&self, error: &anyhow::Error) {
        let kind = match error.downcast_ref() {
            Some(Error::NoBehaviour { verdict: Verdict::Failed, .. }) => "no-behaviour",
            Some(Error::NoBehaviour { .. }) => "absent",
            Some(Error::NeverShown(_)) => "never-shown",
            _ => "other",
        };
        let message = format!("{error:#}");
        let message = message.strip_prefix("error: ").unwrap_or(&message).trim_end();
        self.send(json!({"event": "failed", "kind": kind, "message": message}));
    }

    /// A host that no longer listens has stopped the run.
    fn send(&self, event: Value) {
        let _ = (&self.socket).write_all(format!("{event}\n").as_bytes());
    }
}

/// What to tell a user who wants to go on with the run in `folder`.
pub fn way_to_resume(folder: &Path) -> String {
    let own = Host::get().map(|host| host.to_go_on.clone()).filter(|text| !text.is_empty());
    own.unwrap_or_else(|| resume_command(folder))
}

struct Hosted<L> {
    host: &'static Host,
    listener: L,
}

impl<L: Listener> Listener for Hosted<L> {
    fn on_event(&mut self, event: &Event) {
        self.listener.on_event(event);
        self.host.send(match *event {
            Event::FolderOpened(folder) => json!({"event": "opened", "folder": Word::from(folder)}),
            Event::GeneratorFailed { generator, fault } => {
                json!({"event": "generator-failed", "generator": generator, "fault": fault})
            }
            Event::Ended(outcome) if outcome.result.is_some() => json!({
                "event": "ended",
                "folder": outcome.folder.as_ref().map(Word::from),
                "paths": Vec::from_iter(outcome.paths.iter().map(Word::from)),
                "page": outcome.page.as_ref().map(Word::from),
                "report": outcome.report,
            }),
            _ => return,
        });
    }

    fn wants_to_stop(&mut self) -> bool {
        self.listener.wants_to_stop()
    }
}
