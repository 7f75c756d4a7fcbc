//! The log on standard error. Only Panga's own events are logged: a library's could show the
//! frames of a login.

use std::io::{self, IsTerminal};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    /// For people
    #[default]
    Text,
    /// One object a line
    Json,
}

#[derive(clap::Args)]
pub struct LogOptions {
    /// How to write the log, which goes to standard error
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT", help_heading = "Monitoring")]
    log_format: LogFormat,

    /// error, warn, info or debug. At debug, a worker logs every job
    #[arg(long, value_name = "LEVEL", default_value = "info", help_heading = "Monitoring")]
    log_level: Level,
}

impl LogOptions {
    pub fn start(&self) {
        start(self.log_level, self.log_format);
    }
}

fn start(level: Level, format: LogFormat) {
    let own = Targets::new().with_target("panga", level);
    let layer = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let layer = match format {
        LogFormat::Text => layer.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(layer).with(own).init();
}

/// A run logs its warnings, and under `--verbose` all the rest.
pub fn start_for_run(verbose: bool) {
    start(if verbose { Level::DEBUG } else { Level::WARN }, LogFormat::Text);
}
