//! How an evaluation looks from outside. A machine that breaks usually starts to end its commands
//! in a new way, or far sooner than before.

use std::time::Duration;

use panga_proto::{Ending, Evaluation, Verdict};

/// "Far faster" is this many times as fast, and by more than the noise of starting a process.
const SPEED_FACTOR: u32 = 4;
const NOISE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Signature {
    pub verdict: Verdict,
    ending: Option<Ending>,
    time: Duration,
}

impl Signature {
    pub fn of(evaluation: &Evaluation) -> Self {
        let (verdict, time) = (evaluation.verdict, evaluation.usage.unloaded_time);
        Self { verdict, ending: evaluation.ending(), time }
    }

    pub fn is_present(self) -> bool {
        self.verdict == Verdict::Present
    }

    fn ends_like(self, other: Self) -> bool {
        (self.verdict, self.ending) == (other.verdict, other.ending)
    }

    pub fn is_far_faster_than(self, other: Self) -> bool {
        self.time.saturating_mul(SPEED_FACTOR).saturating_add(NOISE) < other.time
    }

    /// Whether it ends like `unusual`, and about as soon.
    pub fn resembles(self, unusual: Self) -> bool {
        self.ends_like(unusual) && !unusual.is_far_faster_than(self)
    }
}

/// The fastest evaluation for each way of ending that a healthy worker is known to give.
#[derive(Default)]
pub struct UsualSignatures(Vec<Signature>);

impl UsualSignatures {
    pub fn contains(&self, signature: Signature) -> bool {
        self.0
            .iter()
            .any(|usual| usual.ends_like(signature) && !signature.is_far_faster_than(*usual))
    }

    pub fn learn(&mut self, signature: Signature) {
        match self.0.iter_mut().find(|usual| usual.ends_like(signature)) {
            Some(usual) => usual.time = usual.time.min(signature.time),
            None => self.0.push(signature),
        }
    }
}
