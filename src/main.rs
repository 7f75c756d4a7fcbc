//! The `panga` command.

#[macro_use]
mod terminal;

mod commands;
mod config_file;
mod display;
mod host;
mod log;
mod signals;

use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use panga_engine::command::as_argument;
use panga_server::RemoteError;

use self::commands::{RunError, UsageError};
use self::host::Host;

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
    Resume(Box<commands::Resume>),
    /// Run COMMAND once as `reduce` would, and show its verdict, time and output
    Check(Box<commands::Check>),
    /// Ask what goes wrong, try it, and write a panga.toml
    Init,
    /// Show an input's format and size, and how many edits each generator has
    Inspect(commands::Inspect),
    /// Write the successors that single edits of one generator give
    Successors(commands::Successors),
    /// List the generators
    Generators(commands::Generators),
    /// Run evaluations for a pool
    Worker(Box<commands::Worker>),
    /// Show a pool's workers and runs
    Status(commands::Status),
    /// Host submitted runs for a pool, and show the pool in a browser
    Serve(Box<commands::Serve>),
    #[command(name = panga_server::HOST_RUN, hide = true)]
    HostRun,
    /// Start a run on the pool's server, with the options of `reduce`, and print its id
    Submit(Box<commands::Submit>),
    /// List the submitted runs
    Runs(commands::Runs),
    /// Show a submitted run until it ends, and exit with its code
    Follow(commands::Follow),
    /// Copy a submitted run's output folder as it is now
    Fetch(commands::Fetch),
    /// Stop a run of the pool, wherever it is. It keeps its result
    Cancel(commands::Cancel),
    /// Let a worker finish its jobs and exit
    Drain(commands::Drain),
    /// Print a script that completes subcommands and options in a shell
    Completions(commands::Completions),
    #[command(hide = true)]
    Task(commands::Task),
}

#[global_allocator]
static ALLOCATOR: panga_worker::HugePages = panga_worker::HugePages;

fn main() -> ExitCode {
    panga_worker::release_large_buffers();
    // Reading a large input takes long enough for `ps` to show the broker's password.
    if std::env::args_os().any(|word| word.as_encoded_bytes().starts_with(b"--broker")) {
        panga_worker::hide_process();
    }
    let Err(error) = parse().and_then(|matches| run(&matches)) else { return ExitCode::SUCCESS };
    match (Host::get(), error.downcast_ref::<clap::Error>()) {
        (Some(host), _) => host.tell_of(&error),
        (None, Some(usage)) => usage.exit(),
        (None, None) => warn!("panga: {error:#}"),
    }
    if let Some(run) = error.downcast_ref::<RunError>() {
        return run.exit_code.into();
    }
    match error.downcast_ref::<panga_engine::Error>() {
        Some(error) if error.is_stop() => signals::INTERRUPTED_EXIT.into(),
        _ if matches!(error.downcast_ref(), Some(RemoteError::Interrupted)) => {
            signals::INTERRUPTED_EXIT.into()
        }
        _ if error.is::<UsageError>() => ExitCode::from(2),
        _ => ExitCode::FAILURE,
    }
}

fn parse() -> anyhow::Result<ArgMatches> {
    Arguments::command().try_get_matches().map_err(|error| {
        // Clap would advise `-- -name`, but here `--` starts the command.
        let mut typed = std::env::args_os().take_while(|word| word != "--");
        let is_mistaken =
            |word: &_| as_argument(Path::new(word).into()) != *word && Path::new(word).is_file();
        let is_help = matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion);
        match typed.find(is_mistaken).filter(|_| !is_help) {
            Some(file) => {
                let file = file.display();
                UsageError(format!("{file} is taken for an option. Give the file as ./{file}"))
                    .into()
            }
            None => error.into(),
        }
    })
}

fn run(matches: &ArgMatches) -> anyhow::Result<()> {
    match Arguments::from_arg_matches(matches)?.command {
        Command::Reduce(command) => command.run(),
        Command::Resume(command) => command.run(matches.subcommand().expect("there is one").1),
        Command::Check(command) => command.run(),
        Command::Init => commands::init(),
        Command::Inspect(command) => command.run(),
        Command::Successors(command) => command.run(),
        Command::Generators(command) => command.run(),
        Command::Worker(command) => command.run(),
        Command::Status(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Submit(command) => command.run(),
        Command::Runs(command) => command.run(),
        Command::Follow(command) => command.run(),
        Command::Fetch(command) => command.run(),
        Command::Cancel(command) => command.run(),
        Command::Drain(command) => command.run(),
        Command::HostRun => commands::host_run(),
        Command::Completions(command) => command.run(),
        Command::Task(command) => command.run(),
    }
}
