//! `panga status`: a pool's workers and runs, for people or as JSON.

use anyhow::Result;
use panga_coordinator::pool::PoolStatus;
use panga_engine::config::BrokerConfig;
use panga_formats::counted;
use serde_json::{Value, json};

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
        table(
            ["WORKER", "SLOTS", "IN USE", "DRAINING"],
            pool.workers.values().map(|it| {
                let draining = if it.draining { "yes" } else { "no" };
                [it.name.clone(), it.slots.to_string(), it.busy().to_string(), draining.into()]
            }),
        );
        table(
            ["RUN", "RUNNING", "WAITING", "EVALUATED"],
            pool.runs.values().map(|it| {
                let (running, waiting) = (it.running.to_string(), it.waiting.to_string());
                [it.name.clone(), running, waiting, it.evaluated.to_string()]
            }),
        );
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
            "id": id.to_string(),
            "name": run.name,
            "running": run.running,
            "waiting": run.waiting,
            "evaluated": run.evaluated,
        })
    });
    runs.collect()
}

/// The names come from the network, so they are escaped.
fn table(heading: [&str; 4], rows: impl Iterator<Item = [String; 4]>) {
    let mut rows: Vec<_> =
        rows.map(|row| row.map(|cell| cell.escape_debug().to_string())).collect();
    let Some(width) = rows.iter().map(|row| row[0].len().max(heading[0].len())).max() else {
        return;
    };
    rows.sort();
    say!("");
    for [name, first, second, third] in [heading.map(String::from)].into_iter().chain(rows) {
        say!("{name:width$}  {first:>9}  {second:>9}  {third:>9}");
    }
}
