//! Answers users' requests.

use std::io;
use std::sync::Arc;

use panga_broker::Client;
use panga_proto::names::PeerId;

use super::Runs;
use super::snapshots::Snapshots;
use super::uploads::Uploads;
use crate::protocol::{Reply, Request};
use crate::{RunId, RunRecord, data, log, short_duration};

/// These two keep a list of runs within one message.
const MOST_LISTED: usize = 5000;
const LISTED_ERROR_BYTES: usize = 300;

pub(crate) struct Requests {
    runs: Arc<Runs>,
    uploads: Uploads,
    snapshots: Snapshots,
}

impl Requests {
    pub fn new(runs: Arc<Runs>, client: Client) -> Self {
        let snapshots = Snapshots::new(runs.clone(), client.transfers().store().clone());
        Self { uploads: Uploads::new(runs.clone(), client), snapshots, runs }
    }

    pub fn answer(&mut self, sender: PeerId, request: Request) -> Reply {
        self.try_answer(sender, request).unwrap_or_else(|error| Reply::Refused(error.to_string()))
    }

    fn try_answer(&mut self, sender: PeerId, request: Request) -> io::Result<Reply> {
        Ok(match request {
            Request::Ping => Reply::Done,
            Request::Submit(offer) => self.uploads.receive(sender, offer)?,
            Request::List => Reply::Runs(self.runs.list(MOST_LISTED).iter().map(listed).collect()),
            Request::Follow { id, from } => {
                // The record is taken first, so that the log of a run that has ended is whole.
                let run = self.find(id)?.without_curve().into();
                let (lines, next) = log::read(&self.runs.data.run(id).join(data::LOG), from)?;
                Reply::Log { run, lines, next }
            }
            Request::Fetch { id } => self.snapshots.offer(sender, self.find(id)?.id),
            Request::Cancel { id, by, delete } => {
                // A run that is being deleted is hidden, and a repeated request must not fail.
                if !self.uploads.abandon(id) && !self.runs.has(id) {
                    return Err(self.unknown(id));
                }
                self.runs.stop(id, format!("{} cancelled it", label(&by)), delete)?;
                Reply::Done
            }
        })
    }

    /// Forgets the transfers of users who have stopped asking for them.
    pub fn expire(&mut self) {
        self.uploads.expire();
        self.snapshots.expire();
    }

    /// The sender has left the pool.
    pub fn forget(&mut self, sender: PeerId) {
        self.snapshots.forget(sender);
    }

    fn find(&self, id: RunId) -> io::Result<RunRecord> {
        self.runs.get(id).ok_or_else(|| self.unknown(id))
    }

    fn unknown(&self, id: RunId) -> io::Error {
        let kept = short_duration(self.runs.limits.keep_for);
        io::Error::other(format!(
            "the server has no run {id}. `panga runs` lists its runs, each until {kept} after its end."
        ))
    }
}

/// A user's text, cut to the length of a cell in a list.
pub(super) fn label(text: &str) -> String {
    text[..text.floor_char_boundary(200)].into()
}

fn listed(record: &RunRecord) -> RunRecord {
    let first_line = |error: &String| {
        let line = error.lines().next().unwrap_or_default();
        line[..line.floor_char_boundary(LISTED_ERROR_BYTES)].to_owned()
    };
    RunRecord { error: record.error.as_ref().map(first_line), ..record.without_curve() }
}
