//! File formats as states, and the generators that edit them.
//!
//! The [`registry`] lists the formats, and [`input`] reads a user's files with them. Nothing here
//! knows of search or workers, and only [`plugin`] of processes.
#![warn(missing_docs)]

mod any_state;
pub mod cnf;
mod composite;
mod error;
mod fault_log;
mod fn_generator;
pub mod folder;
mod generator;
pub mod input;
pub mod latex;
mod lazy;
mod naming;
mod opaque;
mod parts;
pub mod pddl;
pub mod plugin;
mod protection;
pub mod records;
pub mod registry;
pub mod sas;
pub mod sexp;
pub mod smt;
pub mod source;
mod state;
pub mod text;

pub use any_state::AnyState;
pub use bytes::Bytes;
pub use error::ReadError;
pub use fault_log::FaultLog;
pub use generator::{
    About, AnyGenerator, EditList, Edits, Generator, Key, Stage, Successors, counted, removal,
};
pub use lazy::{Entry, Fault, LazyList, Successor, Useless};
pub use protection::{Protection, UnknownName};
pub use state::{Format, Measure, State};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
