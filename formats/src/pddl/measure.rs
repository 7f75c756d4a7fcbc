//! Measures a file from its tokens alone, since most successors are never parsed.

use super::layout;
use super::syntax::{Kind, Lexer, Part, TokenKind};
use crate::Measure;

/// Texts are compared in blocks of this many bytes.
const BLOCK: usize = 64;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    symbols: u64,
    /// See [`weight`].
    weight: u64,
    lists: u64,
    /// The length of all numbers, and then the sum of their first digits.
    digits: u64,
    magnitude: u64,
    comments: u64,
    untidy: u64,
}

impl Counts {
    pub fn of(text: &[u8], part: Part) -> Self {
        Self { untidy: u64::from(!layout::is_tidy(text, part)), ..Self::of_tokens(text, part) }
    }

    /// The counts of `new`, given that these are those of `old`. No token spans two lines, so the
    /// lines that the texts share at either end need not be read again.
    pub fn after(self, old: &[u8], new: &[u8], part: Part) -> Self {
        let head = shared(old.chunks(BLOCK), new.chunks(BLOCK));
        let head = memchr::memrchr(b'\n', &new[..head]).unwrap_or(0);
        let tail = shared(old[head..].rchunks(BLOCK), new[head..].rchunks(BLOCK));
        let tail = tail - memchr::memchr(b'\n', &new[new.len() - tail..]).unwrap_or(tail);
        if old.len() - head - tail >= head + tail {
            return Self::of(new, part);
        }
        let [gone, added] = [old, new].map(|it| Self::of_tokens(&it[head..it.len() - tail], part));
        let now = |count: fn(&Self) -> u64| count(&self) - count(&gone) + count(&added);
        Self {
            symbols: now(|it| it.symbols),
            weight: now(|it| it.weight),
            lists: now(|it| it.lists),
            digits: now(|it| it.digits),
            magnitude: now(|it| it.magnitude),
            comments: now(|it| it.comments),
            untidy: u64::from(!layout::is_tidy(new, part)),
        }
    }

    fn of_tokens(text: &[u8], part: Part) -> Self {
        // Of a plan's numbers only the times count, since its durations follow the task's.
        let is_counted = |number: &[u8]| part != Part::Plan || number.ends_with(b":");
        let mut counts = Self::default();
        for token in Lexer::new(text) {
            match token.kind {
                TokenKind::Symbol => {
                    counts.symbols += 1;
                    counts.weight += weight(token.text);
                    if let [b'0'..=b'9', ..] | [b'-' | b'+' | b'.', _, ..] = token.text
                        && is_counted(token.text)
                    {
                        counts.digits += token.text.len() as u64;
                        counts.magnitude += magnitude(token.text);
                    }
                }
                TokenKind::Open => counts.lists += 1,
                TokenKind::Comment => counts.comments += 1,
                TokenKind::Close => {}
            }
        }
        counts
    }

    pub fn measure(parts: Vec<Self>) -> Measure {
        let sum = |count: fn(&Self) -> u64| parts.iter().map(count).sum();
        let tie_breakers = [
            sum(|part| part.weight),
            sum(|part| part.lists),
            sum(|part| part.digits),
            sum(|part| part.magnitude),
            sum(|part| part.comments),
            sum(|part| part.untidy),
        ];
        Measure::new(sum(|part| part.symbols), tie_breakers)
    }
}

/// The bytes in the blocks that are equal, up to the first that is not.
fn shared<'t>(old: impl Iterator<Item = &'t [u8]>, new: impl Iterator<Item = &'t [u8]>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).map(|(block, _)| block.len()).sum()
}

/// The first nine digits of a number, which are too few for a sum to overflow.
fn magnitude(number: &[u8]) -> u64 {
    let digits = number.iter().filter(|byte| byte.is_ascii_digit()).take(9);
    digits.fold(0, |value, digit| 10 * value + u64::from(digit - b'0'))
}

/// How much a symbol says. Edits that keep the number of symbols lower this: `(p)` becomes
/// `(and)`, a type `object`, a function `1`, or a name a neutral one.
fn weight(symbol: &[u8]) -> u64 {
    match symbol {
        b"0" | b"1" => 0,
        [.., b'0'..=b'9'] if is_neutral(symbol) => 1,
        _ if symbol.eq_ignore_ascii_case(b"and") || symbol.eq_ignore_ascii_case(b"object") => 0,
        _ => 2,
    }
}

/// Whether a neutral name in place of `symbol` lowers the measure.
pub fn is_telling(symbol: &[u8]) -> bool {
    weight(symbol) > 1
}

pub const NEUTRAL_DOMAIN: &str = "dom";
pub const NEUTRAL_PROBLEM: &str = "prob";

/// A neutral name is a stem and a number. A single letter would pass `a380` for neutral.
pub const fn neutral_stem(kind: Kind) -> &'static str {
    match kind {
        Kind::Type => "type",
        Kind::Object => "obj",
        Kind::Predicate => "pred",
        Kind::Function => "fun",
        Kind::Action => "act",
        Kind::Preference => "pref",
        Kind::Variable => "?v",
        Kind::Method => "method",
        Kind::Label => "label",
    }
}

fn is_neutral(symbol: &[u8]) -> bool {
    const STEMS: [&str; 11] = [
        NEUTRAL_DOMAIN,
        NEUTRAL_PROBLEM,
        neutral_stem(Kind::Type),
        neutral_stem(Kind::Object),
        neutral_stem(Kind::Predicate),
        neutral_stem(Kind::Function),
        neutral_stem(Kind::Action),
        neutral_stem(Kind::Preference),
        neutral_stem(Kind::Variable),
        neutral_stem(Kind::Method),
        neutral_stem(Kind::Label),
    ];
    STEMS.iter().any(|stem| {
        symbol.split_at_checked(stem.len()).is_some_and(|(start, number)| {
            start.eq_ignore_ascii_case(stem.as_bytes()) && number.iter().all(u8::is_ascii_digit)
        })
    })
}
