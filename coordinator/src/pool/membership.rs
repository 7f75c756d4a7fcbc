//! Who is in the pool, as far as their announcements tell, and which workers can take this run's
//! jobs. Pure state: the time is passed in.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use panga_proto::codec::PROTOCOL_VERSION;
use panga_proto::message::{Demand, MAX_SLOTS, RunPresence, WorkerPresence};
use panga_proto::names::PeerId;
use panga_proto::timing::{HEARTBEAT, LEASE_TIME};
use panga_proto::{Caps, Limits, Refusal};

use crate::Worker;

/// How long a worker that has served the run may take to come back or be replaced.
pub(super) const RETURN_TIME: Duration = Duration::from_secs(30);
/// A worker that refuses gets no job for this long, at first and at most.
pub(super) const REFUSAL_PAUSE: [Duration; 2] =
    [Duration::from_millis(100), Duration::from_secs(1)];

/// The live workers, and the other runs.
pub(super) struct Membership {
    own_id: PeerId,
    workers: BTreeMap<PeerId, Member>,
    runs: BTreeMap<PeerId, (Demand, Instant)>,
    excluded: BTreeSet<PeerId>,
    /// The workers that ran their last job of this run, even if they have gone since: their caps,
    /// and when they last announced themselves.
    proven: BTreeMap<PeerId, (Caps, Instant)>,
    /// The last worker that spoke another version of the protocol, that version, and when.
    incompatible: Option<(PeerId, u32, Instant)>,
}

/// A worker, as this run sees it.
pub(super) struct Member {
    pub id: PeerId,
    name: String,
    pub slots: u32,
    pub caps: Caps,
    pub is_draining: bool,
    /// How many jobs of other runs it has.
    pub other_jobs: u32,
    /// How many jobs of this run it had when it last announced itself.
    own_jobs: u32,
    /// The version of this run's manifest that it has downloaded.
    pub files: u32,
    heard: Instant,
    /// If it refused its last job of this run: when that was, and how long it is left alone.
    refusal: Option<(Instant, Duration)>,
}

impl Member {
    /// Whether its next heartbeat is not yet overdue. A job sent to a dead worker loses time.
    pub fn is_responsive(&self, now: Instant) -> bool {
        now < self.heard + HEARTBEAT + HEARTBEAT / 2
    }

    pub fn is_refusing(&self) -> bool {
        self.refusal.is_some()
    }

    pub fn is_paused(&self, now: Instant) -> bool {
        self.refusal.is_some_and(|(time, pause)| now < time + pause)
    }

    /// The slots that count for the shares. Of a draining worker, those still in use do.
    pub fn shared_slots(&self) -> u64 {
        let busy = self.other_jobs.saturating_add(self.own_jobs).min(self.slots);
        u64::from(if self.is_draining { busy } else { self.slots })
    }

    pub fn worker(&self) -> Worker {
        Worker { id: self.id, name: self.name.clone() }
    }
}

impl Membership {
    pub fn new(own_id: PeerId) -> Self {
        let (workers, runs, excluded, proven, incompatible) = Default::default();
        Self { own_id, workers, runs, excluded, proven, incompatible }
    }

    /// Returns whether the worker is new.
    pub fn worker_announced(&mut self, id: PeerId, presence: WorkerPresence, now: Instant) -> bool {
        let WorkerPresence { name, slots, draining, caps, mut runs, .. } = presence;
        let own = runs.remove(&self.own_id).unwrap_or_default();
        let member = Member {
            id,
            // The name comes from the network, and is shown to the user.
            name: name.escape_debug().to_string(),
            slots: slots.clamp(1, MAX_SLOTS),
            caps,
            is_draining: draining,
            other_jobs: runs.values().fold(0, |sum, run| run.jobs.saturating_add(sum)),
            own_jobs: own.jobs,
            files: own.files,
            heard: now,
            refusal: self.workers.get(&id).and_then(|known| known.refusal),
        };
        self.proven.entry(id).and_modify(|(_, heard)| *heard = now);
        self.workers.insert(id, member).is_none()
    }

    /// Returns whether the run is new.
    pub fn run_announced(&mut self, id: PeerId, presence: &RunPresence, now: Instant) -> bool {
        self.runs.insert(id, (presence.demand, now)).is_none()
    }

    pub fn incompatible_worker(&mut self, id: PeerId, version: u32, now: Instant) {
        self.incompatible = Some((id, version, now));
    }

    pub fn evaluated(&mut self, id: PeerId) {
        if let Some(member) = self.workers.get_mut(&id).filter(|_| !self.excluded.contains(&id)) {
            member.refusal = None;
            self.proven.insert(id, (member.caps, member.heard));
        }
    }

