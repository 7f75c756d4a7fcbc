//! Source code and structured data, edited through their tree-sitter grammars.
//!
//! The edits know no language. They go by what a grammar says about the children of each kind of
//! node, and by the roles that the language's table gives to kinds of node.

// A build without the C grammar has no use for the parts that only its table calls.
#![cfg_attr(not(feature = "lang-c"), allow(dead_code, unused_imports))]

mod file;
mod generators;
mod grammar;
mod input;
mod language;
mod languages;
mod layout;
mod names;
mod outline;
mod parser;
mod removal;
mod rewrite;
mod role;
mod scanner;
mod state;
mod tree;
#[cfg(any(feature = "lang-c", feature = "lang-cpp"))]
mod typecheck;

pub use language::Language;
pub use state::Source;
