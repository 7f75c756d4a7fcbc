//! What the search has learnt about runs of a generator's edits, and how that knowledge is carried
//! over to the edits of a later state.

use std::sync::Arc;

use panga_formats::Key;

use crate::candidate::{Chunk, Listing, halves};
use crate::strategy::matching::matched;

/// What is to be done with a run of edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Try them all at once.
    Whole,
    /// They failed together: try each half.
    Halves,
    /// Try them one by one.
    Singly,
    /// Each has failed alone.
    Done,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub edits: Chunk,
    pub plan: Plan,
}

impl Group {
    /// Edits that have failed together.
    pub fn failed(edits: Chunk) -> Self {
        Self { plan: if edits.len() > 1 { Plan::Halves } else { Plan::Done }, edits }
    }

    /// The size of the chunks that the plan tries.
    pub fn granularity(&self) -> usize {
        match self.plan {
            Plan::Whole => self.edits.len(),
            Plan::Halves => self.edits.len().div_ceil(2),
            Plan::Singly => 1,
            Plan::Done => 0,
        }
    }

    /// The chunks that the plan tries if all of them fail.
    pub fn chunks(&self) -> Box<dyn Iterator<Item = Chunk>> {
        match self.plan {
            Plan::Whole => Box::new([self.edits.clone()].into_iter()),
            Plan::Halves => Box::new(halves(&self.edits).into_iter()),
            Plan::Singly => Box::new(self.edits.clone().map(|edit| edit..edit + 1)),
            Plan::Done => Box::new(std::iter::empty()),
        }
    }
}

/// The groups of an earlier listing, without the state that it was made on.
pub struct Remembered {
    pub keys: Arc<[Key]>,
    pub groups: Vec<Group>,
}

impl Remembered {
    /// The same groups among the edits of `listing`. Edits that are new form groups of their own.
    pub fn groups_in<S>(&self, listing: &Listing<S>) -> Vec<Group> {
        let keys = listing.keys();
        if Arc::ptr_eq(keys, &self.keys) {
            return self.groups.clone();
        }
        let mut runs: Vec<(Option<usize>, Chunk)> = Vec::new();
        for (position, owner) in self.owners(keys).enumerate() {
            match runs.as_mut_slice() {
                [.., (last, run)] if *last == owner => run.end = position + 1,
                // An edit amid a group has most likely just changed its key.
                [.., (outer, run), (None, _)] if *outer == owner => {
                    run.end = position + 1;
                    runs.pop();
                }
                _ => runs.push((owner, position..position + 1)),
            }
        }
        let regroup = |(owner, edits): (Option<usize>, Chunk)| match owner
            .map_or(Plan::Whole, |owner| self.groups[owner].plan)
        {
            Plan::Halves => Group::failed(edits),
            plan => Group { edits, plan },
        };
        runs.into_iter().map(regroup).collect()
    }

    /// The group of each of `keys`, if it has one.
    fn owners(&self, keys: &[Key]) -> impl Iterator<Item = Option<usize>> {
        let groups = self.groups.iter().enumerate();
        let left = groups.flat_map(|(index, group)| group.edits.clone().map(move |at| (at, index)));
        matched(&self.keys, left, keys)
    }
}
