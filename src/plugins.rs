//! The options by which `reduce`, `successors` and `inspect` get generators from other programs.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use panga_coordinator::SearchError;
use panga_formats::input::Input;
use panga_formats::plugin::{self, Settings, StartError};
use panga_formats::{AnyGenerator, AnyState, Fault};

use crate::evaluator_options::duration;
use crate::progress::INTERRUPTED;

#[derive(clap::Args)]
pub struct PluginOptions {
    /// Add the generators of a plug-in, such as 'python3 my_steps.py'. It runs in a shell
    #[arg(long, value_name = "COMMAND", help_heading = "Plug-ins")]
    generator_command: Vec<String>,

    /// How long a plug-in may take for one answer
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "30s")]
    #[arg(help_heading = "Plug-ins")]
    generator_timeout: Duration,
}

impl PluginOptions {
    /// The format's generators, and then those of the plug-ins, which are started.
    pub fn generators(
        &self,
        input: &Input,
        state: &AnyState,
        seed: u64,
    ) -> Result<Vec<AnyGenerator<AnyState>>> {
        let settings = Settings {
            input: input.clone().into(),
            seed,
            timeout: self.generator_timeout,
            stop: INTERRUPTED.clone(),
        };
        let mut all = state.generators();
        for command in &self.generator_command {
            let offered = match plugin::start(command, settings.clone()) {
                Ok(offered) => offered,
                Err(StartError::Fault(Fault::Interrupted)) => bail!(SearchError::Stopped),
                Err(StartError::Fault(fault)) => {
                    warn!("The plug-in `{command}` has named no generators, as it {fault}.");
                    vec![plugin::failed(command, fault)]
                }
                Err(error) => bail!("the plug-in `{command}` {error}"),
            };
            for generator in offered {
                let name = &generator.about().name;
                ensure!(
                    all.iter().all(|other| other.about().name != *name),
                    "the plug-in `{command}` offers `{name}`, but a generator of that name exists \
                     already. Rename it."
                );
                all.push(generator);
            }
        }
        Ok(all)
    }
}
