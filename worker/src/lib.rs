//! Runs evaluations. A worker sees bytes and a command, never a format.
#![warn(missing_docs)]

mod admission;
pub mod archive;
mod cgroup;
mod folder;
#[cfg(feature = "pool")]
pub mod http;
mod ipc;
mod os;
mod policy;
#[cfg(feature = "pool")]
pub mod pool;
mod self_test;
mod slots;
mod supervisor;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cgroup::memory_limit;
pub use os::{HugePages, hide_process, release_large_buffers};
pub use policy::{Policy, Sandbox, Site};
pub use self_test::self_test;
pub use slots::{Outcome, Slots, StartError};

/// A [`Refusal`](panga_proto::Refusal) whose cause is written as for `format!`.
macro_rules! refusal {
    ($($cause:tt)+) => { panga_proto::Refusal { cause: format!($($cause)+) } };
}
use refusal;

/// Ignores poisoning, so that a panic in one job does not fail the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
