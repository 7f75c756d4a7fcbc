//! `panga reduce`: a new run.

use anyhow::Result;
use panga_engine::Reduction;
use panga_engine::config::{RunConfig, SessionConfig};

use super::layers::ConfigOption;
use crate::display::Display;
use crate::host::Host;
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
        // A script goes on with its run by making the same call again.
        follow(Reduction::new(config).resuming_same_input(Host::get().is_some()), &session)
    }
}

/// Runs `reduction` in the terminal, until it ends or a signal stops it.
pub fn follow(reduction: Reduction, session: &SessionConfig) -> Result<()> {
    log::start_for_run(session.verbose);
    let signals = Signals::install()?;
    let (stop, mut display) = (signals.flag(), Display::new(session, signals));
    let reduction = reduction.stop_on(stop.clone());
    match Host::get() {
        Some(host) => {
            host.stop_by(stop)?;
            reduction.run(&mut host.beside(display))?
        }
        None => reduction.run(&mut display)?,
    };
    Ok(())
}
