//! The generators of SMT-LIB.

mod bit_vectors;
mod commands;
mod declarations;
mod hoist;
mod inline;
mod last_uses;
mod operators;
mod terms;
mod variables;

use super::Script;
use crate::sexp::generators as sexp;
use crate::{AnyGenerator, text};

pub fn all() -> Vec<AnyGenerator<Script>> {
    let mut all = vec![
        sexp::remove_comments(),
        declarations::remove_unused(),
        commands::remove_assertions(),
        commands::remove_commands(),
        sexp::remove_items(),
        operators::remove_operands(),
        hoist::hoist_terms(),
        terms::replace_by_constants(),
        inline::inline_definitions(),
        declarations::rename(),
        terms::replace_by_variables(),
        terms::abstract_terms(),
        variables::eliminate_variables(),
        declarations::remove_parameters(),
        commands::remove_parts(),
        sexp::hoist_items(),
        sexp::literals::shrink_literals(),
        bit_vectors::narrow_bit_vectors(),
        commands::simplify_commands(),
        operators::flatten_terms(),
        operators::replace_operators(),
        last_uses::remove_last_uses(),
        inline::expand_definitions(),
        commands::merge_assertions(),
        sexp::lay_out(),
    ];
    all.extend(text::fallback_generators());
    all
}
