//! What strategies make of a format's estimates. Candidates that would make calls much slower, or
//! on which programs have nothing to do, wait until nothing else is left.

use crate::build::{Bounds, Summary};

/// A candidate may cost this many times as much as the cheapest state committed.
const COST_TOLERANCE: f64 = 1.5;
/// What the highest cost is multiplied by when only costlier candidates are left.
const RELAXATION: u64 = 4;
/// Some behaviours survive on degenerate states, so one is tried whenever the number of calls has
/// grown by this factor.
const DEGENERATE_BACKOFF: f64 = 4.0;

/// Which candidates have to wait for now.
#[derive(Clone, Copy)]
pub struct Deferral {
    /// Of all states committed, or a series of small rises would go unnoticed.
    lowest_cost: u64,
    most_cost: u64,
    calls: u64,
    /// The number of calls after which the next degenerate candidate is tried.
    next_degenerate: u64,
    admits_degenerate: bool,
}

impl Deferral {
    pub fn new(original: &Summary) -> Self {
        let mut deferral = Self {
            lowest_cost: u64::MAX,
            most_cost: u64::MAX,
            calls: 0,
            next_degenerate: 0,
            admits_degenerate: false,
        };
        deferral.committed(original);
        deferral
    }

    pub fn evaluated(&mut self, successor: &Summary) {
        self.calls += 1;
        if successor.is_degenerate {
            self.next_degenerate = ((self.calls + 1) as f64 * DEGENERATE_BACKOFF) as u64;
        }
    }

    pub fn committed(&mut self, state: &Summary) {
        self.admits_degenerate = state.is_degenerate;
        if let Some(cost) = state.cost {
            self.lowest_cost = self.lowest_cost.min(cost);
            self.most_cost = cost.max((self.lowest_cost as f64 * COST_TOLERANCE) as u64);
        }
    }

    /// Admits more until the next commit, as only deferred candidates are left.
    pub fn relax(&mut self) {
        self.most_cost = self.most_cost.saturating_mul(RELAXATION);
        self.admits_degenerate = true;
    }

    /// What a successor of `state` has to meet.
    pub fn bounds(self, state: &Summary) -> Bounds {
        let admits_degenerate = self.admits_degenerate || self.calls >= self.next_degenerate;
        Bounds { most_cost: self.most_cost, admits_degenerate, ..state.bounds() }
    }
}
