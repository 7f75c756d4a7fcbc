//! The generators that decide what the header says.

use foldhash::HashSet;

use crate::cnf::draft::{Draft, changed_counts};
use crate::cnf::formula::{Formula, HeaderRule};
use crate::fn_generator::FnGenerator;
use crate::text::Textual;
use crate::{About, AnyGenerator, Key, Stage};

/// A behaviour that needs the header as it stands would make every other generator fail. This one
/// finds that out in two evaluations. Its edits exclude each other, so the header is frozen only
/// after the same clause could not go with the header following it.
pub fn probe_header() -> AnyGenerator<Formula> {
    let description = "Remove one clause, to learn whether the header may change";
    FnGenerator {
        about: About::new("probe-header", Stage::Shortcut, description),
        message: ("Removed", "clause"),
        edits: |formula: &Formula| {
            let is_open =
                formula.header_rule == HeaderRule::Untested && formula.syntax().header.is_some();
            if is_open { vec![HeaderRule::Follows, HeaderRule::Frozen] } else { Vec::new() }
        },
        apply: |formula, rules| {
            let &[rule] = rules else { return None };
            let mut draft = Draft::of(formula).without_clauses([weakest_clause(formula)?]);
            draft.header_rule = rule;
            draft.finish()
        },
        key: |_, &rule| Key::of(rule as u8),
    }
    .into_any()
}

/// The clause that is least likely to matter: a long one, with a literal that is never negated.
fn weakest_clause(formula: &Formula) -> Option<usize> {
    let syntax = formula.syntax();
    let present: HashSet<i32> = syntax.literals.iter().copied().collect();
    (0..syntax.clauses.len()).max_by_key(|&clause| {
        let literals = syntax.literals_of(&syntax.clauses[clause]);
        (literals.iter().any(|literal| !present.contains(&-literal)), literals.len())
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Count {
    Variables,
    Clauses,
    /// For a behaviour that needs a false count of clauses.
    ClausesButOne,
}

pub fn correct_header() -> AnyGenerator<Formula> {
    FnGenerator {
        about: About::new("correct-header", Stage::Fine, "Make a false count in the header true"),
        message: ("Corrected", "count"),
        edits: |_| vec![Count::Variables, Count::Clauses, Count::ClausesButOne],
        apply: |formula: &Formula, counts| {
            let syntax = formula.syntax();
            let header = syntax.header.as_ref()?;
            let (mut variables, mut clauses) = (header.variables, header.clauses);
            let found = syntax.clauses.len() as u64;
            for count in counts.iter().rev() {
                match count {
                    Count::Variables => variables = syntax.highest_variable(&syntax.literals),
                    Count::Clauses => clauses = found,
                    Count::ClausesButOne => {
                        clauses = clauses.clamp(found.saturating_sub(1), found + 1)
                    }
                }
            }
            let rule =
                if clauses == header.clauses { formula.header_rule } else { HeaderRule::Follows };
            let parts = changed_counts(header, variables, clauses);
            (!parts.is_empty()).then(|| Formula::new(formula.text().replacing(parts), rule))
        },
        key: |_, count| Key::of(count),
    }
    .into_any()
}
