//! The search: makes candidates, sends them to an environment, and commits verdicts in order.
#![warn(missing_docs)]

mod build;
mod cache;
mod candidate;
mod chain;
mod cycles;
mod dispatcher;
mod environment;
mod journal;
mod limits;
mod observer;
pub mod pool;
mod ranked;
mod search;
mod snapshot;
mod speculation;
mod strategy;
mod survey;
mod tally;
mod trust;

pub use cache::Finding;
pub use dispatcher::{Dispatcher, SearchError};
pub use environment::{Environment, Event, Worker};
pub use journal::{Journal, JournalError};
pub use limits::{LimitOptions, RunLimits};
pub use observer::Observer;
pub use search::{Commit, Search, SearchOptions, Undo};
pub use snapshot::ContentId;
pub use strategy::{SEARCH_VERSION, StrategyKind};
pub use tally::{GeneratorTally, Shortfall, Tally};
pub use trust::{Confirmation, Diagnosis, FailedCheck};
