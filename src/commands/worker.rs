//! `panga worker`: the operator's options.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use panga_engine::config::{BrokerConfig, Size, Time, flags};
use panga_proto::Caps;
use panga_proto::message::MAX_SLOTS;
use panga_worker::pool::{self, Settings};
use panga_worker::{Policy, Sandbox, Site};

use crate::log::LogOptions;

#[derive(clap::Args)]
pub struct WorkerCommand {
    /// How many evaluations to run at once [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_SLOTS.into()))]
    slots: Option<u32>,

    /// Exit after this long without a job, such as 10m
    #[arg(long, value_name = "TIME")]
    idle_exit: Option<Time>,

    /// Where to keep shipments and bases [default: the folder for temporary files]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,

    /// The most to keep there
    #[arg(long, value_name = "SIZE", default_value = "10GiB")]
    cache_size: Size,

    #[command(flatten)]
    broker: BrokerConfig,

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
    #[arg(long, value_parser = flags::sandboxes(), default_value = "auto", help_heading = "What jobs may do")]
    sandbox: Sandbox,

    /// Refuse jobs whose --timeout is higher
    #[arg(long, value_name = "TIME", help_heading = "Caps")]
    max_time: Option<Time>,

    /// Refuse jobs whose --memory is higher
    #[arg(long, value_name = "SIZE", help_heading = "Caps")]
    max_memory: Option<Size>,

    /// Refuse jobs whose --processes is higher
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(help_heading = "Caps")]
    max_processes: Option<u32>,

    /// Refuse jobs whose --disk is higher
    #[arg(long, value_name = "SIZE", help_heading = "Caps")]
    max_disk: Option<Size>,

    /// Serve /metrics for Prometheus and /health here, such as 127.0.0.1:9464
    #[arg(long, value_name = "ADDRESS:PORT", help_heading = "Monitoring")]
    metrics: Option<SocketAddr>,

    #[command(flatten)]
    log: LogOptions,
}

impl WorkerCommand {
    pub fn run(self) -> Result<()> {
        panga_worker::hide_process();
        let broker = self.broker.read()?;
        self.log.start();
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
            policy: Policy { site, sandbox: self.sandbox },
            caps: Caps {
                time: self.max_time.map(|time| time.0),
                memory: self.max_memory.map(|size| size.0),
                processes: self.max_processes,
                disk: self.max_disk.map(|size| size.0),
            },
            cache,
            cache_size: self.cache_size.0,
            idle_exit: self.idle_exit.map(|time| time.0),
            metrics: self.metrics,
        })?)
    }
}

fn existing(option: &str, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let real = |path: &PathBuf| {
        path.canonicalize().with_context(|| format!("cannot use {option} {}", path.display()))
    };
    paths.iter().map(real).collect()
}
