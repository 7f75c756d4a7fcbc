//! Runs that outlive the terminal. [`serve`] hosts them beside a pool's broker and shows the pool in
//! a browser, and [`Remote`] is how users reach it, through that broker.
//!
//! Each run is a process of its own, [`host_run`], so that a crash in one costs no other. All that
//! matters is in the data folder, so any of these processes may be killed at any time.
#![warn(missing_docs)]

mod dashboard;
mod data;
mod hosting;
mod log;
mod monitor;
mod protocol;
mod record;
mod remote;
mod server;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use hosting::{HOST_RUN, host_run};
pub use log::{Line, RunLog};
pub use record::{BadRunId, Progress, RunId, RunRecord, RunState, short_duration};
pub use remote::{Followed, Remote, RemoteError};
pub use server::{DEFAULT_ADDRESS, Limits, ServerError, Settings, serve};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
