//! LaTeX documents, cut along their structure and then as text.
//!
//! Nothing is ever refused: a brace or an environment without a partner is ordinary text.

mod declarations;
mod document;
mod generators;
mod input;
mod lexer;
mod outline;
mod pairing;
mod references;
mod tokens;

pub use document::Document;
pub(crate) use input::LatexFormat;
pub use references::{References, has_class};
