//! The options that `reduce` and `check` share: the command, its behaviour, its limits and where
//! it runs.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use bytesize::ByteSize;
use clap::builder::{OsStringValueParser, TypedValueParser};
use panga::LocalEnvironment;
use panga_coordinator::pool::Shipments;
use panga_coordinator::{Environment, LimitOptions};
use panga_formats::input::Input;
use panga_proto::{Caps, Evaluator, Limits, Step};
use panga_worker::Sandbox;

use crate::behaviour::{ConditionOptions, steps};
use crate::cluster::PoolOptions;
use crate::evaluator_command::{ResolvedCommands, judges};

#[derive(clap::Args)]
#[command(arg = crate::settings::option())]
pub struct EvaluatorOptions {
    #[command(flatten)]
    conditions: ConditionOptions,

    /// Wall-clock time for one command, such as 30s [default: follows what the command needs]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    timeout: Option<Duration>,

    /// Processor time for one command, with all its processes [default: follows what it needs]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    cpu_time: Option<Duration>,

    /// Resident memory for one command, such as 2G [default: from the first run]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    memory: Option<u64>,

    /// Processes that one evaluation may have at once [default: 256]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    processes: Option<u32>,

    /// What one evaluation may write to its folder, or print [default: from the first run]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    disk: Option<u64>,

    /// Give the candidate to the command on its standard input
    #[arg(long, help_heading = "Running the command")]
    stdin: bool,

    /// Set a variable for the command, or pass on your own value
    #[arg(long, value_name = "NAME[=VALUE]", help_heading = "Running the command")]
    #[arg(value_parser = OsStringValueParser::new().try_map(variable))]
    env: Vec<(OsString, OsString)>,

    /// Let the command write here, besides its own folder
    #[arg(long, value_name = "PATH", help_heading = "Running the command")]
    writable: Vec<PathBuf>,

    /// Let the command use the network
    #[arg(long, help_heading = "Running the command")]
    network: bool,

    /// Whether to confine the command on this machine
    #[arg(long, value_enum, default_value_t, help_heading = "Running the command")]
    sandbox: SandboxChoice,

    #[command(flatten)]
    pool: PoolOptions,

    /// The evaluator. `{}` stands for the candidate's files, which are otherwise appended.
    /// `--then [CONDITIONS --] COMMAND` adds a command that runs next in the same folder, and
    /// `--reference [CONDITIONS --] COMMAND` one to compare with
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum SandboxChoice {
    /// With Landlock and seccomp
    #[default]
    Auto,
    /// Limits and clean-up only
    None,
}

impl From<SandboxChoice> for Sandbox {
    fn from(choice: SandboxChoice) -> Self {
        match choice {
            SandboxChoice::Auto => Self::Auto,
            SandboxChoice::None => Self::None,
        }
    }
}

impl EvaluatorOptions {
    /// `{}` stands for the files of `input` at the positions `arguments`.
    pub fn resolve(&self, input: &Input, arguments: &[usize]) -> Result<ResolvedCommands> {
        let lack = "--stdin takes an input of one file. Name the file in the command, as in sh -c 'program < FILE'";
        let stdin = self.stdin.then(|| input.stdin().context(lack)).transpose()?;
        Ok(ResolvedCommands::resolve(&self.steps()?, input, arguments, stdin)?)
    }

    /// The scripts and programs that the commands run to judge a candidate.
    pub fn judges(&self) -> Result<Vec<PathBuf>> {
        Ok(judges(Path::new(""), &self.steps()?))
    }

    pub fn secret_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.pool.secret_files()
    }

    fn steps(&self) -> Result<Vec<Step>> {
        steps::parse(&self.conditions, &self.command, self.timeout.is_some())
    }

    /// Its behaviour is the conditions that the user gave, which may be none.
    pub fn evaluator(&self, input: &Input, line: &ResolvedCommands) -> Result<Evaluator> {
        self.pool.anchor(Evaluator {
            env: self.env.clone(),
            writable: self.writable.iter().map(std::path::absolute).collect::<Result<_, _>>()?,
            network: self.network,
            ..line.evaluator(input)
        })
    }

    /// What `--ship` names.
    pub fn shipments(&self) -> Result<Shipments> {
        self.pool.shipments(&[])
    }

    pub fn uses_pool(&self) -> bool {
        self.pool.is_set()
    }

    pub fn limits(&self) -> LimitOptions {
        let Self { timeout, cpu_time, memory, processes, disk, .. } = *self;
        LimitOptions { timeout, cpu_time, memory, processes, disk }
    }

    /// The limits for the original, within an environment's caps.
    pub fn first_limits(&self, caps: Caps) -> Limits {
        self.limits().for_original_within(panga::machine_memory(), caps)
    }

    pub fn environment(
        &self,
        jobs: Option<NonZeroUsize>,
        line: &ResolvedCommands,
    ) -> Result<Box<dyn Environment>> {
        if self.pool.is_set() {
            return self.pool.connect(jobs.map(NonZeroUsize::get), &line.found);
        }
        Ok(Box::new(LocalEnvironment::new(jobs, self.sandbox.into())?))
    }
}

/// A number alone means seconds.
pub fn duration(text: &str) -> Result<Duration> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    };
    ensure!(!duration.is_zero(), "it must be more than zero");
    Ok(duration)
}

pub fn size(text: &str) -> Result<u64> {
    let size: ByteSize = text.parse().map_err(anyhow::Error::msg)?;
    ensure!(size >= ByteSize::mb(1), "it must be at least 1M. A number without a unit means bytes");
    Ok(size.as_u64())
}

fn variable(text: OsString) -> Result<(OsString, OsString)> {
    let Some((name, value)) = text.as_bytes().split_once_str("=") else {
        let value = std::env::var_os(&text).context("no such variable is set")?;
        return Ok((text, value));
    };
    ensure!(!name.is_empty(), "the name is missing");
    Ok((OsString::from_vec(name.into()), OsString::from_vec(value.into())))
}
