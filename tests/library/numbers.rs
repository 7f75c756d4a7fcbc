//! A state type of a user's, and a way to watch searches on it.

use std::sync::Arc;

use panga::{
    AnyGenerator, Bytes, Environment, Evaluator, Options, Progress, ReadError, State, Strategy,
    Successor, Tally,
};

pub const STRATEGIES: [Strategy; 2] = [Strategy::Adaptive, Strategy::FirstChoice];

/// It has neither `Clone` nor a measure.
#[derive(Debug, PartialEq)]
pub struct Numbers(pub Vec<u8>);

impl State for Numbers {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(Self(files.concat()))
    }

    fn write(&self) -> Vec<Bytes> {
        vec![self.0.clone().into()]
    }
}

impl Numbers {
    pub fn below(end: u8) -> Self {
        Self((0..end).collect())
    }

    pub fn has(&self, needed: &[u8]) -> bool {
        needed.iter().all(|number| self.0.contains(number))
    }

    pub fn without(&self, at: usize) -> Successor<Self> {
        let rest = [&self.0[..at], &self.0[at + 1..]].concat();
        Successor::new(Self(rest), format!("Dropped {}.", self.0[at]))
    }
}

pub fn drops(numbers: Arc<Numbers>) -> impl Iterator<Item = Successor<Numbers>> {
    (0..numbers.0.len()).map(move |at| numbers.without(at))
}

pub fn drop_one() -> AnyGenerator<Numbers> {
    AnyGenerator::lazy("drop", drops)
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub result: Vec<u8>,
    pub messages: Vec<String>,
    pub notices: Vec<String>,
    pub tally: Tally,
}

pub fn run(
    initial: Numbers,
    generators: impl IntoIterator<Item = AnyGenerator<Numbers>>,
    behaviour: impl Fn(&Numbers) -> bool + Sync,
    strategy: Strategy,
    jobs: usize,
) -> Outcome {
    let mut run = Outcome::default();
    let options = Options::new().strategy(strategy).jobs(jobs).on_progress(|news| match news {
        Progress::Committed(commit) => run.messages.push(commit.message.clone()),
        Progress::Notice(text) => run.notices.push(text.into()),
        Progress::Ended(tally) => run.tally = tally.clone(),
        _ => {}
    });
    let evaluator = Evaluator::closure(behaviour);
    let result = panga::search(initial, generators, evaluator, Environment::local(), options);
    Outcome { result: result.unwrap().0, ..run }
}
