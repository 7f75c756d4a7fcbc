//! The search against closures for evaluators: no process, clock or broker.

mod detours;
mod economy;
mod faults;
mod graph;
mod interactions;
mod journal;
mod limits;
mod machines;
mod numbers;
mod results;
mod simulation;
mod trust;
