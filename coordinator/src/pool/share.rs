//! How much of a pool one run may use. Every run works this out for itself, from the slots and
//! the demands that are announced, and keeps to it. Pure state: the time is passed in.

use std::time::Duration;

use panga_proto::message::Demand;
use panga_proto::names::PeerId;

/// The backlog is one job, and one more for this many slots.
const SLOTS_PER_BACKLOG: usize = 8;

/// One run's part of the pool.
pub(super) struct Share {
    id: PeerId,
    /// The user's `--jobs`.
    most: usize,
    /// All the slots that could take the run's jobs.
    usable: u64,
    /// The run's part of them.
    slots: f64,
    /// That part in whole slots. What cannot be divided goes to the runs with the lowest leads.
    quota: usize,
    is_another_starved: bool,
    /// As in [`Demand::lead`], in slot-seconds.
    lead: f64,
    mean_lead: f64,
    /// The most jobs that the search has had since the last heartbeat.
    peak: usize,
    /// Whether the run has been starved since the last heartbeat.
    was_starved: bool,
    announced: Demand,
}

impl Share {
    pub fn new(id: PeerId, most: Option<usize>) -> Self {
        Self {
            id,
            most: most.unwrap_or(usize::MAX),
            usable: 0,
            slots: 0.0,
            quota: 0,
            is_another_starved: false,
            lead: 0.0,
            mean_lead: 0.0,
            peak: 0,
            was_starved: false,
            announced: Demand::default(),
        }
    }

    /// Divides the slots equally, except that what a run does not want goes to the others.
    pub fn divide(&mut self, usable: u64, mut others: Vec<(PeerId, Demand)>) {
        self.is_another_starved = others.iter().any(|(_, demand)| demand.is_starved);
        others.sort_unstable_by_key(|(_, demand)| demand.slots);
        let (mut left, mut rivals) = (usable, &others[..]);
        while let [(_, modest), rest @ ..] = rivals
            && u64::from(modest.slots) <= left / (rivals.len() as u64 + 1)
        {
            (left, rivals) = (left - u64::from(modest.slots), rest);
        }
        let (runs, own) = (rivals.len() as u64 + 1, (self.announced.lead, self.id));
        let rank = rivals.iter().filter(|(id, demand)| (demand.lead, *id) < own).count() as u64;
        (self.usable, self.slots) = (usable, left as f64 / runs as f64);
        self.quota = (left / runs + u64::from(rank < left % runs)) as usize;
        let leads = rivals.iter().map(|(_, demand)| demand.lead as f64 / 1000.0);
        self.mean_lead = (self.lead + leads.sum::<f64>()) / runs as f64;
    }

    /// Notes that `running` of the search's `wanted` jobs were on workers for `elapsed`.
    pub fn account(&mut self, running: usize, wanted: usize, elapsed: Duration) {
        self.lead += (running as f64 - self.slots.min(wanted as f64)) * elapsed.as_secs_f64();
    }

    /// How many jobs the search may start: the share, and a backlog that keeps the slots fed and
    /// shows an autoscaler that more would be used.
    pub fn window(&self) -> usize {
        let slots = self.slots.ceil() as usize;
        self.most.min(slots + 1 + slots / SLOTS_PER_BACKLOG)
    }

    /// The run's part of the pool, in whole slots.
    pub fn quota(&self) -> usize {
        self.most.min(self.quota)
    }

    /// How many of the search's jobs may be on workers. A run refills the slots that its jobs free before any
    /// other run hears of them, so it has to make room for one that is starved.
    pub fn allowance(&self) -> usize {
        if self.is_another_starved { self.quota() } else { self.window() }
    }

    /// Notes how many jobs the search has.
    pub fn note_jobs(&mut self, wanted: usize) {
        self.peak = self.peak.max(wanted);
    }

    /// Works out the run's demand, where `placed` of its jobs are on workers and `backlog` wait for
    /// a slot. Returns whether to announce it: more is asked for at once, less at a heartbeat.
    pub fn update_demand(&mut self, placed: usize, backlog: usize, is_heartbeat: bool) -> bool {
        self.was_starved |= backlog > 0 && placed < self.quota;
        let wanted = if self.peak >= self.window() { self.most } else { self.peak };
        let slots = (wanted as u64).min(self.usable).try_into().unwrap_or(u32::MAX);
        let (known, is_starved) = (self.announced, self.was_starved);
        if is_heartbeat {
            // Keeps the leads around zero, which is where a new run starts.
            self.lead -= self.mean_lead / 2.0;
            self.announced = Demand { slots, is_starved, lead: (self.lead * 1000.0) as i64 };
            (self.peak, self.was_starved) = (0, false);
        } else {
            self.announced.slots = known.slots.max(slots);
            self.announced.is_starved |= is_starved;
        }
        is_heartbeat || self.announced != known
    }

    pub fn announced(&self) -> Demand {
        self.announced
    }
}

#[cfg(test)]
mod tests;
