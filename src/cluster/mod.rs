//! The options and subcommands that concern a pool of workers.

mod broker;
mod status;
mod worker;

use std::path::PathBuf;

use anyhow::Result;
use panga_coordinator::Environment;
use panga_coordinator::pool::{Pool, Shipments};
use panga_proto::Evaluator;

use self::broker::BrokerOptions;
pub use self::status::StatusCommand;
pub use self::worker::WorkerCommand;

/// What `reduce` and `check` need to run on a pool.
#[derive(clap::Args)]
pub struct PoolOptions {
    #[command(flatten)]
    broker: BrokerOptions,

    /// Send this file or folder to the workers. Arguments and --env values may point into it
    #[arg(long, value_name = "PATH", help_heading = "Pool")]
    ship: Vec<PathBuf>,
}

impl PoolOptions {
    pub fn is_set(&self) -> bool {
        self.broker.is_set()
    }

    pub fn secret_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.broker.secret_files()
    }

    /// `found` are shipped without asking.
    pub fn connect(&self, jobs: Option<usize>, found: &[PathBuf]) -> Result<Box<dyn Environment>> {
        let broker = self.broker.read()?;
        Ok(Box::new(Pool::connect(broker, jobs, self.shipments(found)?)?))
    }

    /// Makes the paths into `--ship` absolute, so that one command works with and without a pool.
    pub fn anchor(&self, evaluator: Evaluator) -> Result<Evaluator> {
        if self.ship.is_empty() {
            return Ok(evaluator);
        }
        Ok(self.shipments(&[])?.for_here(&evaluator))
    }

    /// What `--ship` names, and what was `found` in the command.
    pub fn shipments(&self, found: &[PathBuf]) -> Result<Shipments> {
        let mut shipments = panga::shipments(&self.ship, found)?;
        self.broker.secret_files().for_each(|file| shipments.withhold(file));
        Ok(shipments)
    }
}
