//! The subcommands, one a file.

mod check;
mod completions;
mod generators;
mod init;
mod inspect;
mod layers;
mod reduce;
mod resume;
mod status;
mod successors;
mod task;
mod worker;

use panga_engine::Event;

pub use self::check::Check;
pub use self::completions::Completions;
pub use self::generators::Generators;
pub use self::init::init;
pub use self::inspect::Inspect;
pub use self::reduce::Reduce;
pub use self::resume::Resume;
pub use self::status::StatusCommand as Status;
pub use self::successors::Successors;
pub use self::task::Task;
pub use self::worker::WorkerCommand as Worker;

/// A mistake in the command line or in `panga.toml`, for which Panga exits with code 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// The listener of a subcommand that shows no progress.
fn print_notices(event: &Event) {
    if let Event::Notice(text) = event {
        warn!("{text}");
    }
}
