//! The states whose verdicts are known, against which workers are checked.

use std::rc::Rc;

use bytes::Bytes;
use panga_proto::Limits;

use super::signature::Signature;
use crate::ContentId;

/// A state, and the verdict that a healthy worker is expected to give on it.
#[derive(Clone)]
pub struct Sample {
    pub id: ContentId,
    pub files: Vec<Bytes>,
    pub limits: Limits,
    pub present: bool,
    /// Whether the verdict is only likely, as no evaluation has given it yet.
    pub is_guess: bool,
}

impl Sample {
    pub fn new(id: ContentId, files: Vec<Bytes>, limits: Limits, present: bool) -> Self {
        Self { id, files, limits, present, is_guess: false }
    }

    /// The smallest valid input, which hardly ever shows the behaviour.
    pub fn smallest(files: Vec<Bytes>, limits: Limits) -> Self {
        Self { id: ContentId::of(&files), files, limits, present: false, is_guess: true }
    }
}

pub struct Samples {
    pub original: Rc<Sample>,
    /// The smallest valid input.
    pub smallest: Rc<Sample>,
    first_commit: Option<Rc<Sample>>,
    latest_commit: Option<Rc<Sample>>,
    /// A quick candidate that was rejected.
    rejected: Option<(Rc<Sample>, Signature)>,
    /// Those on which healthy workers do not reliably give the expected verdict.
    retired: Vec<ContentId>,
}

impl Samples {
    /// Until told otherwise, the original shows the behaviour and the smallest input is empty.
    pub fn new(original: Sample) -> Self {
        let empty = vec![Bytes::new(); original.files.len()];
        Self {
            smallest: Sample::smallest(empty, original.limits).into(),
            original: original.into(),
            first_commit: None,
            latest_commit: None,
            rejected: None,
            retired: Vec::new(),
        }
    }

    pub fn committed(&mut self, sample: Sample) {
        let sample = self.latest_commit.insert(sample.into());
        self.first_commit.get_or_insert_with(|| sample.clone());
    }

    pub fn has_commit(&self) -> bool {
        self.latest_commit.is_some()
    }

    /// The search starts again, and will tell its commits anew.
    pub fn forget_commits(&mut self) {
        (self.first_commit, self.latest_commit) = (None, None);
    }

    pub fn rejected(&mut self, signature: Signature, sample: impl FnOnce() -> Sample) {
        if self.rejected.as_ref().is_none_or(|(_, kept)| signature.is_far_faster_than(*kept)) {
            self.rejected = Some((sample().into(), signature));
        }
    }

    pub fn void(&mut self, ids: &[ContentId]) {
        self.rejected.take_if(|(sample, _)| ids.contains(&sample.id));
    }

    pub fn retire(&mut self, id: ContentId) {
        self.void(&[id]);
        self.retired.push(id);
    }

    /// The best state so far.
    pub fn result(&self) -> &Rc<Sample> {
        self.latest_commit.as_ref().unwrap_or(&self.original)
    }

    /// A state that shows the behaviour: the latest commit, as the original may be slow.
    pub fn positive(&self, may_guess: bool) -> Option<Rc<Sample>> {
        self.first_usable([self.latest_commit.as_ref(), Some(&self.original)], may_guess)
    }

    /// A state that does not show it.
    pub fn negative(&self, may_guess: bool) -> Option<Rc<Sample>> {
        let rejected = self.rejected.as_ref().map(|(sample, _)| sample);
        self.first_usable([rejected, Some(&self.smallest)], may_guess)
    }

    fn first_usable(&self, all: [Option<&Rc<Sample>>; 2], may_guess: bool) -> Option<Rc<Sample>> {
        let is_usable =
            |it: &&Rc<Sample>| !self.retired.contains(&it.id) && (may_guess || !it.is_guess);
        all.into_iter().flatten().find(is_usable).cloned()
    }

    /// States that lie far apart, so that a healthy worker gives both verdicts on them.
    pub fn references(&self) -> impl Iterator<Item = &Rc<Sample>> {
        let stand_in = self.first_commit.as_ref().filter(|_| self.original.is_guess);
        [&self.original, &self.smallest].into_iter().chain(stand_in)
    }
}
