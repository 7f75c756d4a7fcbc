//! The faults of a generator that lists edits. Its lists cannot report them, as they can only say
//! that a successor is invalid.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Fault;

/// The faults that a generator has had, each with the state on which it was at work.
pub struct FaultLog<S> {
    faults: Mutex<Vec<(Arc<S>, Fault)>>,
    is_given_up: AtomicBool,
}

impl<S> Default for FaultLog<S> {
    fn default() -> Self {
        Self { faults: Mutex::default(), is_given_up: false.into() }
    }
}

impl<S> FaultLog<S> {
    pub(crate) fn add(&self, state: Arc<S>, fault: Fault) {
        self.faults().push((state, fault));
    }

    /// The faults since the last call.
    pub fn take(&self) -> Vec<(Arc<S>, Fault)> {
        std::mem::take(&mut self.faults())
    }

    /// From now on, the generator makes no successor that it has not made before.
    pub fn give_up(&self) {
        self.is_given_up.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_given_up(&self) -> bool {
        self.is_given_up.load(Ordering::Relaxed)
    }

    fn faults(&self) -> MutexGuard<'_, Vec<(Arc<S>, Fault)>> {
        self.faults.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
