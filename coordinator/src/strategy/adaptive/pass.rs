//! A pass fixes a base state and one generator's edits on it, and works once through the largest
//! groups of those edits: one level of a breadth-first bisection, or a sweep of single edits.

use std::rc::Rc;
use std::sync::Arc;

use super::groups::{Group, Plan};
use crate::candidate::{Chunk, Listing, Selection, halves};

pub struct Pass<S> {
    pub listing: Arc<Listing<S>>,
    groups: Rc<[Group]>,
    /// The largest [`Group::granularity`]. Groups of half that or less wait for a later pass.
    granularity: usize,
    /// The group at hand.
    group: usize,
    /// The first of its edits that has not been tried.
    cursor: usize,
    /// How many edits have gone since the last failure.
    streak: usize,
    accepted: Arc<Vec<Chunk>>,
}

impl<S> Pass<S> {
    pub fn new(listing: Arc<Listing<S>>, groups: Vec<Group>) -> Self {
        let granularity = groups.iter().map(Group::granularity).max().unwrap_or(0);
        let (groups, accepted) = (groups.into(), Arc::default());
        let mut pass =
            Self { listing, groups, granularity, group: 0, cursor: 0, streak: 0, accepted };
        pass.skip_to(0);
        pass
    }

    fn is_due(&self, group: &Group) -> bool {
        2 * group.granularity() > self.granularity
    }

    fn skip_to(&mut self, position: usize) {
        self.cursor = position;
        while let Some(group) = self.groups.get(self.group) {
            if self.is_due(group) && position < group.edits.end {
                self.cursor = position.max(group.edits.start);
                break;
            }
            self.group += 1;
        }
    }

    pub fn chunk(&self) -> Option<Chunk> {
        let Group { edits, plan } = self.groups.get(self.group)?;
        Some(match plan {
            Plan::Halves if self.cursor == edits.start => halves(edits)[0].clone(),
            // Successes double the stride, so a long run of removable edits costs few evaluations.
            Plan::Singly => self.cursor..edits.end.min(self.cursor + self.streak.max(1)),
            _ => self.cursor..edits.end,
        })
    }

    pub fn selection(&self, chunk: Chunk) -> Selection<S> {
        Selection { listing: self.listing.clone(), accepted: self.accepted.clone(), chunk }
    }

    pub fn advance(&mut self, accepted: bool) {
        let Some(chunk) = self.chunk() else { return };
        let Group { edits, plan } = &self.groups[self.group];
        let next = match (plan, accepted) {
            // When the first half goes, the second must be what made the whole fail.
            (Plan::Halves, true) => edits.end,
            (Plan::Singly, false) if chunk.len() > 1 => chunk.start,
            _ => chunk.end,
        };
        self.streak = if accepted { self.streak + chunk.len() } else { 0 };
        if accepted {
            Arc::make_mut(&mut self.accepted).push(chunk);
        }
        self.skip_to(next);
    }

    /// Whether the pass can be left here without forgetting a verdict.
    pub fn can_pause(&self) -> bool {
        let at_hand = self.groups.get(self.group);
        at_hand.is_none_or(|group| group.plan == Plan::Singly || self.cursor == group.edits.start)
    }

    /// The groups as they stand, without the accepted edits: those that the pass has dealt with,
    /// and the others.
    pub fn groups(&self) -> (Vec<Group>, Vec<Group>) {
        let (mut behind, mut ahead) = (Vec::new(), Vec::new());
        let mut accepted = self.accepted.iter().peekable();
        for (index, group) in self.groups.iter().enumerate() {
            if index > self.group {
                ahead.push(group.clone());
                continue;
            }
            let Group { edits, plan } = group;
            let tried_end = if index == self.group { self.cursor } else { edits.end };
            if !self.is_due(group) {
                behind.push(group.clone());
            } else if *plan == Plan::Singly {
                let mut start = edits.start;
                while let Some(gone) = accepted.next_if(|gone| gone.start < tried_end) {
                    behind.push(Group { edits: start..gone.start, plan: Plan::Done });
                    start = gone.end;
                }
                behind.push(Group { edits: start..tried_end, plan: Plan::Done });
            } else {
                let tried = group.chunks().filter(|chunk| chunk.end <= tried_end);
                let failed = tried.filter(|chunk| accepted.next_if_eq(&chunk).is_none());
                behind.extend(failed.map(Group::failed));
            }
            if index == self.group {
                let second_half = *plan == Plan::Halves && tried_end > edits.start;
                let plan = if second_half { Plan::Whole } else { *plan };
                ahead.push(Group { edits: tried_end..edits.end, plan });
            }
        }
        behind.retain(|group| !group.edits.is_empty());
        (behind, ahead)
    }
}

impl<S> Clone for Pass<S> {
    fn clone(&self) -> Self {
        let Self { listing, groups, accepted, .. } = self;
        Self {
            listing: listing.clone(),
            groups: groups.clone(),
            accepted: accepted.clone(),
            ..*self
        }
    }
}
