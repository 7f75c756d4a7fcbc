//! Panga shrinks an input on which a program misbehaves. This is the library behind the command
//! `panga`, for generators, file types and evaluators of your own.
//!
//! [`search`] takes a [`State`], some generators, an [`Evaluator`], an [`Environment`] and
//! [`Options`], and returns the final state:
//!
//! ```
//! use std::sync::Arc;
//!
//! use panga::{AnyGenerator, Bytes, Environment, Evaluator, Options, ReadError, State, Successor};
//!
//! struct Word(Vec<u8>);
//!
//! impl State for Word {
//!     fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
//!         Ok(Self(files.concat()))
//!     }
//!
//!     fn write(&self) -> Vec<Bytes> {
//!         vec![self.0.clone().into()]
//!     }
//! }
//!
//! let drop_letter = AnyGenerator::lazy("drop-letter", |word: Arc<Word>| {
//!     (0..word.0.len()).map(move |at| {
//!         let rest = [&word.0[..at], &word.0[at + 1..]].concat();
//!         Successor::new(Word(rest), "Dropped a letter.")
//!     })
//! });
//! let evaluator = Evaluator::closure(|word: &Word| word.0.windows(2).any(|two| two == b"ng"));
//!
//! let word = Word(b"panga".to_vec());
//! let word = panga::search(word, [drop_letter], evaluator, Environment::local(), Options::new())?;
//! assert_eq!(word.0, b"ng");
//! # Ok::<(), panga::Error>(())
//! ```
//!
//! A generator is an iterator, as here, or a [`Generator`] of edits, many of which the search can
//! try at once. The built-in file types are in [`formats`]. `docs/guide/extending.md` is the tutorial.
//!
//! [`Reduction`] is what both `search` and the command run. Give it a [`RunConfig`] to reduce files
//! with every option of `panga reduce`.
#![warn(missing_docs)]

mod library;

pub use library::{
    Command, Environment, Evaluator, Options, Pool, Progress, evaluator_main, read, search,
};
pub use panga_broker::Tls;
pub use panga_coordinator::{
    Commit, GeneratorTally, SearchError, Shortfall, StrategyKind as Strategy, Tally, Undo,
};
pub use panga_engine::config::{self, RunConfig};
pub use panga_engine::output::{FolderError, Record};
pub use panga_engine::report::{CommitSummary, Report};
pub use panga_engine::{Ending, Error, Event, Listener, Outcome, Phase, Reduction, Subject};
pub use panga_formats as formats;
pub use panga_formats::{
    About, AnyGenerator, Bytes, Edits, Format, Generator, Key, Measure, ReadError, Stage, State,
    Successor,
};
pub use panga_proto::{Condition, Number, Operand, Relation, Source, Stream, Verdict};

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/extending.md")]
struct Tutorial;
