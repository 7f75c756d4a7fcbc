//! One generator's edits on the current state, with what the wide search knows of each.

use std::sync::Arc;

use panga_formats::{Entry, Key, LazyList, Stage, State};

use super::risks::Risks;
use crate::candidate::{Candidate, LazyItem, Listing};
use crate::snapshot::Snapshot;
use crate::strategy::Generators;
use crate::strategy::matching::matched;

/// Of a list of pairs, which may be too long to hold, the table takes this many edits at first.
const FIRST_PAIRS: usize = 512;
/// The successors of a lazy list stay in memory until their round is over, up to this many bytes.
const LAZY_BYTES: u64 = 256 << 20;

/// What has become of an edit alone on the current state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Untried,
    /// It is too costly for now.
    Deferred,
    /// It gives no valid, smaller state.
    Useless,
    Failed,
}

enum Source<S> {
    Edits(Arc<Listing<S>>),
    /// A list, and how many successors are taken from it at a time: none once it has ended.
    Lazy(Arc<LazyList<S>>, usize),
}

pub struct Table<S> {
    pub generator: usize,
    pub stage: Stage,
    /// Whether it stays empty until the other tables have little left.
    pub waits: bool,
    source: Source<S>,
    pub keys: Vec<Key>,
    pub risks: Risks,
    pub statuses: Vec<Status>,
    /// What one edit is expected to gain, once some have been applied.
    pub gain: Option<f64>,
    pub has_succeeded: bool,
    /// The edits that are part of the next commit, in ascending order.
    pub committed: Vec<usize>,
}

impl<S: State> Table<S> {
    /// An empty table for rounds of `width` candidates.
    pub fn new(all: &Generators<S>, generator: usize, state: &Snapshot<S>, width: usize) -> Self {
        let affordable = (LAZY_BYTES / state.bytes.max(1)).max(1) as usize;
        let source = match all[generator].lazy_list(&state.state()) {
            Some(list) => Source::Lazy(Arc::new(list), width.min(affordable)),
            None => Source::Edits(state.listing(all, generator)),
        };
        let (keys, risks, statuses, gain, waits, has_succeeded, committed) = Default::default();
        let stage = all[generator].about().stage;
        Self {
            generator,
            stage,
            waits,
            source,
            keys,
            risks,
            statuses,
            gain,
            has_succeeded,
            committed,
        }
    }

    pub fn listing(&self) -> Option<&Arc<Listing<S>>> {
        if let Source::Edits(listing) = &self.source { Some(listing) } else { None }
    }

    /// Whether its edits are proposed in runs, and not only one at a time.
    pub fn has_runs(&self) -> bool {
        self.stage != Stage::Quadratic
    }

    pub fn candidate(&self, edits: &[usize]) -> Candidate<S> {
        match &self.source {
            Source::Edits(listing) => Candidate::Set(listing.clone(), edits.into()),
            Source::Lazy(list, _) => Candidate::Lazy(LazyItem {
                generator: self.generator,
                list: list.clone(),
                position: edits[0],
            }),
        }
    }

    /// Takes in more of the list if no edit is untried, and says whether there was more.
    pub fn extend(&mut self) -> bool {
        let known = self.keys.len();
        if self.waits || self.statuses.contains(&Status::Untried) {
            return false;
        }
        let has_runs = self.has_runs();
        match &mut self.source {
            Source::Edits(listing) if has_runs => self.keys.extend(&listing.keys()[known..]),
            Source::Edits(listing) => {
                let end = listing.edits.count().min(2 * known + FIRST_PAIRS);
                self.keys.extend((known..end).map(|at| listing.edits.key(at)));
            }
            Source::Lazy(list, wanted) => {
                let deferred = self.statuses.iter().position(|&it| it == Status::Deferred);
                list.forget_before(deferred.unwrap_or(known));
                let exists = |&at: &usize| !matches!(list.get(at), Entry::End(_));
                self.keys.extend((known..known + *wanted).take_while(exists).map(Key::of));
                if self.keys.len() < known + *wanted {
                    *wanted = 0;
                }
            }
        }
        self.risks.grow(self.stage, self.keys.len());
        self.statuses.resize(self.keys.len(), Status::Untried);
        self.keys.len() > known
    }

    /// The item after the last, if this is a lazy list that has ended.
    pub fn end(&self) -> Option<Candidate<S>> {
        matches!(self.source, Source::Lazy(_, 0)).then(|| self.candidate(&[self.keys.len()]))
    }

    /// Takes no more from a lazy list.
    pub fn close(&mut self) {
        if let Source::Lazy(_, wanted) = &mut self.source {
            *wanted = 0;
            self.statuses.fill(Status::Useless);
        }
    }

    /// Takes over what is known of the same edits on the state before, which has since lost the
    /// share `shrunk` of its size. Returns the new position of each old edit that is still there.
    pub fn inherit(&mut self, old: &Self, shrunk: f64) -> Vec<Option<usize>> {
        // Where no edit has gone, a committed one is on offer again, as moving a goal back is.
        let has_shrunk = self.keys.len() < old.keys.len();
        let is_left = |edit: &usize| !has_shrunk || old.committed.binary_search(edit).is_err();
        let left = (0..old.keys.len()).filter(is_left).map(|edit| (edit, edit));
        let origins = Vec::from_iter(matched(&old.keys, left, &self.keys));
        (self.gain, self.has_succeeded) = (old.gain, old.has_succeeded);
        self.risks = old.risks.carried_over(self.stage, &origins, shrunk);
        let mut moved = vec![None; old.keys.len()];
        for (position, origin) in origins.into_iter().enumerate() {
            origin.inspect(|&origin| moved[origin] = Some(position));
        }
        moved
    }
}

impl<S> Clone for Table<S> {
    fn clone(&self) -> Self {
        let source = match &self.source {
            Source::Edits(listing) => Source::Edits(listing.clone()),
            Source::Lazy(list, wanted) => Source::Lazy(list.clone(), *wanted),
        };
        let (keys, risks) = (self.keys.clone(), self.risks.clone());
        let (statuses, committed) = (self.statuses.clone(), self.committed.clone());
        Self { source, keys, risks, statuses, committed, ..*self }
    }
}
