//! Uses spare slots for candidates that the search is likely to reach, and for probes that make
//! its path predictable. Nothing here can change the result, only how soon it comes.

mod builder;
mod jobs;
mod plan;
mod predictor;
mod probes;
mod tree;
mod walk;

pub use builder::Builder;
pub use jobs::Jobs;
pub use plan::plan;
pub use tree::{Node, Trial};
