//! What `Slots` promises, tested with real processes.
#![cfg(target_os = "linux")]

mod clean_up;
mod commands;
mod confinement;
mod denials;
mod fixture;
mod limits;
mod machines;
mod privacy;
mod real_programs;
mod start_up;
mod temporary_files;
mod verdicts;
