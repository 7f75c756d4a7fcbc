//! End-to-end tests of the `panga` command on one machine.

mod behaviours;
mod command_line;
mod completions;
mod control;
mod conventions;
mod files;
mod flaky;
mod formats;
mod init;
mod inputs;
mod planners;
mod plugins;
mod progress;
mod reducing;
mod reports;
mod resuming;
mod sas_stage;
mod settings;
mod stored;
mod trust;
mod workdir;
