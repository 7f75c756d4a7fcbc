//! Puts the command line over `panga.toml`, for the subcommands that read that file.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use panga_engine::command::missing_command_hint;
use panga_engine::config::{FILE_NAME, RunConfig};

use super::UsageError;
use crate::config_file::ConfigFile;

#[derive(clap::Args)]
pub struct ConfigOption {
    /// Read settings from this file, and work in its folder [default: panga.toml, if no INPUT is given]
    #[arg(long = "config", value_name = "FILE")]
    path: Option<PathBuf>,
}

impl ConfigOption {
    /// The settings of `subcommand`, given those on its command line.
    pub fn under(&self, mut typed: RunConfig, subcommand: &str) -> Result<RunConfig> {
        typed.behaviour.split_command()?;
        let config =
            self.merge(typed, subcommand).map_err(|error| UsageError(format!("{error:#}")))?;
        if config.environment.broker.is_set() {
            panga_worker::hide_process();
        }
        Ok(config)
    }

    fn merge(&self, typed: RunConfig, subcommand: &str) -> Result<RunConfig> {
        let usage = format!("`panga {subcommand} INPUT... -- COMMAND`");
        let inputs = Vec::from_iter(typed.input.inputs.iter().map(|path| path.to_path_buf()));
        let path = match &self.path {
            Some(path) => path,
            None if inputs.is_empty() && Path::new(FILE_NAME).exists() => Path::new(FILE_NAME),
            None if inputs.is_empty() => bail!(
                "no input is given, and there is no {FILE_NAME} here. Run {usage}, or let \
                 `panga init` write that file."
            ),
            None if typed.behaviour.command.is_empty() => {
                let hint = missing_command_hint(Path::new(""), subcommand, &inputs);
                bail!(hint.unwrap_or(format!(
                    "the command is missing. Give it after `--`, as in {usage}."
                )));
            }
            None => return Ok(typed.validate().map(|()| typed)?),
        };
        let file = ConfigFile::read(path)?;
        let config =
            typed.with_typed_command_in(&file.config.absolute_directory()?)?.over(&file.config);
        for (key, is_missing) in [
            ("inputs", config.input.inputs.is_empty()),
            ("command", config.behaviour.command.is_empty()),
        ] {
            if is_missing {
                bail!("{} has no `{key}`", path.display());
            }
        }
        config.validate().map_err(|error| file.locate(error))?;
        Ok(config)
    }
}
