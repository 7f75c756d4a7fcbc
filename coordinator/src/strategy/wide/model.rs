//! What the wide search knows between rounds, and how it learns from a round's verdicts.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashSet;
use panga_formats::{Stage, State};

use super::proposal::{Cut, Proposal};
use super::table::{Status, Table};
use crate::candidate::Candidate;
use crate::chain::{Pick, Step};
use crate::snapshot::{ContentId, Snapshot};
use crate::strategy::deferral::Deferral;
use crate::strategy::{Generators, cleanups};

/// The risk that is left to a cut that has succeeded, since the state will have changed.
const SUCCESS_RISK: f64 = 0.15;
/// The same for a cut that is committed, where the new state offers it again.
const COMMITTED_RISK: f64 = 0.001;
/// The risk that a further cut or the clean-ups spoil what is harmless alone.
const INTERACTION_RISK: f64 = 0.03;
/// An edit of a clean-up with more risk than this is left out of it.
const CLEANUP_RISK: f64 = 0.7;
/// On a state of up to this many bytes, edits that change its looks go with the clean-ups.
const POLISHED_BYTES: usize = 16 << 10;
/// A generator that cuts blindly waits while it has more edits than this.
const MOST_BLIND_EDITS: usize = 50_000;

pub struct Model<S> {
    pub generators: Generators<S>,
    pub state: Rc<Snapshot<S>>,
    /// The most candidates in a round.
    pub width: usize,
    /// One for each generator.
    pub tables: Vec<Table<S>>,
    /// Cuts that have succeeded and have not been committed.
    pub successes: Vec<Cut>,
    pub failed: HashSet<ContentId>,
    pub deferral: Deferral,
    /// Lazy generators that have had a fault.
    pub given_up: Vec<usize>,
    has_fallen_back: bool,
}

impl<S: State> Model<S> {
    pub fn new(generators: Generators<S>, state: Rc<Snapshot<S>>, width: usize) -> Self {
        let (tables, successes, failed, given_up, has_fallen_back) = Default::default();
        let deferral = Deferral::new(&state);
        let mut model = Self {
            generators,
            state,
            width,
            tables,
            successes,
            failed,
            deferral,
            given_up,
            has_fallen_back,
        };
        model.tables = model.fresh_tables();
        model
    }

    fn fresh_tables(&self) -> Vec<Table<S>> {
        self.state.list_all(&self.generators);
        let table = |generator: usize| {
            let mut table = Table::new(&self.generators, generator, &self.state, self.width);
            let edits = table.listing().map_or(0, |listing| listing.edits.count());
            let is_last_resort = self.generators[generator].about().is_fallback
                || table.stage == Stage::Blind && edits > MOST_BLIND_EDITS;
            table.waits = is_last_resort && !self.has_fallen_back;
            if self.given_up.contains(&generator) {
                table.close();
            }
            table.extend();
            table
        };
        (0..self.generators.len()).map(table).collect()
    }

    /// Turns to the generators that have waited, and says whether there were any.
    pub fn fall_back(&mut self) -> bool {
        let waiting = self.tables.iter_mut().filter(|table| table.waits);
        let count = waiting.map(|table| table.waits = false).count();
        self.has_fallen_back |= count > 0;
        count > 0
    }

    /// Carries what is known over to a state that has been committed.
    pub fn move_to(&mut self, state: Rc<Snapshot<S>>) {
        let shrunk = (1.0 - state.size() as f64 / self.state.size().max(1) as f64).max(0.0);
        self.deferral.committed(&state);
        self.state = state;
        let mut tables = self.fresh_tables();
        let pairs = tables.iter_mut().zip(&self.tables);
        let moved = Vec::from_iter(pairs.map(|(new, old)| new.inherit(old, shrunk)));
        self.tables = tables;
        let mut seen = HashSet::default();
        self.successes.retain_mut(|cut| {
            let edits = cut.edits.iter().filter_map(|&edit| moved[cut.generator][edit]);
            let mut edits = Vec::from_iter(edits);
            edits.sort_unstable();
            cut.gain *= edits.len() as f64 / cut.edits.len() as f64;
            cut.edits = edits.into();
            !cut.edits.is_empty() && seen.insert((cut.generator, cut.edits.clone()))
        });
    }

