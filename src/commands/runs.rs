//! `panga runs`: the runs that the pool's server has, for people or as JSON.

use std::time::SystemTime;

use anyhow::Result;
use panga_engine::config::BrokerConfig;
use panga_server::{RunRecord, short_duration};
use serde_json::{Value, json};

use super::follow::connect;
use super::table;

const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Runs {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    broker: BrokerConfig,
}

impl Runs {
    pub fn run(self) -> Result<()> {
        let runs = connect(&self.broker, true)?.runs()?;
        if self.json {
            let runs = Value::from_iter(runs.iter().map(as_json));
            say!("{:#}", json!({ "format_version": FORMAT_VERSION, "runs": runs }));
        } else if runs.is_empty() {
            say!("The server has no runs. Start one with `panga submit`.");
        } else {
            let heading = ["RUN", "STATE", "OWNER", "INPUT", "SIZE", "EVALUATIONS", "AGE"];
            table::print(heading, runs.into_iter().map(as_row).collect());
        }
        Ok(())
    }
}

fn as_row(run: RunRecord) -> [String; 7] {
    let (progress, age) = (&run.progress, short_duration(run.age()));
    let size = table::size(progress.size, progress.size_before, &progress.unit);
    let evaluations = progress.evaluations.to_string();
    [run.id.to_string(), run.state.name().into(), run.owner, run.input, size, evaluations, age]
}

fn as_json(run: &RunRecord) -> Value {
    let time = |time: SystemTime| humantime::format_rfc3339_seconds(time).to_string();
    json!({
        "id": run.id,
        "state": run.state,
        "exit_code": run.state.exit_code(),
        "error": run.error,
        "owner": run.owner,
        "input": run.input,
        "unit": run.progress.unit,
        "size_before": run.progress.size_before,
        "size": run.progress.size,
        "evaluations": run.progress.evaluations,
        "seconds": run.progress.seconds,
        "submitted": time(run.submitted),
        "ended": run.ended.map(time),
    })
}
