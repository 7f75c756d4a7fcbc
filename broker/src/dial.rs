//! Logs in to whichever of a broker's nodes, and of a node's addresses, answers first.

use std::io;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_rs::TokioRuntime;
use async_rs::traits::Reactor;
use lapin::tcp::{AsyncTcpStream, RustlsConnector};
use lapin::uri::{AMQPAuthority, AMQPUri};
use lapin::{Connection, ConnectionProperties};
use tokio::net::lookup_host;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::Broker;

/// For reaching a node's port, and for the TLS handshake.
const DIAL_TIMEOUT: Duration = Duration::from_secs(8);
/// How long a node or an address may stay silent before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(500);

/// Connects under a name that the broker shows to its operator.
pub(crate) async fn dial(broker: &Broker, name: &str) -> lapin::Result<Connection> {
    let mut order = Vec::from_iter(0..broker.nodes.len());
    order.rotate_left(broker.preferred.load(Ordering::Relaxed));
    let attempts = order.into_iter().map(|node| {
        let login = log_in(broker.nodes[node].clone(), broker.tls.clone(), format!("panga {name}"));
        async move { Ok((node, login.await?)) }
    });
    let (node, connection) = first_success(attempts.collect()).await.map_err(|mut errors| {
        // A node that refuses the login says more than one that is down.
        errors.swap_remove(errors.iter().position(lapin::Error::is_amqp_error).unwrap_or(0))
    })?;
    broker.preferred.store(node, Ordering::Relaxed);
    Ok(connection)
}

async fn log_in(
    node: AMQPUri,
    tls: Option<RustlsConnector>,
    name: String,
) -> lapin::Result<Connection> {
    let open_socket = async move |node: AMQPUri, runtime: TokioRuntime| {
        let AMQPAuthority { host, port, .. } = node.authority;
        let opening = async {
            let addresses = lookup_host((host.clone(), port)).await?;
            let attempts = addresses.map(|address| runtime.tcp_connect_addr(address)).collect();
            let stream = first_success(attempts).await.map_err(|errors| {
                errors.into_iter().next().unwrap_or(io::ErrorKind::AddrNotAvailable.into())
            })?;
            match &tls {
                Some(tls) => AsyncTcpStream::Plain(stream).into_rustls(tls, &host).await,
                None => Ok(AsyncTcpStream::Plain(stream)),
            }
        };
        Ok(timeout(DIAL_TIMEOUT, opening).await.map_err(io::Error::from)??)
    };
    let properties = ConnectionProperties::default().with_connection_name(name.into());
    Connection::connector(node, TokioRuntime::tokio_current(), open_socket, properties).await
}

/// Starts each attempt when the one before has failed or had its head start. Without a success,
/// returns every error.
async fn first_success<T: Send + 'static, E: Send + 'static>(
    attempts: Vec<impl Future<Output = Result<T, E>> + Send + 'static>,
) -> Result<T, Vec<E>> {
    let (mut attempts, mut running, mut errors) = (attempts.into_iter(), JoinSet::new(), vec![]);
    loop {
        running.extend(attempts.next());
        tokio::select! {
            ended = running.join_next() => match ended {
                Some(Ok(Ok(success))) => return Ok(success),
                Some(Ok(Err(error))) => errors.push(error),
                Some(Err(panic)) => std::panic::resume_unwind(panic.into_panic()),
                None => return Err(errors),
            },
            () = sleep(HEAD_START) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    /// An attempt without an outcome never ends.
    async fn race(outcomes: &[Option<Result<u8, u8>>]) -> Result<u8, Vec<u8>> {
        let attempt = async |outcome: Option<_>| match outcome {
            Some(outcome) => outcome,
            None => pending().await,
        };
        first_success(outcomes.iter().copied().map(attempt).collect()).await
    }

    #[tokio::test]
    async fn an_address_that_is_silent_or_refuses_does_not_hide_the_next() {
        assert_eq!(race(&[None, Some(Err(1)), Some(Ok(2)), Some(Ok(3))]).await, Ok(2));
        assert_eq!(race(&[Some(Err(1)), Some(Err(2))]).await, Err(vec![1, 2]));
    }
}
