//! `panga fetch`: a submitted run's output folder, as it is now.

use std::path::PathBuf;

use anyhow::Result;
use panga_engine::config::BrokerConfig;
use panga_engine::describe;
use panga_engine::output::resume_command;
use panga_server::{RunId, RunState};

use super::follow::connect;
use super::table::size;
use crate::signals::Signals;

#[derive(clap::Args)]
pub struct Fetch {
    /// What `panga submit` printed
    id: RunId,

    /// A new or empty folder, or one that holds an earlier fetch of this run
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,

    /// Print only warnings and errors
    #[arg(long, short)]
    quiet: bool,

    #[command(flatten)]
    broker: BrokerConfig,
}

impl Fetch {
    pub fn run(self) -> Result<()> {
        let Self { id, out, quiet, broker } = self;
        let mut remote = connect(&broker, quiet)?;
        remote.stop_on(Signals::install()?.flag());
        let run = remote.fetch(id, &out)?;
        if quiet {
            return Ok(());
        }
        let (progress, folder) = (&run.progress, describe::command(&[(&out).into()]));
        let size = size(progress.size, progress.size_before, &progress.unit);
        say!("Fetched run {id} into {folder}: {}, at {size}.", run.state.name());
        if run.state != RunState::Finished {
            say!("To go on from there on this machine: {}", resume_command(&out));
        }
        Ok(())
    }
}
