//! The library as its users call it.

mod evaluators;
mod faults;
mod generators;
mod numbers;
mod pipeline;
mod tutorials;
