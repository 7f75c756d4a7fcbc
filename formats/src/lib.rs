//! File formats as states, and the generators that edit them.
//!
//! Nothing here knows of search or workers, and only [`plugin`] of processes.
#![warn(missing_docs)]

mod error;
mod generator;
pub mod latex;
mod lazy;
pub mod pddl;
pub mod plugin;
mod protection;
pub mod records;
pub mod sas;
pub mod source;
mod state;
pub mod text;

pub use bytes::Bytes;
pub use error::ReadError;
pub use generator::{
    About, AnyGenerator, EditList, Edits, Generator, Key, Stage, Successors, counted, removal,
};
pub use lazy::{Entry, Fault, LazyList, Successor, Useless};
pub use protection::{Protection, UnknownName};
pub use state::{Format, Measure, State};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
