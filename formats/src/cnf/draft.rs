//! A successor in the making. Generators change numbers here, and the draft then rewrites only the
//! words that differ, and the header.

use std::cmp::Ordering;

use super::formula::{Formula, HeaderRule};
use super::reader::{Clause, Header};
use crate::text::{Span, Text, Textual};

pub struct Draft<'f> {
    formula: &'f Formula,
    /// The new value of each literal. Zero removes it.
    pub literals: Vec<i32>,
    /// For each clause.
    pub is_removed: Vec<bool>,
    pub header_rule: HeaderRule,
}

impl<'f> Draft<'f> {
    pub fn of(formula: &'f Formula) -> Self {
        let syntax = formula.syntax();
        let (literals, is_removed) = (syntax.literals.clone(), vec![false; syntax.clauses.len()]);
        Self { formula, literals, is_removed, header_rule: formula.header_rule }
    }

    pub fn without_clauses(mut self, clauses: impl IntoIterator<Item = usize>) -> Self {
        for clause in clauses {
            self.is_removed[clause] = true;
        }
        self
    }

    /// Puts a literal in the place of each variable for which `replacement` has one.
    pub fn substituting(mut self, replacement: impl Fn(u32) -> Option<i32>) -> Self {
        for literal in &mut self.literals {
            *literal =
                replacement(literal.unsigned_abs()).map_or(*literal, |new| new * literal.signum());
        }
        self
    }

    pub fn finish(mut self) -> Option<Formula> {
        let (text, syntax) = (self.formula.text(), self.formula.syntax());
        let mut parts = Vec::new();
        for (clause, &is_removed) in syntax.clauses.iter().zip(&self.is_removed) {
            if is_removed {
                self.literals[clause.literals.clone()].fill(0);
                let previous_end = parts.last().map_or(0, |(span, _): &(Span, _)| span.end);
                let span = with_its_line(text, clause.span);
                parts.push((Span { start: span.start.max(previous_end), ..span }, Vec::new()));
            } else {
                parts.extend(self.changed_literals(clause));
            }
        }
        let mut rule = self.header_rule;
        if let Some(header) = syntax.header.as_ref().filter(|_| rule != HeaderRule::Frozen) {
            let (variables, clauses) = self.counts(header);
            if clauses != header.clauses {
                rule = HeaderRule::Follows;
            }
            parts.splice(..0, changed_counts(header, variables, clauses));
        }
        Some(Formula::new(text.replacing(parts), rule))
    }

    fn changed_literals(&self, clause: &Clause) -> impl Iterator<Item = (Span, Vec<u8>)> {
        let (text, syntax) = (self.formula.text(), self.formula.syntax());
        let changed =
            clause.literals.clone().filter(|&at| self.literals[at] != syntax.literals[at]);
        changed.map(|at| match (self.literals[at], syntax.literal_spans[at]) {
            (0, span) => (Span { end: span.end + blanks_after(text, span), ..span }, Vec::new()),
            (value, span) => (span, value.to_string().into()),
        })
    }

    /// The counts of the new header. A true one stays true, and a false one stays false in the same
    /// way, since that may be what the test case is about.
    fn counts(&self, header: &Header) -> (u64, u64) {
        let syntax = self.formula.syntax();
        let highest = syntax.highest_variable(&self.literals);
        let variables = match header.variables.cmp(&syntax.highest_variable(&syntax.literals)) {
            Ordering::Less => header.variables.min(highest.saturating_sub(1)),
            Ordering::Equal => highest,
            Ordering::Greater => header.variables,
        };
        let removed = self.is_removed.iter().filter(|&&is_removed| is_removed).count();
        (variables, header.clauses.saturating_sub(removed as u64))
    }
}

/// The replacements that give `header` these counts.
pub fn changed_counts(header: &Header, variables: u64, clauses: u64) -> Vec<(Span, Vec<u8>)> {
    [(header.words[2], header.variables, variables), (header.words[3], header.clauses, clauses)]
        .into_iter()
        .filter(|(_, old, new)| old != new)
        .map(|(span, _, new)| (span, new.to_string().into()))
        .collect()
}

/// `span` with the blanks after it, and with its whole line if nothing else stands there.
pub fn with_its_line(text: &Text, span: Span) -> Span {
    let end = span.end + blanks_after(text, span);
    let (before, after) = (&text.joined()[..span.start as usize], &text.joined()[end as usize..]);
    let indentation = before.iter().rev().take_while(|byte| is_blank(byte)).count();
    let before = &before[..before.len() - indentation];
    if after.starts_with(b"\n") && matches!(before, [] | [.., b'\n'] | crate::BYTE_ORDER_MARK) {
        Span { start: before.len() as u32, end: end + 1 }
    } else {
        Span { end, ..span }
    }
}

fn blanks_after(text: &Text, span: Span) -> u32 {
    text.joined()[span.end as usize..].iter().take_while(|byte| is_blank(byte)).count() as u32
}

fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r')
}
