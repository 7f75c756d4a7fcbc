//! `panga cancel`: stops a run, on the server or on somebody's machine.

use anyhow::{Context, Result, bail, ensure};
use panga_coordinator::pool::{PoolStatus, stop_run};
use panga_engine::config::BrokerConfig;
use panga_server::{Remote, RunId, RunState};

#[derive(clap::Args)]
pub struct Cancel {
    /// The run, as `panga runs` or `panga status` shows it
    id: String,

    /// Also delete a submitted run from the server, with its result
    #[arg(long)]
    delete: bool,

    #[command(flatten)]
    broker: BrokerConfig,
}

impl Cancel {
    pub fn run(self) -> Result<()> {
        panga_worker::hide_process();
        match self.id.parse() {
            Ok(id) => self.on_server(id),
            Err(_) => self.elsewhere(),
        }
    }

    fn on_server(&self, id: RunId) -> Result<()> {
        let mut remote = Remote::connect(self.broker.read()?, |_| {})?;
        remote.cancel(id, self.delete)?;
        if self.delete {
            say!("Deleted run {id}.");
            return Ok(());
        }
        match remote.follow(id, |run| run.state != RunState::Running)?.state {
            RunState::Cancelled => say!("Cancelled. For the result: panga fetch {id} --out DIR"),
            state => say!("Run {id} has {} already.", state.name()),
        }
        Ok(())
    }

    fn elsewhere(&self) -> Result<()> {
        let (broker, wanted) = (self.broker.read()?, &self.id);
        let named = |pool: &PoolStatus| {
            let runs = pool.runs.clone().into_iter();
            Vec::from_iter(
                runs.filter(|(id, run)| id.to_string() == *wanted || run.name == *wanted),
            )
        };
        let pool = PoolStatus::search(broker.clone(), |pool| !named(pool).is_empty())?;
        let (id, run) = match &named(&pool)[..] {
            [only] => only.clone(),
            [] => bail!("pool {} has no run {wanted}. `panga status` lists its runs.", broker.pool),
            _ => bail!("several runs are called {wanted}. Give the id that `panga status` shows."),
        };
        if let Some(submission) = run.info.submission {
            return self.on_server(submission.parse()?);
        }
        ensure!(!self.delete, "--delete is only for a submitted run, and {wanted} is not one");
        stop_run(broker, id).with_context(|| format!("cannot cancel run {wanted}"))?;
        say!("Cancelled. The result is in the run's output folder, with {}.", run.info.owner);
        Ok(())
    }
}
