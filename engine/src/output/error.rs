//! Why an output folder cannot be used.

use std::io;
use std::path::{Path, PathBuf};

use panga_coordinator::JournalError;

use super::resume_command;
use super::settings::FORMAT_VERSION;

/// Why an output folder cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum FolderError {
    #[error("the output folder needs the name .panga for itself. Rename that input.")]
    ReservedName,
    /// `run` is the folder, if it holds a run.
    #[error(
        "{} exists, and is never overwritten. Choose another --out{}",
        path.display(),
        run.as_ref().map_or(".".into(), |it| format!(", or go on with that run: {}", resume_command(it)))
    )]
    Exists { path: PathBuf, run: Option<PathBuf> },
    #[error(
        "{} holds another run. Choose another --out, or go on with that run: {}",
        .0.display(),
        resume_command(.0)
    )]
    OtherRun(PathBuf),
    #[error("another run of Panga is using {}. Stop it, or wait for it.", .0.display())]
    InUse(PathBuf),
    /// `action` is a verb, such as "write to".
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} holds no run to resume: cannot read {}: {cause}", folder.display(), path.display())]
    NoRun { folder: PathBuf, path: PathBuf, cause: io::Error },
    #[error("{} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("cannot open {}: {cause}", path.display())]
    Journal { path: PathBuf, cause: JournalError },
    #[error(
        "{} has format version {version}, and this Panga reads versions up to {FORMAT_VERSION}. To \
         go on, reduce the result in it.",
        folder.display()
    )]
    Version { folder: PathBuf, version: u32 },
    #[error(
        "the copy of the input in {} has changed. Restore it, or reduce the result in {}.",
        copy.display(),
        folder.display()
    )]
    InputChanged { copy: PathBuf, folder: PathBuf },
    #[error(
        "{} was made by a program through Panga's library. Run that program again to go on.",
        .0.display()
    )]
    OfLibrary(PathBuf),
    #[error("there is no commit {wanted}, as the run has {commits}. The original is commit 0.")]
    NoSuchCommit { wanted: usize, commits: usize },
    #[error(
        "commit {0} was made by an earlier Panga, which kept only the result. --from 0 goes back to \
         the original."
    )]
    CommitNotKept(usize),
}

impl FolderError {
    /// For `map_err`.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |cause| Self::Io { action, path: path.clone(), cause }
    }
}
