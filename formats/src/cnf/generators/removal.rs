//! The generators that only take something away.

use foldhash::HashSet;

use crate::cnf::Formula;
use crate::cnf::draft::{Draft, with_its_line};
use crate::fn_generator::FnGenerator;
use crate::text::{Span, Textual};
use crate::{About, AnyGenerator, Key, Stage};

pub fn remove_comments() -> AnyGenerator<Formula> {
    FnGenerator {
        about: About::new("remove-comments", Stage::Shortcut, "Remove comment lines"),
        message: ("Removed", "comment"),
        edits: |formula: &Formula| formula.syntax().comments.clone(),
        apply: |formula, comments| {
            let lines = comments.iter().map(|&comment| with_its_line(formula.text(), comment));
            Some(formula.with_text(formula.text().without(lines)))
        },
        key: |formula, &comment| key_at(formula, comment),
    }
    .into_any()
}

pub fn remove_clauses() -> AnyGenerator<Formula> {
    FnGenerator {
        about: About::new("remove-clauses", Stage::Coarse, "Remove clauses"),
        message: ("Removed", "clause"),
        edits: |formula: &Formula| (0..formula.syntax().clauses.len()).rev().collect(),
        apply: |formula, clauses| Draft::of(formula).without_clauses(clauses.to_vec()).finish(),
        key: |formula, &clause| {
            let clause = &formula.syntax().clauses[clause];
            key_at(formula, clause.zero.unwrap_or(clause.span))
        },
    }
    .into_any()
}

pub fn remove_variables() -> AnyGenerator<Formula> {
    let description = "Remove variables with all clauses in which they occur";
    FnGenerator {
        about: About::new("remove-variables", Stage::Fine, description),
        message: ("Removed", "variable"),
        edits: |formula: &Formula| formula.variables().into_keys().rev().collect(),
        apply: |formula, variables| {
            let (syntax, variables) = (formula.syntax(), HashSet::from_iter(variables));
            let clauses = (0..syntax.clauses.len()).filter(|&clause| {
                let literals = syntax.literals_of(&syntax.clauses[clause]);
                literals.iter().any(|literal| variables.contains(&literal.unsigned_abs()))
            });
            Draft::of(formula).without_clauses(clauses).finish()
        },
        key: |_, variable| Key::of(variable),
    }
    .into_any()
}

/// Lists the last literals of all clauses first, so that a run of edits shortens many clauses and
/// empties none.
pub fn remove_literals() -> AnyGenerator<Formula> {
    FnGenerator {
        about: About::new("remove-literals", Stage::Fine, "Remove literals from their clauses"),
        message: ("Removed", "literal"),
        edits: |formula: &Formula| {
            let clauses = formula.syntax().clauses.iter();
            let mut ranked =
                Vec::from_iter(clauses.flat_map(|clause| clause.literals.clone().enumerate()));
            ranked.sort_unstable();
            ranked.into_iter().rev().map(|(_, position)| position).collect()
        },
        apply: |formula, positions| {
            let mut draft = Draft::of(formula);
            for &position in positions {
                draft.literals[position] = 0;
            }
            draft.finish()
        },
        key: |formula, &position| key_at(formula, formula.syntax().literal_spans[position]),
    }
    .into_any()
}

fn key_at(formula: &Formula, span: Span) -> Key {
    Key::of(formula.text().origin(span.start))
}
