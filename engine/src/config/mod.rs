//! The settings of a run, as one typed value.
//!
//! A field is an option: its name is the flag and the key in `panga.toml`, and its comment is the
//! help text. Every field can be left unset, so that the same type serves for each layer of
//! settings (see [`RunConfig::over`]). The group that holds a field says how it is treated: whether
//! it is stored, whether `resume` takes it, and whether the SAS+ stage inherits it.

mod behaviour;
mod broker;
#[cfg(feature = "clap")]
pub mod flags;
mod layers;
mod steps;
mod values;

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use panga_coordinator::{LimitOptions, SearchOptions, StrategyKind};
use panga_worker::Sandbox;
use serde::{Deserialize, Serialize};

pub use self::behaviour::{BehaviourConfig, Comparison, Conditions, NamedValue, StepConfig};
pub use self::broker::{BrokerAddress, BrokerConfig, Pool};
pub use self::values::{
    FailureCount, Pattern, Secret, Signal, Size, Time, UserPath, ValueError, Variable, Word,
};
use crate::Error;

/// Planning a round takes time and memory in proportion to its width.
const MAX_WIDTH: u32 = 4096;
/// On fewer slots, a search in rounds is no faster than the default one.
const LEAST_WIDE_SLOTS: usize = 16;

/// The file that holds the settings of the runs in its folder.
pub const FILE_NAME: &str = "panga.toml";

