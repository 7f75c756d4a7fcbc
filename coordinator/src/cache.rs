//! Verdicts by content hash, so that no candidate is evaluated more often than was asked for.

use std::num::NonZeroU32;

use foldhash::HashMap;
use panga_proto::names::PeerId;
use panga_proto::{Limits, Resource, Usage, Verdict};
use serde::{Deserialize, Serialize};

use crate::snapshot::ContentId;

/// What one evaluation has shown. The findings of a search are all that it takes to replay it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The candidate.
    pub id: ContentId,
    /// Its verdict.
    pub verdict: Verdict,
    /// The limit that decided it, if any did.
    pub exceeded: Option<Resource>,
    /// The limits that it ran under.
    pub limits: Limits,
    /// What it used, from which the default limits of later candidates follow.
    pub usage: Usage,
    /// The worker that gave it. The first journals did not record that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<PeerId>,
}

pub struct VerdictCache {
    /// The latest finding on each candidate, and how many in a row were "present".
    findings: HashMap<ContentId, (Finding, u32)>,
    /// How many in a row it takes.
    pub repeat: NonZeroU32,
}

impl Default for VerdictCache {
    fn default() -> Self {
        Self { findings: HashMap::default(), repeat: NonZeroU32::MIN }
    }
}

impl Finding {
    fn is_hang(&self) -> bool {
        self.limits.wall_time.is_some_and(|limit| self.usage.wall_time >= limit)
            || self.limits.cpu_time.is_some_and(|limit| self.usage.cpu_time >= limit)
    }
}

impl VerdictCache {
    pub fn insert(&mut self, finding: Finding) {
        let (latest, presents) = self.findings.entry(finding.id).or_insert((finding, 0));
        *latest = finding;
        *presents = if finding.verdict == Verdict::Present { *presents + 1 } else { 0 };
    }

    pub fn remove(&mut self, id: ContentId) {
        self.findings.remove(&id);
    }

    /// The verdict that an evaluation under `limits` would give. A speculative one may have run
    /// under the limits of an earlier state, and that must not show in the result.
    pub fn verdict(&self, id: ContentId, limits: &Limits) -> Option<Verdict> {
        let (finding, presents) = self.findings.get(&id)?;
        let is_confirmed = *presents >= self.repeat.get();
        match finding.verdict {
            Verdict::OutOfResources if !limits.no_higher_than(&finding.limits) => None,
            // A hang says nothing of other time limits, and taking long is the very point of it.
            Verdict::Present if finding.is_hang() => {
                let times = |limits: &Limits| (limits.wall_time, limits.cpu_time);
                (is_confirmed && times(limits) == times(&finding.limits))
                    .then_some(Verdict::Present)
            }
            _ if *limits != finding.limits && takes_too_long(&finding.usage, limits) => {
                Some(Verdict::OutOfResources)
            }
            Verdict::Present if !is_confirmed => None,
            verdict => Some(verdict),
        }
    }

    pub fn usage(&self, id: ContentId) -> Option<Usage> {
        self.findings.get(&id).map(|(finding, _)| finding.usage)
    }
}

fn takes_too_long(usage: &Usage, limits: &Limits) -> bool {
    limits.cpu_time.is_some_and(|limit| usage.cpu_time > limit)
        || limits.unloaded_time.is_some_and(|limit| usage.unloaded_time > limit)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::LimitOptions;

    #[test]
    fn a_hang_holds_under_its_own_time_limits_and_no_others() {
        let within = |seconds, memory| {
            let cpu_time = Some(Duration::from_secs(seconds));
            LimitOptions { cpu_time, ..LimitOptions::default() }.for_original(memory)
        };
        let (id, limits) = (ContentId::of(&[]), within(2, 400));
        let usage = Usage { cpu_time: Duration::from_millis(2010), ..Usage::default() };
        let mut cache = VerdictCache::default();
        cache.insert(Finding {
            id,
            verdict: Verdict::Present,
            exceeded: None,
            limits,
            usage,
            worker: None,
        });
        assert_eq!(cache.verdict(id, &within(2, 800)), Some(Verdict::Present));
        assert_eq!(cache.verdict(id, &within(3, 400)), None);
    }
}
