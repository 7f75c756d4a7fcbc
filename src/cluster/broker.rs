//! The options by which runs, workers and `status` reach a pool.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use panga_broker::{Broker, PoolName, Tls};

/// It has no `Debug`, and the URL no parser, since either could show the password.
#[derive(clap::Args)]
pub struct BrokerOptions {
    /// RabbitMQ, as amqp://USER:PASSWORD@HOST:PORT/VHOST or amqps://...
    #[arg(long, value_name = "URL", help_heading = "Pool")]
    #[arg(env = "PANGA_BROKER", hide_env_values = true)]
    broker: Option<String>,

    /// A file that holds the URL, instead of --broker
    #[arg(long, value_name = "FILE", env = "PANGA_BROKER_FILE", help_heading = "Pool")]
    broker_file: Option<PathBuf>,

    /// Which of the broker's pools to use
    #[arg(long, value_name = "NAME", env = "PANGA_POOL", help_heading = "Pool")]
    #[arg(default_value = "default")]
    pool: PoolName,

    /// Trust the authorities in this PEM file, instead of the system's
    #[arg(long, value_name = "FILE", env = "PANGA_TLS_CA", help_heading = "Pool")]
    tls_ca: Option<PathBuf>,

    /// Show the broker this client certificate, in PEM
    #[arg(long, value_name = "FILE", env = "PANGA_TLS_CERT", help_heading = "Pool")]
    #[arg(requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's key, in PEM and not encrypted
    #[arg(long, value_name = "FILE", env = "PANGA_TLS_KEY", help_heading = "Pool")]
    #[arg(requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl BrokerOptions {
    pub fn is_set(&self) -> bool {
        self.url().is_some() || self.broker_file.is_some()
    }

    /// An empty URL is none, so that `PANGA_BROKER= panga ...` runs on this machine.
    fn url(&self) -> Option<&str> {
        self.broker.as_deref().filter(|url| !url.is_empty())
    }

    /// Reads the secrets, and takes them off the command line that `ps` shows.
    pub fn read(&self) -> Result<Broker> {
        panga_worker::hide_process();
        let url = match (self.url(), &self.broker_file) {
            (Some(url), None) => url.into(),
            (None, Some(file)) => read("--broker-file", file)?,
            (None, None) => bail!("name the broker with --broker, PANGA_BROKER or --broker-file"),
            (Some(_), Some(_)) => bail!(
                "the broker is named twice: by --broker or PANGA_BROKER, and by --broker-file or \
                 PANGA_BROKER_FILE"
            ),
        };
        let mut tls = Tls::default();
        if let Some(file) = &self.tls_ca {
            tls.authorities = Some(read("--tls-ca", file)?);
        }
        if let Some((certificate, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            tls.identity = Some((read("--tls-cert", certificate)?, read("--tls-key", key)?));
        }
        Ok(Broker::new(&url, tls, self.pool.clone())?)
    }

    /// The files that no job may see.
    pub fn secret_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.broker_file.iter().chain(&self.tls_key)
    }
}

fn read(option: &str, file: &Path) -> Result<String> {
    if file.to_string_lossy().contains("://") {
        bail!("{option} takes the name of a file, not a URL");
    }
    let text = fs::read_to_string(file)
        .with_context(|| format!("cannot read {option} {}", file.display()))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
