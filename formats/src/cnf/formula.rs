//! A formula as a state: its text, and its clauses once a generator asks for them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::reader::Syntax;
use crate::text::{Gap, Spaced, Span, Text, Textual};
use crate::{Bytes, Measure, ReadError, State};

/// One file of clauses. It need not be valid DIMACS.
pub struct Formula {
    text: Text,
    syntax: OnceLock<Syntax>,
    pub(super) header_rule: HeaderRule,
}

/// What the edits that led to a state have shown about the header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HeaderRule {
    /// Nothing yet. It follows the clauses.
    Untested,
    /// It has followed the clauses, and the behaviour was kept.
    Follows,
    /// The behaviour needs it as it is.
    Frozen,
}

/// Where a variable occurs.
pub(super) struct Occurrences {
    /// Pairs of a clause and a position in [`Syntax::literals`].
    pub places: Vec<(usize, usize)>,
    pub negative: usize,
}

impl Formula {
    pub(super) fn new(text: Text, header_rule: HeaderRule) -> Self {
        Self { text, syntax: OnceLock::new(), header_rule }
    }

    pub(super) fn syntax(&self) -> &Syntax {
        self.syntax.get_or_init(|| Syntax::of(self.text.joined()))
    }

    /// Every variable of the clauses.
    pub(super) fn variables(&self) -> BTreeMap<u32, Occurrences> {
        let syntax = self.syntax();
        let mut variables = foldhash::HashMap::default();
        for (index, clause) in syntax.clauses.iter().enumerate() {
            for position in clause.literals.clone() {
                let literal = syntax.literals[position];
                let none = Occurrences { places: Vec::new(), negative: 0 };
                let occurrences = variables.entry(literal.unsigned_abs()).or_insert(none);
                occurrences.places.push((index, position));
                occurrences.negative += usize::from(literal < 0);
            }
        }
        variables.into_iter().collect()
    }

    /// The variables that only clauses name, so that edits can reach all their occurrences.
    pub(super) fn free_variables(&self) -> BTreeMap<u32, Occurrences> {
        let mut variables = self.variables();
        variables.retain(|variable, _| !self.syntax().pinned.contains(variable));
        variables
    }
}

impl State for Formula {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(Self::new(Text::read_one(files)?, HeaderRule::Untested))
    }

    fn write(&self) -> Vec<Bytes> {
        self.text.write()
    }

    /// Of two formulas of one size, the better has the truer header, and then the lower variables.
    fn measure(&self) -> Option<Measure> {
        Some(self.spaced_measure(|| {
            let syntax = self.syntax();
            let error = syntax.header.as_ref().map_or(0, |header| {
                let variables =
                    header.variables.abs_diff(syntax.highest_variable(&syntax.literals));
                variables.saturating_add(header.clauses.abs_diff(syntax.clauses.len() as u64))
            });
            [error, syntax.literals.iter().map(|literal| u64::from(literal.unsigned_abs())).sum()]
        }))
    }
}

impl Textual for Formula {
    fn text(&self) -> &Text {
        &self.text
    }

    fn with_text(&self, text: Text) -> Self {
        Self::new(text, self.header_rule)
    }
}

impl Spaced for Formula {
    fn words(&self) -> Vec<(Gap, Span)> {
        let syntax = self.syntax();
        let header = syntax.header.iter().flat_map(|header| header.words.into_iter().zip(1..));
        let lines = syntax.comments.iter().chain(&syntax.unknown_lines);
        // Each word, whether it begins a line, and whether it ends one.
        let mut words: Vec<_> = (header.map(|(word, number)| (word, number == 1, number == 4)))
            .chain(lines.map(|&line| (line, true, true)))
            .chain(syntax.literal_spans.iter().map(|&literal| (literal, false, false)))
            .chain(syntax.clauses.iter().filter_map(|clause| Some((clause.zero?, false, true))))
            .collect();
        words.sort();
        let mut line_has_ended = true;
        let with_gap = |(word, begins_line, ends_line)| {
            let is_first = std::mem::replace(&mut line_has_ended, ends_line) || begins_line;
            (if is_first { Gap::Line(0) } else { Gap::Space }, word)
        };
        words.into_iter().map(with_gap).collect()
    }
}
