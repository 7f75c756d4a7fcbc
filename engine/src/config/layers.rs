//! Puts layers of settings together: the file, the stored run and the flags. The work is done on
//! the serialised form, so that it holds for every field without naming it.

use std::path::{Path, PathBuf};

use panga_formats::input::same_file;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{RunConfig, UserPath};
use crate::Error;
use crate::command::is_found_in;

/// The only field of a [`UserPath`].
const PATH: &str = "path";

impl RunConfig {
    /// These settings, with `lower` filling in what they leave unset. A setting replaces all of a
    /// list, and also the settings that it excludes.
    pub fn over(&self, lower: &Self) -> Self {
        let mut lower = lower.clone();
        lower.behaviour.conditions.give_way_to(&self.behaviour.conditions);
        lower.search.give_way_to(&self.search);
        if self.sas.sas_stage.is_some() {
            lower.sas.sas_stage = None;
        }
        let mut merged = json!(lower);
        overlay(&mut merged, json!(self));
        Self::from_json(merged)
    }

    /// The same settings, with every relative path taken to start from `folder`.
    pub fn within(&self, folder: &Path) -> Self {
        self.with_paths(&|path| folder.join(path))
    }

    /// The same settings for a run in `directory`, given that their commands were typed in the
    /// working folder: the programs and scripts that they name by a relative path are found there.
    pub fn with_typed_command_in(&self, directory: &Path) -> Result<Self, Error> {
        let working_folder = std::env::current_dir().map_err(Error::WorkingFolder)?;
        let mut config = self.clone();
        if !same_file(directory, &working_folder) {
            let later = config.behaviour.then.iter_mut().map(|step| &mut step.command);
            for command in later.chain([&mut config.behaviour.command]) {
                for (index, word) in command.iter_mut().enumerate() {
                    if is_found_in(&working_folder, word.0.as_ref(), index == 0) {
                        *word =
                            PathBuf::from_iter(working_folder.join(&word.0).components()).into();
                    }
                }
            }
        }
        Ok(config)
    }

    /// The same settings, with every path below `folder` made relative to it.
    pub(crate) fn relative_to(&self, folder: &Path) -> Self {
        self.with_paths(&|path| path.strip_prefix(folder).unwrap_or(path).into())
    }

    fn with_paths(&self, change: &dyn Fn(&Path) -> PathBuf) -> Self {
        let mut settings = json!(self);
        change_paths(&mut settings, change);
        Self::from_json(settings)
    }

    /// The serialised form, without all that is unset.
    pub(crate) fn set_values(&self) -> Value {
        let mut settings = json!(self);
        remove_unset(&mut settings);
        settings.sort_all_objects();
        settings
    }

    fn from_json(settings: Value) -> Self {
        serde_json::from_value(settings).expect("settings read back as they are written")
    }
}

fn is_unset(value: &Value) -> bool {
    match value {
        Value::Array(list) => list.is_empty(),
        Value::Object(group) => group.values().all(is_unset),
        other => matches!(other, Value::Null | Value::Bool(false)),
    }
}

fn overlay(lower: &mut Value, upper: Value) {
    match (lower, upper) {
        (_, upper) if is_unset(&upper) => {}
        (Value::Object(lower), Value::Object(upper)) => {
            for (key, value) in upper {
                overlay(lower.entry(key).or_insert(Value::Null), value);
            }
        }
        (lower, upper) => *lower = upper,
    }
}

fn parts(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Object(group) => group.values_mut().collect(),
        Value::Array(list) => list.iter_mut().collect(),
        _ => Vec::new(),
    }
}

fn remove_unset(value: &mut Value) {
    if let Value::Object(group) = value {
        group.retain(|_, inner| !is_unset(inner));
    }
    parts(value).into_iter().for_each(remove_unset);
}

fn change_paths(value: &mut Value, change: &dyn Fn(&Path) -> PathBuf) {
    match value.get(PATH).and_then(|_| UserPath::deserialize(&*value).ok()) {
        Some(path) => *value = json!(UserPath::from(change(&path))),
        None => parts(value).into_iter().for_each(|part| change_paths(part, change)),
    }
}
