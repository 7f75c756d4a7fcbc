//! S-expressions of any meaning, such as Lisp, Scheme and WebAssembly text.
//!
//! [SMT-LIB](crate::smt) builds on the tree, the patches and the generators here. PDDL has a reader
//! of its own, since it has no strings, ignores case, and refuses a file that is malformed.

mod document;
mod format;
pub(crate) mod generators;
mod layout;
mod lexer;
mod patch;
mod tree;

pub use document::Document;
pub(crate) use document::Editable;
pub(crate) use format::SexpFormat;
pub(crate) use lexer::Dialect;
pub(crate) use patch::{Action, Patch, Piece};
pub(crate) use tree::{NodeId, ROOT, Tree};
