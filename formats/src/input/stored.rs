//! What an output folder keeps of its input, besides the files' contents.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{FileKind, Input, InputError, InputFile, Members};
use crate::{Bytes, registry};

/// An input without its contents. All that format version 1 lacks has a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredInput {
    format: String,
    /// The state's files, and then the settings file if there is one.
    inputs: Vec<StoredFile>,
    /// Without any, all files are one state in `format`.
    #[serde(default)]
    parts: Vec<StoredPart>,
    #[serde(default)]
    command_folder: Option<RawPath>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredFile {
    name: RawPath,
    path: RawPath,
    #[serde(default)]
    kind: FileKind,
    #[serde(default)]
    kept: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    inner_format: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredPart {
    format: String,
    /// Positions in `inputs`.
    files: Vec<usize>,
}

/// A path, which is text in JSON wherever it can be.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum RawPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl RawPath {
    fn of(path: &Path) -> Self {
        let bytes = || Self::Bytes(path.as_os_str().as_bytes().into());
        path.to_str().map_or_else(bytes, |text| Self::Text(text.into()))
    }

    fn get(&self) -> PathBuf {
        match self.clone() {
            Self::Text(text) => text.into(),
            Self::Bytes(bytes) => OsString::from_vec(bytes).into(),
        }
    }
}

impl Input {
    /// The files whose contents an output folder has to store, in the order of [`StoredInput::files`].
    pub fn files_to_store(&self) -> Vec<InputFile> {
        self.files.iter().chain(&self.settings_file).cloned().collect()
    }
}

impl StoredInput {
    /// All that it takes to [restore](Self::restore) `input`, but its contents.
    pub fn of(input: &Input) -> Self {
        let file = |file: &InputFile| StoredFile {
            name: RawPath::of(&file.name),
            path: RawPath::of(&file.path),
            kind: file.kind,
            kept: file.is_kept,
            inner_format: file.inner_format.map(|format| format.name().into()),
        };
        let part = |part: &super::InputPart| {
            let settings = part.layout.has_settings_file.then_some(input.files.len());
            let files = part.files.iter().copied().chain(settings).collect();
            StoredPart { format: part.format.name().into(), files }
        };
        Self {
            format: input.format_name().into(),
            inputs: input.files_to_store().iter().map(file).collect(),
            parts: input.parts.iter().map(part).collect(),
            command_folder: Some(RawPath::of(&input.directory)),
        }
    }

    /// The files, all of them empty.
    pub fn files(&self) -> Vec<InputFile> {
        let file = |file: &StoredFile| InputFile {
            path: file.path.get(),
            kind: file.kind,
            is_kept: file.kept,
            ..InputFile::new(file.name.get(), "")
        };
        self.inputs.iter().map(file).collect()
    }

    /// The input, given the content of each of [`Self::files`]. Its paths start from `base`.
    pub fn restore(&self, contents: Vec<Bytes>, base: PathBuf) -> Result<Input, InputError> {
        let mut files = self.files();
        for ((file, content), stored) in files.iter_mut().zip(contents).zip(&self.inputs) {
            file.content = content;
            file.inner_format = stored.inner_format.as_deref().map(registry::named).transpose()?;
        }
        let whole = [StoredPart { format: self.format.clone(), files: (0..files.len()).collect() }];
        let members = |part: &StoredPart| -> Result<Members, _> {
            if part.files.is_empty() || part.files.iter().any(|&file| file >= files.len()) {
                return Err(InputError::Files("the stored list of inputs is damaged".into()));
            }
            Ok((registry::named(&part.format)?, part.files.clone()))
        };
        let parts = if self.parts.is_empty() { &whole[..] } else { &self.parts };
        let members = parts.iter().map(members).collect::<Result<_, _>>()?;
        let directory = self.command_folder.as_ref().map(RawPath::get).unwrap_or_default();
        Ok(Input { directory, ..Input::assemble(base, files, members) })
    }
}
