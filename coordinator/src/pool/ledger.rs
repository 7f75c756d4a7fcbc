//! Where each job of a run is, and what to do when one is lost or refused.
//! Pure state: the time is passed in, and what has to be sent comes out as [`Effect`]s.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use panga_proto::message::{Report, Ticket};
use panga_proto::names::{Address, PeerId};
use panga_proto::timing::{BEAT, QUEUE_LIFE, SILENCE};
use panga_proto::{Refusal, Sequence};

use super::roster::Roster;
use crate::{Event, Worker};

/// A job is given up when this many workers have vanished while they held it.
const ATTEMPTS: usize = 3;
/// A refusal has to last this long to be believed: a disk may be full for a moment only.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(3);
/// If so many refuse, those of a large pool that have not served the run are not asked.
const REFUSAL_QUORUM: usize = 16;
const REFUSAL_PAUSE: Duration = Duration::from_millis(100);
/// A waiting job is replaced just before the broker drops it, so that the backlog stays visible.
const OVERLAP: Duration = Duration::from_millis(200);

/// Something to send.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Publish(Ticket),
    Forget(Address, Ticket),
    Tell(Event),
}

/// The jobs of one run.
#[derive(Default)]
pub(super) struct Ledger {
    /// Those that the search still wants.
    jobs: BTreeMap<Sequence, Wanted>,
    unsent: BTreeSet<Sequence>,
    /// What is with the broker or on a worker. A cancelled job stays here until it has stopped.
    out: BTreeMap<Ticket, Lease>,
    effects: Vec<Effect>,
}

#[derive(Default)]
struct Wanted {
    issues: u32,
    current: Option<Ticket>,
    lost_on: BTreeSet<PeerId>,
    refused_by: BTreeSet<PeerId>,
    refusals: u64,
    first_refusal: Option<Instant>,
    not_before: Option<Instant>,
}

struct Lease {
    /// `None` while the job is in the queue.
    holder: Option<PeerId>,
    until: Instant,
    /// Whether an outage or a drain would explain its loss.
    excused: bool,
}

impl Ledger {
    pub fn start(&mut self, sequence: Sequence) {
        self.jobs.insert(sequence, Wanted::default());
        self.unsent.insert(sequence);
    }

    pub fn cancel(&mut self, sequence: Sequence) {
        self.end(sequence, Event::Cancelled(sequence));
    }

    /// Publishes the oldest unsent jobs, until `allowance` are out.
    pub fn send(&mut self, allowance: usize, now: Instant) {
        while self.out.len() < allowance
            && let Some(sequence) = self.unsent.iter().copied().find(|it| self.may_go(*it, now))
            && let Some(job) = self.jobs.get_mut(&sequence)
        {
            let ticket = Ticket { sequence, issue: job.issues };
            (job.issues, job.current) = (job.issues + 1, Some(ticket));
            self.unsent.remove(&sequence);
            let until = now + QUEUE_LIFE - OVERLAP;
            self.out.insert(ticket, Lease { holder: None, until, excused: true });
            self.effects.push(Effect::Publish(ticket));
        }
    }

    /// Last attempts go one at a time, so that a job that kills its worker takes no other with it.
    fn may_go(&self, sequence: Sequence, now: Instant) -> bool {
        let on_last_attempt = |job: &Wanted| job.lost_on.len() + 1 >= ATTEMPTS;
        let job = &self.jobs[&sequence];
        let mut sent = self.jobs.values().filter(|job| job.current.is_some());
        job.not_before.is_none_or(|time| time <= now)
            && !(on_last_attempt(job) && sent.any(on_last_attempt))
    }

    /// A worker has taken this ticket, or still has it.
    pub fn holding(&mut self, worker: PeerId, ticket: Ticket, roster: &Roster, now: Instant) {
        // A sending that was taken for lost is further on than the one that replaced it.
        if !self.out.contains_key(&ticket)
            && let Some(job) = self.jobs.get_mut(&ticket.sequence)
            && job.current.is_none_or(|it| ticket < it || self.out[&it].holder.is_none())
        {
            self.unsent.remove(&ticket.sequence);
            let replaced = job.current.replace(ticket);
            self.stop(replaced);
        }
        if !self.is_current(ticket) {
            self.effects.push(Effect::Forget(Address::Peer(worker), ticket));
        }
        let excused = roster.is_draining(worker);
        self.out.insert(ticket, Lease { holder: Some(worker), until: now + SILENCE, excused });
    }

    /// A worker is done with this ticket. The verdict of any issue of a job will do.
    pub fn finished(
        &mut self,
        worker: PeerId,
        ticket: Ticket,
        report: Report,
        roster: &Roster,
        now: Instant,
    ) {
        let sequence = ticket.sequence;
        match report {
            Report::Evaluated(evaluation) => {
                self.release(ticket);
                let worker = Worker { id: worker, name: roster.name(worker) };
                self.end(sequence, Event::Evaluated(sequence, worker, *evaluation));
            }
            Report::Refused(refusal) => {
                if self.release(ticket) {
                    self.refused(worker, sequence, &refusal, roster, now);
                }
            }
            Report::Returned => drop(self.release(ticket)),
            Report::Orphaned => self.lose(ticket),
        }
    }

