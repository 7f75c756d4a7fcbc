//! The `panga` command.

#[macro_use]
mod terminal;

mod behaviour;
mod cluster;
mod commands;
mod evaluator_options;
mod failures;
mod input;
mod output;
mod plugins;
mod progress;
mod report;
mod run;
mod settings;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use panga::{describe, doubts, evaluator_command};
use panga_coordinator::SearchError;

/// Shrinks an input on which a program misbehaves, until nothing more can go.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find a small input on which COMMAND still shows the behaviour
    Reduce(Box<commands::Reduce>),
    /// Go on with a run that was stopped or killed, and repeat none of its work
    Resume(commands::Resume),
    /// Run COMMAND once as `reduce` would, and show its verdict, time and output
    Check(commands::Check),
    /// Ask what goes wrong, try it, and write a panga.toml
    Init,
    /// Show an input's format and size, and how many edits each generator has
    Inspect(commands::Inspect),
    /// Write the successors that single edits of one generator give
    Successors(commands::Successors),
    /// List the generators
    Generators(commands::Generators),
    /// Run evaluations for a pool
    Worker(cluster::WorkerCommand),
    /// Show a pool's workers and runs
    Status(cluster::StatusCommand),
    /// Print a script that completes subcommands and options in a shell
    Completions(commands::Completions),
}

fn main() -> ExitCode {
    panga_worker::release_large_buffers();
    // Reading a large input takes long enough for `ps` to show the broker's password.
    if std::env::args_os().any(|word| word.as_encoded_bytes().starts_with(b"--broker")) {
        panga_worker::hide_process();
    }
    if let Err(error) = settings::load(Arguments::command()) {
        warn!("panga: {error:#}");
        return ExitCode::from(2);
    }
    let result = match Arguments::parse_from(settings::arguments()).command {
        Command::Reduce(command) => command.run(),
        Command::Resume(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Init => commands::init(Arguments::command()),
        Command::Inspect(command) => command.run(),
        Command::Successors(command) => command.run(),
        Command::Generators(command) => command.run(),
        Command::Worker(command) => command.run(),
        Command::Status(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    warn!("panga: {error:#}");
    match error.downcast_ref() {
        Some(SearchError::Stopped) => progress::INTERRUPTED_EXIT.into(),
        _ => ExitCode::FAILURE,
    }
}
