//! Understands output folders of format version 1. Their journal is read as it is. Their settings
//! were the words of a command line, and their fingerprint a hash of the text below.

use std::ffi::OsString;

use panga_formats::input::Input;
use panga_proto::Evaluator;
use serde_json::Value;

use crate::config::RunConfig;

/// Replaces the words by typed settings.
#[cfg(feature = "clap")]
pub(super) fn settings_from_version_1(stored: &mut Value) -> Result<(), String> {
    use crate::config::Word;
    let words: Vec<Word> =
        serde_json::from_value(stored["words"].take()).map_err(|error| error.to_string())?;
    let config = RunConfig::from_flags(words.into_iter().map(|word| word.0));
    let config = super::settings::storable(&config.map_err(|error| error.to_string())?);
    (stored["format_version"], stored["config"]) = (2.into(), config.set_values());
    Ok(())
}

#[cfg(not(feature = "clap"))]
pub(super) fn settings_from_version_1(_: &mut Value) -> Result<(), String> {
    Err("it has format version 1, which `panga resume` converts".into())
}

/// What version 1 hashed for a fingerprint, before the contents of the programs. `env` has the
/// variables with their values hidden.
pub fn fingerprint_text_of_version_1(
    config: &RunConfig,
    evaluator: &Evaluator,
    env: &[(OsString, OsString)],
    input: &Input,
) -> String {
    let Evaluator { steps, stdin, writable, network, .. } = evaluator;
    let (command, conditions) = (&steps[0].command, steps[0].behaviour.conditions());
    let names = Vec::from_iter(input.files_to_store().into_iter().map(|file| file.name));
    let then = steps[1..].iter().map(|step| {
        format!(
            "Step {{ command: {:?}, conditions: {:?} }}",
            step.command,
            step.behaviour.conditions()
        )
    });
    let then = Vec::from_iter(then).join(", ");
    let (limits, search) = (config.limits.options(), config.search.options());
    format!(
        "Evaluator {{ command: {command:?}, file_names: {names:?}, stdin: {stdin:?}, env: {env:?}, \
         writable: {writable:?}, network: {network}, behaviour: Conditions({conditions:?}), \
         then: [{then}], keep_failed: false }} \
         (LimitOptions {{ timeout: {:?}, cpu_time: {:?}, memory: {:?}, processes: {:?}, disk: {:?} }}, \
         SearchOptions {{ strategy: {:?}, seed: {}, race: {} }}, {:?}, {}, {:?})",
        limits.timeout,
        limits.cpu_time,
        limits.memory,
        limits.processes,
        limits.disk,
        search.strategy,
        search.seed,
        search.race,
        config.generators.names(),
        config.search.repeat(),
        config.generators.protect,
    )
}
