//! Scripts in SMT-LIB 2, the input of SMT solvers.

mod analysis;
mod constants;
mod format;
mod generators;
mod script;
mod sorts;
mod theories;
mod unused;

pub(crate) use format::SmtFormat;
pub use script::Script;
