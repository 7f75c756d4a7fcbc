//! Reads one PDDL file into a tree of spans, and gives each node the role that it plays.
//!
//! Only the parentheses and the head of the file can be wrong. Whatever else is not understood
//! becomes [`Role::Opaque`], since an odd task may be the very test case.

mod classify;
mod fields;
mod formulas;
mod head;
mod lexer;
mod parser;
mod plan;
mod role;
mod tree;
mod typed_list;
mod words;

pub use head::Part;
pub(super) use head::{read_head, second_definition};
pub(super) use lexer::{Lexer, Token, TokenKind, is_blank, is_line_end, is_number, is_symbolic};
pub use parser::{MAX_BYTES, MAX_NESTING};
pub(super) use parser::{absent, parse};
pub(super) use role::{Kind, Role};
pub(super) use tree::{Node, Nodes, Tree};
pub(super) use typed_list::{Annotation, Group};
pub(super) use words::Word;
