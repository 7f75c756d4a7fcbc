//! `panga status`: a pool's workers and runs, for people or as JSON.

use anyhow::Result;
use panga_coordinator::pool::PoolStatus;
use panga_engine::config::BrokerConfig;
use panga_formats::counted;
use panga_server::short_duration;
use serde_json::{Value, json};

use super::table;

const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct StatusCommand {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    broker: BrokerConfig,
}

impl StatusCommand {
    pub fn run(self) -> Result<()> {
        panga_worker::hide_process();
        let broker = self.broker.read()?;
        let pool = PoolStatus::query(broker.clone())?;
        let slots: u64 = pool.workers.values().map(|worker| u64::from(worker.slots)).sum();
        let busy: u64 = pool.workers.values().map(|worker| u64::from(worker.busy())).sum();
        if self.json {
            let status = json!({
                "format_version": FORMAT_VERSION,
                "pool": broker.pool.to_string(),
                "slots": slots,
                "slots_in_use": busy,
                "queue_depth": pool.queue_depth,
                "workers": workers(&pool),
                "runs": runs(&pool),
            });
            say!("{status:#}");
            return Ok(());
        }
        say!(
            "Pool {} at {broker}: {}, {busy} of {} in use, {} in the queue, {}.",
            broker.pool,
            counted(pool.workers.len(), "worker"),
            counted(slots as usize, "slot"),
            counted(pool.queue_depth as usize, "job"),
            counted(pool.runs.len(), "run"),
        );
        let workers = pool.workers.iter().map(|(id, it)| {
            let (slots, draining) = (it.slots.to_string(), if it.draining { "yes" } else { "no" });
            [it.name.clone(), slots, it.busy().to_string(), draining.into(), id.to_string()]
        });
        section(["WORKER", "SLOTS", "IN USE", "DRAINING", "ID"], workers.collect());
        let runs = pool.runs.iter().map(|(id, run)| {
            let info = &run.info;
            [
                info.id(*id),
                info.owner.clone(),
                info.input.clone(),
                table::size(info.size, info.size_before, &info.unit),
                short_duration(info.age),
                run.running.to_string(),
                run.waiting.to_string(),
                run.evaluated.to_string(),
            ]
        });
        let heading = ["RUN", "OWNER", "INPUT", "SIZE", "AGE", "RUNNING", "WAITING", "EVALUATED"];
        section(heading, runs.collect());
        Ok(())
    }
}

fn workers(pool: &PoolStatus) -> Value {
    let workers = pool.workers.iter().map(|(id, worker)| {
        json!({
            "id": id.to_string(),
            "name": worker.name,
            "slots": worker.slots,
            "slots_in_use": worker.busy(),
            "draining": worker.draining,
            "max_seconds": worker.caps.time.map(|time| time.as_secs_f64()),
            "max_memory": worker.caps.memory,
            "max_processes": worker.caps.processes,
            "max_disk": worker.caps.disk,
        })
    });
    workers.collect()
}

fn runs(pool: &PoolStatus) -> Value {
    let runs = pool.runs.iter().map(|(id, run)| {
        json!({
            "id": run.info.id(*id),
            "name": run.name,
            "submitted": run.info.submission.is_some(),
            "owner": run.info.owner,
            "input": run.info.input,
            "unit": run.info.unit,
            "size_before": run.info.size_before,
            "size": run.info.size,
            "age_seconds": run.info.age.as_secs(),
            "share": run.share,
            "distrusted_workers": Vec::from_iter(run.distrusted.iter().map(ToString::to_string)),
            "running": run.running,
            "waiting": run.waiting,
            "evaluated": run.evaluated,
        })
    });
    runs.collect()
}

fn section<const COLUMNS: usize>(heading: [&str; COLUMNS], mut rows: Vec<[String; COLUMNS]>) {
    if !rows.is_empty() {
        rows.sort();
        say!("");
        table::print(heading, rows);
    }
}
