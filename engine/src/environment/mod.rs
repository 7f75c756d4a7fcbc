//! Where a run's evaluations take place: on this machine, on a pool, or in a closure.

mod closure;
mod failures;
mod local;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use panga_broker::Client;
use panga_coordinator::Environment;
use panga_coordinator::pool::{Pool, RunHandle, Shipments};

pub use self::closure::{Closure, Threads};
pub use self::failures::{KINDS as FAILURE_FOLDERS, KeepingFailures};
use self::local::LocalEnvironment;
pub use self::local::machine_memory;
use crate::config::EnvironmentConfig;
use crate::evaluator::PreparedEvaluator;
use crate::{Error, describe};

impl EnvironmentConfig {
    /// Joins the pool, or else starts the slots on this machine.
    pub(crate) fn open(
        &self,
        jobs: Option<NonZeroUsize>,
        prepared: &PreparedEvaluator,
        handle: &RunHandle,
    ) -> Result<Box<dyn Environment>, Error> {
        if !self.broker.is_set() {
            return Ok(Box::new(LocalEnvironment::new(jobs, self.sandbox.unwrap_or_default())?));
        }
        let PreparedEvaluator { input, found, .. } = prepared;
        let (broker, shipments) = (self.broker.read()?, self.shipments(&input.base, found)?);
        // The SAS+ stage goes on under the name of the first.
        if handle.info().input.is_empty() {
            handle
                .update(|info| (info.owner, info.input) = (Client::user(), describe::input(input)));
        }
        Ok(Box::new(Pool::connect(broker, jobs.map(NonZeroUsize::get), shipments, handle.clone())?))
    }

    /// What `--ship` names, and what was `found` in a command that was typed in `directory`.
    pub(crate) fn shipments(
        &self,
        directory: &Path,
        found: &[PathBuf],
    ) -> Result<Shipments, Error> {
        let absolute = |path: &Path| std::path::absolute(path).map_err(Error::WorkingFolder);
        let mut paths: Vec<_> =
            self.ship.iter().map(|it| absolute(it)).collect::<Result<_, _>>()?;
        let named = Shipments::find(directory, &paths)?;
        paths.extend(found.iter().filter(|path| !named.cover(path)).cloned());
        let mut shipments = Shipments::find(directory, &paths)?;
        for file in self.broker.secret_files() {
            shipments.withhold(&absolute(file)?);
        }
        Ok(shipments)
    }
}
