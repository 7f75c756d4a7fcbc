//! The generators of DIMACS CNF.

mod header;
mod numbering;
mod removal;
mod substitution;
mod unsatisfiable_core;

use super::Formula;
use crate::{AnyGenerator, text};

pub fn all() -> Vec<AnyGenerator<Formula>> {
    let mut all = vec![
        header::probe_header(),
        removal::remove_comments(),
        unsatisfiable_core::keep_core(),
        removal::remove_clauses(),
        removal::remove_variables(),
        substitution::set_variables(),
        removal::remove_literals(),
        substitution::merge_variables(),
        numbering::renumber_variables(),
        numbering::flip_variables(),
        header::correct_header(),
        text::lay_out("Put each clause on a line of its own"),
    ];
    all.extend(text::fallback_generators());
    all
}
