//! What is known about which of a generator's edits lose the behaviour. Each edit has a *risk*: the
//! negative logarithm of the chance that the behaviour survives it. Edits are taken to be
//! independent, so the risk of a set is the sum of theirs.
//!
//! The functions of `libm` give the same bits on every machine, which those of `std` need not.

use std::ops::Deref;

use panga_formats::Stage;

use crate::strategy::priors::untried_chance;

/// The risk of an edit that has just failed alone.
const HIGHEST_RISK: f64 = 4.0;
/// However many edits a generator has, their risks start out as if it had this many.
const RISKY_EDITS: f64 = 6.0;
/// A single edit starts out with at most this share of the risk of a first candidate.
const SINGLE_SHARE: f64 = 0.6;
/// The risk of all edits together of a generator that only changes looks.
const POLISH_RISK: f64 = 0.2;
/// An edit that has not failed alone is never taken to fail more often than this.
const MOST_UNPROVEN: f64 = 0.6;
/// How far the edits that remain after a commit take over the risk of those that went.
const CONSERVATION: f64 = 0.7;
/// The chance that a commit has made a failure obsolete, and what it adds for the share removed.
const DOUBT: f64 = 0.05;
const DOUBT_BY_SHARE: f64 = 0.5;
/// Doubt stops at this chance of failure.
const LEAST_PROVEN: f64 = 0.48;
/// How strongly calibration holds on to the old risks, and the highest risk that it changes.
const STIFFNESS: f64 = 0.5;
const MOST_CALIBRATED: f64 = 2.0;

#[derive(Clone, Default)]
pub struct Risks {
    all: Vec<f64>,
    /// The risk of an edit that has not been seen before, once there have been any.
    usual: Option<f64>,
}

impl Deref for Risks {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.all
    }
}

/// The chance of failure that a risk stands for.
fn failure(risk: f64) -> f64 {
    -libm::expm1(-risk)
}

fn risk(failure: f64) -> f64 {
    -libm::log1p(-failure)
}

fn first_risk(stage: Stage, count: usize) -> f64 {
    let alone = -libm::log(untried_chance(stage));
    match stage {
        Stage::Quadratic => alone,
        Stage::Polish => POLISH_RISK / count as f64,
        _ => alone * (RISKY_EDITS / count as f64).min(SINGLE_SHARE),
    }
}

impl Risks {
    /// Adds unseen edits until there are `count`.
    pub fn grow(&mut self, stage: Stage, count: usize) {
        if count > self.all.len() {
            self.all.resize(count, *self.usual.get_or_insert(first_risk(stage, count)));
        }
    }

    pub fn of(&self, edits: &[usize]) -> f64 {
        edits.iter().map(|&edit| self.all[edit]).sum()
    }

    /// The risks on a state that has lost the share `shrunk` of its size. `origins` has the
    /// position that each of its edits has among these.
    pub fn carried_over(&self, stage: Stage, origins: &[Option<usize>], shrunk: f64) -> Self {
        if self.all.is_empty() {
            let mut fresh = self.clone();
            fresh.grow(stage, origins.len());
            return fresh;
        }
        let needed: f64 = self.all.iter().copied().map(failure).sum();
        let usual = (needed / self.all.len() as f64).min(MOST_UNPROVEN);
        let failures = origins.iter().map(|old| old.map_or(usual, |old| failure(self.all[old])));
        let failures = Vec::from_iter(failures);
        // What the behaviour needs is still there, among fewer edits.
        let crowding = needed / failures.iter().sum::<f64>().max(f64::EPSILON);
        let scale = libm::pow(crowding.max(1.0), CONSERVATION);
        let doubt = DOUBT + DOUBT_BY_SHARE * shrunk;
        let carry = |failure: f64| match failure > MOST_UNPROVEN {
            true => risk((failure * (1.0 - doubt)).max(LEAST_PROVEN)),
            false => risk((failure * scale).min(MOST_UNPROVEN)),
        };
        Self { all: failures.into_iter().map(carry).collect(), usual: Some(risk(usual)) }
    }

    /// Bayes' rule for `edits` that were part of a failed candidate with the risk `total`.
    pub fn blame(&mut self, edits: &[usize], total: f64) {
        let failed = failure(total).max(f64::EPSILON);
        for &edit in edits {
            let old = self.all[edit];
            self.all[edit] = risk((failure(old) / failed).min(failure(HIGHEST_RISK))).max(old);
        }
    }

    /// Lowers the risk of `edits` together to at most `most`.
    pub fn lower(&mut self, edits: &[usize], most: f64) {
        let scale = (most / self.of(edits).max(f64::EPSILON)).min(1.0);
        edits.iter().for_each(|&edit| self.all[edit] *= scale);
    }

    /// Scales all risks by the factor that best explains `verdicts`, each with the risk that was
    /// expected. That corrects a wrong guess at how many edits are needed.
    pub fn calibrate(&mut self, verdicts: &[(f64, bool)]) {
        let fit = |exponent: f64| -> f64 {
            let likelihood = |&(risk, is_present): &(f64, bool)| {
                // No single surprise may decide the factor.
                let risk = risk * libm::exp(exponent) + 0.02;
                if is_present { -risk } else { libm::log(failure(risk)) }
            };
            verdicts.iter().map(likelihood).sum::<f64>() - exponent * exponent * STIFFNESS
        };
        let exponents = (-12..=12).map(|step| f64::from(step) / 4.0);
        let factor = exponents.max_by(|&a, &b| fit(a).total_cmp(&fit(b))).map_or(1.0, libm::exp);
        for risk in self.all.iter_mut().filter(|risk| **risk < MOST_CALIBRATED) {
            *risk = (*risk * factor).min(MOST_CALIBRATED);
        }
    }
}
