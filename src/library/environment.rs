//! Where a search's commands run.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use panga_broker::{Broker, Tls};
use panga_coordinator::pool::{self, Shipments};
use panga_proto::Evaluator;
use panga_worker::Sandbox;

use super::Error;
use crate::LocalEnvironment;

/// Where evaluations run: on this machine, or on a [`Pool`].
pub struct Environment(Place);

enum Place {
    Local(Sandbox),
    Pool(Pool),
}

/// The workers that `panga worker` starts. They see only files and a command, so they serve any
/// state type and any generator as they are.
///
/// ```
/// use panga::{Environment, Pool};
///
/// let pool = Pool::new("amqp://broker.example").name("planners").ship("../downward");
/// let environment = Environment::pool(pool);
/// ```
#[derive(Clone)]
pub struct Pool {
    url: String,
    name: String,
    tls: Tls,
    shipped: Vec<PathBuf>,
}

impl Pool {
    /// The pool `default` on the RabbitMQ at `url`, such as `amqp://USER:PASSWORD@HOST:PORT/VHOST`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), name: "default".into(), tls: Tls::default(), shipped: Vec::new() }
    }

    /// Another of the broker's pools.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The certificates for an `amqps://` URL.
    pub fn tls(self, tls: Tls) -> Self {
        Self { tls, ..self }
    }

    /// Sends a file or folder to the workers. A program or script that the command names by a
    /// relative path, or that lies beside the running program, is sent anyway.
    pub fn ship(mut self, path: impl Into<PathBuf>) -> Self {
        self.shipped.push(path.into());
        self
    }
}

impl Environment {
    /// This machine, with commands in the sandbox.
    pub fn local() -> Self {
        Self(Place::Local(Sandbox::Auto))
    }

    /// This machine, with limits and clean-up but no sandbox.
    pub fn local_without_sandbox() -> Self {
        Self(Place::Local(Sandbox::None))
    }

    /// A pool of workers.
    pub fn pool(pool: Pool) -> Self {
        Self(Place::Pool(pool))
    }

    pub(super) fn is_pool(&self) -> bool {
        matches!(self.0, Place::Pool(_))
    }

    /// Starts or joins it, and fits the evaluator to it.
    pub(super) fn open(
        self,
        jobs: Option<NonZeroUsize>,
        evaluator: Evaluator,
        found: &[PathBuf],
    ) -> Result<(Box<dyn panga_coordinator::Environment>, Evaluator), Error> {
        match self.0 {
            Place::Local(sandbox) => {
                Ok((Box::new(LocalEnvironment::new(jobs, sandbox)?), evaluator))
            }
            Place::Pool(Pool { url, name, tls, shipped }) => {
                let name = name.parse().map_err(|error| Error::PoolName(format!("{error}")))?;
                let broker = Broker::new(&url, tls, name)?;
                let evaluator = shipments(&shipped, &[])?.for_here(&evaluator);
                let (jobs, all) = (jobs.map(NonZeroUsize::get), shipments(&shipped, found)?);
                Ok((Box::new(pool::Pool::connect(broker, jobs, all)?), evaluator))
            }
        }
    }
}

/// What the user has `named`, and what was `found` in the command and is not within that.
pub fn shipments(named: &[PathBuf], found: &[PathBuf]) -> Result<Shipments, Error> {
    let origin = std::env::current_dir().map_err(Error::WorkingFolder)?;
    let covered = Shipments::find(&origin, named)?;
    let missing = found.iter().filter(|path| !covered.cover(path));
    Ok(Shipments::find(&origin, &Vec::from_iter(named.iter().chain(missing).cloned()))?)
}
