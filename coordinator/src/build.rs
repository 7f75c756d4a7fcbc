//! Makes the successor of a candidate and decides whether it is worth an evaluation. Nothing here
//! touches the search's state, so it runs on all cores.

use std::sync::LazyLock;

use bytes::Bytes;
use panga_formats::{Measure, State};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::candidate::Candidate;
use crate::snapshot::ContentId;

/// Generators recurse as deeply here as they may on the main thread.
const STACK_BYTES: usize = 8 << 20;
/// The file bytes of the states that are made at the same time.
const BATCH_BYTES: u64 = 256 << 20;

/// Apart from rayon's global pool, which a library user's evaluator may keep busy.
static THREADS: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

/// How many states of this many bytes to make at once. It must not show in the search's path.
pub fn batch_size(bytes: u64) -> usize {
    let threads = THREADS.as_ref().map_or(1, ThreadPool::current_num_threads);
    threads.min((BATCH_BYTES / bytes.max(1)) as usize).max(1)
}

/// Applies `make` to all `items` on all cores, where each takes a state of about `bytes`.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    bytes: u64,
    make: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let Some(threads) = (items.len() > 1).then(|| THREADS.as_ref()).flatten() else {
        return items.iter().map(make).collect();
    };
    let batches = items.chunks((BATCH_BYTES / bytes.max(1)).max(1) as usize);
    let all = |batch: &[T]| threads.install(|| Vec::from_par_iter(batch.par_iter().map(&make)));
    batches.flat_map(all).collect()
}

/// What a successor has to meet.
#[derive(Clone, PartialEq)]
pub struct Bounds {
    /// The state that it has to differ from.
    pub id: ContentId,
    /// It has to be below this, if there is one.
    pub measure: Option<Measure>,
    pub most_size: u64,
    pub most_cost: u64,
    pub admits_degenerate: bool,
}

/// Why a candidate is not evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    /// It is invalid, or no smaller.
    Useless,
    /// It is too costly or degenerate for now.
    Deferred,
}

/// What the search keeps of a state.
#[derive(Clone)]
pub struct Summary {
    pub id: ContentId,
    /// The length of all its files.
    pub bytes: u64,
    pub measure: Option<Measure>,
    /// See [`State::cost`].
    pub cost: Option<u64>,
    /// See [`State::is_degenerate`].
    pub is_degenerate: bool,
}

impl Summary {
    pub fn of(state: &impl State, files: &[Bytes], measure: Option<Measure>) -> Self {
        let bytes = files.iter().map(|file| file.len() as u64).sum();
        let (id, cost) = (ContentId::of_state(state, files), state.cost().map(|cost| cost.max(1)));
        Self { id, bytes, measure, cost, is_degenerate: state.is_degenerate() }
    }

    /// In the format's unit, or else in bytes.
    pub fn size(&self) -> u64 {
        self.measure.as_ref().map_or(self.bytes, Measure::size)
    }

    /// By the measure, or else by the bytes.
    pub fn is_smaller_than(&self, other: &Self) -> bool {
        match self.measure {
            Some(_) => self.measure < other.measure,
            None => self.bytes < other.bytes,
        }
    }

    /// What an ordinary successor of this state has to meet.
    pub fn bounds(&self) -> Bounds {
        let measure = self.measure.clone();
        Bounds {
            id: self.id,
            measure,
            most_size: u64::MAX,
            most_cost: u64::MAX,
            admits_degenerate: true,
        }
    }
}

/// A successor that is worth an evaluation.
pub struct Built {
    pub summary: Summary,
    pub files: Vec<Bytes>,
}

impl Built {
    pub fn of<S: State>(candidate: &Candidate<S>, bounds: &Bounds) -> Result<Self, Unfit> {
        let state = candidate.build().ok_or(Unfit::Useless)?;
        let measure = state.measure();
        if bounds.measure.is_some() && measure >= bounds.measure && !candidate.may_keep_measure() {
            return Err(Unfit::Useless);
        }
        let files = state.write();
        match Summary::of(&*state, &files, measure) {
            summary if summary.id == bounds.id || summary.size() > bounds.most_size => {
                Err(Unfit::Useless)
            }
            summary if summary.cost > Some(bounds.most_cost) => Err(Unfit::Deferred),
            summary if summary.is_degenerate && !bounds.admits_degenerate => Err(Unfit::Deferred),
            summary => Ok(Self { summary, files }),
        }
    }
}
