//! A state as the search knows it: by its hash and size. The state itself is rebuilt from its
//! candidate only when edits are listed on it or it is committed.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use bytes::Bytes;
use panga_formats::{AnyGenerator, LazyList, State};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::build::{Summary, in_parallel};
use crate::candidate::{Candidate, LazyItem, Listing};

/// The hash of the contents of a state's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContentId([u8; 32]);

impl ContentId {
    /// The id of these files, in this order.
    pub fn of(files: &[Bytes]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for file in files {
            hasher.update(file).update(&(file.len() as u64).to_le_bytes());
        }
        Self(hasher.finalize().into())
    }

    /// The id by which a journal knows the state that has these `files`, and is read as `like` is.
    pub fn of_state(like: &impl State, files: &[Bytes]) -> Self {
        match like.settings() {
            Some(settings) => Self::of(&[files, &[settings]].concat()),
            None => Self::of(files),
        }
    }
}

impl fmt::Display for ContentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(formatter)
    }
}

impl Serialize for ContentId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ContentId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let hash = blake3::Hash::from_hex(String::deserialize(deserializer)?);
        Ok(Self(hash.map_err(serde::de::Error::custom)?.into()))
    }
}

pub struct Snapshot<S> {
    summary: Summary,
    source: RefCell<Source<S>>,
    listings: RefCell<BTreeMap<usize, Arc<Listing<S>>>>,
    lazy_lists: RefCell<BTreeMap<usize, Arc<LazyList<S>>>>,
}

impl<S> Deref for Snapshot<S> {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.summary
    }
}

enum Source<S> {
    Candidate(Candidate<S>),
    Built(Arc<S>),
}

impl<S: State> Snapshot<S> {
    pub fn original(state: Arc<S>) -> Self {
        let summary = Summary::of(&*state, &state.write(), state.measure());
        Self::new(summary, Source::Built(state))
    }

    /// The successor that `candidate` has been seen to give.
    pub fn of(candidate: Candidate<S>, summary: Summary) -> Self {
        Self::new(summary, Source::Candidate(candidate))
    }

    fn new(summary: Summary, source: Source<S>) -> Self {
        let (listings, lazy_lists) = Default::default();
        Self { summary, source: RefCell::new(source), listings, lazy_lists }
    }

    /// The state, which is kept from now on in place of its candidate and that candidate's base.
    pub fn state(&self) -> Arc<S> {
        let state = self.peek();
        self.source.replace(Source::Built(state.clone()));
        state
    }

    pub fn files(&self) -> Vec<Bytes> {
        self.peek().write()
    }

    fn peek(&self) -> Arc<S> {
        match &*self.source.borrow() {
            Source::Built(state) => state.clone(),
            Source::Candidate(candidate) => {
                candidate.build().expect("a generator gives the same successor twice")
            }
        }
    }

    pub fn is_in_memory(&self) -> bool {
        matches!(*self.source.borrow(), Source::Built(_))
    }

    /// Whether edits have been listed on it, so that it is parsed as far as it ever will be.
    pub fn is_listed(&self) -> bool {
        !self.listings.borrow().is_empty() || !self.lazy_lists.borrow().is_empty()
    }

    pub fn listing(&self, generators: &[AnyGenerator<S>], generator: usize) -> Arc<Listing<S>> {
        let list = || Arc::new(Listing::new(generator, generators[generator].list(&self.state())));
        self.listings.borrow_mut().entry(generator).or_insert_with(list).clone()
    }

    /// Lists the edits of all `generators` on all cores.
    pub fn list_all(&self, generators: &[AnyGenerator<S>]) {
        let (state, mut listings) = (self.state(), self.listings.borrow_mut());
        let missing = Vec::from_iter((0..generators.len()).filter(|it| !listings.contains_key(it)));
        listings.extend(in_parallel(&missing, self.bytes, |&index| {
            (index, Arc::new(Listing::new(index, generators[index].list(&state))))
        }));
    }

    /// A position among the successors of `generator`, if that is lazy.
    pub fn lazy_item(
        &self,
        generators: &[AnyGenerator<S>],
        generator: usize,
        position: usize,
    ) -> Option<LazyItem<S>> {
        let list = match self.lazy_lists.borrow_mut().entry(generator) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(Arc::new(generators[generator].lazy_list(&self.state())?)).clone()
            }
        };
        Some(LazyItem { generator, list, position })
    }
}
