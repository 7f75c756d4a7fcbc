//! `panga worker`: the operator's options, and the worker's log.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use panga_proto::Caps;
use panga_proto::message::MAX_SLOTS;
use panga_worker::pool::{self, Settings};
use panga_worker::{Policy, Site};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::broker::BrokerOptions;
use crate::evaluator_options::{SandboxChoice, duration, size};

#[derive(clap::Args)]
pub struct WorkerCommand {
    /// How many evaluations to run at once [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_SLOTS.into()))]
    slots: Option<u32>,

    /// Exit after this long without a job, such as 10m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    idle_exit: Option<Duration>,

    /// Where to keep shipments and bases [default: the folder for temporary files]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    /// The most to keep there
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "10GiB")]
    cache_size: u64,

    #[command(flatten)]
    broker: BrokerOptions,

    /// Let jobs read and run this, besides the system folders
    #[arg(long, value_name = "PATH", help_heading = "What jobs may do")]
    readable: Vec<PathBuf>,

    /// Let jobs that ask for it write here
    #[arg(long, value_name = "PATH", help_heading = "What jobs may do")]
    writable: Vec<PathBuf>,

    /// Let jobs that ask for it use the network
    #[arg(long, help_heading = "What jobs may do")]
    network: bool,

    /// Whether to confine jobs
    #[arg(long, value_enum, default_value_t, help_heading = "What jobs may do")]
    sandbox: SandboxChoice,

    /// Refuse jobs whose --timeout is higher
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Caps")]
    max_time: Option<Duration>,

    /// Refuse jobs whose --memory is higher
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Caps")]
    max_memory: Option<u64>,

    /// Refuse jobs whose --processes is higher
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(help_heading = "Caps")]
    max_processes: Option<u32>,

    /// Refuse jobs whose --disk is higher
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Caps")]
    max_disk: Option<u64>,

    /// Serve /metrics for Prometheus and /health here, such as 127.0.0.1:9464
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Monitoring")]
    metrics: Option<SocketAddr>,

    /// How to write the log, which goes to standard error
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT", help_heading = "Monitoring")]
    log_format: LogFormat,

    /// error, warn, info, or debug for a line on every job
    #[arg(long, value_name = "LEVEL", default_value = "info", help_heading = "Monitoring")]
    log_level: Level,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum LogFormat {
    /// For people
    #[default]
    Text,
    /// One object a line
    Json,
}

impl WorkerCommand {
    pub fn run(self) -> Result<()> {
        let broker = self.broker.read()?;
        self.start_log();
        let site = Site::Pool {
            readable: existing("--readable", &self.readable)?,
            writable: existing("--writable", &self.writable)?,
            network: self.network,
        };
        for file in self.broker.secret_files() {
            ensure!(
                !site.shows(file),
                "jobs could read {}: move it out of the system folders, --readable and --writable",
                file.display()
            );
        }
        let cache = self.cache.unwrap_or_else(std::env::temp_dir);
        if cache.ancestors().any(|folder| site.shows(folder)) {
            tracing::warn!("Jobs can reach other runs' shipments: set --cache to another folder.");
        }
        let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
        Ok(pool::serve(Settings {
            broker,
            slots: self.slots.unwrap_or(cores),
            policy: Policy { site, sandbox: self.sandbox.into() },
            caps: Caps {
                time: self.max_time,
                memory: self.max_memory,
                processes: self.max_processes,
                disk: self.max_disk,
            },
            cache,
            cache_size: self.cache_size,
            idle_exit: self.idle_exit,
            metrics: self.metrics,
        })?)
    }

    /// Only Panga's own events are logged: a library's could show the frames of a login.
    fn start_log(&self) {
        let own = Targets::new().with_target("panga", self.log_level);
        let layer = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
        let layer = match self.log_format {
            LogFormat::Text => layer.with_ansi(io::stderr().is_terminal()).boxed(),
            LogFormat::Json => layer.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry().with(layer).with(own).init();
    }
}

fn existing(option: &str, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let real = |path: &PathBuf| {
        path.canonicalize().with_context(|| format!("cannot use {option} {}", path.display()))
    };
    paths.iter().map(real).collect()
}
