//! What a run did: `report.json` for programs, and the same as a page for people.

mod diff;
mod page;
mod plot;

use panga_coordinator::{StrategyKind, Tally};
use serde::{Deserialize, Serialize};

pub(crate) use self::diff::diff;
pub(crate) use self::page::page;

/// Raised when a field changes its meaning or goes.
pub const FORMAT_VERSION: u32 = 1;

/// The fields of `report.json`, which `docs/reference/output.md` describes.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Report {
    pub format_version: u32,
    pub panga_version: &'static str,
    /// Whether the search ran to its end, so that no single edit keeps the behaviour, other than
    /// those of the generators in `not_minimal_for`.
    pub complete: bool,
    /// Why it did not.
    pub error: Option<String>,
    /// What suggests that the evaluator or a plug-in is at fault.
    pub warnings: Vec<String>,
    pub format: &'static str,
    pub files: Vec<String>,
    pub summary: String,
    pub command: String,
    pub behaviour: String,
    /// A shell command that runs the evaluator on the result, and the variables that it needs.
    pub reproduce: String,
    pub variables: Vec<String>,
    /// How the command ran on the original.
    pub first_run: Option<String>,
    /// Whether the result showed the behaviour when it was evaluated again, and how that went.
    pub confirmed: bool,
    pub final_run: Option<String>,
    pub strategy: StrategyKind,
    pub width: Option<u32>,
    pub seed: u64,
    pub repeat: u32,
    pub unit: &'static str,
    pub size_before: u64,
    pub size: u64,
    pub seconds: f64,
    #[serde(flatten)]
    pub tally: Tally,
    pub evaluations_out_of_resources: u64,
    pub evaluations_failed: u64,
    pub commits: Vec<CommitSummary>,
}

/// One commit.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct CommitSummary {
    pub seconds: f64,
    pub size: u64,
    pub generator: String,
    pub message: String,
    /// The start of the change, unless the files were large.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// Rounded down to a tenth, so that it is 100 only when nothing is left.
pub fn percent_gone(before: u64, now: u64) -> f64 {
    (u128::from(before.saturating_sub(now)) * 1000 / u128::from(before.max(1))) as f64 / 10.0
}
