//! The measure does not bind lazy generators, so the search itself checks that they make
//! progress: none may return to a committed state, or commit for ever without a gain.

use foldhash::HashSet;
use panga_formats::{Fault, State};

use crate::snapshot::{ContentId, Snapshot};
use crate::speculation::Trial;

/// How many commits lazy generators may make without reaching a new lowest size.
const MOST_IDLE_COMMITS: u32 = 1000;

/// The states that a search has committed.
pub struct CycleGuard {
    states: HashSet<ContentId>,
    lowest_size: u64,
    idle_commits: u32,
}

impl CycleGuard {
    pub fn new<S: State>(original: &Snapshot<S>) -> Self {
        let states = HashSet::from_iter([original.id]);
        Self { states, lowest_size: original.size(), idle_commits: 0 }
    }

    pub fn extend<S: State>(&mut self, trial: &Trial<S>) {
        self.states.insert(trial.successor.id);
        if trial.successor.size() < self.lowest_size {
            (self.lowest_size, self.idle_commits) = (trial.successor.size(), 0);
        } else if trial.candidate.may_keep_measure() {
            self.idle_commits += 1;
        }
    }

    pub fn is_committed(&self, state: ContentId) -> bool {
        self.states.contains(&state)
    }

    pub fn leads_back<S>(&self, trial: &Trial<S>) -> bool {
        self.is_committed(trial.successor.id)
    }

    /// The fault of a lazy generator whose trial leads back.
    pub fn returned() -> Fault {
        Fault::Circles("it returned to an earlier state".into())
    }

    /// The fault of a lazy generator whose trial would be one idle commit too many.
    pub fn stalled<S: State>(&self, trial: &Trial<S>) -> Option<Fault> {
        let is_idle =
            trial.candidate.may_keep_measure() && trial.successor.size() >= self.lowest_size;
        (is_idle && self.idle_commits >= MOST_IDLE_COMMITS)
            .then(|| Fault::Circles(format!("{MOST_IDLE_COMMITS} commits made nothing smaller")))
    }
}
