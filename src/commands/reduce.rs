//! `panga reduce`: the options of a new run.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use panga_coordinator::{SearchOptions, StrategyKind};

use crate::evaluator_options::EvaluatorOptions;
use crate::input::InputOptions;
use crate::plugins::PluginOptions;
use crate::run::{Budget, Request, SasOptions, Watch, words};

#[derive(clap::Args)]
pub struct Reduce {
    #[command(flatten)]
    pub input: InputOptions,

    /// Where the result goes [default: panga-out, or panga-out-2 and so on]
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// The most evaluations under way at once [default: one a core, or the run's share of the pool]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,

    /// Print only warnings and errors
    #[arg(long, short)]
    pub quiet: bool,

    /// The generators to use, as `panga generators` lists them. `default` stands for the usual ones
    #[arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Search")]
    pub generators: Vec<String>,

    /// Keep this action, object, predicate, function or type of PDDL, or this operator of SAS+
    #[arg(long, value_name = "NAME", help_heading = "Search")]
    pub protect: Vec<String>,

    /// Save the folders of the first N evaluations that fail, and of N that run out of resources
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "10")]
    pub keep_failed: Option<u16>,

    /// How candidates are chosen
    #[arg(long, value_enum, default_value_t, help_heading = "Search")]
    pub strategy: Strategy,

    /// Decides the order of edits under first-choice, and is passed to plug-ins
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    pub seed: u64,

    /// Commit whichever success arrives first. The result then depends on timing
    #[arg(long, help_heading = "Search")]
    pub race: bool,

    /// Search even if the original does not show the behaviour
    #[arg(long, help_heading = "Search")]
    pub no_initial_check: bool,

    /// For a flaky behaviour: commit only what shows it this many times in a row
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Search")]
    pub repeat: NonZeroU32,

    #[command(flatten)]
    pub budget: Budget,

    #[command(flatten)]
    pub plugins: PluginOptions,

    #[command(flatten)]
    pub sas: SasOptions,

    #[command(flatten)]
    pub evaluator: EvaluatorOptions,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Strategy {
    /// Many edits at once, halved on failure
    #[default]
    Adaptive,
    /// Machetli's: one edit at a time, back to the first generator after every commit
    FirstChoice,
}

impl Reduce {
    pub fn run(self) -> Result<()> {
        let arguments = &words::split(crate::settings::arguments().into_iter().skip(2));
        let (input, watch) =
            (&self.input.read(Some(&self.evaluator))?, &mut Watch::new(self.budget)?);
        Request { options: &self, arguments, input, resumed: None, watch }.run()
    }

    pub fn search_options(&self) -> SearchOptions {
        let strategy = match self.strategy {
            Strategy::Adaptive => StrategyKind::Adaptive,
            Strategy::FirstChoice => StrategyKind::FirstChoice,
        };
        SearchOptions { strategy, seed: self.seed, race: self.race }
    }
}
