//! Propositional formulas in DIMACS CNF, the input of SAT solvers.

mod draft;
mod format;
mod formula;
mod generators;
mod reader;

pub(crate) use format::CnfFormat;
pub use formula::Formula;