    pub fn refused(&mut self, id: PeerId, now: Instant) {
        self.proven.remove(&id);
        if let Some(member) = self.workers.get_mut(&id) {
            let longer = member.refusal.map(|(_, pause)| REFUSAL_PAUSE[1].min(2 * pause));
            member.refusal = Some((now, longer.unwrap_or(REFUSAL_PAUSE[0])));
        }
    }

    pub fn exclude(&mut self, id: PeerId) {
        self.excluded.insert(id);
        self.proven.remove(&id);
    }

    pub fn left(&mut self, id: PeerId) {
        self.workers.remove(&id);
        self.runs.remove(&id);
    }

    pub fn expire(&mut self, now: Instant) {
        self.workers.retain(|_, member| now < member.heard + LEASE_TIME);
        self.runs.retain(|_, (_, heard)| now < *heard + LEASE_TIME);
        self.proven.retain(|_, (_, heard)| now < *heard + RETURN_TIME);
        self.incompatible.take_if(|(.., heard)| now >= *heard + LEASE_TIME);
    }

    /// This run was not listening, so nobody's silence until now counts.
    pub fn excuse(&mut self, now: Instant) {
        self.workers.values_mut().for_each(|member| member.heard = now);
        self.runs.values_mut().for_each(|(_, heard)| *heard = now);
    }

    pub fn get(&self, id: PeerId) -> Option<&Member> {
        self.workers.get(&id)
    }

    /// The workers that are not excluded, in the order of their ids.
    pub fn workers(&self) -> impl Iterator<Item = &Member> {
        self.workers.values().filter(|member| !self.excluded.contains(&member.id))
    }

    /// Those of them that take new jobs.
    pub fn active(&self) -> impl Iterator<Item = &Member> {
        self.workers().filter(|member| !member.is_draining)
    }

    pub fn get_active(&self, id: PeerId) -> Option<&Member> {
        self.get(id).filter(|member| !member.is_draining && !self.excluded.contains(&id))
    }

    pub fn has_excluded_workers(&self) -> bool {
        !self.distrusted().is_empty()
    }

    /// The excluded workers that are still in the pool.
    pub fn distrusted(&self) -> Vec<PeerId> {
        self.excluded.iter().copied().filter(|id| self.workers.contains_key(id)).collect()
    }

    pub fn is_proven(&self, id: PeerId) -> bool {
        self.proven.contains_key(&id)
    }

    /// The workers that could take a job with these limits, ran their last job of this run, and are
    /// there or were a moment ago.
    pub fn proven_for(&self, limits: &Limits) -> impl Iterator<Item = PeerId> {
        self.proven.iter().filter(|(_, (caps, _))| caps.admits(limits)).map(|(id, _)| *id)
    }

    /// Why the pool's workers cannot take a job with these limits, if it has some and none can.
    pub fn obstacle(&self, limits: &Limits) -> Option<Refusal> {
        if self.active().any(|member| member.caps.admits(limits))
            || self.proven_for(limits).next().is_some()
        {
            return None;
        }
        let Some(largest) = self.active().max_by_key(|member| member.caps.generosity()) else {
            return self.incompatibility().map(|(id, refusal)| self.refusal_by(id, &refusal));
        };
        largest.caps.admit(limits).err().map(|refusal| self.refusal_by(largest.id, &refusal))
    }

    /// A worker that cannot read this run's jobs, and what to tell the user.
    pub fn incompatibility(&self) -> Option<(PeerId, Refusal)> {
        let (id, version, _) = self.incompatible?;
        let cause = format!(
            "it speaks version {version} of Panga's protocol, and this run version \
             {PROTOCOL_VERSION}: install the same release on both"
        );
        Some((id, Refusal { cause }))
    }

    pub fn refusal_by(&self, id: PeerId, refusal: &Refusal) -> Refusal {
        Refusal { cause: format!("worker {} refused it: {refusal}", self.worker(id).name) }
    }

    /// The caps that workers have, each once, the most generous first.
    pub fn caps(&self) -> Vec<Caps> {
        let by_generosity = self.active().map(|member| (member.caps.generosity(), member.caps));
        BTreeMap::from_iter(by_generosity).into_values().rev().collect()
    }

    pub fn other_demands(&self) -> Vec<(PeerId, Demand)> {
        self.runs.iter().map(|(id, (demand, _))| (*id, *demand)).collect()
    }

    pub fn worker(&self, id: PeerId) -> Worker {
        self.get(id).map_or_else(|| Worker { id, name: id.to_string() }, Member::worker)
    }
}
