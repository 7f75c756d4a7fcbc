//! Splits what follows `--` into the commands that run in turn, and gives each its conditions.

use std::ffi::OsString;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;
use panga_proto::{Condition, Operand, Source, Step};

use super::conditions::{ConditionOptions, EXIT_CODE};

pub const THEN: &str = "--then";
pub const REFERENCE: &str = "--reference";
/// What the names of the reference's values start with.
const OF_REFERENCE: &str = "reference.";

/// What follows `--then` or `--reference`.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct TypedStep {
    #[command(flatten)]
    conditions: ConditionOptions,

    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn starts_step(word: &OsString) -> bool {
    word == THEN || word == REFERENCE
}

/// Every command as it was typed. `first` are the conditions of the first.
pub fn parse(first: &ConditionOptions, words: &[OsString], has_timeout: bool) -> Result<Vec<Step>> {
    let mut parts = words.split(starts_step);
    let command = parts.next().unwrap_or_default().to_vec();
    ensure!(!command.is_empty(), "the first command is missing after `--`");
    let mut typed = vec![TypedStep { conditions: first.clone(), command }];
    let mut reference = None;
    for (separator, part) in words.iter().filter(|word| starts_step(word)).zip(parts) {
        if separator == REFERENCE && reference.replace(typed.len()).is_some() {
            bail!("there can be only one {REFERENCE}. Give further commands with {THEN}");
        }
        typed.push(TypedStep::try_parse_from(part).map_err(|error| {
            anyhow!(
                "after {}: {}\nOnly conditions belong there. Other options go before the first `--`.",
                separator.display(),
                crate::settings::complaint(&error)
            )
        })?);
    }
    ensure!(
        has_timeout || typed.iter().all(|step| !step.conditions.hang),
        "--hang needs --timeout, to say how long a run must last to count as a hang"
    );

    let conditions = typed.iter().map(|step| step.conditions.plain()).collect();
    let mut plan = Plan { steps: conditions, reference };
    for (index, step) in typed.iter().enumerate() {
        let prefix = if reference == Some(index) { OF_REFERENCE } else { "" };
        for (name, source) in &step.conditions.value {
            let name = format!("{prefix}{name}");
            ensure!(plan.giver(&name).is_none(), "two values have the name `{name}`");
            plan.steps[index].push(Condition::Gives(name, source.clone()));
        }
    }
    for (left, relation, right) in typed.iter().flat_map(|step| &step.conditions.compare) {
        let ((one, left), (other, right)) = (plan.resolve(left)?, plan.resolve(right)?);
        // As early as possible, so that no command runs in vain.
        plan.steps[one.max(other)].push(Condition::Compares(left, *relation, right));
    }
    if plan.steps.len() > 1 {
        for conditions in plan.steps.iter_mut().filter(|conditions| conditions.is_empty()) {
            conditions.push(Condition::ExitCode(0));
        }
    }
    let steps = typed.into_iter().zip(plan.steps);
    Ok(steps.map(|(typed, conditions)| Step::new(typed.command, conditions)).collect())
}

struct Plan {
    /// The conditions of each command.
    steps: Vec<Vec<Condition>>,
    reference: Option<usize>,
}

impl Plan {
    /// The command that gives a value, and how.
    fn giver(&self, name: &str) -> Option<(usize, &Source)> {
        self.steps.iter().enumerate().find_map(|(index, step)| {
            step.iter().find_map(|condition| match condition {
                Condition::Gives(own, source) if own == name => Some((index, source)),
                _ => None,
            })
        })
    }

    /// The command after which an operand is known, and the operand by its full name.
    fn resolve(&mut self, operand: &Operand) -> Result<(usize, Operand)> {
        let Operand::Value(name) = operand else { return Ok((0, operand.clone())) };
        let of_reference = (name != EXIT_CODE).then(|| format!("{OF_REFERENCE}{name}"));
        for name in [name.clone()].into_iter().chain(of_reference) {
            if let Some((index, _)) = self.giver(&name) {
                return Ok((index, Operand::Value(name)));
            }
        }
        // What remains is an exit code, or a value that the reference gives as another does.
        let (index, bare) = match name.strip_prefix(OF_REFERENCE) {
            Some(bare) => {
                let lack = || format!("`{name}` needs {REFERENCE} COMMAND after the first command");
                (self.reference.with_context(lack)?, bare)
            }
            None => (0, name.as_str()),
        };
        let source = match self.giver(bare) {
            Some((_, source)) => source.clone(),
            None if bare == EXIT_CODE => Source::ExitCode,
            None => bail!("no value is called `{name}`. Define it with --value '{bare}=REGEX'"),
        };
        self.steps[index].push(Condition::Gives(name.clone(), source));
        Ok((index, operand.clone()))
    }
}
