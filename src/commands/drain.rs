//! `panga drain`: lets a worker finish its jobs and leave, as SIGTERM does on its own machine.

use anyhow::{Context, Result, ensure};
use panga_coordinator::pool::{PoolStatus, drain_worker};
use panga_engine::config::BrokerConfig;
use panga_formats::counted;
use panga_proto::message::WorkerPresence;
use panga_proto::names::PeerId;

#[derive(clap::Args)]
pub struct Drain {
    /// Its name or id, as `panga status` shows them. A host's name stands for all its workers
    worker: String,

    #[command(flatten)]
    broker: BrokerConfig,
}

impl Drain {
    pub fn run(self) -> Result<()> {
        panga_worker::hide_process();
        let (broker, wanted) = (self.broker.read()?, &self.worker);
        let is_meant = |id: &PeerId, worker: &WorkerPresence| {
            let host = worker.name.rsplit_once(':').map(|(host, _)| host);
            id.to_string() == *wanted || worker.name == *wanted || host == Some(wanted)
        };
        let is_found = |pool: &PoolStatus| pool.workers.iter().any(|(id, it)| is_meant(id, it));
        let mut workers = PoolStatus::search(broker.clone(), is_found)?.workers;
        workers.retain(|id, worker| is_meant(id, worker));
        let pool = &broker.pool;
        ensure!(
            !workers.is_empty(),
            "pool {pool} has no worker {wanted}. `panga status` lists them."
        );
        for (id, worker) in workers {
            let (name, jobs) = (&worker.name, counted(worker.busy() as usize, "job"));
            if !worker.draining {
                drain_worker(broker.clone(), id).with_context(|| format!("cannot drain {name}"))?;
            }
            say!("Worker {name} is draining: it finishes {jobs}, and then exits.");
        }
        Ok(())
    }
}
