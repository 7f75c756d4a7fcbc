//! What all strategies expect of a generator before they have seen its verdicts.

use panga_formats::Stage;

use crate::build::Summary;

/// What an edit counts for that lowers only the measure's tie-breakers.
pub const LEAST_GAIN: f64 = 0.1;
/// What one edit is taken to remove, for generators that remove little however large the state is.
pub const SMALL_GAIN: f64 = 3.0;
/// Halving the cost of calls is worth this much against halving the size.
const COST_WEIGHT: f64 = 1.0;

/// Whether the edits of this stage remove little even if all are applied.
pub fn removes_little(stage: Stage) -> bool {
    matches!(stage, Stage::Quadratic | Stage::Detour | Stage::Polish)
}

/// What it is worth to get from `state` to `successor`, in units of size. A lower cost counts as a
/// gain, since it shortens all later calls, and a higher one divides the gain.
pub fn gain(state: &Summary, successor: &Summary) -> f64 {
    let removed = state.size().saturating_sub(successor.size()) as f64;
    let cost = successor.cost.zip(state.cost).map_or(1.0, |(new, old)| new as f64 / old as f64);
    let saved = (1.0 - cost).max(0.0) * state.size() as f64;
    (removed + saved * COST_WEIGHT) / cost.max(1.0)
}

/// The chance that a first candidate of a generator shows the behaviour.
pub fn untried_chance(stage: Stage) -> f64 {
    match stage {
        Stage::Shortcut => 0.9,
        Stage::Coarse => 0.5,
        Stage::Quadratic | Stage::Detour => 0.3,
        Stage::Fine => 0.15,
        Stage::Polish => 0.1,
        Stage::Blind => 0.03,
    }
}
