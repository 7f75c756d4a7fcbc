//! `panga reduce`: a new run.

use anyhow::Result;
use panga_engine::Reduction;
use panga_engine::config::{RunConfig, SessionConfig};

use super::layers::ConfigOption;
use crate::display::Display;
use crate::log;
use crate::signals::Signals;

#[derive(clap::Args)]
pub struct Reduce {
    #[command(flatten)]
    typed: RunConfig,

    #[command(flatten)]
    file: ConfigOption,
}

impl Reduce {
    pub fn run(self) -> Result<()> {
        let config = self.file.under(self.typed, "reduce")?;
        let session = config.session.clone();
        follow(Reduction::new(config), &session)
    }
}

/// Runs `reduction` in the terminal, until it ends or a signal stops it.
pub fn follow(reduction: Reduction, session: &SessionConfig) -> Result<()> {
    log::start_for_run(session.verbose);
    let signals = Signals::install()?;
    reduction.stop_on(signals.flag()).run(&mut Display::new(session, signals))?;
    Ok(())
}
