//! The settings that describe the behaviour: the commands, and what each has to do.

use std::fmt;
use std::path::{Component, Path};
use std::str::FromStr;

use panga_proto::{Condition, Number, Operand, Relation, Source, Stream};
use serde::{Deserialize, Serialize};

use super::values::stored_as_text;
use super::{ConfigError, Pattern, Signal, ValueError, Word, settings};

/// The value that every command has.
pub(super) const EXIT_CODE: &str = "exit-code";

settings! {
    /// The commands that are run on each candidate, and their conditions.
    pub struct BehaviourConfig {
        #[command(flatten)]
        pub conditions: Conditions,

        /// Give the candidate to the command on its standard input
        #[arg(long, help_heading = "Running the command")]
        pub stdin: bool,

        /// The evaluator. `{}` stands for the candidate's files, which are otherwise appended.
        /// `--then [CONDITIONS --] COMMAND` adds a command that runs next in the same folder, and
        /// `--reference [CONDITIONS --] COMMAND` one to compare with
        #[arg(last = true, value_name = "COMMAND")]
        pub command: Vec<Word>,

        /// The commands that run after the first.
        #[arg(skip)]
        pub then: Vec<StepConfig>,
    }
}

settings! {
    /// A command that runs after the first, in the same folder.
    pub struct StepConfig {
        #[command(flatten)]
        pub conditions: Conditions,

        #[arg(required = true, trailing_var_arg = true)]
        pub command: Vec<Word>,

        /// Whether its values are called `reference.NAME`.
        #[arg(skip)]
        pub is_reference: bool,
    }
}

settings! {
    /// What one command does where the behaviour is present.
    pub struct Conditions {
        /// The command exits with this code
        #[arg(long, value_name = "N", help_heading = HEADING)]
        pub exit_code: Option<u8>,

        /// It dies of this signal, such as SEGV or 11
        #[arg(long, help_heading = HEADING)]
        pub signal: Option<Signal>,

        /// It is still running when --timeout is up
        #[arg(long, help_heading = HEADING)]
        pub hang: bool,

        /// Its standard output matches this regular expression
        #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = HEADING)]
        pub stdout: Vec<Pattern>,

        /// Its standard error matches this regular expression
        #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = HEADING)]
        pub stderr: Vec<Pattern>,

        /// It prints a number, as in 'cost=Plan cost: (\d+)'. NAME@stderr and NAME@FILE look elsewhere
        #[arg(long, value_name = "NAME=REGEX", help_heading = HEADING)]
        pub value: Vec<NamedValue>,

        /// Such as 'cost > 30', 'cost > reference.cost' or 'exit-code != reference.exit-code'
        #[arg(long, value_name = "COMPARISON", allow_hyphen_values = true, help_heading = HEADING)]
        pub compare: Vec<Comparison>,

        /// Further conditions, which a program gives as values.
        #[arg(skip)]
        pub others: Vec<Condition>,
    }
}

#[cfg(feature = "clap")]
const HEADING: &str = "Behaviour (all that are given must hold)";

impl Conditions {
    /// The ways of ending that are set, of which a command can have only one.
    fn endings(&self) -> Vec<(&'static str, Condition)> {
        let endings = [
            self.exit_code.map(|code| (EXIT_CODE, Condition::ExitCode(code.into()))),
            self.signal.map(|signal| ("signal", Condition::Signal(signal.0))),
            self.hang.then_some(("hang", Condition::Hangs)),
        ];
        endings.into_iter().flatten().collect()
    }

    /// Refuses conditions that exclude each other.
    pub fn validate(&self) -> Result<(), ConfigError> {
        let [(one, _), (other, _), ..] = self.endings()[..] else { return Ok(()) };
        let message = format!("--{other} cannot be used with --{one}: a command ends in one way");
        Err(ConfigError::new(other, message))
    }

    /// Forgets how the command ends if a higher layer of settings says that.
    pub(super) fn give_way_to(&mut self, higher: &Self) {
        if !higher.endings().is_empty() {
            (self.exit_code, self.signal, self.hang) = Default::default();
        }
    }

