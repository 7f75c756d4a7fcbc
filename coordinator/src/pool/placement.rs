//! Chooses the worker for a job. The run's picture of other runs' jobs may be out of date, and a
//! worker that turns out to be full returns the job.

use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use panga_proto::Limits;
use panga_proto::names::PeerId;

use super::membership::{Member, Membership};

/// What a worker has to offer to get a job.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub limits: Limits,
    /// The version of the run's manifest that lists the job's files.
    pub files: u32,
}

/// The workers that have a free slot.
pub(super) struct FreeSlots<'a> {
    membership: &'a Membership,
    /// Each with the number of its slots that are in use.
    workers: Vec<(&'a Member, u32)>,
}

impl<'a> FreeSlots<'a> {
    /// `own_jobs` names the worker of each job that this run has sent.
    pub fn find(
        membership: &'a Membership,
        own_jobs: impl Iterator<Item = PeerId>,
        now: Instant,
    ) -> Self {
        let mut own = HashMap::<_, u32, foldhash::fast::RandomState>::default();
        own_jobs.for_each(|worker| *own.entry(worker).or_default() += 1);
        let busy = |it: &Member| it.other_jobs.saturating_add(*own.get(&it.id).unwrap_or(&0));
        let open = membership.active().filter(|it| it.is_responsive(now) && !it.is_paused(now));
        let workers = open.map(|it| (it, busy(it))).filter(|(it, busy)| *busy < it.slots).collect();
        Self { membership, workers }
    }

    pub fn is_empty(&self) -> bool {
        self.workers.is_empty()
    }

    /// How many free slots could take such a job as soon as their workers have its files.
    pub fn count_for(&self, limits: &Limits) -> usize {
        let fitting = self.workers.iter().filter(|(member, _)| member.caps.admits(limits));
        fitting.map(|(member, busy)| (member.slots - busy) as usize).sum()
    }

    /// Takes a slot for a job. `last_job` tells when a worker was last given one.
    pub fn take(
        &mut self,
        needs: &Needs,
        refused_by: &BTreeSet<PeerId>,
        last_job: impl Fn(PeerId) -> Option<Instant>,
    ) -> Option<PeerId> {
        let fitting = self.workers.iter().enumerate().filter(|(_, (member, _))| {
            member.files >= needs.files && member.caps.admits(&needs.limits)
        });
        let (index, _) = fitting.min_by_key(|(_, (member, busy))| {
            (
                refused_by.contains(&member.id),
                member.is_refusing(),
                // Jobs run fastest on an idle machine.
                (busy << 16) / member.slots,
                // Large workers are left to the jobs that need them.
                member.caps.generosity(),
                // Each new worker costs the run a check.
                !self.membership.is_proven(member.id),
                last_job(member.id),
            )
        })?;
        let (member, busy) = &mut self.workers[index];
        let id = member.id;
        *busy += 1;
        if *busy == member.slots {
            self.workers.swap_remove(index);
        }
        Some(id)
    }
}
