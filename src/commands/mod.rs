//! The subcommands, one a file.

mod cancel;
mod check;
mod completions;
mod drain;
mod fetch;
mod follow;
mod generators;
mod init;
mod inspect;
mod layers;
mod reduce;
mod resume;
mod runs;
mod serve;
mod status;
mod submit;
mod successors;
mod table;
mod task;
mod worker;

use panga_engine::Event;

pub use self::cancel::Cancel;
pub use self::check::Check;
pub use self::completions::Completions;
pub use self::drain::Drain;
pub use self::fetch::Fetch;
pub use self::follow::Follow;
pub use self::generators::Generators;
pub use self::init::init;
pub use self::inspect::Inspect;
pub use self::reduce::Reduce;
pub use self::resume::Resume;
pub use self::runs::Runs;
pub use self::serve::{Serve, host_run};
pub use self::status::StatusCommand as Status;
pub use self::submit::Submit;
pub use self::successors::Successors;
pub use self::task::Task;
pub use self::worker::WorkerCommand as Worker;

/// A mistake in the command line or in `panga.toml`, for which Panga exits with code 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// How a run on the server has ended, which is how this process ends too.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct RunError {
    message: String,
    pub exit_code: u8,
}

/// The listener of a subcommand that shows no progress.
fn print_notices(event: &Event) {
    if let Event::Notice(text) = event {
        warn!("{text}");
    }
}