    /// A worker is alive, so no job killed it: its link was cut, or a reply went missing.
    pub fn alive(&mut self, worker: PeerId) {
        for job in self.jobs.values_mut() {
            job.lost_on.remove(&worker);
        }
    }

    /// A worker has said farewell.
    pub fn left(&mut self, worker: PeerId) {
        self.alive(worker);
        for ticket in self.tickets(|lease| lease.holder == Some(worker)) {
            self.release(ticket);
        }
    }

    /// This run has been cut off. The queue may be gone, and no loss can be blamed on a job.
    pub fn excuse(&mut self, now: Instant) {
        self.jobs.values_mut().for_each(|job| job.lost_on.clear());
        for ticket in self.tickets(|lease| lease.holder.is_none()) {
            self.stop(Some(ticket));
            self.release(ticket);
        }
        for lease in self.out.values_mut() {
            (lease.until, lease.excused) = (now + BEAT + BEAT / 2, true);
        }
    }

    pub fn expire(&mut self, now: Instant) {
        for ticket in self.tickets(|lease| lease.until <= now) {
            self.lose(ticket);
        }
    }

    pub fn wanted(&self) -> usize {
        self.jobs.len()
    }

    pub fn running(&self) -> usize {
        self.out.values().filter(|lease| lease.holder.is_some()).count()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    fn tickets(&self, chosen: impl Fn(&Lease) -> bool) -> Vec<Ticket> {
        self.out.iter().filter(|(_, lease)| chosen(lease)).map(|(ticket, _)| *ticket).collect()
    }

    fn is_current(&self, ticket: Ticket) -> bool {
        self.jobs.get(&ticket.sequence).is_some_and(|job| job.current == Some(ticket))
    }

    /// The ticket is out no longer. Returns whether its job now has to be sent again.
    fn release(&mut self, ticket: Ticket) -> bool {
        self.out.remove(&ticket);
        let job = self.jobs.get_mut(&ticket.sequence);
        job.and_then(|job| job.current.take_if(|current| *current == ticket)).is_some()
            && self.unsent.insert(ticket.sequence)
    }

    fn lose(&mut self, ticket: Ticket) {
        let sequence = ticket.sequence;
        let victim = self.out.get(&ticket).filter(|it| !it.excused).and_then(|it| it.holder);
        if self.release(ticket)
            && let Some(job) = self.jobs.get_mut(&sequence)
        {
            job.lost_on.extend(victim);
            if job.lost_on.len() >= ATTEMPTS {
                let cause = format!(
                    "{ATTEMPTS} workers in turn vanished while they evaluated it; if it takes \
                     more memory than their machines have, lower --memory"
                );
                self.end(sequence, Event::GaveUp(sequence, Refusal { cause }));
            }
        }
    }

    fn refused(
        &mut self,
        worker: PeerId,
        sequence: Sequence,
        refusal: &Refusal,
        roster: &Roster,
        now: Instant,
    ) {
        let Some(job) = self.jobs.get_mut(&sequence) else { return };
        job.refused_by.insert(worker);
        job.refusals += 1;
        // Free slots take turns, so once past all that refuse, the job has to wait for another.
        job.not_before = (job.refusals > roster.refusing_slots()).then(|| now + REFUSAL_PAUSE);
        let lasting = now >= *job.first_refusal.get_or_insert(now) + REFUSAL_PATIENCE;
        let has_refused = |worker| job.refused_by.contains(&worker);
        let unanimous = roster.servers().all(has_refused)
            && (job.refused_by.len() >= REFUSAL_QUORUM || roster.takers().all(has_refused));
        if lasting && unanimous {
            let cause = format!("worker {} refused it: {refusal}", roster.name(worker));
            self.end(sequence, Event::GaveUp(sequence, Refusal { cause }));
        }
    }

    fn end(&mut self, sequence: Sequence, event: Event) {
        if let Some(job) = self.jobs.remove(&sequence) {
            self.unsent.remove(&sequence);
            self.stop(job.current);
            self.effects.push(Effect::Tell(event));
        }
    }

    /// Any worker may be the one to take a ticket from the queue, so then all are told.
    fn stop(&mut self, ticket: Option<Ticket>) {
        if let Some((ticket, lease)) = ticket.and_then(|ticket| self.out.get_key_value(&ticket)) {
            let to = lease.holder.map_or(Address::Workers, Address::Peer);
            self.effects.push(Effect::Forget(to, *ticket));
        }
    }
}

#[cfg(test)]
mod tests;
