//! Where a pool is, and the credentials for it. Nothing here ever prints the password.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use lapin::tcp::RustlsConnector;
use lapin::uri::{AMQPScheme, AMQPUri};

use crate::{PoolName, Tls};

/// The lowest that RabbitMQ advises. A dead link is noticed after a little over two of these.
const HEARTBEAT_SECONDS: u16 = 5;

/// A broker, and a pool on it. It prints as its URL without the user and the password.
#[derive(Clone)]
pub struct Broker {
    /// One for each host of the URL. They differ only in host and port.
    pub(crate) nodes: Vec<AMQPUri>,
    /// The node that answered last, which is tried first.
    pub(crate) preferred: Arc<AtomicUsize>,
    pub(crate) tls: Option<RustlsConnector>,
    /// The pool.
    pub pool: PoolName,
}

/// Settings that cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum BrokerError {
    /// The URL cannot be parsed. The parser's own words are left out, as they may quote a password.
    #[error(
        "the broker's URL must look like amqp://USER:PASSWORD@HOST:PORT/VHOST, or the same with \
         amqps:// or with HOST:PORT,HOST:PORT for a cluster; write / ? # and @ within a part as \
         %2F %3F %23 and %40"
    )]
    Malformed,
    /// The URL has a parameter that would have no effect.
    #[error("Panga does not read `{name}` in the broker's URL: {remedy}")]
    Parameter { name: String, remedy: &'static str },
    /// Certificates were given for a connection without TLS.
    #[error("the TLS options need a broker URL that starts with amqps://")]
    NotEncrypted,
    /// A file does not hold what it should.
    #[error("the file for {option} holds no {expected} in PEM")]
    Pem { option: &'static str, expected: &'static str },
    /// The certificates and the key do not make a TLS client.
    #[error("cannot set up TLS: {0}")]
    Tls(String),
}

impl Broker {
    /// Checks the URL, without connecting.
    pub fn new(url: &str, tls: Tls, pool: PoolName) -> Result<Self, BrokerError> {
        let (scheme, rest) = url.trim().split_once("://").ok_or(BrokerError::Malformed)?;
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        // A bare slash in a password would turn its parts into a host and a path, which are shown.
        if path.contains('@') {
            return Err(BrokerError::Malformed);
        }
        let (user, hosts) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let mut nodes = Vec::new();
        for host in hosts.split(',') {
            if host.is_empty() && !hosts.is_empty() {
                return Err(BrokerError::Malformed);
            }
            let node = format!("{scheme}://{user}{host}{path}").parse();
            let mut node: AMQPUri = node.map_err(|_| BrokerError::Malformed)?;
            if node.vhost.is_empty() {
                node.vhost = "/".into();
            }
            node.query.heartbeat.get_or_insert(HEARTBEAT_SECONDS);
            nodes.push(node);
        }
        let query = path.split_once('?').map_or("", |(_, query)| query);
        query.split('&').try_for_each(check_parameter)?;
        let tls = match nodes[0].scheme {
            AMQPScheme::AMQPS => Some(tls.connector()?),
            AMQPScheme::AMQP if tls.authorities.is_none() && tls.identity.is_none() => None,
            AMQPScheme::AMQP => return Err(BrokerError::NotEncrypted),
        };
        Ok(Self { nodes, preferred: Arc::default(), tls, pool })
    }
}

/// Other clients read more parameters. Ignoring one could leave a user trusting the wrong broker.
fn check_parameter(parameter: &str) -> Result<(), BrokerError> {
    let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
    let remedy = match name {
        "" | "heartbeat" | "auth_mechanism" | "frame_max" | "channel_max" => return Ok(()),
        "connection_timeout" => return Ok(()),
        "verify" if value == "verify_peer" => return Ok(()),
        "verify" => "the broker's certificate is always checked; name its authority with --tls-ca",
        "cacertfile" => "give the file to --tls-ca or PANGA_TLS_CA instead",
        "certfile" => "give the file to --tls-cert or PANGA_TLS_CERT instead",
        "keyfile" => "give the file to --tls-key or PANGA_TLS_KEY instead",
        _ => "leave it out",
    };
    Err(BrokerError::Parameter { name: name.escape_debug().to_string(), remedy })
}

impl fmt::Display for Broker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let AMQPUri { scheme, vhost, .. } = &self.nodes[0];
        let host = |node: &AMQPUri| format!("{}:{}", node.authority.host, node.authority.port);
        write!(formatter, "{scheme}://{}", Vec::from_iter(self.nodes.iter().map(host)).join(","))?;
        if vhost == "/" { Ok(()) } else { write!(formatter, "/{vhost}") }
    }
}

impl fmt::Debug for Broker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "pool {} at {self}", self.pool)
    }
}
