//! The figures of a search.

use std::sync::Arc;

use panga_formats::{AnyGenerator, Entry, Fault, State};
use panga_proto::Verdict;
use serde::Serialize;

use crate::Observer;

/// What a search has done so far. Verdicts are those that it acted on, cached ones included, so
/// their numbers do not depend on the number of jobs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// Evaluations that ran to their end, speculative ones included.
    pub evaluations: u64,
    /// Speculative evaluations that were stopped.
    pub cancelled: u64,
    /// Further evaluations, of states with known verdicts, that checked the workers.
    pub checks: u64,
    /// Verdicts that were thrown away, as no good check stood behind them.
    pub voided: u64,
    /// The workers that failed a check and were kept from the run.
    pub excluded_workers: Vec<String>,
    /// Candidates that showed the behaviour and were committed.
    pub present: u64,
    /// Candidates that showed it and were not: detours, and all but the smallest of a round.
    pub uncommitted: u64,
    /// Candidates that did not show it.
    pub absent: u64,
    /// Candidates whose verdict a limit decided.
    pub out_of_resources: u64,
    /// Candidates on which the evaluator failed.
    pub failed: u64,
    /// The same by generator, in the order in which they were given.
    pub generators: Vec<GeneratorTally>,
    /// The lazy generators that had a fault. The result may not be minimal for them.
    pub not_minimal_for: Vec<Shortfall>,
    /// The generators that never gave a candidate, each with the reason.
    pub idle: Vec<Shortfall>,
}

/// A generator with its first fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Shortfall {
    /// The generator's name.
    pub generator: String,
    /// What it did, such as "crashed: it ended with exit status: 1".
    pub fault: String,
}

/// What one generator cost and gained.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct GeneratorTally {
    /// The generator's name.
    pub name: String,
    /// Its candidates that got a verdict.
    pub candidates: u64,
    /// Those that were committed.
    pub commits: u64,
    /// By how much they lowered the size.
    pub gain: u64,
}

impl Tally {
    /// Whether the evaluator failed more often than it gave any other verdict.
    pub fn has_mostly_failed(&self) -> bool {
        self.failed > self.present + self.absent + self.out_of_resources
    }

    /// Notes a generator's first fault, and tells the user.
    pub(crate) fn blame(&mut self, generator: usize, fault: &Fault, observer: &mut dyn Observer) {
        let generator = &self.generators[generator].name;
        if self.not_minimal_for.iter().any(|known| known.generator == *generator) {
            return;
        }
        let shortfall = Shortfall { generator: generator.clone(), fault: fault.to_string() };
        observer.notice(&format!("The generator `{generator}` {fault}."));
        observer.generator_failed(generator, &shortfall.fault);
        self.not_minimal_for.push(shortfall);
    }

    /// Keeps the figures of the work that was done, for a search that starts again.
    pub(crate) fn forget_path(&mut self) {
        let Self { evaluations, cancelled, checks, voided, excluded_workers, generators, .. } =
            std::mem::take(self);
        let blank = |it: GeneratorTally| GeneratorTally { name: it.name, ..Default::default() };
        let generators = generators.into_iter().map(blank).collect();
        *self = Self {
            evaluations,
            cancelled,
            checks,
            voided,
            excluded_workers,
            generators,
            ..Self::default()
        };
    }

    /// Notes the generators that gave no candidate, and finds out why on the final `state`. Most
    /// built-in ones have nothing to do on most inputs, so those count only if none gave any.
    pub(crate) fn note_idle<S: State>(&mut self, generators: &[AnyGenerator<S>], state: &Arc<S>) {
        let all_are_idle = self.generators.iter().all(|tally| tally.candidates == 0);
        let has_fault = |name: &str| self.not_minimal_for.iter().any(|it| it.generator == name);
        let idle = generators.iter().zip(&self.generators).filter(|(generator, tally)| {
            tally.candidates == 0
                && (generator.is_lazy() || all_are_idle)
                && !has_fault(&tally.name)
        });
        let idle = idle.filter_map(|(generator, tally)| {
            let fault = match generator.lazy_list(state).map(|list| list.get(0)) {
                Some(Entry::Useless(why)) => {
                    format!("gave only useless successors (the first because {why})")
                }
                Some(_) => "gave no successor".into(),
                None if generator.list(state).count() == 0 => return None,
                None => "gave no valid successor that is smaller".into(),
            };
            Some(Shortfall { generator: tally.name.clone(), fault })
        });
        self.idle = idle.collect();
    }

    /// Takes back the count of a success that was not committed, as it is about to be counted again.
    pub(crate) fn take_back_success(&mut self, generator: usize) {
        self.uncommitted -= 1;
        self.generators[generator].candidates -= 1;
    }

    /// Counts a verdict, with the gain if its candidate was committed.
    pub(crate) fn count(&mut self, generator: usize, verdict: Verdict, gain: Option<u64>) {
        let generator = &mut self.generators[generator];
        generator.candidates += 1;
        match verdict {
            Verdict::Present if gain.is_none() => self.uncommitted += 1,
            Verdict::Present => {
                self.present += 1;
                generator.commits += 1;
                generator.gain += gain.unwrap_or(0);
            }
            Verdict::Absent => self.absent += 1,
            Verdict::OutOfResources => self.out_of_resources += 1,
            Verdict::Failed => self.failed += 1,
        }
    }
}
