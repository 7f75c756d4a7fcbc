//! Reads `panga.toml` as a layer of settings, and names the place of anything wrong in it.

mod table;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow};
use clap::{Args, Command};
use panga_engine::config::{ConfigError, RunConfig, StepConfig, Word};
use panga_formats::ReadError;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use self::table::{Fault, Value};

pub const FORMAT_VERSION: u32 = 1;
const VERSION_KEY: &str = "format-version";
const COMMAND: &str = "command";

pub struct ConfigFile {
    /// With its paths as they lead from the working folder.
    pub config: RunConfig,
    path: PathBuf,
    text: String,
    /// Where each key of the main table stands.
    places: HashMap<String, Range<usize>>,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(path, &String::from_utf8_lossy(&text))
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{FEFF}');
        let mut places = HashMap::new();
        let mut config = settings(text, &mut places).map_err(|fault| located(path, text, fault))?;
        if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            let folder = folder
                .canonicalize()
                .with_context(|| format!("cannot enter {}", folder.display()))?;
            config = RunConfig { directory: Some(folder.clone().into()), ..config.within(&folder) };
        }
        Ok(Self { config, path: path.into(), text: text.into(), places })
    }

    /// Adds the place of the key at fault, if the file has it.
    pub fn locate(&self, error: ConfigError) -> Error {
        match self.places.get(error.key) {
            Some(place) => located(&self.path, &self.text, Fault::at(place.clone(), error)),
            None => error.into(),
        }
    }
}

fn located(path: &Path, text: &str, fault: Fault) -> Error {
    let offset = fault.place.unwrap_or_default().start;
    let error = ReadError::at(0, text.as_bytes(), offset, fault.message);
    anyhow!("{}:{error}", path.display())
}

fn settings(text: &str, places: &mut HashMap<String, Range<usize>>) -> Result<RunConfig, Fault> {
    let table = DeTable::parse(text);
    let table = table.map_err(|error| Fault::at(error.span().unwrap_or_default(), error.message()));
    let mut table = table?.into_inner();
    places.extend(table.keys().map(|key| (key.get_ref().to_string(), key.span())));
    if let Some(version) = table.remove(VERSION_KEY)
        && table::text(&version)? != FORMAT_VERSION.to_string()
    {
        let cause = format!("this Panga reads only {VERSION_KEY} {FORMAT_VERSION}");
        return Err(Fault::at(version.span(), cause));
    }
    let then = steps(&mut table)?;
    let stage = table.remove("sas-stage").map(|value| {
        let stage = RunConfig::of_sas_stage(table::text(&value)?.as_ref());
        stage.map(Box::new).map_err(|error| Fault::at(value.span(), error))
    });
    let (mut config, command) = with_command::<RunConfig>(table)?;
    (config.behaviour.command, config.behaviour.then) = (command, then);
    config.sas.sas_stage = stage.transpose()?;
    config.behaviour.split_command().map_err(|error| Fault::at(places[COMMAND].clone(), error))?;
    Ok(config)
}

/// Takes `[[then]]` and `[reference]` out of `table`, in the order of the file.
fn steps(table: &mut DeTable) -> Result<Vec<StepConfig>, Fault> {
    let mut found = Vec::new();
    for (key, is_reference) in [("then", false), ("reference", true)] {
        let steps = table.remove(key).map(table::entries).unwrap_or_default();
        found.extend(steps.into_iter().map(|step| (step, is_reference)));
    }
    found.sort_by_key(|(step, _)| step.span().start);
    found.into_iter().map(|(value, is_reference)| step(value, is_reference)).collect()
}

fn step(value: Value, is_reference: bool) -> Result<StepConfig, Fault> {
    let lack = Fault::at(value.span(), format!("expected a table with a `{COMMAND}`"));
    let DeValue::Table(table) = value.into_inner() else { return Err(lack) };
    let (step, command) = with_command::<StepConfig>(table.clone())?;
    if let Err(error) = step.conditions.validate() {
        let place = table.get_key_value(error.key).map(|(key, _)| key.span());
        return Err(Fault { message: error.message, place });
    }
    if command.is_empty() { Err(lack) } else { Ok(StepConfig { command, is_reference, ..step }) }
}

/// The settings of a table whose keys are the flags of `T`, and its command.
fn with_command<T: Args + DeserializeOwned>(mut table: DeTable) -> Result<(T, Vec<Word>), Fault> {
    let known = keys::<T>();
    if let Some(key) = table.keys().find(|key| !known.iter().any(|it| it == key.get_ref())) {
        let cause = format!("unknown key `{}`. Here they are {}.", key.get_ref(), known.join(", "));
        return Err(Fault::at(key.span(), cause));
    }
    let command = table.remove(COMMAND).map(words).transpose()?;
    Ok((table::read(table)?, command.unwrap_or_default()))
}

fn keys<T: Args>() -> Vec<String> {
    let flags = T::augment_args(Command::new(""));
    let names = flags.get_arguments().map(|it| it.get_long().unwrap_or(it.get_id().as_str()));
    let mut keys: Vec<String> = names.map(Into::into).collect();
    keys.sort_unstable();
    keys
}

/// A list of words, or one text that is split as a shell would.
fn words(value: Value) -> Result<Vec<Word>, Fault> {
    if !value.get_ref().is_str() {
        return table::entries(value).iter().map(|word| Ok(table::text(word)?.into())).collect();
    }
    let unclosed = Fault::at(value.span(), "a quotation mark in the command is not closed");
    let words = shlex::split(&table::text(&value)?).ok_or(unclosed)?;
    Ok(words.into_iter().map(Word::from).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn fields(value: &Value) -> Vec<String> {
        let group = value.as_object().into_iter().flatten();
        group.flat_map(|(key, inner)| [vec![key.clone()], fields(inner)].concat()).collect()
    }

    #[test]
    fn every_flag_has_the_name_of_its_field_and_so_works_as_a_key() {
        let fields = fields(&serde_json::json!(RunConfig::default()));
        for key in keys::<RunConfig>() {
            assert!(fields.contains(&key), "no field is called {key}");
        }
        assert_eq!(
            ConfigFile::parse("panga.toml".as_ref(), "").unwrap().config,
            RunConfig::default()
        );
    }
}
