//! A candidate says how to make a successor, and does not hold it. Candidates are therefore small,
//! and thousands can be under consideration however large the input is.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use panga_formats::{EditList, Entry, Fault, Key, LazyList, State};

use crate::chain::{Chain, Step};

/// Neighbouring positions in a list of edits.
pub type Chunk = Range<usize>;

/// Splits a chunk of at least two edits.
pub fn halves(chunk: &Chunk) -> [Chunk; 2] {
    let middle = chunk.start + chunk.len() / 2;
    [chunk.start..middle, middle..chunk.end]
}

/// The edits of one generator on one state.
pub struct Listing<S> {
    /// The generator's position among those of the search.
    pub generator: usize,
    pub edits: Box<dyn EditList<S>>,
    keys: OnceLock<Arc<[Key]>>,
}

impl<S> Listing<S> {
    pub fn new(generator: usize, edits: Box<dyn EditList<S>>) -> Self {
        Self { generator, edits, keys: OnceLock::new() }
    }

    /// The key of every edit.
    pub fn keys(&self) -> &Arc<[Key]> {
        self.keys.get_or_init(|| (0..self.edits.count()).map(|at| self.edits.key(at)).collect())
    }

    /// Recognises `chunk` in listings on other states.
    pub fn key_of(&self, chunk: &Chunk) -> Key {
        let key = |at| self.keys.get().map_or_else(|| self.edits.key(at), |keys| keys[at]);
        Key::of((self.generator, key(chunk.start), key(chunk.end - 1), chunk.len()))
    }
}

/// The base state of a listing, with the chunks accepted so far and one more.
pub struct Selection<S> {
    pub listing: Arc<Listing<S>>,
    /// In ascending order.
    pub accepted: Arc<Vec<Chunk>>,
    pub chunk: Chunk,
}

impl<S> Selection<S> {
    /// One chunk on the base state itself.
    pub fn alone(listing: Arc<Listing<S>>, chunk: Chunk) -> Self {
        Self { listing, accepted: Arc::default(), chunk }
    }

    /// Another chunk on the same state.
    pub fn with(&self, chunk: Chunk) -> Self {
        Self { listing: self.listing.clone(), accepted: self.accepted.clone(), chunk }
    }

    fn build(&self) -> Option<S> {
        let earlier = self.accepted.partition_point(|chunk| chunk.start < self.chunk.start);
        let (before, after) = self.accepted.split_at(earlier);
        let chunks = before.iter().chain([&self.chunk]).chain(after);
        self.listing.edits.apply(&chunks.cloned().flatten().collect::<Vec<_>>())
    }
}

/// One position in the successors of a lazy generator. The list may end before it.
pub struct LazyItem<S> {
    pub generator: usize,
    pub list: Arc<LazyList<S>>,
    pub position: usize,
}

impl<S> LazyItem<S> {
    pub fn at(&self, position: usize) -> Self {
        Self { generator: self.generator, list: self.list.clone(), position }
    }
}

pub enum Candidate<S> {
    Edits(Selection<S>),
    /// Any edits of a listing, by ascending position.
    Set(Arc<Listing<S>>, Arc<[usize]>),
    Lazy(LazyItem<S>),
    Chain(Arc<Chain<S>>),
}

impl<S: State> Candidate<S> {
    /// This candidate with further steps on top.
    pub fn then(&self, steps: impl IntoIterator<Item = Step<S>>) -> Self {
        let (first, mut all) = match self {
            Self::Chain(chain) => (chain.first.clone(), chain.steps.clone()),
            _ => (self.clone(), Vec::new()),
        };
        all.extend(steps);
        if all.is_empty() { first } else { Self::Chain(Arc::new(Chain { first, steps: all })) }
    }

    /// The edits of its first step, if those are a chunk.
    pub fn selection(&self) -> Option<&Selection<S>> {
        match self {
            Self::Edits(selection) => Some(selection),
            Self::Set(..) | Self::Lazy(_) => None,
            Self::Chain(chain) => chain.first.selection(),
        }
    }

    /// The position, among those of the search, of the generator of its first step.
    pub fn generator(&self) -> usize {
        match self {
            Self::Edits(selection) => selection.listing.generator,
            Self::Set(listing, _) => listing.generator,
            Self::Lazy(item) => item.generator,
            Self::Chain(chain) => chain.first.generator(),
        }
    }

    /// The successor, unless it would be invalid.
    pub fn build(&self) -> Option<Arc<S>> {
        match self {
            Self::Edits(selection) => selection.build().map(Arc::new),
            Self::Set(listing, edits) => listing.edits.apply(edits).map(Arc::new),
            Self::Lazy(item) => Some(item.list.successor(item.position)?.state),
            Self::Chain(chain) => chain.build(),
        }
    }

    pub fn message(&self, before: &S, after: &S) -> String {
        match self {
            Self::Edits(Selection { listing, chunk, .. }) => {
                listing.edits.message(&Vec::from_iter(chunk.clone()), before, after)
            }
            Self::Lazy(item) => {
                item.list.successor(item.position).map(|it| it.message).unwrap_or_default()
            }
            Self::Set(listing, edits) => listing.edits.message(edits, before, after),
            Self::Chain(chain) => chain.message(before),
        }
    }

    /// Recognises the same change on other states. An iterator that keeps its order gives much the
    /// same change at the same position.
    pub fn key(&self) -> Key {
        match self {
            Self::Edits(Selection { listing, chunk, .. }) => listing.key_of(chunk),
            Self::Lazy(item) => Key::of((item.generator, item.position)),
            Self::Set(listing, edits) => Key::of((listing.generator, edits)),
            Self::Chain(chain) => chain.key(),
        }
    }

    fn lazy(&self) -> Option<&LazyItem<S>> {
        if let Self::Lazy(item) = self { Some(item) } else { None }
    }

    /// Whether it may be committed without lowering the measure. A lazy list has passed over the
    /// larger states itself.
    pub fn may_keep_measure(&self) -> bool {
        self.lazy().is_some()
    }

    /// Whether its list has ended before it, and with which fault.
    pub fn end(&self) -> Option<Option<Fault>> {
        let item = self.lazy()?;
        if let Entry::End(fault) = item.list.get(item.position) { Some(fault) } else { None }
    }

    /// Whether making it may mean waiting for a generator that has failed before to hang.
    pub fn may_hang(&self) -> bool {
        self.lazy().is_some_and(|item| item.list.is_risky_to_begin())
    }

    /// How many successors its list holds in memory, as it cannot make them again.
    pub fn buffered(&self) -> usize {
        self.lazy().map_or(0, |item| item.list.buffered())
    }

    /// Frees the buffered successors that come before it.
    pub fn forget_earlier(&self) {
        self.lazy().inspect(|item| item.list.forget_before(item.position));
    }
}

impl<S> Clone for Candidate<S> {
    fn clone(&self) -> Self {
        match self {
            Self::Edits(selection) => Self::Edits(selection.with(selection.chunk.clone())),
            Self::Lazy(item) => Self::Lazy(item.at(item.position)),
            Self::Set(listing, edits) => Self::Set(listing.clone(), edits.clone()),
            Self::Chain(chain) => Self::Chain(chain.clone()),
        }
    }
}
