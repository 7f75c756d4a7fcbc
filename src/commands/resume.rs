//! `panga resume`: goes on with the run in an output folder.

use std::path::PathBuf;

use anyhow::Result;
use clap::ArgMatches;
use clap::parser::ValueSource;
use panga_engine::Reduction;
use panga_engine::config::{
    BehaviourConfig, EnvironmentConfig, EvaluationConfig, GeneratorConfig, LimitConfig, RunConfig,
    SasConfig, SearchConfig, SessionConfig,
};

use super::reduce::follow;

#[derive(clap::Args)]
#[command(
    after_help = "An option replaces the one that the run was started with, but a condition is \
    added to the stored ones. The broker, the values of --env, --quiet, --verbose, --max-time and \
    --max-evaluations are never stored."
)]
pub struct Resume {
    /// The output folder of a run that was stopped or killed
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Go back to commit N of the report first. The original is commit 0
    #[arg(long, value_name = "N")]
    from: Option<usize>,

    #[command(flatten)]
    session: SessionConfig,

    #[command(flatten)]
    behaviour: BehaviourConfig,

    #[command(flatten)]
    generators: GeneratorConfig,

    #[command(flatten)]
    search: SearchConfig,

    #[command(flatten)]
    evaluation: EvaluationConfig,

    #[command(flatten)]
    limits: LimitConfig,

    #[command(flatten)]
    environment: EnvironmentConfig,

    #[command(flatten)]
    sas: SasConfig,
}

impl Resume {
    pub fn run(self, matches: &ArgMatches) -> Result<()> {
        let Self {
            folder,
            from,
            session,
            behaviour,
            generators,
            search,
            evaluation,
            limits,
            environment,
            sas,
        } = self;
        let mut changes = RunConfig {
            session: session.clone(),
            behaviour,
            generators,
            search,
            evaluation,
            limits,
            environment,
            sas,
            ..RunConfig::default()
        };
        changes.behaviour.split_command()?;
        if changes.environment.broker.is_set() {
            panga_worker::hide_process();
        }
        // A `PANGA_POOL` in the user's profile must not move a run out of the pool that it was given.
        let mut fallback = RunConfig::default();
        if matches.value_source("pool") == Some(ValueSource::EnvVariable) {
            fallback.environment.broker.pool = changes.environment.broker.pool.take();
        }
        follow(
            Reduction::resume(folder, changes).with_fallback(fallback).from_commit(from),
            &session,
        )
    }
}
