//! `panga task`: reads and writes planning tasks for the Python package, which has no parser of its
//! own. It is hidden, as it is no public interface.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use panga_engine::config::{InputConfig, RunConfig};
use panga_engine::input;
use panga_formats::State;

use super::print_notices;

#[derive(clap::Args)]
pub struct Task {
    #[command(flatten)]
    input: InputConfig,

    /// Replace the task by the one on standard input, which is in the form that plug-ins get
    #[arg(long)]
    edited: bool,

    /// Write the task's files to DIR/0, DIR/1 and so on, instead of printing it in that form
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
}

impl Task {
    pub fn run(self) -> Result<()> {
        let config = RunConfig { input: self.input, ..RunConfig::default() };
        let mut state = input::read(&config, &mut print_notices)?.parse()?;
        if self.edited {
            let edited = serde_json::from_reader(io::stdin().lock())?;
            let files = state.files_of_plain(edited).map_err(|why| anyhow!(why))?;
            state = state.with_files(files).context("the edited task is not valid")?;
        }
        let Some(folder) = self.write else {
            return Ok(serde_json::to_writer(io::stdout().lock(), &state.to_plain())?);
        };
        for (position, content) in state.write().iter().enumerate() {
            fs::write(folder.join(position.to_string()), content)?;
        }
        Ok(())
    }
}
