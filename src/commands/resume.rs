//! `panga resume`: goes on with the run in an output folder.

use std::any::TypeId;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use panga_formats::input::same_file;

use crate::describe;
use crate::run::words::{self, Argument};
use crate::run::{Request, Settings, Watch};

/// The options of `reduce` that may be given anew, besides the surroundings.
const RENEWABLE: &[&str] = &[
    "jobs",
    "quiet",
    "max-time",
    "max-evaluations",
    "repeat",
    "keep-failed",
    "generators",
    "generator-command",
    "generator-timeout",
    "strategy",
    "seed",
    "timeout",
    "cpu-time",
    "memory",
    "processes",
    "disk",
    "translate",
    "sas-stage",
];

#[derive(clap::Args)]
pub struct Resume {
    /// The output folder of a run that was stopped or killed
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    #[command(flatten)]
    anew: Anew,
}

/// The options that replace the stored ones.
struct Anew(Vec<Argument>);

impl Resume {
    pub fn run(self) -> Result<()> {
        let settings = Settings::load(&self.folder)?;
        let arguments = renew(&settings, self.anew.0)?;
        let folder = enter(settings.directory.get().as_ref(), self.folder)?;
        let options = words::parse(&arguments).context("the run's options cannot be used now")?;
        if settings.used_pool && !options.evaluator.uses_pool() {
            warn!("The run used a pool, and goes on here. For the pool, give --broker again.");
        }
        let (input, watch) = (&settings.input(&folder)?, &mut Watch::new(options.budget)?);
        Request { options: &options, arguments: &arguments, input, resumed: Some(&folder), watch }
            .run()
    }
}

/// The stored arguments, with those given anew in their place.
fn renew(settings: &Settings, anew: Vec<Argument>) -> Result<Vec<Argument>> {
    let key = |argument: &Argument| {
        (argument.option.clone(), argument.variable().map(|(name, _)| name.to_owned()))
    };
    let given: Vec<_> = anew.iter().map(key).collect();
    let mut arguments = settings.arguments();
    arguments.retain(|stored| !given.contains(&key(stored)));

    let passed_on = arguments.iter().filter_map(|stored| Some(stored.variable()?.0.to_owned()));
    let unset = passed_on.filter(|name| std::env::var_os(name).is_none());
    let mut missing: Vec<OsString> = Vec::new();
    for mut name in settings.withheld.iter().map(|name| name.get()).chain(unset) {
        if given.iter().all(|(_, variable)| variable.as_ref() != Some(&name)) {
            name.push("=VALUE");
            missing.extend(["--env".into(), name]);
        }
    }
    if !missing.is_empty() {
        bail!(
            "the values of --env are not stored. Give them again: {}",
            describe::command(&missing)
        );
    }
    words::append(&mut arguments, anew);
    Ok(arguments)
}

/// Moves to where the run was started, and returns the path of `folder` from there.
fn enter(directory: &Path, folder: PathBuf) -> Result<PathBuf> {
    if same_file(directory, ".".as_ref()) {
        return Ok(folder);
    }
    let absolute = std::path::absolute(&folder).context("cannot find the working folder")?;
    if let Err(error) = std::env::set_current_dir(directory) {
        warn!(
            "The run was started in {}, which cannot be entered ({error}). Its relative paths now \
             start from here.",
            directory.display()
        );
        return Ok(folder);
    }
    Ok(absolute)
}

fn renewable() -> Vec<Arg> {
    let names = [RENEWABLE, &words::SURROUNDINGS].concat();
    let is_renewable = |option: &&Arg| option.get_long().is_some_and(|long| names.contains(&long));
    words::grammar().get_arguments().filter(is_renewable).cloned().collect()
}

impl clap::Args for Anew {
    fn augment_args(command: Command) -> Command {
        let without_default = |option: Arg| option.default_value(None);
        command.args(renewable().into_iter().map(without_default)).after_help(
            "An option replaces the one that the run was started with. The broker, the values of \
             --env, --max-time and --max-evaluations are never stored.",
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Anew {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut arguments = Vec::new();
        for option in renewable() {
            let (id, long) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
            // A path has to mean the same in the folder where the run was started.
            let is_path = option.get_value_parser().type_id() == TypeId::of::<PathBuf>();
            match matches.value_source(id) {
                Some(ValueSource::CommandLine) => {}
                Some(ValueSource::EnvVariable) if is_path => {}
                _ => continue,
            }
            for value in matches.get_raw(id).into_iter().flatten() {
                let value =
                    if is_path { std::path::absolute(value)?.into() } else { value.to_owned() };
                let value = option.get_action().takes_values().then_some(&*value);
                arguments.push(Argument::option(long, value));
            }
        }
        Ok(Self(arguments))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|anew| *self = anew)
    }
}
