//! The options that name an input, and what a run needs of one besides its state.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser};
use panga_formats::input::{FormatSettings, Input, InputRequest};
use panga_formats::{AnyGenerator, AnyState, registry};

use crate::evaluator_options::EvaluatorOptions;

#[derive(clap::Args)]
pub struct InputOptions {
    /// The input's files and folders. A PDDL problem alone is enough if its domain lies beside it
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// How to read them [default: by their contents and extensions]
    #[arg(long, value_parser = format_names())]
    format: Option<String>,

    /// Give the command this file or folder too, and never change it. It may be one of the inputs
    #[arg(long, value_name = "PATH")]
    keep: Vec<PathBuf>,

    /// The TOML file that describes the records. Implies --format records
    #[arg(long, value_name = "FILE", requires = "instance_size", help_heading = "Line records")]
    schema: Option<PathBuf>,

    /// How many nodes or other entities the instance may have
    #[arg(long, value_name = "N", requires = "schema", help_heading = "Line records")]
    instance_size: Option<u64>,
}

/// The values of `--format`.
pub fn format_names() -> PossibleValuesParser {
    registry::all()
        .map(|format| PossibleValue::new(format.name()).help(format.description()))
        .into()
}

impl InputOptions {
    /// Reads the input for `evaluator`, if there is one yet.
    pub fn read(&self, evaluator: Option<&EvaluatorOptions>) -> Result<Input> {
        let base = std::env::current_dir().context("cannot find the working folder")?;
        let settings_file = [PathBuf::from(crate::settings::FILE_NAME)];
        let secret_files = evaluator.into_iter().flat_map(EvaluatorOptions::secret_files);
        let (input, warnings) = Input::read(&InputRequest {
            base,
            inputs: self.inputs.clone(),
            keep: self.keep.clone(),
            format: self.format.clone(),
            settings: FormatSettings {
                schema: self.schema.clone(),
                instance_size: self.instance_size,
            },
            judges: evaluator.map(EvaluatorOptions::judges).transpose()?.unwrap_or_default(),
            excluded: secret_files.chain(&settings_file).cloned().collect(),
        })?;
        warnings.iter().for_each(|warning| warn!("{warning}"));
        Ok(input)
    }
}

/// The words after `panga inspect` that read `input` again.
pub fn words(input: &Input) -> Option<Vec<OsString>> {
    let InputRequest { inputs, format, settings, .. } = input.request.as_ref()?;
    let option = |name: &str, value: &Path| OsString::from_iter([name.as_ref(), value.as_os_str()]);
    let kept = input.files.iter().filter(|file| file.is_kept);
    let mut words: Vec<_> = kept.map(|file| option("--keep=", &file.path)).collect();
    words.extend(format.iter().map(|format| format!("--format={format}").into()));
    words.extend(settings.schema.iter().map(|schema| option("--schema=", schema)));
    words.extend(settings.instance_size.map(|size| format!("--instance-size={size}").into()));
    words.extend(inputs.iter().cloned().map(crate::evaluator_command::as_argument));
    Some(words)
}

/// Those of `all` generators that have these names, in that order, or else the usual ones.
pub fn choose_generators(
    input: &Input,
    all: Vec<AnyGenerator<AnyState>>,
    names: &[String],
) -> Result<Vec<AnyGenerator<AnyState>>> {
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
                bail!(
                    "the format {} has no generator `{name}`. It has {}.",
                    input.format_name(),
                    known.join(", ")
                );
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
