//! Why the user's files are no input.

use std::io;
use std::path::PathBuf;

use super::InputFile;
use crate::{ReadError, registry};

/// Why the user's files cannot be reduced.
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    /// A file or folder is missing, or may not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// Where it is.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// This file takes the input beyond [`MOST_BYTES`](super::MOST_BYTES).
    #[error("with {}, the input is larger than the limit of 1 GiB", .0.display())]
    TooLarge(PathBuf),
    /// A file breaks the rules of its format.
    #[error(
        "{}:{error}\n{excerpt}\nIf the malformed file is itself the test case, reduce it with --format text.",
        path.display()
    )]
    Malformed {
        /// As the user gave it.
        path: PathBuf,
        /// The place and the cause.
        error: ReadError,
        /// See [`ReadError::excerpt`].
        excerpt: String,
    },
    /// A file is in an encoding that its format does not allow.
    #[error(
        "{} is in UTF-16. Save it as UTF-8, for example with `iconv -f UTF-16 -t UTF-8`.\n\
         If the encoding is itself the test case, reduce it with --format text.",
        .0.display()
    )]
    Utf16(PathBuf),
    /// The registry has no format of this name.
    #[error("there is no format `{0}`. The formats are {all}.", all = format_names())]
    UnknownFormat(String),
    /// An option belongs to another format than the one that was named.
    #[error("{option} is only for --format {format}")]
    ForeignOption {
        /// As users type it.
        option: &'static str,
        /// The format that it belongs to.
        format: &'static str,
    },
    /// Two files would lie in one place.
    #[error(
        "{} and {} have the same name, but the command gets them in one folder. Leave out or rename one of them.",
        .0.display(),
        .1.display()
    )]
    SameName(PathBuf, PathBuf),
    /// Every file is kept.
    #[error("there is nothing to reduce, as --keep names every input")]
    AllKept,
    /// A format needs other files or settings than it was given, as this says.
    #[error("{0}")]
    Files(String),
}

impl InputError {
    /// `error` lies in `file`.
    pub fn malformed(file: &InputFile, error: ReadError) -> Self {
        match file.is_utf16() {
            true => Self::Utf16(file.path.clone()),
            false => Self::Malformed {
                path: file.path.clone(),
                excerpt: error.excerpt(&file.content),
                error,
            },
        }
    }
}

fn format_names() -> String {
    Vec::from_iter(registry::all().map(|format| format.name())).join(", ")
}
