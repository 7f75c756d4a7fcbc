//! A priority queue for things that need no order of their own.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A queue that yields the highest worth first, and equal ones in order of arrival.
pub struct Ranked<T> {
    entries: BTreeMap<(Reverse<u64>, usize), T>,
    arrivals: usize,
}

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), arrivals: 0 }
    }
}

impl<T> Ranked<T> {
    pub fn push(&mut self, worth: f64, item: T) {
        // Positive floats are ordered as their bits are.
        if worth > 0.0 {
            self.entries.insert((Reverse(worth.to_bits()), self.arrivals), item);
            self.arrivals += 1;
        }
    }

    pub fn highest(&self) -> f64 {
        self.entries.keys().next().map_or(0.0, |(Reverse(bits), _)| f64::from_bits(*bits))
    }

    pub fn pop(&mut self, least: f64) -> Option<(f64, T)> {
        let worth = Some(self.highest()).filter(|&worth| worth >= least)?;
        self.entries.pop_first().map(|(_, item)| (worth, item))
    }
}
