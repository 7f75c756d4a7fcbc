//! What to look for in the runs of an evaluator's commands.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// How the outcome of a command that kept to its limits becomes a verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Behaviour {
    /// Present when all conditions hold, and otherwise absent.
    Conditions(Vec<Condition>),
    /// The exit code is the verdict, by [Machetli's convention](crate::machetli).
    MachetliCodes,
}

impl Behaviour {
    /// Its conditions. Machetli's codes have none.
    pub fn conditions(&self) -> &[Condition] {
        match self {
            Self::Conditions(conditions) => conditions,
            Self::MachetliCodes => &[],
        }
    }

    /// Whether nothing is asked yet, so that the run on the original has to say what to look for.
    pub fn is_open(&self) -> bool {
        *self == Self::Conditions(Vec::new())
    }
}

/// Something that a run of a command does or does not do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition {
    /// It exits with this code.
    ExitCode(i32),
    /// It dies of this signal.
    Signal(i32),
    /// This regular expression matches somewhere in the stream, with `^` and `$` at every line.
    Prints(Stream, String),
    /// It is stopped at its limit on wall-clock or processor time, which then counts as no lack of
    /// resources.
    Hangs,
    /// It gives a number, which goes by this name from then on.
    Gives(String, Source),
    /// Two numbers stand in a relation. If one is missing, they do not.
    Compares(Operand, Relation, Operand),
}

/// An output stream of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// Where a number comes from. In text it is the first group of a regular expression, or else its
/// whole match, on the last line that matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// What the command prints.
    Output(Stream, String),
    /// A plain file in the command's folder, once the command has ended.
    File(#[serde(with = "crate::raw_path")] PathBuf, String),
    /// The exit code, or 128 and the signal as in a shell.
    ExitCode,
}

/// One side of a comparison.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operand {
    /// This number.
    Constant(Number),
    /// The number that an earlier [`Condition::Gives`] has named so.
    Value(String),
}

impl Operand {
    /// Its number, given the `values` that were found.
    pub fn among(&self, values: &[(String, Number)]) -> Option<Number> {
        match self {
            Self::Constant(number) => Some(*number),
            Self::Value(name) => values.iter().find(|(own, _)| own == name).map(|found| found.1),
        }
    }
}

/// How the left side of a comparison stands to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Relation {
    /// Every relation.
    pub const ALL: [Self; 6] =
        [Self::Less, Self::AtMost, Self::Equal, Self::Unequal, Self::AtLeast, Self::Greater];

    /// How users write it.
    pub fn symbol(self) -> &'static str {
        ["<", "<=", "==", "!=", ">=", ">"][self as usize]
    }

    /// Whether `left` stands in this relation to `right`.
    pub fn holds(self, left: Number, right: Number) -> bool {
        f64::from(left).partial_cmp(&right.into()).is_some_and(|order| match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        })
    }
}

/// A double-precision number, which may be infinite. It is held as bits so that it has `Eq`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Number(u64);

impl Number {
    /// Reads such as `12`, `-0.5`, `1e9` and `infinity`.
    pub fn parse(text: &str) -> Option<Self> {
        let number: f64 = text.trim().parse().ok()?;
        (!number.is_nan()).then_some(Self(number.to_bits()))
    }
}

impl From<i32> for Number {
    fn from(number: i32) -> Self {
        Self(f64::from(number).to_bits())
    }
}

impl From<Number> for f64 {
    fn from(number: Number) -> Self {
        Self::from_bits(number.0)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(formatter)
    }
}
