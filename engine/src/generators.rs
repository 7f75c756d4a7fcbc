//! The generators of a run: those of the input's format, and those of plug-ins.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use panga_coordinator::SearchError;
use panga_formats::input::Input;
use panga_formats::plugin::{self, Settings, StartError};
use panga_formats::{AnyGenerator, AnyState, Fault};

use crate::config::{ConfigError, RunConfig};
use crate::{Error, Event, Listener};

const PLUGIN_TIMEOUT: Duration = Duration::from_secs(30);

/// The format's generators, and then those of the plug-ins, which are started. `stop` ends any
/// wait for a plug-in.
pub fn available(
    config: &RunConfig,
    input: &Input,
    state: &AnyState,
    stop: Arc<AtomicBool>,
    listener: &mut dyn Listener,
) -> Result<Vec<AnyGenerator<AnyState>>, Error> {
    let plugins = &config.generators.plugins;
    let settings = Settings {
        input: input.clone().into(),
        seed: config.search.options().seed,
        timeout: plugins.generator_timeout.map_or(PLUGIN_TIMEOUT, |time| time.0),
        stop,
    };
    let mut all = state.generators();
    for command in &plugins.generator_command {
        let failed = |fault| Error::Plugin { command: command.clone(), fault };
        let offered = match plugin::start(command, settings.clone()) {
            Ok(offered) => offered,
            Err(StartError::Fault(Fault::Interrupted)) => return Err(SearchError::Stopped.into()),
            Err(StartError::Fault(fault)) => {
                let text =
                    format!("The plug-in `{command}` has named no generators, as it {fault}.");
                listener.on_event(&Event::Notice(&text));
                vec![plugin::failed(command, fault)]
            }
            Err(error) => return Err(failed(error.to_string())),
        };
        for generator in offered {
            let name = &generator.about().name;
            if all.iter().any(|other| other.about().name == *name) {
                return Err(failed(format!(
                    "offers `{name}`, but a generator of that name exists already. Rename it."
                )));
            }
            all.push(generator);
        }
    }
    Ok(all)
}

/// Those of `all` generators that have these names, in that order, or else the usual ones.
pub fn choose(
    input: &Input,
    all: Vec<AnyGenerator<AnyState>>,
    names: &[String],
) -> Result<Vec<AnyGenerator<AnyState>>, ConfigError> {
    let defaults = || all.iter().filter(|generator| !generator.about().on_request).cloned();
    if names.is_empty() {
        return Ok(defaults().collect());
    }
    let mut chosen: Vec<AnyGenerator<AnyState>> = Vec::new();
    for name in names {
        let named = match all.iter().find(|generator| generator.about().name == *name) {
            Some(generator) => vec![generator.clone()],
            None if name == "default" => defaults().collect(),
            None => {
                let known: Vec<_> = all.iter().map(|generator| &*generator.about().name).collect();
                let (format, known) = (input.format_name(), known.join(", "));
                let message =
                    format!("the format {format} has no generator `{name}`. It has {known}.");
                return Err(ConfigError::new("generators", message));
            }
        };
        for generator in named {
            if chosen.iter().all(|other| other.about() != generator.about()) {
                chosen.push(generator);
            }
        }
    }
    Ok(chosen)
}
