//! Predicts the verdict of a chunk from what became of the same edits on other states.

use foldhash::HashMap;
use panga_formats::{Key, State};

use crate::candidate::{Candidate, Selection};
use crate::strategy::Strategy;

/// A chunk up to this size is also judged by its single edits.
const SMALL_CHUNK: usize = 32;
/// How much of a frequency survives each further observation.
const DECAY: f64 = 0.99;
/// How many observations a frequency's starting value counts for.
const PRIOR_WEIGHT: f64 = 16.0;

/// What a prediction needs to know of a candidate.
#[derive(Clone)]
pub struct Features {
    pub key: Key,
    /// The keys of its single edits, if there are several but few, or of the chunks of a batch.
    parts: Vec<Key>,
    /// What the strategy expects, in tenths.
    expected: u8,
}

impl Features {
    pub fn new<S: State>(candidate: &Candidate<S>, strategy: &dyn Strategy<S>) -> Self {
        let parts = match candidate.selection() {
            Some(Selection { listing, chunk, .. }) if (2..=SMALL_CHUNK).contains(&chunk.len()) => {
                chunk.clone().map(|edit| listing.key_of(&(edit..edit + 1))).collect()
            }
            _ => Vec::new(),
        };
        let expected = (strategy.chance(candidate.generator()) * 10.0) as u8;
        Self { key: candidate.key(), parts, expected }
    }

    /// For a batch of this candidate and those with the keys `assumed`, if there are any.
    pub fn after(self, mut assumed: Vec<Key>) -> Self {
        if assumed.is_empty() {
            return self;
        }
        assumed.push(self.key);
        Self { key: Key::of(&assumed), parts: assumed, ..self }
    }
}

/// The grounds for a prediction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Evidence {
    /// The latest verdict on the same chunk, or on one of its edits that failed alone.
    Verdict { present: bool },
    /// Each of its edits went, though not all together.
    Parts,
    /// Nothing but what the strategy expects.
    None { expected: u8 },
}

impl Evidence {
    pub fn is_known(self) -> bool {
        !matches!(self, Self::None { .. })
    }

    fn prior(self) -> Frequency {
        let present = match self {
            Self::Verdict { present: true } => 0.95,
            Self::Verdict { present: false } => 0.02,
            Self::Parts => 0.7,
            Self::None { expected } => 0.1 + 0.07 * f64::from(expected),
        };
        Frequency { present: present * PRIOR_WEIGHT, all: PRIOR_WEIGHT }
    }
}

#[derive(Clone, Copy)]
struct Frequency {
    present: f64,
    all: f64,
}

#[derive(Default)]
pub struct Predictor {
    latest: HashMap<Key, bool>,
    /// How each kind of evidence has turned out lately.
    outcomes: HashMap<Evidence, Frequency>,
}

impl Predictor {
    pub fn evidence(&self, features: &Features) -> Evidence {
        let parts = || features.parts.iter().filter_map(|part| self.latest.get(part));
        match self.latest.get(&features.key).or_else(|| parts().find(|&&present| !present)) {
            Some(&present) => Evidence::Verdict { present },
            None if !features.parts.is_empty() && parts().count() == features.parts.len() => {
                Evidence::Parts
            }
            None => Evidence::None { expected: features.expected },
        }
    }

    /// The probability that a candidate with this evidence shows the behaviour.
    pub fn chance(&self, evidence: Evidence) -> f64 {
        let frequency = self.outcomes.get(&evidence).copied().unwrap_or(evidence.prior());
        frequency.present / frequency.all
    }

    pub fn note(&mut self, key: Key, present: bool) {
        self.latest.insert(key, present);
    }

    /// Learns how a candidate that was started on this evidence turned out.
    pub fn calibrate(&mut self, evidence: Evidence, present: bool) {
        let frequency = self.outcomes.entry(evidence).or_insert(evidence.prior());
        frequency.present = frequency.present * DECAY + f64::from(present);
        frequency.all = frequency.all * DECAY + 1.0;
    }
}
