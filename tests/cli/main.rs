//! End-to-end tests of the `panga` command on one machine.

mod behaviours;
mod command_line;
mod completions;
mod control;
mod conventions;
mod files;
mod flaky;
mod folders;
mod formats;
mod going_back;
mod init;
mod inputs;
mod keeping;
mod planners;
mod plugin_edits;
mod plugins;
mod progress;
mod reducing;
mod reports;
mod resuming;
mod sas_stage;
mod settings;
mod several_files;
mod stored;
mod trust;
mod workdir;
