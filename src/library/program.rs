//! States from files, and evaluator programs that get them as arguments.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use panga_formats::State;
use panga_formats::input::read_file;
use panga_proto::Verdict;
use panga_proto::machetli::{ABSENT, OUT_OF_RESOURCES, PRESENT};

use crate::Error;

/// Reads a state from its files, each of up to 1 GiB.
pub fn read<S: State>(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<S, Error> {
    let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().into()).collect();
    let content =
        |path: &PathBuf| read_file(path).map_err(|cause| Error::File { path: path.clone(), cause });
    S::read(paths.iter().map(content).collect::<Result<_, _>>()?).map_err(|cause| {
        Error::Malformed { path: paths.get(cause.file).cloned().unwrap_or_default(), cause }
    })
}

/// Makes `evaluate` the `main` of an evaluator program, for a [`Command`](crate::Command) or for
/// `panga reduce`, here or on a pool.
///
/// The program reads a state from the files that its arguments name, and exits by Machetli's
/// codes: 42 for `true` or [`Verdict::Present`], 33 for absent and 34 for out of resources. A panic
/// or a file that cannot be read is a failed evaluation.
///
/// ```no_run
/// use panga::formats::sas::Task;
///
/// fn main() -> std::process::ExitCode {
///     panga::evaluator_main(|task: &Task| task.operators().any(|operator| operator.cost == 0))
/// }
/// ```
pub fn evaluator_main<S: State, V: Into<Verdict>>(evaluate: impl FnOnce(&S) -> V) -> ExitCode {
    let paths = Vec::from_iter(std::env::args_os().skip(1));
    if paths.is_empty() {
        eprintln!("Give the files of the state to evaluate as arguments.");
        return ExitCode::FAILURE;
    }
    match read(paths).map(|state| evaluate(&state).into()) {
        Ok(Verdict::Present) => PRESENT.into(),
        Ok(Verdict::Absent) => ABSENT.into(),
        Ok(Verdict::OutOfResources) => OUT_OF_RESOURCES.into(),
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
