//! One reduction, from its settings to its report. The command and the library are thin callers:
//! each fills a [`RunConfig`](config::RunConfig), runs a [`Reduction`], and listens to its [`Event`]s.
//!
//! Nothing here prints, handles signals, changes the working folder or keeps process-wide state, so
//! several reductions can run in one process.
#![warn(missing_docs)]

mod check;
pub mod command;
pub mod config;
pub mod describe;
mod diagnosis;
mod environment;
mod error;
mod evaluator;
mod event;
pub mod generators;
pub mod input;
pub mod output;
mod reduction;
pub mod report;
mod session;

pub use check::{Checked, check};
pub use environment::Closure;
pub use error::Error;
pub use event::{Ending, Event, Listener, Outcome, Phase};
pub use reduction::{HostedRun, Reduction, Subject, Submission};
