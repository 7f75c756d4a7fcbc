//! What jobs may do on this machine.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The rules for every job of a set of [`Slots`](crate::Slots).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Whose jobs these are.
    pub site: Site,
    /// Whether jobs are confined.
    pub sandbox: Sandbox,
}

/// Whose jobs run here, which decides what they may see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Site {
    /// The user's own: jobs read what the user can, inherit the user's environment less the
    /// broker's URL, and get the write and network access that they ask for.
    Local,
    /// Anyone's who may publish to the pool: jobs read the system folders, start from a clean
    /// environment, and are refused if they ask for more than the operator allows.
    Pool {
        /// What jobs may read besides the system folders.
        #[serde(with = "panga_proto::raw_path::list")]
        readable: Vec<PathBuf>,
        /// What jobs may ask to write to.
        #[serde(with = "panga_proto::raw_path::list")]
        writable: Vec<PathBuf>,
        /// Whether jobs may ask for the network.
        network: bool,
    },
}

impl Site {
    /// Whether the sandbox lets jobs read this path, which exists.
    pub fn shows(&self, path: &Path) -> bool {
        let Self::Pool { readable, writable, .. } = self else { return true };
        let system = crate::os::system_paths();
        let mut open =
            system.iter().chain(readable).chain(writable).flat_map(|it| it.canonicalize());
        path.canonicalize().is_ok_and(|path| open.any(|folder| path.starts_with(folder)))
    }
}

/// Whether jobs are confined. Limits and clean-up apply either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    /// With Landlock and seccomp. Without them a local run goes on, and a worker does not start.
    #[default]
    Auto,
    /// Not at all.
    None,
}
