//! What an output folder keeps of how its run was started: the inputs, and the command line
//! without its secrets.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_formats::input::{Input, StoredInput};
use serde::{Deserialize, Serialize};

use super::words::{self, Argument, Word};
use crate::evaluator_command::file_specs;
use crate::output::{OutputFolder, SETTINGS, stored_names, work_file};

/// Of the whole folder. Raised when a file in it changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;
const INPUTS: &str = "inputs";
const BROKER: [&str; 2] = ["broker", "broker-file"];
/// These hold for one process only.
const PASSING: [&str; 3] = ["max-time", "max-evaluations", "quiet"];

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Settings {
    format_version: u32,
    /// Where the words were typed.
    pub directory: Word,
    words: Vec<Word>,
    /// The variables that `--env` gave a value.
    pub withheld: Vec<Word>,
    pub used_pool: bool,
    #[serde(flatten)]
    input: StoredInput,
    inputs_id: ContentId,
}

impl Settings {
    pub fn new(arguments: &[Argument], input: &Input, used_pool: bool) -> Result<Self> {
        let (mut words, mut withheld) = (Vec::new(), Vec::new());
        for argument in arguments {
            match argument.variable() {
                Some((name, true)) => withheld.push(Word::of(name)),
                _ if argument.is(&BROKER) || argument.is(&PASSING) => {}
                _ => words.extend(argument.words.iter().map(Word::of)),
            }
        }
        Ok(Self {
            format_version: FORMAT_VERSION,
            directory: Word::of(std::env::current_dir().context("cannot find the working folder")?),
            words,
            withheld,
            used_pool,
            input: StoredInput::of(input),
            inputs_id: ContentId::of(&stored_contents(input)),
        })
    }

    pub fn keep_inputs(input: &Input, output: &OutputFolder) -> Result<()> {
        let stored =
            output.store(INPUTS, &file_specs(&input.files_to_store()), &stored_contents(input));
        stored.context("cannot copy the input to the output folder")
    }

    pub fn save(&self, output: &OutputFolder) -> Result<()> {
        let path = work_file(output.path(), SETTINGS);
        let saved = output.replace(&path, &serde_json::to_vec_pretty(self)?);
        saved.with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let path = work_file(folder, SETTINGS);
        let text = fs::read(&path).with_context(|| {
            format!("{} holds no run to resume: cannot read {}", folder.display(), path.display())
        })?;
        let damaged = || format!("{} is damaged", path.display());
        let Version { format_version } = serde_json::from_slice(&text).with_context(damaged)?;
        ensure!(
            format_version == FORMAT_VERSION,
            "{} has format version {format_version}, and this Panga reads version \
             {FORMAT_VERSION}. To go on, reduce the result in it.",
            folder.display()
        );
        serde_json::from_slice(&text).with_context(damaged)
    }

    pub fn arguments(&self) -> Vec<Argument> {
        words::split(self.words.iter().map(Word::get))
    }

    /// As the user gave them.
    pub fn input_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.input.files().into_iter().map(|file| file.path)
    }

    /// The input, from its copy in `folder`.
    pub fn input(&self, folder: &Path) -> Result<Input> {
        let copies = work_file(folder, INPUTS);
        let read = |name| {
            let copy = copies.join(name);
            fs::read(&copy)
                .map(Bytes::from)
                .with_context(|| format!("cannot read {}", copy.display()))
        };
        let names = stored_names(&file_specs(&self.input.files()));
        let contents: Vec<_> = names.into_iter().map(read).collect::<Result<_>>()?;
        ensure!(
            ContentId::of(&contents) == self.inputs_id,
            "the copy of the input in {} has changed. Restore it, or reduce the result in {}.",
            copies.display(),
            folder.display()
        );
        let base = std::env::current_dir().context("cannot find the working folder")?;
        Ok(self.input.restore(contents, base)?)
    }
}

fn stored_contents(input: &Input) -> Vec<Bytes> {
    input.files_to_store().into_iter().map(|file| file.content).collect()
}
