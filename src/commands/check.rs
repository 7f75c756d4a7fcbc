//! `panga check`: one evaluation of the input as it is.

use anyhow::{Result, bail};
use panga_engine::config::{
    BehaviourConfig, EnvironmentConfig, InputConfig, LimitConfig, RunConfig,
};
use panga_engine::{Checked, describe};
use panga_proto::Verdict;

use super::layers::ConfigOption;
use crate::display::Display;
use crate::signals::Signals;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    input: InputConfig,

    #[command(flatten)]
    file: ConfigOption,

    #[command(flatten)]
    behaviour: BehaviourConfig,

    #[command(flatten)]
    limits: LimitConfig,

    #[command(flatten)]
    environment: EnvironmentConfig,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let Self { input, file, behaviour, limits, environment } = self;
        let typed = RunConfig { input, behaviour, limits, environment, ..RunConfig::default() };
        let config = RunConfig { session: Default::default(), ..file.under(typed, "check")? };
        let Checked { evaluator, evaluation, limits, behaviour } =
            panga_engine::check(&config, &mut Display::new(&config.session, Signals::install()?))?;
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
}
