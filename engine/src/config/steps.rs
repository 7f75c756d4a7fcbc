//! Turns the behaviour's settings into a job's steps, each with the conditions that are judged
//! when it ends.

use panga_proto::{Condition, Operand, Source, Step};

use super::behaviour::EXIT_CODE;
use super::{BehaviourConfig, Comparison, ConfigError, LimitConfig, StepConfig};

/// What the names of the reference's values start with.
const OF_REFERENCE: &str = "reference.";

impl BehaviourConfig {
    /// Every command as the user gave it. A lone command may have no conditions.
    pub fn steps(&self, limits: &LimitConfig) -> Result<Vec<Step>, ConfigError> {
        let (conditions, command) = (self.conditions.clone(), self.command.clone());
        let first = StepConfig { conditions, command, is_reference: false };
        let all = Vec::from_iter([&first].into_iter().chain(&self.then));

        let mut plan = Plan::default();
        for (index, step) in all.iter().enumerate() {
            step.conditions.validate()?;
            if step.command.is_empty() {
                return Err(ConfigError::new("command", "the command is missing after `--`"));
            }
            if step.is_reference && plan.reference.replace(index).is_some() {
                let message =
                    "there can be only one --reference. Give further commands with --then";
                return Err(ConfigError::new("reference", message));
            }
            plan.conditions.push(Vec::new());
            let prefix = if step.is_reference { OF_REFERENCE } else { "" };
            for condition in step.conditions.without_comparisons(prefix) {
                plan.check(&condition, limits)?;
                plan.conditions[index].push(condition);
            }
        }
        for Comparison(left, relation, right) in
            all.iter().flat_map(|it| it.conditions.comparisons())
        {
            let ((one, left), (other, right)) = (plan.resolve(left)?, plan.resolve(right)?);
            // As early as possible, so that no command runs in vain.
            plan.conditions[one.max(other)].push(Condition::Compares(left, relation, right));
        }

        let steps = all.iter().zip(plan.conditions).map(|(step, mut conditions)| {
            if conditions.is_empty() && all.len() > 1 {
                conditions.push(Condition::ExitCode(0));
            }
            Step::new(step.command.iter().map(|word| word.0.clone()).collect(), conditions)
        });
        Ok(steps.collect())
    }
}

#[derive(Default)]
struct Plan {
    /// Those of each command.
    conditions: Vec<Vec<Condition>>,
    reference: Option<usize>,
}

impl Plan {
    fn check(&self, condition: &Condition, limits: &LimitConfig) -> Result<(), ConfigError> {
        match condition {
            Condition::Hangs if limits.timeout.is_none() => Err(ConfigError::new(
                "hang",
                "--hang needs --timeout, to say how long a run must last to count as a hang",
            )),
            Condition::Gives(name, _) if self.giver(name).is_some() => {
                Err(ConfigError::new("value", format!("two values have the name `{name}`")))
            }
            _ => Ok(()),
        }
    }

    /// The command that gives a value, and how.
    fn giver(&self, name: &str) -> Option<(usize, &Source)> {
        self.conditions.iter().enumerate().find_map(|(index, conditions)| {
            conditions.iter().find_map(|condition| match condition {
                Condition::Gives(own, source) if own == name => Some((index, source)),
                _ => None,
            })
        })
    }

    /// The command after which an operand is known, and the operand by its full name.
    fn resolve(&mut self, operand: Operand) -> Result<(usize, Operand), ConfigError> {
        let Operand::Value(name) = &operand else { return Ok((0, operand)) };
        let of_reference = (name != EXIT_CODE).then(|| format!("{OF_REFERENCE}{name}"));
        for name in [name.clone()].into_iter().chain(of_reference) {
            if let Some((index, _)) = self.giver(&name) {
                return Ok((index, Operand::Value(name)));
            }
        }
        // What remains is an exit code, or a value that the reference gives as another does.
        let (index, bare) = match (name.strip_prefix(OF_REFERENCE), self.reference) {
            (None, _) => (0, name.as_str()),
            (Some(bare), Some(reference)) => (reference, bare),
            (Some(_), None) => {
                let message = format!("`{name}` needs --reference COMMAND after the first command");
                return Err(ConfigError::new("compare", message));
            }
        };
        let source = match self.giver(bare) {
            Some((_, source)) => source.clone(),
            None if bare == EXIT_CODE => Source::ExitCode,
            None => {
                let message =
                    format!("no value is called `{name}`. Define it with --value '{bare}=REGEX'");
                return Err(ConfigError::new("compare", message));
            }
        };
        self.conditions[index].push(Condition::Gives(name.clone(), source));
        Ok((index, operand))
    }
}
