//! What the server knows of a run: it stores this, and sends it to users.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// The exit code of a run that was stopped, as after Ctrl-C.
const STOPPED_EXIT: u8 = 130;
const ID_DIGITS: usize = 12;
/// A size curve has at most about twice this many points.
const CURVE_POINTS: usize = 100;

/// The name of a submitted run. The submitter chooses it, so that a repeated request makes no second run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RunId(u64);

/// Text that is no [`RunId`].
#[derive(Debug, thiserror::Error)]
#[error("the id of a submitted run has {ID_DIGITS} hexadecimal digits, as `panga runs` shows it")]
pub struct BadRunId;

impl RunId {
    /// A new one.
    pub fn random() -> Self {
        Self(rand::random_range(0..1 << (4 * ID_DIGITS)))
    }
}

impl FromStr for RunId {
    type Err = BadRunId;

    fn from_str(text: &str) -> Result<Self, BadRunId> {
        let is_id = text.len() == ID_DIGITS && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        u64::from_str_radix(text, 16).ok().filter(|_| is_id).map(Self).ok_or(BadRunId)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:0ID_DIGITS$x}", self.0)
    }
}

impl TryFrom<String> for RunId {
    type Error = BadRunId;

    fn try_from(text: String) -> Result<Self, BadRunId> {
        text.parse()
    }
}

impl From<RunId> for String {
    fn from(id: RunId) -> Self {
        id.to_string()
    }
}

/// Whether a run has ended, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    /// It has not.
    Running,
    /// With a result, as when `panga reduce` exits with 0.
    Finished,
    /// With an error.
    Failed,
    /// A user or a limit of the server has stopped it.
    Cancelled,
}

impl RunState {
    /// The word for it in lists.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Finished => "finished",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    /// What `panga reduce` would have exited with.
    pub fn exit_code(self) -> Option<u8> {
        match self {
            Self::Running => None,
            Self::Finished => Some(0),
            Self::Failed => Some(1),
            Self::Cancelled => Some(STOPPED_EXIT),
        }
    }
}

/// A submitted run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunRecord {
    /// Its name.
    pub id: RunId,
    /// The user and the host that submitted it.
    pub owner: String,
    /// The names of its inputs.
    pub input: String,
    /// When it arrived.
    pub submitted: SystemTime,
    /// When it ended.
    pub ended: Option<SystemTime>,
    /// Whether it has, and how.
    pub state: RunState,
    /// Why it has failed, or why it was stopped. A run that has this and is running is stopping.
    pub error: Option<String>,
    /// Whether it is to be deleted as soon as it has ended.
    pub is_deleted: bool,
    /// How far it has got.
    pub progress: Progress,
}

impl RunRecord {
    /// How long ago it arrived.
    pub fn age(&self) -> Duration {
        self.submitted.elapsed().unwrap_or_default()
    }

    /// The same without the size curve, which only the dashboard shows.
    pub(crate) fn without_curve(&self) -> Self {
        Self { progress: Progress { curve: Vec::new(), ..self.progress.clone() }, ..self.clone() }
    }
}

/// How far a run has got in its current stage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Whether the checks before the search have passed.
    pub is_accepted: bool,
    /// What sizes count, in the singular. It is empty until the input has been read.
    pub unit: String,
    /// The size of the original.
    pub size_before: u64,
    /// The size of the result so far.
    pub size: u64,
    /// How long the run has worked.
    pub seconds: f64,
    /// How many candidates it has evaluated.
    pub evaluations: u64,
    /// How many jobs are under way.
    pub busy: usize,
    /// How many may be.
    pub slots: usize,
    /// The generator or the check at work.
    pub doing: String,
    /// The size after so many seconds.
    pub curve: Vec<(f64, u64)>,
    /// Where the report for people is, from the run's folder.
    pub report: Option<PathBuf>,
}

/// Adds a point to a size curve, and thins out one that has grown long.
pub(crate) fn extend_curve(curve: &mut Vec<(f64, u64)>, point: (f64, u64)) {
    if curve.len() >= 2 * CURVE_POINTS {
        let step = point.0 / CURVE_POINTS as f64;
        curve.dedup_by(|later, kept| later.0 - kept.0 <= step);
    }
    curve.push(point);
}

/// A time in its two largest units, such as `2h 5m`.
pub fn short_duration(time: Duration) -> String {
    let text = humantime::format_duration(Duration::from_secs(time.as_secs())).to_string();
    Vec::from_iter(text.split(' ').take(2)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_never_more_than_its_digits() {
        let id = RunId(0xabc);
        assert_eq!(id.to_string().parse::<RunId>().unwrap(), id);
        for text in ["", "abc", "../../../etc", "+00000000abc", "000000000abc/"] {
            assert!(serde_json::from_value::<RunId>(text.into()).is_err(), "{text}");
        }
    }

    #[test]
    fn a_long_curve_stays_short_and_keeps_its_ends() {
        let mut curve = Vec::new();
        (0..100_000).for_each(|at| extend_curve(&mut curve, (at as f64, 100_000 - at)));
        assert!((CURVE_POINTS / 2..=2 * CURVE_POINTS).contains(&curve.len()));
        assert_eq!([curve[0], curve[curve.len() - 1]], [(0.0, 100_000), (99_999.0, 1)]);
    }
}
