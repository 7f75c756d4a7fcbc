//! One of the user's files or folders, read whole.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Bytes;
use crate::registry::FileFormat;

/// How large an input may be, with all its files.
pub const MOST_BYTES: u64 = 1 << 30;
/// How much of a file is looked at to tell its encoding, and decoded to tell its format.
const SAMPLE_BYTES: usize = 64 << 10;

/// What an [`InputFile`] is on the disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileKind {
    /// A file without its run bit.
    #[default]
    Plain,
    /// A file with its run bit.
    Executable,
    /// A folder, whose content is an [archive](crate::folder::archive).
    Folder,
}

/// A file or folder of an input.
#[derive(Clone)]
pub struct InputFile {
    /// As the user gave it.
    pub path: PathBuf,
    /// Its path in a job's folder and in the result. Until all files are gathered, it is the last
    /// part of that.
    pub name: PathBuf,
    /// What it is on the disk.
    pub kind: FileKind,
    /// What it holds.
    pub content: Bytes,
    /// Whether it must never change.
    pub is_kept: bool,
    /// For a folder, the format that the user has named for the files in it.
    pub inner_format: Option<&'static dyn FileFormat>,
}

impl InputFile {
    /// A plain file whose path is its name.
    pub fn new(name: impl Into<PathBuf>, content: impl Into<Bytes>) -> Self {
        let (name, content) = (name.into(), content.into());
        let (path, kind) = (name.clone(), FileKind::Plain);
        Self { path, name, kind, content, is_kept: false, inner_format: None }
    }

    /// Whether its name ends in a dot and `extension`, in either case.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.name.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    /// Whether it is text in UTF-16.
    pub fn is_utf16(&self) -> bool {
        self.utf16_start().is_some()
    }

    /// The start of the file in UTF-8, if it is in UTF-16. Without a byte-order mark, that is told
    /// from a first few characters that are all ASCII.
    pub(super) fn utf16_start(&self) -> Option<Bytes> {
        const TELLING: usize = 8;
        let sample = &self.content[..self.content.len().min(SAMPLE_BYTES)];
        [u16::from_le_bytes, u16::from_be_bytes].into_iter().find_map(|unit| {
            let units = || sample.as_chunks().0.iter().map(|&pair| unit(pair));
            let is_ascii = |unit: &u16| matches!(unit, 9 | 10 | 13 | 32..127);
            let has_mark = units().next() == Some(0xFEFF);
            let is_utf16 = has_mark || units().take(TELLING).filter(is_ascii).count() == TELLING;
            let text = || String::from_utf16_lossy(&Vec::from_iter(units().skip(has_mark.into())));
            (is_utf16 && self.kind != FileKind::Folder).then(|| text().into())
        })
    }
}

/// The contents of one file, of up to [`MOST_BYTES`].
pub fn read_file(path: &Path) -> io::Result<Bytes> {
    let within_limit = |size| match size {
        0..=MOST_BYTES => Ok(size as usize),
        _ => Err(io::Error::other("it is larger than the limit of 1 GiB")),
    };
    let file = File::open(path)?;
    let mut content = Vec::with_capacity(within_limit(file.metadata()?.len())?);
    // A pipe or a device has no size to go by.
    within_limit(file.take(MOST_BYTES + 1).read_to_end(&mut content)? as u64)?;
    Ok(content.into())
}

/// Whether two paths lead to the same file or folder.
pub fn same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
