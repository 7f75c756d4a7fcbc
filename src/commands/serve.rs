//! `panga serve`: the operator's options, and the process of each hosted run.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use panga_engine::config::{BrokerConfig, Secret, Size, Time};
use panga_server::{Limits, Settings};

use crate::display::Display;
use crate::log::LogOptions;

const TOKEN_VARIABLE: &str = "PANGA_DASHBOARD_TOKEN";
/// Nothing slows down a guesser, so a token has to be long.
const SHORTEST_TOKEN: usize = 16;

#[derive(clap::Args)]
pub struct Serve {
    /// Where to keep the runs and their results
    #[arg(long, value_name = "DIR")]
    data: PathBuf,

    #[command(flatten)]
    broker: BrokerConfig,

    /// Refuse a submission while this many runs are under way
    #[arg(long, value_name = "N", default_value = "64", help_heading = "Limits")]
    max_runs: NonZeroUsize,

    /// The most that all runs and results may take
    #[arg(long, value_name = "SIZE", default_value = "20GiB", help_heading = "Limits")]
    max_disk: Size,

    /// Delete a run this long after its end
    #[arg(long, value_name = "TIME", default_value = "30days", help_heading = "Limits")]
    keep_for: Time,

    /// Serve the dashboard, /metrics and /health here [default: 127.0.0.1:9470]
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Monitoring")]
    listen: Option<SocketAddr>,

    /// A file with the dashboard's token, instead of PANGA_DASHBOARD_TOKEN. Needed beyond loopback
    #[arg(long, value_name = "FILE", help_heading = "Monitoring")]
    token_file: Option<PathBuf>,

    #[command(flatten)]
    log: LogOptions,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        panga_worker::hide_process();
        let token = self.token()?;
        let Self { data, broker, max_runs, max_disk, keep_for, listen, log, .. } = self;
        log.start();
        let limits = Limits { runs: max_runs.get(), disk: max_disk.0, keep_for: keep_for.0 };
        Ok(panga_server::serve(Settings { broker, data, limits, listen, token })?)
    }

    fn token(&self) -> Result<Option<Secret>> {
        let text = match &self.token_file {
            Some(file) => fs::read_to_string(file)
                .with_context(|| format!("cannot read --token-file {}", file.display()))?,
            None => match env::var(TOKEN_VARIABLE) {
                Ok(text) if !text.is_empty() => text,
                _ => return Ok(None),
            },
        };
        let token = text.trim_start_matches('\u{feff}').trim();
        ensure!(
            token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the dashboard's token needs at least {SHORTEST_TOKEN} ASCII characters and no spaces. \
             `openssl rand -hex 24` makes one."
        );
        Ok(Some(Secret(token.into())))
    }
}

pub fn host_run() -> Result<()> {
    panga_worker::hide_process();
    Ok(panga_server::host_run(Display::for_log)?)
}