    /// These conditions, and those of `earlier` that they neither exclude nor repeat.
    pub(crate) fn added_to(&self, earlier: &Self) -> Self {
        fn append<T: Clone>(old: &mut Vec<T>, new: &[T], is_same: impl Fn(&T, &T) -> bool) {
            old.retain(|old| !new.iter().any(|new| is_same(old, new)));
            old.extend_from_slice(new);
        }
        let mut all = earlier.clone();
        if !self.endings().is_empty() {
            (all.exit_code, all.signal, all.hang) = (self.exit_code, self.signal, self.hang);
        }
        append(&mut all.stdout, &self.stdout, PartialEq::eq);
        append(&mut all.stderr, &self.stderr, PartialEq::eq);
        append(&mut all.value, &self.value, |old, new| old.name == new.name);
        append(&mut all.compare, &self.compare, PartialEq::eq);
        append(&mut all.others, &self.others, PartialEq::eq);
        all
    }

    /// All but the comparisons. The names of values get `prefix`.
    pub(super) fn without_comparisons(&self, prefix: &str) -> Vec<Condition> {
        let prints = |stream, patterns: &[Pattern]| {
            Vec::from_iter(patterns.iter().map(|text| Condition::Prints(stream, text.0.clone())))
        };
        let gives = |it: &NamedValue| Condition::Gives(it.name.clone(), it.source.clone());
        let all = (self.endings().into_iter().map(|(_, condition)| condition))
            .chain(prints(Stream::Stdout, &self.stdout))
            .chain(prints(Stream::Stderr, &self.stderr))
            .chain(self.value.iter().map(gives))
            .chain(self.others.iter().cloned());
        let renamed = all.filter_map(|condition| match condition {
            Condition::Gives(name, from) => Some(Condition::Gives(format!("{prefix}{name}"), from)),
            Condition::Compares(..) => None,
            other => Some(other),
        });
        renamed.collect()
    }

    pub(super) fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        let others = self.others.iter().filter_map(|condition| match condition.clone() {
            Condition::Compares(left, relation, right) => Some(Comparison(left, relation, right)),
            _ => None,
        });
        self.compare.iter().cloned().chain(others)
    }
}

stored_as_text!(Comparison, NamedValue);

/// A number that a command gives, written as `NAME=REGEX` or `NAME@PLACE=REGEX`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedValue {
    name: String,
    source: Source,
    text: String,
}

impl FromStr for NamedValue {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let form =
            ValueError::new(r"expected a name, `=` and a pattern, such as 'cost=Plan cost: (\d+)'");
        let (head, pattern) = text.split_once('=').ok_or(form.clone())?;
        let (name, place) = head.split_once('@').unwrap_or((head, "stdout"));
        let is_word = name.starts_with(|first: char| first.is_alphabetic())
            && name.chars().all(|part| part.is_alphanumeric() || "-_".contains(part));
        if !is_word {
            return Err(form);
        }
        if name == EXIT_CODE || Number::parse(name).is_some() {
            return Err(ValueError::new(format!("the name `{name}` is taken")));
        }
        let pattern = regex::Regex::new(pattern).map_err(ValueError::new)?.as_str().to_owned();
        let source = match place {
            "stdout" => Source::Output(Stream::Stdout, pattern),
            "stderr" => Source::Output(Stream::Stderr, pattern),
            file if is_within_folder(file.as_ref()) => Source::File(file.into(), pattern),
            _ => {
                return Err(ValueError::new(
                    "the file must lie in the command's folder: give a relative path without `..`",
                ));
            }
        };
        Ok(Self { name: name.into(), source, text: text.into() })
    }
}

fn is_within_folder(path: &Path) -> bool {
    let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    path.file_name().is_some() && path.components().all(is_plain)
}

impl fmt::Display for NamedValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(out)
    }
}

/// Two names or numbers around a relation, such as `cost > 30`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison(pub Operand, pub Relation, pub Operand);

impl FromStr for Comparison {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let is_symbol = |part: char| "<>=!".contains(part);
        let parts = text.find(is_symbol).zip(text.rfind(is_symbol)).and_then(|(start, end)| {
            let relation =
                Relation::ALL.into_iter().find(|it| it.symbol() == &text[start..=end])?;
            Some((text[..start].trim(), relation, text[end + 1..].trim()))
        });
        let (left, relation, right) =
            parts.filter(|(left, _, right)| !left.is_empty() && !right.is_empty()).ok_or(
                ValueError::new(
                    "expected two names or numbers around one of <, <=, ==, !=, >= and >, all in quotes",
                ),
            )?;
        let operand =
            |text: &str| Number::parse(text).map_or(Operand::Value(text.into()), Operand::Constant);
        Ok(Self(operand(left), relation, operand(right)))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |operand: &Operand| match operand {
            Operand::Constant(number) => number.to_string(),
            Operand::Value(name) => name.clone(),
        };
        write!(out, "{} {} {}", side(&self.0), self.1.symbol(), side(&self.2))
    }
}
