//! Finds the header, clauses and comments of a file. Any bytes can be read.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;

use crate::BYTE_ORDER_MARK;
use crate::text::Span;

/// What a file consists of.
#[derive(Default)]
pub struct Syntax {
    pub header: Option<Header>,
    pub clauses: Vec<Clause>,
    /// The literals of all clauses, one after the other.
    pub literals: Vec<i32>,
    pub literal_spans: Vec<Span>,
    /// Each `c` line, and the `%` with which SATLIB's files end, along with all that follows it.
    pub comments: Vec<Span>,
    /// Lines that are none of the above, such as quantifiers and XOR clauses.
    pub unknown_lines: Vec<Span>,
    /// The numbers in those lines. They may be variables, so these keep their numbers.
    pub pinned: HashSet<u32>,
}

pub struct Header {
    /// `p`, `cnf` and the two counts.
    pub words: [Span; 4],
    pub variables: u64,
    pub clauses: u64,
}

pub struct Clause {
    /// Positions in [`Syntax::literals`].
    pub literals: Range<usize>,
    /// The `0` at its end. Only the last clause of a file can lack one.
    pub zero: Option<Span>,
    pub span: Span,
}

impl Syntax {
    pub fn of(text: &[u8]) -> Self {
        let mut syntax = Self::default();
        let mut numbers = Vec::new();
        for line in lines(text) {
            match text[line.start as usize] {
                b'c' => syntax.comments.push(line),
                b'%' => {
                    syntax.comments.push(Span { end: text.trim_ascii_end().len() as u32, ..line });
                    break;
                }
                _ => syntax.read_line(text, line, &mut numbers),
            }
        }
        if let Some(&last) = syntax.literal_spans[syntax.closed_literals()..].last() {
            syntax.close_clause(last, None);
        }
        syntax
    }

    fn read_line(&mut self, text: &[u8], line: Span, numbers: &mut Vec<(i32, Span)>) {
        numbers.clear();
        let is_numbers = words(text, line).all(|word| {
            literal(&text[word.range()]).map(|value| numbers.push((value, word))).is_some()
        });
        if is_numbers {
            for &(value, span) in &*numbers {
                if value == 0 {
                    self.close_clause(span, Some(span));
                } else {
                    self.literals.push(value);
                    self.literal_spans.push(span);
                }
            }
        } else if self.header.is_none()
            && self.literals.is_empty()
            && self.clauses.is_empty()
            && let Some(header) = header(text, line)
        {
            self.header = Some(header);
        } else {
            self.unknown_lines.push(line);
            let digits = text[line.range()].split(|byte| !byte.is_ascii_digit());
            self.pinned.extend(digits.filter_map(literal).map(i32::unsigned_abs));
        }
    }

    fn closed_literals(&self) -> usize {
        self.clauses.last().map_or(0, |clause| clause.literals.end)
    }

    fn close_clause(&mut self, last: Span, zero: Option<Span>) {
        let literals = self.closed_literals()..self.literals.len();
        let start = self.literal_spans.get(literals.start).unwrap_or(&last).start;
        self.clauses.push(Clause { literals, zero, span: Span { start, end: last.end } });
    }

    pub fn literals_of(&self, clause: &Clause) -> &[i32] {
        &self.literals[clause.literals.clone()]
    }

    /// The highest variable that a header has to allow for, if the clauses hold `literals`.
    pub fn highest_variable(&self, literals: &[i32]) -> u64 {
        let variables = literals.iter().map(|literal| literal.unsigned_abs());
        variables.chain(self.pinned.iter().copied()).max().unwrap_or(0).into()
    }
}

/// Whether the first line that is no comment is a header, or, if `may_lack_header`, a clause.
pub fn begins_as_cnf(text: &[u8], may_lack_header: bool) -> bool {
    lines(text).find(|line| text[line.start as usize] != b'c').is_some_and(|line| {
        let mut words = words(text, line).map(|word| &text[word.range()]);
        match words.next() {
            Some(b"p") => words.next() == Some(b"cnf"),
            first => may_lack_header && first.and_then(literal).is_some(),
        }
    })
}

/// The lines that are not blank, without the white space around them.
fn lines(text: &[u8]) -> impl Iterator<Item = Span> {
    let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let lines = body.lines().map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).map(|line| span_in(text, line))
}

fn words(text: &[u8], line: Span) -> impl Iterator<Item = Span> {
    let words = text[line.range()].split(u8::is_ascii_whitespace);
    words.filter(|word| !word.is_empty()).map(|word| span_in(text, word))
}

fn span_in(text: &[u8], part: &[u8]) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span::from(start..start + part.len())
}

/// A number that can be negated.
fn literal(word: &[u8]) -> Option<i32> {
    str::from_utf8(word).ok()?.parse().ok().filter(|&value| value != i32::MIN)
}

fn header(text: &[u8], line: Span) -> Option<Header> {
    let words: [Span; 4] = Vec::from_iter(words(text, line).take(5)).try_into().ok()?;
    let [p, cnf, variables, clauses] = words.map(|word| &text[word.range()]);
    let count = |word| str::from_utf8(word).ok()?.parse().ok();
    (p == b"p" && cnf == b"cnf").then_some(())?;
    Some(Header { words, variables: count(variables)?, clauses: count(clauses)? })
}
