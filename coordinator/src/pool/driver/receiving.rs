//! What the driver does with each message of the pool.

use std::time::Instant;

use panga_broker::ClientEvent;
use panga_broker::transfer::DownloadError;
use panga_proto::blob::Blob;
use panga_proto::message::{Attempt, Envelope, Message, Report};
use panga_proto::names::{Address, PeerId};
use panga_proto::{Refusal, codec};

use super::Driver;
use crate::Event;

/// A pool of a thousand workers may refuse in as many wordings.
const MAX_REFUSAL_NOTICES: usize = 5;

impl Driver {
    pub(super) fn handle(&mut self, event: ClientEvent) {
        let now = Instant::now();
        match event {
            ClientEvent::Connected => self.catch_up(now),
            ClientEvent::Disconnected(error) => tracing::debug!(%error, "lost the broker"),
            ClientEvent::Rejected(error) => {
                self.emit(Event::Notice(format!("The broker refuses; still trying: {error}")));
            }
            ClientEvent::Received(Envelope::Message { sender, message }) => {
                self.receive(sender, message, now);
            }
            ClientEvent::Received(Envelope::OtherVersion { sender, version, subject: Some(_) }) => {
                self.membership.incompatible_worker(sender, version, now);
                if let Some((_, refusal)) = self.membership.incompatibility() {
                    self.tell_of_refusal(sender, &refusal);
                }
            }
            ClientEvent::Received(Envelope::OtherVersion { .. }) => {}
            ClientEvent::Malformed(error) => tracing::debug!(%error, "dropped a message"),
        }
    }

    fn receive(&mut self, sender: PeerId, message: Message, now: Instant) {
        match message {
            Message::Running(attempts) => {
                for attempt in attempts {
                    self.scheduler.renew(sender, attempt, &self.membership, now);
                }
            }
            Message::Finished { attempt, report, repeats } => {
                if repeats && !matches!(report, Report::Stored(_)) {
                    self.confirm(sender, attempt);
                }
                self.finished(sender, attempt, report, now);
            }
            Message::Worker(presence) => {
                let state = |driver: &Self| {
                    driver.membership.get(sender).map(|it| (it.files, it.is_draining))
                };
                let before = state(self);
                self.scheduler.alive(sender);
                if self.membership.worker_announced(sender, presence, now) {
                    // It can start on the files before the next heartbeat.
                    self.announce(Address::Peer(sender));
                }
                self.is_view_stale |= state(self) != before;
            }
            Message::Run(presence) if sender != self.client.id() => {
                let is_new = self.membership.run_announced(sender, &presence, now);
                if is_new {
                    self.announce(Address::Peer(sender));
                }
            }
            Message::Discover => self.announce(Address::Peer(sender)),
            Message::Stop { by } => {
                self.handle.stop(by);
                self.announce(Address::Peer(sender));
            }
            Message::Goodbye => {
                self.scheduler.left(sender);
                self.membership.left(sender);
                self.is_view_stale = true;
            }
            _ => {}
        }
    }

    fn finished(&mut self, worker: PeerId, attempt: Attempt, report: Report, now: Instant) {
        match report {
            Report::Evaluated(evaluation) => {
                self.membership.evaluated(worker);
                self.scheduler.evaluated(self.membership.worker(worker), attempt, *evaluation);
            }
            Report::Stored(blob) if self.scheduler.is_wanted(attempt.sequence) => {
                self.scheduler.renew(worker, attempt, &self.membership, now);
                self.download(worker, attempt, blob);
            }
            Report::Stored(_) => self.downloaded(worker, attempt, Report::Returned),
            Report::Refused(refusal) => {
                self.membership.refused(worker, now);
                self.is_view_stale = true;
                self.tell_of_refusal(worker, &refusal);
                self.scheduler.refused(worker, attempt, &refusal, &self.membership, now);
            }
            Report::Returned => drop(self.scheduler.release(attempt)),
        }
    }

    /// If no other worker is left to try, the run ends with this refusal, and needs no notice.
    fn tell_of_refusal(&mut self, worker: PeerId, refusal: &Refusal) {
        if self.membership.active().any(|member| !member.is_refusing())
            && self.refusals_told.len() < MAX_REFUSAL_NOTICES
            && self.refusals_told.insert(refusal.cause.clone())
        {
            let name = self.membership.worker(worker).name;
            self.emit(Event::Notice(format!(
                "Worker {name} refused a job; trying others: {refusal}"
            )));
        }
    }

    /// Starts to download an evaluation, unless that is under way.
    fn download(&mut self, worker: PeerId, attempt: Attempt, blob: Blob) {
        let client = self.client.clone();
        let downloading = async move {
            let evaluation = match client.transfers().download_bytes(worker, blob).await {
                Ok(bytes) => codec::decode_blob(&bytes).map_err(|error| error.to_string()),
                Err(DownloadError::Withdrawn(_)) => return (worker, attempt, Report::Returned),
                Err(error) => Err(error.to_string()),
            };
            let refused = |error| {
                Report::Refused(Refusal { cause: format!("its output did not arrive: {error}") })
            };
            (worker, attempt, evaluation.map_or_else(refused, Report::Evaluated))
        };
        self.downloading
            .entry(attempt)
            .or_insert_with(|| (worker, self.downloads.spawn(downloading)));
    }

    /// The download of an evaluation has ended, or is no longer wanted.
    pub(super) fn downloaded(&mut self, worker: PeerId, attempt: Attempt, report: Report) {
        if let Some((_, download)) = self.downloading.remove(&attempt) {
            download.abort();
        }
        self.confirm(worker, attempt);
        self.finished(worker, attempt, report, Instant::now());
    }

    /// Lets a worker stop repeating its report.
    fn confirm(&self, worker: PeerId, attempt: Attempt) {
        self.client.send(Address::Peer(worker), &Message::Cancel(vec![attempt]));
    }
}
