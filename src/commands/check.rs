//! `panga check`: one evaluation of the input as it is.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use panga_coordinator::{Dispatcher, Observer};
use panga_proto::{Evaluation, Evaluator, Job, Limits, Verdict};

use crate::behaviour::Subject;
use crate::describe;
use crate::evaluator_options::EvaluatorOptions;
use crate::input::InputOptions;
use crate::progress::Listener;

const SHOWN_OUTPUT: u32 = 64 << 10;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    input: InputOptions,

    #[command(flatten)]
    evaluator: EvaluatorOptions,
}

/// One evaluation, with all that it takes to explain it.
pub struct Checked {
    /// With the conditions that the user gave.
    pub evaluator: Evaluator,
    pub evaluation: Evaluation,
    pub limits: Limits,
    /// The behaviour in words if the input shows one, and otherwise advice.
    pub behaviour: Result<String, String>,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let Checked { evaluator, evaluation, limits, behaviour } =
            self.evaluate(&mut Listener::new()?)?;
        say!("{}", describe::evaluation(&evaluation, &evaluator, &limits));
        match behaviour {
            Ok(behaviour) => say!("Verdict: present. The command {behaviour}."),
            Err(advice) => {
                let out_of_resources = evaluation.verdict == Verdict::OutOfResources;
                say!("Verdict: {}.", if out_of_resources { "out of resources" } else { "absent" });
                bail!("the input does not show a behaviour to keep.\n{advice}");
            }
        }
        Ok(())
    }

    /// Prints the final commands, and runs them.
    pub fn evaluate(&self, observer: &mut dyn Observer) -> Result<Checked> {
        let options = &self.evaluator;
        let input = &self.input.read(Some(options))?;
        input.reading(&input.parse()?).inspect(|reading| say!("{reading}"));
        let line = options.resolve(input, &input.arguments())?;
        let evaluator = options.evaluator(input, &line)?;
        let mut subject = Subject { input, line: &line, evaluator: evaluator.clone() };
        let mut environment = options.environment(Some(NonZeroUsize::MIN), &line)?;
        for (number, words) in (1..).zip(evaluator.commands()) {
            let number = if line.steps.len() == 1 { String::new() } else { format!(" {number}") };
            say!("Command{number}: {}", describe::command(words));
        }

        let job = |caps| Job {
            kept_output: SHOWN_OUTPUT,
            ..subject.job(input.contents(), options.first_limits(caps))
        };
        let (evaluation, limits) =
            Dispatcher::new(&mut *environment, observer).evaluate_within_caps(job)?;
        let behaviour = match subject.settle(&evaluation) {
            true => Ok(describe::behaviour(&subject.evaluator)),
            false => Err(subject.advice(&evaluation)),
        };
        Ok(Checked { evaluator, evaluation, limits, behaviour })
    }
}
