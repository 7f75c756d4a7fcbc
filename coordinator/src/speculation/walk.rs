//! Visits the tree of futures in order of the probability that the search gets there, and starts
//! the candidates that it finds without a verdict.

use std::rc::Rc;
use std::time::Instant;

use foldhash::HashSet;
use panga_formats::State;

use super::builder::Builder;
use super::jobs::Jobs;
use super::tree::{GivenUp, Node, Trial};
use crate::dispatcher::Dispatcher;
use crate::ranked::Ranked;
use crate::snapshot::ContentId;
use crate::strategy::Strategy;

/// Bounds the work of one walk and the depth of the tree.
const MOST_NODES: usize = 2048;
/// The file bytes of the states that may be in memory before predicted commits are followed no more.
const STATE_BUDGET: u64 = 16 << 20;
/// The same for the successors in one lazy list, which cannot be rebuilt and so stay in memory.
const LAZY_BUDGET: u64 = 256 << 20;

/// Whether a visit made or started a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    New,
    Repeated,
}

/// An outcome of a trial, and the place in the tree for what follows.
struct Branch<'a, S> {
    strategy: &'a dyn Strategy<S>,
    given_up: &'a GivenUp,
    trial: &'a Trial<S>,
    present: bool,
    child: &'a mut Option<Box<Node<S>>>,
}

pub struct Walk<'a, S> {
    /// How many of the visited trials lack a verdict.
    pub pending: usize,
    visited: usize,
    builder: &'a Builder<S>,
    branches: Ranked<Branch<'a, S>>,
    reachable: HashSet<ContentId>,
    /// The furthest strategy to which verdicts and predictions lead.
    frontier: Rc<dyn Strategy<S>>,
    frontier_is_open: bool,
    spare_bytes: u64,
    race: bool,
    deadline: Instant,
}

impl<'a, S: State> Walk<'a, S> {
    /// Prunes the futures that are less likely than `least`, and visits the root.
    pub fn new(
        root: &'a mut Node<S>,
        builder: &'a Builder<S>,
        jobs: &mut Jobs,
        dispatcher: &mut Dispatcher,
        race: bool,
        least: f64,
        deadline: Instant,
    ) -> Self {
        let mut walk = Self {
            pending: 0,
            visited: 0,
            builder,
            branches: Ranked::default(),
            reachable: HashSet::default(),
            frontier: root.strategy.clone(),
            frontier_is_open: true,
            spare_bytes: STATE_BUDGET.saturating_sub(root.strategy.current().bytes),
            race,
            deadline,
        };
        walk.survey(root, jobs, least);
        walk.visit(root, 1.0, jobs, dispatcher);
        walk
    }

    fn survey(&mut self, root: &mut Node<S>, jobs: &Jobs, least: f64) {
        let mut stack = vec![(root, 1.0)];
        while let Some((Node { trial, children, .. }, reach)) = stack.pop() {
            let Some(trial) = trial else { continue };
            self.reachable.insert(trial.successor.id);
            if trial.successor.is_in_memory() {
                self.spare_bytes = self.spare_bytes.saturating_sub(trial.successor.bytes);
            }
            for (child, chance) in children.iter_mut().zip(self.odds(trial, jobs)) {
                child.take_if(|_| reach * chance < least);
                stack.extend(child.as_deref_mut().map(|child| (child, reach * chance)));
            }
        }
    }

    /// The probabilities that the behaviour is absent and present, as far as the walk follows them.
    fn odds(&self, trial: &Trial<S>, jobs: &Jobs) -> [f64; 2] {
        let present = match jobs.is_present(trial.successor.id) {
            Some(present) => f64::from(present),
            None if self.race => 0.0,
            None => jobs.predictor.chance(jobs.predictor.evidence(&trial.features)),
        };
        [1.0 - present, present]
    }

    /// Whether the search may still need the verdict on this candidate.
    pub fn reaches(&self, id: ContentId) -> bool {
        self.reachable.contains(&id)
    }

    pub fn frontier(&self) -> Rc<dyn Strategy<S>> {
        self.frontier.clone()
    }

    /// Whether there is the memory to list edits on the frontier's state.
    pub fn has_room_to_list(&self) -> bool {
        let state = self.frontier.current();
        state.is_listed() || state.bytes <= self.spare_bytes
    }

    fn has_room_after(&self, trial: &Trial<S>, present: bool) -> bool {
        let bytes = trial.successor.bytes;
        let buffered = trial.candidate.buffered();
        if present { bytes <= self.spare_bytes } else { buffered as u64 * bytes <= LAZY_BUDGET }
    }

    /// The probability of the next node.
    pub fn next_worth(&self) -> f64 {
        if self.visited < MOST_NODES { self.branches.highest() } else { 0.0 }
    }

    /// Visits the next node, if it is at least as likely as `least`.
    pub fn step(
        &mut self,
        least: f64,
        jobs: &mut Jobs,
        dispatcher: &mut Dispatcher,
    ) -> Option<Visit> {
        let (reach, branch) = self.branches.pop(least).filter(|_| self.visited < MOST_NODES)?;
        let Branch { strategy, given_up, trial, present, child } = branch;
        let node =
            child.get_or_insert_with(|| Box::new(Node::after(strategy, given_up, trial, present)));
        Some(self.visit(node, reach, jobs, dispatcher))
    }

    fn visit(
        &mut self,
        node: &'a mut Node<S>,
        reach: f64,
        jobs: &mut Jobs,
        dispatcher: &mut Dispatcher,
    ) -> Visit {
        let mut new = node.trial.is_none() && !node.is_finished();
        node.settle(self.builder, self.deadline, (self.visited > 0).then_some(self.spare_bytes));
        if let Node { strategy, given_up, trial: Some(trial), files, children } = node {
            let files = files.take();
            let mut predicted = true;
            if jobs.verdict(trial.successor.id).is_none() {
                predicted = jobs.predictor.evidence(&trial.features).is_known();
                new |= jobs.start(dispatcher, trial, files, self.visited == 0);
                self.reachable.insert(trial.successor.id);
                self.pending += 1;
            }
            if self.frontier_is_open {
                (self.frontier, self.frontier_is_open) = (strategy.clone(), predicted);
            }
            let outcomes = [false, true].into_iter().zip(self.odds(trial, jobs));
            for ((present, chance), child) in outcomes.zip(children) {
                if child.is_some() || self.has_room_after(trial, present) {
                    let branch = Branch { strategy: &**strategy, given_up, trial, present, child };
                    self.branches.push(reach * chance, branch);
                }
            }
        }
        self.visited += 1;
        if new { Visit::New } else { Visit::Repeated }
    }
}
