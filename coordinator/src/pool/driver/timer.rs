//! What the driver does as time passes: it ends leases, divides the pool, announces the run, and
//! tells the user what the run is waiting for.

use std::time::Instant;

use panga_broker::Health;
use panga_broker::transfer::UploadProgress;
use panga_proto::message::{Message, Report};
use panga_proto::names::Address;
use panga_proto::timing::{HEARTBEAT, LEASE_TIME};

use super::{Driver, View};
use crate::Event;
use crate::pool::membership::Member;
use crate::pool::waiting::Blocker;

impl Driver {
    pub(super) fn tick(&mut self) {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_tick, now);
        let was_blocked =
            std::mem::replace(&mut self.health, self.client.health()) == Health::Blocked;
        let is_connected = self.health == Health::Connected;
        if is_connected {
            // A long pause means that the process was stopped, or the machine slept.
            if was_blocked || elapsed > LEASE_TIME / 2 {
                self.catch_up(now);
            } else {
                self.share.account(self.scheduler.running(), self.scheduler.wanted(), elapsed);
            }
            self.membership.expire(now);
            self.scheduler.expire(&self.membership, now);
        }
        self.drop_unwanted_downloads();
        self.refresh_view(now);

        let backlog = self.scheduler.backlog(&self.membership, now);
        self.backlog.send_replace(backlog as u32);
        let is_heartbeat = is_connected && now >= self.next_heartbeat;
        if self.share.update_demand(self.scheduler.placed(), backlog, is_heartbeat) {
            self.announce(Address::Runs);
        }
        if is_heartbeat {
            self.next_heartbeat = now + HEARTBEAT;
            self.announce(Address::Workers);
        }

        self.report_upload();
        if let Some(notice) = self.waiting.observe(self.blocker(backlog), now) {
            self.emit(Event::Notice(notice));
        }
    }

    /// Finds out what happened while this run was not listening.
    pub(super) fn catch_up(&mut self, now: Instant) {
        self.scheduler.excuse(now);
        self.membership.excuse(now);
        self.client.send(Address::Workers, &Message::Discover);
        self.announce(Address::Runs);
    }

    pub(super) fn refresh_view(&mut self, now: Instant) {
        // A worker stays on the list for the moment that it needs to download a new base.
        let (manifest, since) = &self.manifest;
        let files =
            if now < *since + HEARTBEAT { manifest.version.min(1) } else { manifest.version };
        let is_usable = |member: &&Member| {
            member.files >= files
                && !member.is_refusing()
                && self.limits.is_none_or(|limits| member.caps.admits(&limits))
        };
        let slots = self.membership.workers().filter(is_usable).map(Member::shared_slots).sum();
        self.share.divide(slots, self.membership.other_demands());
        let workers = self.membership.active().filter(is_usable).map(Member::worker).collect();
        let (window, caps) = (self.share.window(), self.membership.caps());
        if self.view.send_replace(View { window, caps, workers }).window != window {
            self.emit(Event::WindowChanged);
        }
    }

    fn drop_unwanted_downloads(&mut self) {
        let unwanted = self.downloading.iter().filter(|(it, _)| !self.scheduler.is_current(**it));
        for (attempt, worker) in Vec::from_iter(unwanted.map(|(it, (worker, _))| (*it, *worker))) {
            self.downloaded(worker, attempt, Report::Returned);
        }
    }

    fn report_upload(&mut self) {
        let progress = self.client.transfers().upload_progress();
        let last = std::mem::replace(&mut self.upload, progress);
        // An upload that has ended since the last tick is reported as complete.
        let ended = last.map(|last| UploadProgress { sent: last.total, ..last });
        if let Some(UploadProgress { sent, total }) =
            progress.or(ended).filter(|it| Some(*it) != last)
        {
            self.emit(Event::Uploading { sent, total });
        }
    }

    fn blocker(&self, backlog: usize) -> Option<Blocker> {
        let is_empty = self.membership.active().next().is_none();
        match self.health {
            Health::Disconnected => Some(Blocker::NoBroker),
            Health::Blocked => Some(Blocker::BrokerAlarm),
            Health::Connected if self.scheduler.running() > 0 => None,
            _ if is_empty && self.membership.has_excluded_workers() => Some(Blocker::AllExcluded),
            _ if is_empty => Some(Blocker::NoWorkers),
            _ if self.scheduler.wanted() == 0 || self.upload.is_some() => None,
            _ if backlog == 0 && self.view.borrow().workers.is_empty() => Some(Blocker::Downloads),
            _ => Some(Blocker::NoFreeSlot),
        }
    }
}
