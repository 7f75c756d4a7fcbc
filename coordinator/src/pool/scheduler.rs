//! Sends each job of a run to a worker, and again when it is lost or refused.
//! Pure state: the time is passed in, and what has to be sent comes out as [`Effect`]s.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use panga_proto::message::Attempt;
use panga_proto::names::PeerId;
use panga_proto::timing::{HEARTBEAT, LEASE_TIME};
use panga_proto::{Evaluation, Refusal, Sequence};

use super::membership::Membership;
use super::placement::{FreeSlots, Needs};
use crate::Event;

mod failures;

use self::failures::Failures;

/// Something to send.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Send { to: PeerId, attempt: Attempt, may_wait: bool },
    Cancel(PeerId, Attempt),
    Emit(Event),
}

/// The jobs of one run.
#[derive(Default)]
pub(super) struct Scheduler {
    /// Those that the search still wants.
    jobs: BTreeMap<Sequence, Entry>,
    unsent: BTreeSet<Sequence>,
    /// What is on a worker or on its way there. A cancelled job stays here until it has stopped.
    leases: BTreeMap<Attempt, Lease>,
    /// When each worker was last given a job.
    last_job: BTreeMap<PeerId, Instant>,
    effects: Vec<Effect>,
}

struct Entry {
    needs: Needs,
    /// The only worker that may run it, if the search named one.
    pinned_to: Option<PeerId>,
    attempts: u32,
    current: Option<Attempt>,
    failures: Failures,
}

struct Lease {
    worker: PeerId,
    /// Whether the worker has said that it took the job.
    is_running: bool,
    until: Instant,
    /// Whether something other than the job would explain its loss, such as an outage or a drain.
    is_excused: bool,
}

impl Scheduler {
    pub fn start(&mut self, sequence: Sequence, needs: Needs, pinned_to: Option<PeerId>) {
        let failures = Failures::default();
        self.jobs
            .insert(sequence, Entry { needs, pinned_to, attempts: 0, current: None, failures });
        self.unsent.insert(sequence);
    }

    pub fn cancel(&mut self, sequence: Sequence) {
        self.end(sequence, Event::Cancelled(sequence));
    }

    /// Sends the pinned jobs, and then the oldest others until `allowance` are on workers.
    pub fn dispatch(&mut self, allowance: usize, membership: &Membership, now: Instant) {
        let unsent = self.unsent.iter().map(|sequence| (*sequence, self.jobs[sequence].pinned_to));
        let (pinned, others): (Vec<_>, Vec<_>) = unsent.partition(|(_, to)| to.is_some());
        for (sequence, worker) in pinned.into_iter().filter_map(|(job, to)| Some((job, to?))) {
            self.dispatch_pinned(sequence, worker, membership, now);
        }
        if others.is_empty() || self.leases.len() >= allowance {
            return;
        }
        let mut free = self.free_slots(membership, now);
        for (sequence, _) in others {
            if self.leases.len() >= allowance || free.is_empty() {
                break;
            }
            let job = &self.jobs[&sequence];
            let last_job = |worker| self.last_job.get(&worker).copied();
            if self.may_go(job)
                && let Some(worker) = free.take(&job.needs, &job.failures.refused_by, last_job)
            {
                self.send(sequence, worker, now);
            }
        }
    }

    fn dispatch_pinned(&mut self, job: Sequence, to: PeerId, members: &Membership, now: Instant) {
        let Some(member) = members.get_active(to) else {
            return self.end(job, Event::WorkerLeft(job));
        };
        let needs = self.jobs[&job].needs;
        if let Err(refusal) = member.caps.admit(&needs.limits) {
            self.end(job, Event::GaveUp(job, members.refusal_by(to, &refusal)));
        } else if member.files >= needs.files && member.is_responsive(now) {
            self.send(job, to, now);
        }
    }

    /// Suspect jobs go one at a time, so that one that kills its worker takes no other with it.
    fn may_go(&self, job: &Entry) -> bool {
        let is_out = |other: &Entry| other.current.is_some() && other.failures.is_suspect();
        !job.failures.is_suspect() || !self.jobs.values().any(is_out)
    }

    fn send(&mut self, sequence: Sequence, worker: PeerId, now: Instant) {
        let Some(job) = self.jobs.get_mut(&sequence) else { return };
        let attempt = Attempt { sequence, number: job.attempts };
        (job.attempts, job.current) = (job.attempts + 1, Some(attempt));
        self.unsent.remove(&sequence);
        self.last_job.insert(worker, now);
        let lease = Lease { worker, is_running: false, until: now + LEASE_TIME, is_excused: true };
        self.leases.insert(attempt, lease);
        self.effects.push(Effect::Send { to: worker, attempt, may_wait: job.pinned_to.is_some() });
    }

    /// A worker has taken this attempt, or still has it.
    pub fn renew(&mut self, worker: PeerId, attempt: Attempt, members: &Membership, now: Instant) {
        // An attempt that was taken for lost is further on than the one that replaced it.
        if !self.leases.contains_key(&attempt)
            && let Some(job) = self.jobs.get_mut(&attempt.sequence)
            && job.current.is_none_or(|it| attempt < it || !self.leases[&it].is_running)
        {
            self.unsent.remove(&attempt.sequence);
            let replaced = job.current.replace(attempt);
            self.stop(replaced);
        }
        if !self.is_current(attempt) {
            self.effects.push(Effect::Cancel(worker, attempt));
        }
        let is_excused = members.get(worker).is_some_and(|member| member.is_draining);
        let lease = Lease { worker, is_running: true, until: now + LEASE_TIME, is_excused };
        self.leases.insert(attempt, lease);
    }

