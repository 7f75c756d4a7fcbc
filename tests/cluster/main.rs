//! The real `panga` on a real RabbitMQ. The tests share one broker, each with a pool of its own.

mod bad_evaluators;
mod broker;
mod browser;
mod containment;
mod dashboard;
mod environment;
mod faults;
mod fixture;
mod isolation;
mod library;
mod operating;
mod outages;
mod process;
mod proxy;
mod raw_client;
mod reducing;
mod refusals;
mod secrets;
mod server;
mod sharing;
mod shipping;
mod steering;
mod submitting;
mod transfers;
