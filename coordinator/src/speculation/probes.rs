//! Probes try the chunks that the search will reach later on the state predicted so far. Their
//! verdicts only predict, but they all run side by side.

use std::rc::Rc;

use panga_formats::{Key, State};

use super::predictor::{Features, Predictor};
use crate::candidate::{Candidate, Selection, halves};
use crate::ranked::Ranked;
use crate::strategy::Strategy;

/// What a half is worth against its chunk, as it is needed a whole pass later.
const DEEPER: f64 = 0.7;

enum Pending<S> {
    Generator(usize),
    Chunk(Selection<S>),
}

/// The chunks without a prediction, the most useful first.
pub struct Probes<S> {
    pub strategy: Rc<dyn Strategy<S>>,
    queue: Ranked<Pending<S>>,
    /// How many more chunks may be looked at.
    allowance: usize,
}

impl<S: State> Probes<S> {
    pub fn new(
        strategy: Rc<dyn Strategy<S>>,
        worth: f64,
        generators: usize,
        window: usize,
    ) -> Self {
        let mut queue = Ranked::default();
        for (generator, share) in strategy.generators_ahead().into_iter().take(generators) {
            // Where generators take turns, each changes the others' chunks before a prediction is
            // used, and following both verdicts of real candidates pays better.
            queue.push(worth * share.powi(3), Pending::Generator(generator));
        }
        Self { strategy, queue, allowance: 1024 + 8 * window }
    }

    /// The next probe that is worth at least `least`.
    pub fn next(&mut self, predictor: &Predictor, least: f64) -> Option<(Candidate<S>, Key)> {
        while self.allowance > 0 {
            let (worth, pending) = self.queue.pop(least)?;
            let selection = match pending {
                Pending::Chunk(selection) => selection,
                Pending::Generator(generator) => {
                    for selection in self.strategy.chunks_ahead(generator, self.allowance) {
                        self.queue.push(worth, Pending::Chunk(selection));
                    }
                    continue;
                }
            };
            self.allowance -= 1;
            let candidate = self.strategy.complete(selection.with(selection.chunk.clone()));
            let features = Features::new(&candidate, &*self.strategy);
            let evidence = predictor.evidence(&features);
            if selection.chunk.len() > 1 {
                let reached = 1.0 - predictor.chance(evidence);
                let reached = if evidence.is_known() { reached.round() } else { reached };
                for half in halves(&selection.chunk) {
                    let worth = worth * reached * DEEPER;
                    self.queue.push(worth, Pending::Chunk(selection.with(half)));
                }
            }
            if !evidence.is_known() {
                return Some((candidate, features.key));
            }
        }
        None
    }
}
