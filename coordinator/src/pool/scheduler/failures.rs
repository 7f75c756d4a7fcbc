//! What has gone wrong with one job so far, and when that is enough to give it up.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use panga_proto::names::PeerId;
use panga_proto::{Limits, Refusal};

use crate::pool::membership::Membership;

/// A job is given up when this many workers have vanished while they ran it. A few in a row is
/// ordinary bad luck on spot machines.
pub(super) const MAX_LOSSES: usize = 8;
/// After this many, the job may be what kills them.
const SUSPECT_LOSSES: usize = 2;
/// A refusal has to last this long to be believed: a disk may be full for a moment only.
pub(super) const REFUSAL_TIME: Duration = Duration::from_secs(3);
/// If so many refuse, those of a large pool that have not served the run are not asked.
const REFUSAL_QUORUM: usize = 16;

#[derive(Default)]
pub(super) struct Failures {
    pub lost_on: BTreeSet<PeerId>,
    pub refused_by: BTreeSet<PeerId>,
    first_refusal: Option<Instant>,
    unplaceable_since: Option<Instant>,
}

impl Failures {
    pub fn is_suspect(&self) -> bool {
        self.lost_on.len() >= SUSPECT_LOSSES
    }

    /// A worker vanished while it ran the job. Returns the cause if the job is to be given up.
    pub fn lost(&mut self, worker: PeerId) -> Option<Refusal> {
        self.lost_on.insert(worker);
        (self.lost_on.len() >= MAX_LOSSES).then(|| Refusal {
            cause: format!(
                "{MAX_LOSSES} workers in turn vanished while they evaluated it; either their \
                 machines are taken away sooner than an evaluation ends, or the command brings \
                 them down, which a lower --memory may prevent"
            ),
        })
    }

    /// A worker refused the job. Returns whether the job is to be given up.
    pub fn refused(
        &mut self,
        worker: PeerId,
        limits: &Limits,
        membership: &Membership,
        now: Instant,
    ) -> bool {
        self.refused_by.insert(worker);
        let is_lasting = now >= *self.first_refusal.get_or_insert(now) + REFUSAL_TIME;
        let has_refused = |worker| self.refused_by.contains(&worker);
        let fitting = membership.active().filter(|member| member.caps.admits(limits));
        is_lasting
            && membership.proven_for(limits).all(has_refused)
            && (self.refused_by.len() >= REFUSAL_QUORUM || fitting.map(|it| it.id).all(has_refused))
    }

    /// The cause, if the pool has had workers for a while and none that can take the job.
    pub fn unplaceable(
        &mut self,
        limits: &Limits,
        membership: &Membership,
        now: Instant,
    ) -> Option<Refusal> {
        let obstacle = membership.obstacle(limits);
        self.unplaceable_since = obstacle.as_ref().map(|_| self.unplaceable_since.unwrap_or(now));
        obstacle.filter(|_| self.unplaceable_since.is_some_and(|since| now >= since + REFUSAL_TIME))
    }
}
