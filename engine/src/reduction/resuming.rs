//! The settings and the input with which a stored run goes on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use panga_coordinator::Observer;
use panga_formats::input::Input;
use panga_proto::Ending;

use crate::config::{Conditions, ConfigError, RunConfig, Signal, Variable};
use crate::output::{FolderError, RunStore, StoredRun};
use crate::session::Session;
use crate::{Error, describe};

/// The stored settings with `changes` over them, and the input from its copy in `folder`.
pub fn restore(
    folder: &Path,
    changes: &RunConfig,
    session: &mut Session,
) -> Result<(RunConfig, Input), Error> {
    let stored = StoredRun::load(folder)?;
    if stored.is_custom {
        return Err(FolderError::OfLibrary(folder.into()).into());
    }
    let mut directory = PathBuf::from(&stored.directory.0);
    if let Err(error) = directory.read_dir() {
        session.notice(&format!(
            "The run was started in {}, which cannot be entered ({error}). Its relative paths now \
             start from here.",
            directory.display()
        ));
        directory = std::env::current_dir().map_err(Error::WorkingFolder)?;
    }
    let earlier = stored.config.within(&directory);
    let mut config = changes.with_typed_command_in(&directory)?.over(&earlier);
    config.directory = Some(directory.clone().into());
    config.environment.env = variables(&stored, &changes.environment.env)?;
    if changes.behaviour.conditions != Conditions::default() {
        let implied =
            changes.behaviour.command.is_empty().then(|| implied_conditions(folder, &earlier));
        let earlier = implied.transpose()?.unwrap_or(earlier.behaviour.conditions);
        config.behaviour.conditions = changes.behaviour.conditions.added_to(&earlier);
    }
    if stored.used_pool && !config.environment.broker.is_set() {
        // The number of jobs that suited the pool would swamp this machine.
        config.evaluation.jobs = changes.evaluation.jobs;
        session.notice("The run used a pool, and goes on here. For the pool, give --broker again.");
    }
    Ok((config, stored.input(folder, directory)?))
}

/// The stored variables, with those `given` anew in their place.
fn variables(stored: &StoredRun, given: &[Variable]) -> Result<Vec<Variable>, ConfigError> {
    let is_given = |name: &OsString| given.iter().any(|variable| variable.name == *name);
    let passed_on = stored.config.environment.env.iter().filter(|it| !is_given(&it.name));
    let unset =
        passed_on.clone().map(|it| &it.name).filter(|name| std::env::var_os(name).is_none());
    let withheld = stored.withheld.iter().map(|name| &name.0).filter(|name| !is_given(name));
    let as_option =
        |name: &OsString| ["--env".into(), OsString::from_iter([&**name, "=VALUE".as_ref()])];
    let missing = Vec::from_iter(withheld.chain(unset).flat_map(as_option));
    if !missing.is_empty() {
        let options = describe::command(&missing);
        let message = format!("the values of --env are not stored. Give them again: {options}");
        return Err(ConfigError::new("env", message));
    }
    Ok(passed_on.chain(given).cloned().collect())
}

/// The first command's conditions. Where the user gave none, it has had to end in a certain way all
/// along, and still has to once conditions are added.
fn implied_conditions(folder: &Path, earlier: &RunConfig) -> Result<Conditions, Error> {
    let mut conditions = earlier.behaviour.conditions.clone();
    if conditions == Conditions::default() {
        match RunStore::peek(folder)?.start.and_then(|start| start.ending) {
            Some(Ending::Exited(code)) => conditions.exit_code = code.try_into().ok(),
            Some(Ending::Signalled(number)) => conditions.signal = Some(Signal(number)),
            _ => {}
        }
    }
    Ok(conditions)
}
