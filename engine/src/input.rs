//! Reads the input that the settings name.

use std::path::{Path, PathBuf};

use panga_formats::input::{FormatSettings, Input, InputRequest};

use crate::command::judges;
use crate::config::{FILE_NAME, RunConfig, UserPath};
use crate::{Error, Event, Listener};

/// Reads the input, and tells `listener` of anything odd in it. The command may be missing.
pub fn read(config: &RunConfig, listener: &mut dyn Listener) -> Result<Input, Error> {
    config.input.validate()?;
    let base = config.absolute_directory()?;
    let working_folder = std::env::current_dir().map_err(Error::WorkingFolder)?;
    // The formats take paths from `base`, and show them to the user as they get them.
    let from_base = |path: &Path| match base == working_folder {
        true => path.to_owned(),
        false => path.strip_prefix(&base).map_or(working_folder.join(path), |inner| match inner {
            inner if inner.as_os_str().is_empty() => ".".into(),
            inner => inner.into(),
        }),
    };
    let all = |paths: &[UserPath]| paths.iter().map(|path| from_base(path)).collect();
    let steps = match config.behaviour.command.is_empty() {
        true => Vec::new(),
        false => config.behaviour.steps(&config.limits)?,
    };
    let secret_files = config.environment.broker.secret_files().map(from_base);
    let (input, warnings) = Input::read(&InputRequest {
        inputs: all(&config.input.inputs),
        keep: all(&config.input.keep),
        format: config.input.format.clone(),
        generators: config.generators.names(),
        settings: FormatSettings {
            schema: config.input.schema.as_deref().map(from_base),
            instance_size: config.input.instance_size,
        },
        judges: judges(&base, &steps),
        excluded: secret_files.chain([PathBuf::from(FILE_NAME)]).collect(),
        base: base.clone(),
    })?;
    warnings.iter().for_each(|warning| listener.on_event(&Event::Notice(warning)));
    Ok(input)
}
