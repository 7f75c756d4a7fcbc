//! The exit codes by which an evaluator that was written for Machetli gives its verdict.

use crate::{Ending, Verdict};

/// The candidate shows the behaviour.
pub const PRESENT: u8 = 42;
/// The candidate does not show it.
pub const ABSENT: u8 = 33;
/// The evaluator ran out of time or memory.
pub const OUT_OF_RESOURCES: u8 = 34;

/// What an evaluator says by ending so. Any ending but the three codes is a failure.
pub fn verdict(ending: Ending) -> Verdict {
    let Ending::Exited(code) = ending else { return Verdict::Failed };
    match u8::try_from(code) {
        Ok(PRESENT) => Verdict::Present,
        Ok(ABSENT) => Verdict::Absent,
        Ok(OUT_OF_RESOURCES) => Verdict::OutOfResources,
        _ => Verdict::Failed,
    }
}