/// Declares a group of settings, which is a set of flags too where clap is compiled in.
macro_rules! settings {
    ($(#[$outer:meta])* pub struct $name:ident {
        $(
            $(#[doc = $help:tt])* $(#[arg $flag:tt])? $(#[command $group:tt])?
            pub $field:ident: $outer_type:ident $(<$inner:ty>)?,
        )*
    }) => {
        $(#[$outer])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        #[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
        #[allow(missing_docs)]
        pub struct $name {
            $(
                $(#[doc = $help])*
                $(#[cfg_attr(feature = "clap", arg $flag)])?
                $(#[cfg_attr(feature = "clap", command $group)])?
                pub $field: $outer_type $(<$inner>)?,
            )*
        }
    };
}
use settings;

settings! {
    /// All that there is to say about a run.
    pub struct RunConfig {
        #[command(flatten)]
        pub input: InputConfig,

        /// Where the result goes [default: panga-out, or panga-out-2 and so on]
        #[arg(long, short, value_name = "DIR")]
        pub out: Option<UserPath>,

        #[command(flatten)]
        pub session: SessionConfig,

        #[command(flatten)]
        pub behaviour: BehaviourConfig,

        #[command(flatten)]
        pub generators: GeneratorConfig,

        #[command(flatten)]
        pub search: SearchConfig,

        #[command(flatten)]
        pub evaluation: EvaluationConfig,

        #[command(flatten)]
        pub limits: LimitConfig,

        #[command(flatten)]
        pub environment: EnvironmentConfig,

        #[command(flatten)]
        pub sas: SasConfig,

        /// Where the command's programs and scripts are looked for, where plug-ins run, and where
        /// the default output folder appears. It is the working folder unless set.
        #[arg(skip)]
        pub directory: Option<UserPath>,
    }
}

settings! {
    /// What to reduce. It stays the same for the life of a run.
    pub struct InputConfig {
        /// The input's files and folders. A PDDL problem alone is enough if its domain lies beside it
        #[arg(value_name = "INPUT")]
        pub inputs: Vec<UserPath>,

        /// How to read them [default: by their contents and extensions]
        #[arg(long, value_parser = flags::formats())]
        pub format: Option<String>,

        /// Give the command this file or folder too, and never change it. It may be one of the inputs
        #[arg(long, value_name = "PATH")]
        pub keep: Vec<UserPath>,

        /// The TOML file that describes the records. Implies --format records
        #[arg(long, value_name = "FILE", help_heading = "Line records")]
        pub schema: Option<UserPath>,

        /// How many nodes or other entities the instance may have
        #[arg(long, value_name = "N", help_heading = "Line records")]
        pub instance_size: Option<u64>,
    }
}

settings! {
    /// Settings that hold for one process only, and are never stored.
    pub struct SessionConfig {
        /// Print only warnings and errors
        #[arg(long, short)]
        pub quiet: bool,

        /// Also print each verdict, and Panga's own log
        #[arg(long, short)]
        pub verbose: bool,

        /// Stop after this long, such as 10m. `panga resume` goes on from there
        #[arg(long, value_name = "TIME", help_heading = "Search")]
        pub max_time: Option<Time>,

        /// Stop after this many evaluations of candidates
        #[arg(long, value_name = "N", help_heading = "Search")]
        pub max_evaluations: Option<NonZeroU64>,
    }
}

settings! {
    /// Which edits the search may make.
    pub struct GeneratorConfig {
        /// The generators to use, as `panga generators` lists them. `default` stands for the usual ones
        #[arg(long, value_name = "A,B", help_heading = "Search")]
        pub generators: Vec<String>,

        /// Keep this action, object, predicate, function or type of PDDL, or this operator of SAS+
        #[arg(long, value_name = "NAME", help_heading = "Search")]
        pub protect: Vec<String>,

        #[command(flatten)]
        pub plugins: PluginConfig,
    }
}

settings! {
    /// Generators in other programs.
    pub struct PluginConfig {
        /// Add the generators of a plug-in, such as 'python3 my_steps.py'. It runs in a shell
        #[arg(long, value_name = "COMMAND", help_heading = "Plug-ins")]
        pub generator_command: Vec<String>,

        /// How long a plug-in may take for one answer [default: 30s]
        #[arg(long, value_name = "TIME", help_heading = "Plug-ins")]
        pub generator_timeout: Option<Time>,
    }
}

settings! {
    /// What decides the path of the search. The SAS+ stage inherits it.
    pub struct SearchConfig {
        /// How candidates are chosen [default: adaptive]
        #[arg(long, value_parser = flags::strategies(), help_heading = "Search")]
        pub strategy: Option<StrategyKind>,

        /// Search in rounds of N candidates, which is faster on N slots. The result depends on N
        #[arg(long, value_name = "N", help_heading = "Search")]
        pub width: Option<NonZeroU32>,

        /// Decides the random choices of first-choice and --width, and is passed to plug-ins [default: 0]
        #[arg(long, value_name = "N", help_heading = "Search")]
        pub seed: Option<u64>,

        /// Commit whichever success arrives first. The result then depends on timing
        #[arg(long, help_heading = "Search")]
        pub race: bool,

        /// For a flaky behaviour: commit only what shows it this many times in a row [default: 1]
        #[arg(long, value_name = "N", help_heading = "Search")]
        pub repeat: Option<NonZeroU32>,
    }
}

settings! {
    /// Which evaluations are made and kept, apart from those of the search.
    pub struct EvaluationConfig {
        /// The most evaluations under way at once [default: one a core, or the run's share of the pool]
        #[arg(long, short, value_name = "N")]
        pub jobs: Option<NonZeroUsize>,

        /// Search even if the original does not show the behaviour
        #[arg(long, help_heading = "Search")]
        pub no_initial_check: bool,

        /// Save the folders of the first N evaluations that fail, and of N that run out of resources
        #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        pub keep_failed: Option<FailureCount>,
    }
}

settings! {
    /// What one command may use. The SAS+ stage inherits it.
    pub struct LimitConfig {
        /// Wall-clock time for one command, such as 30s [default: follows what the command needs]
        #[arg(long, value_name = "TIME", help_heading = "Limits")]
        pub timeout: Option<Time>,

        /// Processor time for one command, with all its processes [default: follows what it needs]
        #[arg(long, value_name = "TIME", help_heading = "Limits")]
        pub cpu_time: Option<Time>,

        /// Resident memory for one command, such as 2G [default: from the first run]
        #[arg(long, value_name = "SIZE", help_heading = "Limits")]
        pub memory: Option<Size>,

        /// Processes that one evaluation may have at once [default: 256]
        #[arg(long, value_name = "N", help_heading = "Limits")]
        pub processes: Option<u32>,

        /// What one evaluation may write to its folder, or print [default: from the first run]
        #[arg(long, value_name = "SIZE", help_heading = "Limits")]
        pub disk: Option<Size>,
    }
}

settings! {
    /// Where and how commands run. The SAS+ stage and its translator inherit it.
    pub struct EnvironmentConfig {
        /// Set a variable for the command, or pass on your own value
        #[arg(long, value_name = "NAME[=VALUE]", value_parser = flags::variable(), help_heading = "Running the command")]
        pub env: Vec<Variable>,

        /// Let the command write here, besides its own folder
        #[arg(long, value_name = "PATH", help_heading = "Running the command")]
        pub writable: Vec<UserPath>,

        /// Let the command use the network
        #[arg(long, help_heading = "Running the command")]
        pub network: bool,

        /// Whether to confine the command on this machine [default: auto]
        #[arg(long, value_parser = flags::sandboxes(), help_heading = "Running the command")]
        pub sandbox: Option<Sandbox>,

        #[command(flatten)]
        pub broker: BrokerConfig,

        /// Send this file or folder to the workers. Arguments and --env values may point into it
        #[arg(long, value_name = "PATH", help_heading = "Pool")]
        pub ship: Vec<UserPath>,
    }
}

settings! {
    /// A second run, on the translation of a PDDL result.
    pub struct SasConfig {
        /// Then translate the result with this command, in quotes, which has to write output.sas
        #[arg(long, value_name = "COMMAND", help_heading = "PDDL, then SAS+")]
        pub translate: Option<Word>,

        /// Reduce that task too, into DIR/sas: its options and its evaluator, in quotes
        #[arg(long, value_name = "OPTIONS -- COMMAND", value_parser = flags::sas_stage(), allow_hyphen_values = true, help_heading = "PDDL, then SAS+")]
        pub sas_stage: Option<Box<RunConfig>>,
    }
}

/// Settings that cannot be used, or not together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ConfigError {
    /// The option at fault, without its `--`.
    pub key: &'static str,
    /// What is wrong.
    pub message: String,
}

impl ConfigError {
    pub(crate) fn new(key: &'static str, message: impl Into<String>) -> Self {
        Self { key, message: message.into() }
    }

    /// Refuses one of two options that only work together.
    fn unless_both(options: [(&'static str, bool); 2]) -> Result<(), Self> {
        match options {
            [(given, true), (missing, false)] | [(missing, false), (given, true)] => {
                Err(Self::new(given, format!("--{given} and --{missing} go together: give both")))
            }
            _ => Ok(()),
        }
    }
}

impl RunConfig {
    /// Finds what no single value shows: options that exclude or need each other.
    pub fn validate(&self) -> Result<(), ConfigError> {
        self.behaviour.steps(&self.limits)?;
        self.environment.broker.validate()?;
        self.input.validate()?;
        self.search.validate()?;
        let SasConfig { translate, sas_stage } = &self.sas;
        ConfigError::unless_both([
            ("translate", translate.is_some()),
            ("sas-stage", sas_stage.is_some()),
        ])
    }

    /// The folder that the field `directory` stands for.
    pub fn absolute_directory(&self) -> Result<PathBuf, Error> {
        let given = self.directory.as_deref().map(std::path::absolute);
        given.unwrap_or_else(std::env::current_dir).map_err(Error::WorkingFolder)
    }
}

impl InputConfig {
    /// Finds options that need each other.
    pub fn validate(&self) -> Result<(), ConfigError> {
        ConfigError::unless_both([
            ("schema", self.schema.is_some()),
            ("instance-size", self.instance_size.is_some()),
        ])
    }
}

impl GeneratorConfig {
    /// The names of the chosen generators. None means the usual ones.
    pub fn names(&self) -> Vec<String> {
        self.generators.iter().flat_map(|list| list.split(',')).map(Into::into).collect()
    }
}

impl SearchConfig {
    fn validate(&self) -> Result<(), ConfigError> {
        let Some(width) = self.width else { return Ok(()) };
        let problem = if width.get() > MAX_WIDTH {
            format!("--width may be at most {MAX_WIDTH}, not {width}")
        } else if self.race {
            "--width and --race exclude each other: a round waits for all its verdicts".into()
        } else if self.strategy == Some(StrategyKind::FirstChoice) {
            "--width and --strategy first-choice exclude each other: give one of them".into()
        } else {
            return Ok(());
        };
        Err(ConfigError::new("width", problem))
    }

    /// Forgets what a higher layer of settings excludes.
    fn give_way_to(&mut self, higher: &Self) {
        if higher.width.is_some() {
            (self.strategy, self.race) = (None, false);
        }
        if higher.strategy.is_some() || higher.race {
            self.width = None;
        }
    }

    /// The width that would make better use of this many slots, unless the user has chosen how to
    /// search.
    pub fn suggested_width(&self, slots: usize) -> Option<u32> {
        let is_open = self.width.is_none() && self.strategy.is_none() && !self.race;
        (is_open && slots >= LEAST_WIDE_SLOTS).then(|| slots.min(MAX_WIDTH as usize) as u32)
    }

    /// With the defaults filled in.
    pub fn options(&self) -> SearchOptions {
        SearchOptions {
            strategy: self.strategy.unwrap_or_default(),
            seed: self.seed.unwrap_or_default(),
            race: self.race,
            width: self.width,
        }
    }

    /// The same settings, with those unset that only repeat a default.
    pub(crate) fn without_defaults(&self) -> Self {
        Self {
            strategy: self.strategy.filter(|strategy| *strategy != StrategyKind::default()),
            seed: self.seed.filter(|seed| *seed != 0),
            repeat: self.repeat.filter(|times| *times != NonZeroU32::MIN),
            ..self.clone()
        }
    }

    /// How many times in a row a state has to show the behaviour.
    pub fn repeat(&self) -> NonZeroU32 {
        self.repeat.unwrap_or(NonZeroU32::MIN)
    }
}

impl LimitConfig {
    /// In the coordinator's terms.
    pub fn options(&self) -> LimitOptions {
        LimitOptions {
            timeout: self.timeout.map(|time| time.0),
            cpu_time: self.cpu_time.map(|time| time.0),
            memory: self.memory.map(|size| size.0),
            processes: self.processes,
            disk: self.disk.map(|size| size.0),
        }
    }
}
