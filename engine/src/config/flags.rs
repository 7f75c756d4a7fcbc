//! What it takes to read settings from a command line, beyond each field's own flag.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ErrorKind};
use clap::{Args, Command, FromArgMatches};
use panga_coordinator::StrategyKind;
use panga_worker::Sandbox;
use serde::de::DeserializeOwned;

use super::{BehaviourConfig, RunConfig, SessionConfig, StepConfig, Variable, Word};

const THEN: &str = "--then";
const REFERENCE: &str = "--reference";

/// The formats that `--format` offers.
pub fn formats() -> PossibleValuesParser {
    let formats = panga_formats::registry::all();
    PossibleValuesParser::new(
        formats.map(|it| PossibleValue::new(it.name()).help(it.description())),
    )
}

pub(super) fn strategies() -> impl TypedValueParser<Value = StrategyKind> {
    choice([
        ("adaptive", "Many edits at once, halved on failure"),
        (
            "first-choice",
            "Machetli's: one edit at a time, back to the first generator after every commit",
        ),
    ])
}

/// The values of `--sandbox`.
pub fn sandboxes() -> impl TypedValueParser<Value = Sandbox> {
    choice([("auto", "With Landlock and seccomp"), ("none", "Limits and clean-up only")])
}

/// The variants of an enum, each by its stored name and with its help text.
fn choice<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    variants: impl IntoIterator<Item = (&'static str, &'static str)>,
) -> impl TypedValueParser<Value = T> {
    let variants = variants.into_iter().map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(variants).try_map(|name| serde_json::from_value(name.into()))
}

pub(super) fn variable() -> impl TypedValueParser<Value = Variable> {
    OsStringValueParser::new().try_map(|text| Variable::try_from(Word(text)))
}

pub(super) fn sas_stage() -> impl TypedValueParser<Value = Box<RunConfig>> {
    OsStringValueParser::new().try_map(|text| RunConfig::of_sas_stage(&text).map(Box::new))
}

/// Parses flags that do not come from the process's own command line, and so reads no `PANGA_`
/// variable. Of a flag that is given twice, the later counts.
fn parse<T: Args + FromArgMatches>(
    name: &'static str,
    words: impl IntoIterator<Item = OsString>,
) -> Result<T, clap::Error> {
    let command = Command::new(name).no_binary_name(true).disable_help_flag(true);
    let command = T::augment_args(command.args_override_self(true)).mut_args(|flag| flag.env(None));
    T::from_arg_matches(&command.try_get_matches_from(words)?)
}

fn invalid(message: impl std::fmt::Display) -> clap::Error {
    clap::Error::raw(ErrorKind::ValueValidation, message)
}

/// Clap takes a step for a program of its own, so its advice and its usage line would mislead.
fn explain_step_error(separator: &str, error: clap::Error) -> clap::Error {
    match (error.kind(), error.get(ContextKind::InvalidArg)) {
        (ErrorKind::UnknownArgument, Some(flag)) => invalid(format!(
            "{flag} stands after {separator}. Only conditions belong there. Other options go \
             before the first `--`."
        )),
        (ErrorKind::MissingRequiredArgument, _) => {
            invalid(format!("a command is missing after {separator}"))
        }
        _ => error,
    }
}

impl RunConfig {
    /// The settings that these arguments of `panga reduce` give.
    pub fn from_flags(words: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut config: Self = parse("panga reduce", words)?;
        config.behaviour.split_command()?;
        Ok(config)
    }

    /// The settings in the value of `--sas-stage`.
    pub fn of_sas_stage(text: &std::ffi::OsStr) -> Result<Self, clap::Error> {
        let words = shlex::bytes::split(text.as_bytes()).ok_or(invalid("a quote is not closed"))?;
        let stage = Self::from_flags(words.into_iter().map(OsString::from_vec))?;
        if stage.behaviour.command.is_empty() {
            return Err(invalid(
                "it needs an evaluator after `--`, as in --sas-stage '--stdin -- ./check-sas'",
            ));
        }
        // Within this value, a secret would be stored.
        let SessionConfig { max_time, max_evaluations, .. } = stage.session;
        let of_whole_run = [
            ("--env", !stage.environment.env.is_empty()),
            ("--broker", stage.environment.broker.address.broker.is_some()),
            ("--out", stage.out.is_some()),
            ("--max-time", max_time.is_some()),
            ("--max-evaluations", max_evaluations.is_some()),
            ("--translate", stage.sas != Default::default()),
            ("an input", !stage.input.inputs.is_empty()),
        ];
        match of_whole_run.into_iter().find(|(_, is_given)| *is_given) {
            Some((option, _)) => {
                Err(invalid(format!("{option} is for the whole run. Give it outside --sas-stage.")))
            }
            None => Ok(stage),
        }
    }
}

impl BehaviourConfig {
    /// Moves each `--then` and `--reference` out of the first command, into a step of its own.
    pub fn split_command(&mut self) -> Result<(), clap::Error> {
        let starts_step = |word: &Word| word.0 == THEN || word.0 == REFERENCE;
        let words = std::mem::take(&mut self.command);
        let mut parts = words.split(starts_step);
        self.command = parts.next().unwrap_or_default().into();
        if self.command.is_empty() && !words.is_empty() {
            return Err(invalid("the first command is missing: it goes right after `--`"));
        }
        let separators = words.iter().filter(|word| starts_step(word));
        let steps = separators.zip(parts).map(|(separator, part)| {
            let is_reference = separator.0 == REFERENCE;
            let name = if is_reference { REFERENCE } else { THEN };
            let step: StepConfig = parse(name, part.iter().map(|word| word.0.clone()))
                .map_err(|error| explain_step_error(name, error))?;
            Ok(StepConfig { is_reference, ..step })
        });
        self.then.splice(..0, steps.collect::<Result<Vec<_>, clap::Error>>()?);
        Ok(())
    }
}