    /// The verdict of any attempt of a job will do.
    pub fn evaluated(&mut self, by: crate::Worker, attempt: Attempt, evaluation: Evaluation) {
        self.release(attempt);
        self.end(attempt.sequence, Event::Evaluated(attempt.sequence, by, evaluation));
    }

    pub fn refused(
        &mut self,
        worker: PeerId,
        attempt: Attempt,
        refusal: &Refusal,
        membership: &Membership,
        now: Instant,
    ) {
        let sequence = attempt.sequence;
        if self.release(attempt)
            && let Some(Entry { needs, pinned_to, failures, .. }) = self.jobs.get_mut(&sequence)
            && (pinned_to.is_some() || failures.refused(worker, &needs.limits, membership, now))
        {
            self.end(sequence, Event::GaveUp(sequence, membership.refusal_by(worker, refusal)));
        }
    }

    /// The attempt is on no worker any more. Returns whether its job now has to be sent again.
    pub fn release(&mut self, attempt: Attempt) -> bool {
        self.leases.remove(&attempt);
        let job = self.jobs.get_mut(&attempt.sequence);
        job.and_then(|job| job.current.take_if(|current| *current == attempt)).is_some()
            && self.unsent.insert(attempt.sequence)
    }

    /// A worker is alive, so no job killed it: its link was cut, or a reply went missing.
    pub fn alive(&mut self, worker: PeerId) {
        for job in self.jobs.values_mut() {
            job.failures.lost_on.remove(&worker);
        }
    }

    /// A worker has said goodbye.
    pub fn left(&mut self, worker: PeerId) {
        self.alive(worker);
        for attempt in self.attempts(|lease| lease.worker == worker) {
            self.release(attempt);
        }
    }

    /// This run has been cut off. What it sent may be gone, and no loss can be blamed on a job.
    pub fn excuse(&mut self, now: Instant) {
        self.jobs.values_mut().for_each(|job| job.failures.lost_on.clear());
        for attempt in self.attempts(|lease| !lease.is_running) {
            self.stop(Some(attempt));
            self.release(attempt);
        }
        for lease in self.leases.values_mut() {
            (lease.until, lease.is_excused) = (now + HEARTBEAT + HEARTBEAT / 2, true);
        }
    }

    /// Takes back the jobs of silent workers, and gives up those that no worker can take.
    pub fn expire(&mut self, membership: &Membership, now: Instant) {
        let is_silent = |worker| membership.get(worker).is_none_or(|it| !it.is_responsive(now));
        let is_lost = |it: &Lease| it.until <= now || !it.is_running && is_silent(it.worker);
        for attempt in self.attempts(is_lost) {
            let Lease { worker, is_excused, .. } = self.leases[&attempt];
            if self.release(attempt)
                && !is_excused
                && let Some(job) = self.jobs.get_mut(&attempt.sequence)
                && let Some(refusal) = job.failures.lost(worker)
            {
                self.end(attempt.sequence, Event::GaveUp(attempt.sequence, refusal));
            }
        }
        for sequence in self.unsent.clone() {
            if let Some(job) = self.jobs.get_mut(&sequence).filter(|job| job.pinned_to.is_none())
                && let Some(refusal) = job.failures.unplaceable(&job.needs.limits, membership, now)
            {
                self.end(sequence, Event::GaveUp(sequence, refusal));
            }
        }
        self.last_job.retain(|_, time| now < *time + Duration::from_secs(3600));
    }

    pub fn wanted(&self) -> usize {
        self.jobs.len()
    }

    /// How many jobs are on workers or on their way there.
    pub fn placed(&self) -> usize {
        self.leases.len()
    }

    pub fn running(&self) -> usize {
        self.leases.values().filter(|lease| lease.is_running).count()
    }

    /// How many jobs wait because the pool has too few slots, and not for their files to arrive.
    pub fn backlog(&self, membership: &Membership, now: Instant) -> usize {
        let unsent = self.unsent.iter().map(|sequence| &self.jobs[sequence]);
        let waiting = Vec::from_iter(unsent.filter(|job| job.pinned_to.is_none()));
        let free = |job: &&Entry| self.free_slots(membership, now).count_for(&job.needs.limits);
        waiting.len().saturating_sub(waiting.first().map_or(0, free))
    }

    pub fn is_wanted(&self, sequence: Sequence) -> bool {
        self.jobs.contains_key(&sequence)
    }

    pub fn is_current(&self, attempt: Attempt) -> bool {
        self.jobs.get(&attempt.sequence).is_some_and(|job| job.current == Some(attempt))
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    fn free_slots<'a>(&self, membership: &'a Membership, now: Instant) -> FreeSlots<'a> {
        FreeSlots::find(membership, self.leases.values().map(|lease| lease.worker), now)
    }

    fn attempts(&self, chosen: impl Fn(&Lease) -> bool) -> Vec<Attempt> {
        self.leases.iter().filter(|(_, lease)| chosen(lease)).map(|(it, _)| *it).collect()
    }

    fn end(&mut self, sequence: Sequence, event: Event) {
        if let Some(job) = self.jobs.remove(&sequence) {
            self.unsent.remove(&sequence);
            self.stop(job.current);
            self.effects.push(Effect::Emit(event));
        }
    }

    fn stop(&mut self, attempt: Option<Attempt>) {
        if let Some((attempt, lease)) = attempt.and_then(|it| self.leases.get_key_value(&it)) {
            self.effects.push(Effect::Cancel(lease.worker, *attempt));
        }
    }
}

#[cfg(test)]
mod tests;
