//! The real `panga` on a real RabbitMQ. The tests share one broker, each with a pool of its own.

mod broker;
mod containment;
mod faults;
mod fixture;
mod library;
mod offenders;
mod operating;
mod process;
mod reducing;
mod refusals;
mod relay;
mod secrets;
mod sharing;
mod shipping;
mod tap;
