//! The jobs, evaluations and messages that the coordinator and the workers share.
#![warn(missing_docs)]

mod behaviour;
pub mod blob;
mod caps;
pub mod codec;
pub mod delta;
mod evaluation;
mod job;
pub mod machetli;
pub mod message;
pub mod names;
pub mod raw_path;
pub mod timing;

pub use behaviour::{Behaviour, Condition, Number, Operand, Relation, Source, Stream};
pub use caps::Caps;
pub use evaluation::{
    Ending, Evaluation, Excerpt, KeptFile, Refusal, Resource, StepResult, Usage, Verdict,
};
pub use job::{Evaluator, FileKind, FileSpec, Job, Limits, Sequence, Step};
