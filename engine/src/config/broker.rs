//! The settings by which runs, workers and `status` reach a pool.

use std::path::Path;
use std::str::FromStr;
use std::{fmt, fs};

use panga_broker::{BadPoolName, Broker, PoolName, Tls};
use serde::{Deserialize, Serialize};

use super::values::stored_as_text;
use super::{ConfigError, Secret, UserPath, settings};
use crate::Error;

settings! {
    /// A broker, and a pool on it.
    pub struct BrokerConfig {
        #[command(flatten)]
        pub address: BrokerAddress,

        /// Which of the broker's pools to use [default: default]
        #[arg(long, value_name = "NAME", env = "PANGA_POOL", help_heading = "Pool")]
        pub pool: Option<Pool>,

        /// Trust the authorities in this PEM file, instead of the system's
        #[arg(long, value_name = "FILE", env = "PANGA_TLS_CA", help_heading = "Pool")]
        pub tls_ca: Option<UserPath>,

        /// Show the broker this client certificate, in PEM
        #[arg(long, value_name = "FILE", env = "PANGA_TLS_CERT", help_heading = "Pool")]
        pub tls_cert: Option<UserPath>,

        /// The certificate's key, in PEM and not encrypted
        #[arg(long, value_name = "FILE", env = "PANGA_TLS_KEY", help_heading = "Pool")]
        pub tls_key: Option<UserPath>,
    }
}

settings! {
    /// Where the broker is. This holds a password, and is never stored.
    pub struct BrokerAddress {
        /// RabbitMQ, as amqp://USER:PASSWORD@HOST:PORT/VHOST or amqps://...
        #[arg(long, value_name = "URL", env = "PANGA_BROKER", hide_env_values = true, help_heading = "Pool")]
        pub broker: Option<Secret>,

        /// A file that holds the URL, instead of --broker
        #[arg(long, value_name = "FILE", env = "PANGA_BROKER_FILE", help_heading = "Pool")]
        pub broker_file: Option<UserPath>,

        /// The authorities in PEM, for a program that has them in memory and not in a file.
        #[arg(skip)]
        pub authorities: Option<Secret>,

        /// The same for the client's certificate and its key.
        #[arg(skip)]
        pub identity: Option<(Secret, Secret)>,
    }
}

/// The name of a pool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pool(PoolName);

stored_as_text!(Pool);

impl FromStr for Pool {
    type Err = BadPoolName;

    fn from_str(name: &str) -> Result<Self, BadPoolName> {
        name.parse().map(Self)
    }
}

impl fmt::Display for Pool {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl BrokerConfig {
    /// Whether a broker is named.
    pub fn is_set(&self) -> bool {
        self.url().is_some() || self.address.broker_file.is_some()
    }

    /// An empty URL is none, so that `PANGA_BROKER= panga ...` runs on this machine.
    fn url(&self) -> Option<&str> {
        self.address.broker.as_ref().map(|url| &*url.0).filter(|url| !url.is_empty())
    }

    pub(crate) fn validate(&self) -> Result<(), ConfigError> {
        if self.url().is_some() && self.address.broker_file.is_some() {
            return Err(ConfigError::new(
                "broker-file",
                "the broker is named twice: by --broker or PANGA_BROKER, and by --broker-file or \
                 PANGA_BROKER_FILE",
            ));
        }
        ConfigError::unless_both([
            ("tls-cert", self.tls_cert.is_some()),
            ("tls-key", self.tls_key.is_some()),
        ])
    }

    /// Reads the files that the settings name, without connecting.
    pub fn read(&self) -> Result<Broker, Error> {
        self.validate()?;
        let url = match (self.url(), &self.address.broker_file) {
            (Some(url), _) => url.into(),
            (None, Some(file)) => read("broker-file", file)?,
            (None, None) => {
                let remedy = "name the broker with --broker, PANGA_BROKER or --broker-file";
                return Err(ConfigError::new("broker", remedy).into());
            }
        };
        let BrokerAddress { authorities, identity, .. } = self.address.clone();
        let identity = identity.map(|(certificate, key)| (certificate.0, key.0));
        let mut tls = Tls { authorities: authorities.map(|pem| pem.0), identity };
        if let Some(file) = &self.tls_ca {
            tls.authorities = Some(read("tls-ca", file)?);
        }
        if let Some((certificate, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            tls.identity = Some((read("tls-cert", certificate)?, read("tls-key", key)?));
        }
        Ok(Broker::new(&url, tls, self.pool.clone().map(|pool| pool.0).unwrap_or_default())?)
    }

    /// The files that no job may see.
    pub fn secret_files(&self) -> impl Iterator<Item = &Path> {
        self.address.broker_file.as_deref().into_iter().chain(self.tls_key.as_deref())
    }
}

fn read(key: &'static str, file: &Path) -> Result<String, ConfigError> {
    if file.to_string_lossy().contains("://") {
        return Err(ConfigError::new(key, format!("--{key} takes the name of a file, not a URL")));
    }
    let text = fs::read_to_string(file).map_err(|cause| {
        ConfigError::new(key, format!("cannot read --{key} {}: {cause}", file.display()))
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
