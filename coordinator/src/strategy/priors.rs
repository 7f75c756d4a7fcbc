//! What all strategies expect of a generator before they have seen its verdicts.

use panga_formats::Stage;

/// What an edit counts for that lowers only the measure's tie-breakers.
pub const LEAST_GAIN: f64 = 0.1;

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
