//! Where a search's commands run.

use std::path::PathBuf;

use panga_broker::{BrokerError, Tls};
use panga_engine::Error;
use panga_engine::config::{RunConfig, Secret};
use panga_worker::Sandbox;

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

    pub(super) fn add_to(self, config: &mut RunConfig) -> Result<(), Error> {
        let environment = &mut config.environment;
        match self.0 {
            Place::Local(sandbox) => environment.sandbox = Some(sandbox),
            // Among the settings, an empty URL means this machine.
            Place::Pool(pool) if pool.url.is_empty() => return Err(BrokerError::Malformed.into()),
            Place::Pool(Pool { url, name, tls, shipped }) => {
                environment.ship.extend(shipped.into_iter().map(Into::into));
                environment.broker.pool = Some(name.parse()?);
                let address = &mut environment.broker.address;
                (address.broker, address.authorities) =
                    (Some(Secret(url)), tls.authorities.map(Secret));
                address.identity = tls.identity.map(|(chain, key)| (Secret(chain), Secret(key)));
            }
        }
        Ok(())
    }
}
