//! What an output folder keeps of how its run was started: the input, and the settings without
//! their secrets.

use std::fs;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_formats::input::{Input, StoredInput};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::stored_names;
use super::folder::SETTINGS;
use super::{FolderError, OutputFolder, migration, work_file};
use crate::Error;
use crate::command::file_specs;
use crate::config::{RunConfig, Word};

/// Of the whole folder. Raised when a file in it changes its meaning or goes.
pub(super) const FORMAT_VERSION: u32 = 2;
const INPUTS: &str = "inputs";

#[derive(Serialize, Deserialize)]
pub struct StoredRun {
    format_version: u32,
    /// Where the run was started. Relative paths among the settings start from there.
    pub directory: Word,
    #[serde(serialize_with = "without_unset")]
    pub config: RunConfig,
    /// The variables that `--env` gave a value.
    pub withheld: Vec<Word>,
    pub used_pool: bool,
    /// Whether a program gave the state type and the generators.
    #[serde(default)]
    pub is_custom: bool,
    #[serde(flatten)]
    input: StoredInput,
    inputs_id: ContentId,
}

fn without_unset<S: serde::Serializer>(config: &RunConfig, to: S) -> Result<S::Ok, S::Error> {
    config.set_values().serialize(to)
}

impl StoredRun {
    pub fn new(config: &RunConfig, input: &Input, is_custom: bool) -> Result<Self, Error> {
        let used_pool = config.environment.broker.is_set();
        let working_folder = std::env::current_dir().map_err(Error::WorkingFolder)?;
        let mut config = storable(config).within(&working_folder).relative_to(&input.base);
        let withheld = config.environment.env.extract_if(.., |variable| variable.value.is_some());
        Ok(Self {
            format_version: FORMAT_VERSION,
            directory: input.base.clone().into(),
            withheld: withheld.map(|variable| variable.name.into()).collect(),
            config,
            used_pool,
            is_custom,
            input: StoredInput::of(input),
            inputs_id: ContentId::of(&stored_contents(input)),
        })
    }

    pub fn exists_in(folder: &Path) -> bool {
        work_file(folder, SETTINGS).exists()
    }

    /// Makes `output` the folder of this run, which can be resumed from here on.
    pub fn begin(&self, input: &Input, output: &OutputFolder) -> Result<(), FolderError> {
        let copied =
            output.store(INPUTS, &file_specs(&input.files_to_store()), &stored_contents(input));
        copied.map_err(FolderError::io("copy the input to", output.path()))?;
        self.save(output)
    }

    pub fn save(&self, output: &OutputFolder) -> Result<(), FolderError> {
        let path = work_file(output.path(), SETTINGS);
        let text = serde_json::to_vec_pretty(self).map_err(Into::into);
        text.and_then(|text| output.replace(&path, &text)).map_err(FolderError::io("write", &path))
    }

    pub fn load(folder: &Path) -> Result<Self, FolderError> {
        let path = work_file(folder, SETTINGS);
        let text = fs::read(&path).map_err(|cause| FolderError::NoRun {
            folder: folder.into(),
            path: path.clone(),
            cause,
        })?;
        let damaged = |cause: String| FolderError::Damaged { path: path.clone(), cause };
        let malformed = |error: serde_json::Error| damaged(error.to_string());
        let mut stored: Value = serde_json::from_slice(&text).map_err(malformed)?;
        match u32::deserialize(&stored["format_version"]).map_err(malformed)? {
            1 => migration::settings_from_version_1(&mut stored).map_err(damaged)?,
            FORMAT_VERSION => {}
            version => return Err(FolderError::Version { folder: folder.into(), version }),
        }
        serde_json::from_value(stored).map_err(malformed)
    }

    /// Whether the run is on these very files.
    pub fn is_on(&self, input: &Input) -> bool {
        let names = |files: Vec<_>| file_specs(&files);
        self.inputs_id == ContentId::of(&stored_contents(input))
            && names(self.input.files()) == names(input.files_to_store())
    }

    /// As the user gave them.
    pub fn input_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.input.files().into_iter().map(|file| file.path)
    }

    /// The input, from its copy in `folder`. Its paths start from `base`.
    pub fn input(&self, folder: &Path, base: PathBuf) -> Result<Input, Error> {
        let copy = work_file(folder, INPUTS);
        let read = |name| {
            let path = copy.join(name);
            fs::read(&path).map(Bytes::from).map_err(FolderError::io("read", &path))
        };
        let names = stored_names(&file_specs(&self.input.files()));
        let contents: Vec<_> = names.into_iter().map(read).collect::<Result<_, _>>()?;
        if ContentId::of(&contents) != self.inputs_id {
            return Err(FolderError::InputChanged { copy, folder: folder.into() }.into());
        }
        Ok(self.input.restore(contents, base)?)
    }
}

/// Whether `folder` is the output folder of a run.
pub fn holds_run(folder: &Path) -> bool {
    StoredRun::exists_in(folder)
}

/// Without the broker's address, what holds for one process only, and what the folder itself says.
pub(super) fn storable(config: &RunConfig) -> RunConfig {
    let mut config = config.clone();
    (config.input, config.out, config.session, config.directory) = Default::default();
    config.environment.broker.address = Default::default();
    config
}

fn stored_contents(input: &Input) -> Vec<Bytes> {
    input.files_to_store().into_iter().map(|file| file.content).collect()
}
