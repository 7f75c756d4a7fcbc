//! The wide strategy. It asks for a round of independent candidates on the same state, commits the
//! smallest that succeeds, and merges the other successes into the next round.
//!
//! The constants in these modules only order the work. They were chosen with `bench/tune.py`.

mod combination;
mod exploration;
mod model;
mod proposal;
mod risks;
mod round;
mod table;

use std::rc::Rc;

use panga_formats::{Stage, State};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::model::Model;
use self::round::{Planner, Round};
use super::{Generators, Outcome, Prepared, Strategy};
use crate::candidate::{Candidate, Selection};
use crate::snapshot::Snapshot;

/// A round leaves one slot in this many to the checks on workers. A check that took a candidate's
/// slot would make the round last twice as long.
const SLOTS_PER_CHECK: usize = 16;

pub struct Wide<S> {
    generators: Generators<S>,
    current: Rc<Snapshot<S>>,
    width: usize,
    seed: u64,
    rounds: u64,
    /// It is made with the first round, and moves to `current` when the next is planned.
    model: Option<Rc<Model<S>>>,
    /// The ends of lazy lists with a fault, which the search has to reach to report them.
    faults: Vec<Candidate<S>>,
    phase: Phase<S>,
}

enum Phase<S> {
    Planning,
    /// A round, and whether each of its first candidates has shown the behaviour.
    Evaluating(Rc<Round<S>>, Vec<bool>),
    /// The winner of a round is named once more, so that it is committed like any candidate.
    Committing(Rc<Round<S>>, usize),
    /// No edit that shrinks is left. The others are offered one at a time, from this generator and
    /// position on, to be followed as detours.
    Detours(usize, usize),
}

impl<S: State> Wide<S> {
    pub fn new(
        generators: Generators<S>,
        current: Rc<Snapshot<S>>,
        width: usize,
        seed: u64,
    ) -> Self {
        let (model, faults, phase) = (None, Vec::new(), Phase::Planning);
        let width = width - width / SLOTS_PER_CHECK;
        Self { generators, current, width, seed, rounds: 0, model, faults, phase }
    }

    fn model(&mut self) -> &mut Model<S> {
        let new = || Rc::new(Model::new(self.generators.clone(), self.current.clone(), self.width));
        Rc::make_mut(self.model.get_or_insert_with(new))
    }

    fn plan(&mut self) -> Phase<S> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(self.rounds);
        self.rounds += 1;
        let current = self.current.clone();
        let model = self.model();
        if model.state.id != current.id {
            model.move_to(current);
        }
        let round = Planner::plan(model, random);
        let in_use = model.tables.iter().filter(|table| !model.given_up.contains(&table.generator));
        let ends = in_use.filter_map(|table| table.end());
        self.faults = ends.filter(|end| end.end().flatten().is_some()).collect();
        match round.candidates.is_empty() {
            true => Phase::Detours(0, 0),
            false => Phase::Evaluating(Rc::new(round), Vec::new()),
        }
    }

    fn conclude(&mut self, round: &Rc<Round<S>>, verdicts: &[bool]) -> Phase<S> {
        let successor = |index: usize| &round.candidates[index].successor;
        let successes = (0..verdicts.len()).filter(|&index| verdicts[index]);
        let winner = successes.min_by_key(|&it| (&successor(it).measure, successor(it).bytes));
        let proposals = round.proposals.iter().zip(verdicts);
        let all = Vec::from_iter(
            proposals.flat_map(|(same, &verdict)| same.iter().map(move |it| (it, verdict))),
        );
        let model = self.model();
        round.candidates.iter().for_each(|each| model.deferral.evaluated(&each.successor));
        model.learn(&all, winner.map(|winner| &round.proposals[winner][0]));
        model
            .failed
            .extend((0..verdicts.len()).filter(|&it| !verdicts[it]).map(|it| successor(it).id));
        winner.map_or(Phase::Planning, |winner| Phase::Committing(round.clone(), winner))
    }

    /// The first edit of a generator of detours from this generator and position on.
    fn detour(&self, first: usize, position: usize) -> Option<Selection<S>> {
        let is_detour = |&it: &usize| self.generators[it].about().stage == Stage::Detour;
        (first..self.generators.len()).filter(is_detour).find_map(|generator| {
            let listing = self.current.listing(&self.generators, generator);
            let at = if generator == first { position } else { 0 };
            (at < listing.edits.count()).then(|| Selection::alone(listing, at..at + 1))
        })
    }

    fn give_up(&mut self, generator: usize) {
        let model = self.model();
        model.given_up.push(generator);
        model.tables[generator].close();
    }
}

impl<S: State> Strategy<S> for Wide<S> {
    fn current(&self) -> &Rc<Snapshot<S>> {
        &self.current
    }

    fn is_between_passes(&self) -> bool {
        matches!(self.phase, Phase::Planning) && self.faults.is_empty()
    }

    fn candidate(&self) -> Option<Candidate<S>> {
        match (self.faults.last(), &self.phase) {
            (Some(end), _) => Some(end.clone()),
            (None, &Phase::Detours(first, at)) => self.detour(first, at).map(Candidate::Edits),
            _ => self.round().first().map(|next| next.candidate.clone()),
        }
    }

    fn round(&self) -> &[Prepared<S>] {
        match &self.phase {
            _ if !self.faults.is_empty() => &[],
            Phase::Evaluating(round, verdicts) => &round.candidates[verdicts.len()..],
            Phase::Committing(round, winner) => std::slice::from_ref(&round.candidates[*winner]),
            Phase::Planning | Phase::Detours(..) => &[],
        }
    }

    fn commits(&self, _: &Snapshot<S>) -> bool {
        !matches!(self.phase, Phase::Evaluating(..))
    }

    fn is_repeating(&self) -> bool {
        matches!(self.phase, Phase::Committing(..))
    }

    fn after(&self, outcome: Outcome<S>) -> Rc<dyn Strategy<S>> {
        let mut next = Self {
            generators: self.generators.clone(),
            current: self.current.clone(),
            model: self.model.clone(),
            faults: self.faults.clone(),
            phase: Phase::Planning,
            ..*self
        };
        if let (Outcome::Ended, Some(candidate)) = (&outcome, self.candidate()) {
            next.give_up(candidate.generator());
        }
        let is_fault = next.faults.pop().is_some();
        next.phase = match (&self.phase, outcome) {
            (Phase::Evaluating(round, verdicts), _) if is_fault => {
                Phase::Evaluating(round.clone(), verdicts.clone())
            }
            (&Phase::Detours(first, at), _) if is_fault => Phase::Detours(first, at),
            (Phase::Planning, _) if is_fault => Phase::Planning,
            (Phase::Planning, _) => next.plan(),
            (Phase::Evaluating(round, verdicts), outcome) => {
                let verdicts = [&verdicts[..], &[matches!(outcome, Outcome::Present(_))]].concat();
                match verdicts.len() < round.candidates.len() {
                    true => Phase::Evaluating(round.clone(), verdicts),
                    false => next.conclude(round, &verdicts),
                }
            }
            (_, Outcome::Present(state)) => {
                next.current = state;
                Phase::Planning
            }
            (Phase::Committing(round, winner), _) => {
                next.model().failed.insert(round.candidates[*winner].successor.id);
                Phase::Planning
            }
            (&Phase::Detours(first, at), _) => match self.detour(first, at) {
                Some(last) => Phase::Detours(last.listing.generator, last.chunk.end),
                None => Phase::Detours(first, at),
            },
        };
        Rc::new(next)
    }
}