    /// The steps of a proposal that cleans up. Changes of looks are among them near the end, where
    /// each would otherwise take a round of its own.
    pub fn cleanups(&self) -> Vec<Step<S>> {
        let is_small = self.state.bytes as usize <= POLISHED_BYTES;
        let polishes = |it: &&Table<S>| it.stage == Stage::Polish && it.has_succeeded && is_small;
        let proper = cleanups::all(&self.generators, &self.state).map(|it| &self.tables[it]);
        let step = |table: &Table<S>| {
            let risky = table.keys.iter().zip(&*table.risks).filter(|it| *it.1 > CLEANUP_RISK);
            cleanups::step(&self.generators[table.generator], risky.map(|it| *it.0))
        };
        let all = proper.chain(self.tables.iter().filter(polishes));
        all.filter(|table| !table.waits).map(step).collect()
    }

    /// The first generator's edits are applied by position, and the others' by key.
    pub fn candidate(&self, proposal: &Proposal, cleanups: &[Step<S>]) -> Candidate<S> {
        let step = |index: usize, pick| Step { generator: self.generators[index].clone(), pick };
        let parts = proposal.parts();
        let by_key = parts[1..].iter().map(|(generator, edits)| {
            let keys = edits.iter().map(|&edit| self.tables[*generator].keys[edit]);
            step(*generator, Pick::Keys(Arc::new(keys.collect())))
        });
        let blind = proposal.blind_steps.iter().map(|&(index, at)| step(index, Pick::At(at)));
        let cleanups = cleanups.iter().filter(|_| proposal.cleans_up).cloned();
        self.tables[parts[0].0].candidate(&parts[0].1).then(by_key.chain(blind).chain(cleanups))
    }

    pub fn risk(&self, cut: &Cut) -> f64 {
        self.tables[cut.generator].risks.of(&cut.edits)
    }

    /// Notes the status of the edit, if `proposal` is one edit and nothing else.
    pub fn mark(&mut self, proposal: &Proposal, status: Status) {
        if let Some((generator, edit)) = proposal.only_edit() {
            self.tables[generator].statuses[edit] = status;
        }
    }

    /// Learns that `proposal` does not keep the behaviour. Of blind steps nothing is known, and
    /// they take all the blame.
    pub fn blame(&mut self, proposal: &Proposal) {
        if proposal.blind_steps.is_empty() {
            let parts = proposal.parts();
            let edits: f64 = parts.iter().map(|(it, edits)| self.tables[*it].risks.of(edits)).sum();
            let interactions = proposal.cuts.len() - 1 + usize::from(proposal.cleans_up);
            let total = edits + interactions as f64 * INTERACTION_RISK;
            parts.iter().for_each(|(it, edits)| self.tables[*it].risks.blame(edits, total));
        }
    }

    /// Learns the verdicts of a round, in which `winner` is about to be committed.
    pub fn learn(&mut self, verdicts: &[(&Proposal, bool)], winner: Option<&Proposal>) {
        let mut by_generator = vec![Vec::new(); self.tables.len()];
        for &(proposal, is_present) in verdicts {
            if let Some(cut) = proposal.only_cut() {
                by_generator[cut.generator].push((self.risk(cut), is_present));
            }
        }
        self.tables.iter_mut().zip(by_generator).for_each(|(table, it)| table.risks.calibrate(&it));

        let identity = |cut: &Cut| (cut.generator, cut.edits.clone());
        let mut known = HashSet::from_iter(self.successes.iter().map(identity));
        for cut in verdicts.iter().filter(|it| it.1).flat_map(|(proposal, _)| &proposal.cuts) {
            let table = &mut self.tables[cut.generator];
            table.has_succeeded = true;
            table.risks.lower(&cut.edits, SUCCESS_RISK);
            if table.listing().is_some() && known.insert(identity(cut)) {
                self.successes.push(cut.clone());
            }
        }
        for (generator, edits) in winner.into_iter().flat_map(Proposal::parts) {
            self.tables[generator].risks.lower(&edits, COMMITTED_RISK);
            self.tables[generator].committed = edits;
        }
        // What a small set shows explains the failure of the larger ones around it.
        let mut failures = Vec::from_iter(verdicts.iter().filter(|it| !it.1).map(|it| it.0));
        failures.sort_by_key(|it| it.cuts.iter().map(|cut| cut.edits.len()).sum::<usize>());
        for proposal in failures {
            self.blame(proposal);
            self.mark(proposal, Status::Failed);
        }
    }
}

impl<S> Clone for Model<S> {
    fn clone(&self) -> Self {
        Self {
            generators: self.generators.clone(),
            state: self.state.clone(),
            tables: self.tables.clone(),
            successes: self.successes.clone(),
            failed: self.failed.clone(),
            given_up: self.given_up.clone(),
            ..*self
        }
    }
}
