//! `panga follow`: shows a submitted run as `panga reduce` would, and ends as that would.

use anyhow::Result;
use panga_engine::config::BrokerConfig;
use panga_server::{Remote, RunId, RunRecord};

use super::RunError;
use crate::display::RemoteDisplay;

#[derive(clap::Args)]
pub struct Follow {
    /// What `panga submit` printed
    id: RunId,

    /// Print only warnings and errors
    #[arg(long, short)]
    quiet: bool,

    #[command(flatten)]
    broker: BrokerConfig,
}

impl Follow {
    pub fn run(self) -> Result<()> {
        let run = connect(&self.broker, self.quiet)?.follow(self.id, |_| false)?;
        if !self.quiet && run.progress.is_accepted {
            say!("For the result: panga fetch {} --out DIR", run.id);
        }
        exit_like(&run)
    }
}

/// Reaches the pool's server, and shows in the terminal what comes from it.
pub fn connect(broker: &BrokerConfig, quiet: bool) -> Result<Remote> {
    panga_worker::hide_process();
    let mut display = RemoteDisplay::new(quiet);
    Ok(Remote::connect(broker.read()?, move |followed| display.show(followed))?)
}

/// The error of a run that has ended with one.
pub fn exit_like(run: &RunRecord) -> Result<()> {
    match run.state.exit_code() {
        None | Some(0) => Ok(()),
        Some(exit_code) => {
            Err(RunError { message: run.error.clone().unwrap_or_default(), exit_code }.into())
        }
    }
}
