//! Tells the observer of commits, and takes back those that rested on void verdicts. Strategies
//! are pure, so undoing is a replay from the original without those verdicts.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use panga_formats::State;

use super::Search;
use crate::trust::Sample;
use crate::{Commit, ContentId, Observer, SearchError};

/// Bounds the states that are in memory while their workers are checked.
const MOST_HELD: usize = 32;

/// A step back to an earlier state, because later commits rested on void verdicts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undo {
    /// How many of the latest commits are taken back.
    pub commits: usize,
    /// The size of the state before them.
    pub size: u64,
    /// Its hash.
    pub id: ContentId,
    /// Its files.
    pub files: Vec<Bytes>,
}

/// What the observer knows of the search's commits.
pub struct Told<S> {
    /// Those that it was told of. A replay passes over them in silence.
    commits: Vec<ContentId>,
    /// The last of them, while a replay has not reached it.
    ahead: Option<Arc<S>>,
    /// The later ones, each with the state before it. The search has gone on from them, but the
    /// worker behind the first has yet to pass a check.
    held: VecDeque<(Arc<S>, Commit)>,
}

impl<S> Told<S> {
    pub fn new() -> Self {
        Self { commits: Vec::new(), ahead: None, held: VecDeque::new() }
    }

    pub fn latest(&self) -> Option<ContentId> {
        self.commits.last().copied()
    }

    /// The best state that the observer knows, unless that is the one that the search is at.
    pub fn state(&self) -> Option<Arc<S>> {
        self.ahead.as_ref().or(self.held.front().map(|(before, _)| before)).cloned()
    }

    pub fn is_level(&self) -> bool {
        self.state().is_none()
    }

    pub fn is_full(&self) -> bool {
        self.held.len() >= MOST_HELD
    }
}

impl<S: State> Search<S> {
    /// Tells the observer of a commit on the state `before`, as soon as its worker is believed.
    pub(super) fn tell(
        &mut self,
        before: Arc<S>,
        commit: Commit,
        observer: &mut dyn Observer,
    ) -> Result<(), SearchError> {
        match self.told.commits.get(self.tally.present as usize..) {
            Some([last]) if *last == commit.id => self.told.ahead = None,
            Some([next, ..]) if *next == commit.id => {}
            _ => {
                self.undo(observer)?;
                self.told.held.push_back((before, commit));
            }
        }
        self.tell_believed(observer)
    }

    pub(super) fn tell_believed(&mut self, observer: &mut dyn Observer) -> Result<(), SearchError> {
        while let Some((_, commit)) =
            self.told.held.front().filter(|(_, it)| self.trust.believes(it.id))
        {
            observer.committed(commit).map_err(SearchError::NotSaved)?;
            self.told.commits.push(commit.id);
            self.told.held.pop_front();
        }
        Ok(())
    }

    pub(super) fn restart(&mut self) {
        self.told.ahead = self.told.latest().map(|_| self.best());
        self.told.held.clear();
        (self.root, self.cycles) = self.origin.start();
        self.limits = self.origin.limits.clone();
        self.jobs.limits = self.limits.current();
        self.tally.forget_path();
        self.trust.samples.forget_commits();
    }

    /// Takes back the commits that the search has not reached again.
    pub(super) fn undo(&mut self, observer: &mut dyn Observer) -> Result<(), SearchError> {
        if self.told.ahead.take().is_none() {
            return Ok(());
        }
        let commits = self.told.commits.drain(self.tally.present as usize..).count();
        let Sample { id, files, .. } = Sample::clone(self.trust.samples.result());
        let undo = Undo { commits, size: self.root.strategy.current().size(), id, files };
        observer.undone(&undo).map_err(SearchError::NotSaved)
    }
}
