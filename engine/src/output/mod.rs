//! The output folder: the result, the reports, and all that it takes to resume the run.

pub mod archive;
mod commits;
mod error;
mod files;
mod folder;
mod history;
pub(crate) mod migration;
mod settings;
mod store;

pub use self::error::FolderError;
pub use self::files::{write_new, write_result};
pub use self::folder::resume_command;
pub(crate) use self::folder::{OutputFolder, work_file};
pub(crate) use self::history::History;
pub use self::history::{Record, Start};
pub(crate) use self::settings::StoredRun;
pub use self::settings::holds_run;
pub(crate) use self::store::RunStore;
pub use self::store::commit_sizes;
