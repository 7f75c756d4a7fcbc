//! The futures of a strategy, as a binary tree that grows where speculation looks.

use std::rc::Rc;
use std::time::Instant;

use bytes::Bytes;
use panga_formats::{Fault, State};

use super::builder::Builder;
use super::predictor::Features;
use crate::build::Unfit;
use crate::candidate::Candidate;
use crate::snapshot::Snapshot;
use crate::strategy::{Outcome, Prepared, Strategy};

/// The lazy generators that were given up on the way to a node, and why. Each future has its own,
/// so a fault on a state that is never committed leaves no trace.
pub type GivenUp = Rc<Vec<(usize, Fault)>>;

/// A candidate that is worth an evaluation.
pub struct Trial<S> {
    pub candidate: Candidate<S>,
    pub features: Features,
    pub successor: Rc<Snapshot<S>>,
}

impl<S: State> Trial<S> {
    /// The trial, if `candidate` is within the strategy's bounds, and its files if they are at hand.
    pub fn of(
        candidate: Candidate<S>,
        strategy: &dyn Strategy<S>,
        builder: &Builder<S>,
    ) -> Result<(Self, Option<Vec<Bytes>>), Unfit> {
        let (summary, files) = builder.build(&candidate, strategy)?;
        let features = Features::new(&candidate, strategy);
        let successor = Rc::new(Snapshot::of(candidate.clone(), summary));
        Ok((Self { candidate, features, successor }, files))
    }

    pub fn prepared(
        Prepared { candidate, successor }: &Prepared<S>,
        strategy: &dyn Strategy<S>,
    ) -> Self {
        let features = Features::new(candidate, strategy);
        Self { candidate: candidate.clone(), features, successor: successor.clone() }
    }
}

impl<S> Clone for Trial<S> {
    fn clone(&self) -> Self {
        Self {
            candidate: self.candidate.clone(),
            features: self.features.clone(),
            successor: self.successor.clone(),
        }
    }
}

/// A strategy that waits for a verdict.
pub struct Node<S> {
    pub strategy: Rc<dyn Strategy<S>>,
    pub given_up: GivenUp,
    pub trial: Option<Trial<S>>,
    /// The files of the trial from when it is made until the planner has passed by, which saves
    /// making them again if it is started at once.
    pub files: Option<Vec<Bytes>>,
    /// What follows if the behaviour is absent, and if it is present.
    pub children: [Option<Box<Self>>; 2],
}

impl<S: State> Node<S> {
    pub fn new(strategy: Rc<dyn Strategy<S>>, given_up: GivenUp) -> Self {
        Self { strategy, given_up, trial: None, files: None, children: [None, None] }
    }

    pub fn is_finished(&self) -> bool {
        let strategy = &self.strategy;
        self.trial.is_none() && !strategy.is_between_passes() && strategy.candidate().is_none()
    }

    /// Skips candidates that need no evaluation, until the search is over or `deadline` has passed.
    ///
    /// A node that the search does not yet need has only `spare_bytes` for parsing another state,
    /// and also stops where it might have to wait for a plug-in to hang.
    pub fn settle(
        &mut self,
        builder: &Builder<S>,
        deadline: Instant,
        spare_bytes: Option<u64>,
    ) -> Option<&Trial<S>> {
        let needed = spare_bytes.is_none();
        while self.trial.is_none() {
            if self.strategy.is_between_passes() {
                let current = self.strategy.current();
                if !current.is_listed() && spare_bytes.is_some_and(|spare| current.bytes > spare) {
                    break;
                }
                self.strategy = self.strategy.after(Outcome::Skipped);
                if self.strategy.is_between_passes() && Instant::now() <= deadline {
                    continue;
                }
            }
            if let Some(next) = self.strategy.round().first() {
                // What follows a round depends on too many verdicts to be played ahead.
                self.trial = needed.then(|| Trial::prepared(next, &*self.strategy));
                break;
            }
            let candidate = self.strategy.candidate()?;
            if !needed && candidate.may_hang() {
                break;
            }
            let outcome = if self.has_ended(&candidate) {
                Outcome::Ended
            } else {
                match Trial::of(candidate, &*self.strategy, builder) {
                    Ok((mut trial, files)) => {
                        trial.features = trial.features.after(self.strategy.assumed());
                        (self.trial, self.files) = (Some(trial), files);
                        break;
                    }
                    Err(unfit) => unfit.into(),
                }
            };
            self.strategy = self.strategy.after(outcome);
            if Instant::now() > deadline {
                break;
            }
        }
        self.trial.as_ref()
    }

    /// Whether `candidate` lies beyond the end of a lazy list, or its generator was given up.
    fn has_ended(&mut self, candidate: &Candidate<S>) -> bool {
        let generator = candidate.generator();
        if self.given_up.iter().any(|(other, _)| *other == generator) {
            return true;
        }
        let Some(fault) = candidate.end() else { return false };
        if let Some(fault) = fault {
            Rc::make_mut(&mut self.given_up).push((generator, fault));
        }
        true
    }

    /// Passes over the trial without a verdict.
    pub fn skip(&mut self) {
        *self = Self::new(self.strategy.after(Outcome::Skipped), self.given_up.clone());
    }

    /// Passes over the trial and all later ones of its generator, which is lazy.
    pub fn give_up(&mut self, generator: usize, fault: Fault) {
        Rc::make_mut(&mut self.given_up).push((generator, fault));
        *self = Self::new(self.strategy.after(Outcome::Ended), self.given_up.clone());
    }

    /// Moves on from a settled node, and drops the other future.
    pub fn descend(&mut self, present: bool) {
        let trial = self.trial.as_ref().expect("only a trial has a verdict");
        let known = self.children[usize::from(present)].take();
        let after = || Self::after(&*self.strategy, &self.given_up, trial, present);
        *self = known.map_or_else(after, |child| *child);
    }

    pub fn after(
        strategy: &dyn Strategy<S>,
        given_up: &GivenUp,
        trial: &Trial<S>,
        present: bool,
    ) -> Self {
        let outcome = match present {
            true => Outcome::Present(trial.successor.clone()),
            false => Outcome::Rejected(trial.successor.clone()),
        };
        Self::new(strategy.after(outcome), given_up.clone())
    }

    /// This node's trial and those known to follow for as long as all of them fail, other than those
    /// that would not be committed.
    pub fn while_failing(&self) -> impl Iterator<Item = &Trial<S>> {
        let nodes = std::iter::successors(Some(self), |node| node.children[0].as_deref());
        nodes.filter_map(|node| {
            node.trial.as_ref().filter(|it| node.strategy.commits(&it.successor))
        })
    }
}
