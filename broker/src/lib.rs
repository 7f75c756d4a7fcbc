//! The AMQP client of runs, workers and observers. [`Client`] sends and receives the messages of
//! `panga-proto`, reconnects by itself, and transfers blobs that are too large for a message.
#![warn(missing_docs)]

pub mod backlog;
mod client;
mod connection;
mod dial;
mod names;
mod settings;
mod tls;
pub mod transfer;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use client::{Client, ClientEvent, ConnectError, Health};
pub use connection::{Connection, ConnectionError};
pub use names::{BadPoolName, PoolName};
pub use settings::{Broker, BrokerError};
pub use tls::Tls;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
