//! Builds a task without some of its elements, and without whatever cannot stand once they go.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::lists::{Lists, Marks};
use super::operators::{Change, Effects, Operators};
use super::task::{Fact, Task, Variables};

/// The elements that [`Task::without`] removes. Each is given by its position among all of its
/// kind in the task, in the order of the file.
#[derive(Clone, Debug, Default)]
pub struct Cuts {
    /// Variables, which are projected away: conditions and effects on them go.
    pub variables: Marks,
    /// Values, which become impossible: what needs or sets one goes.
    pub values: Marks,
    /// Mutex groups.
    pub mutex_groups: Marks,
    /// Facts of the goal.
    pub goals: Marks,
    /// Operators.
    pub operators: Marks,
    /// Prevail conditions of operators.
    pub prevail_conditions: Marks,
    /// Effects of operators, each with its precondition.
    pub effects: Marks,
    /// Conditions of operators' effects.
    pub effect_conditions: Marks,
    /// Axioms.
    pub axioms: Marks,
    /// Conditions of axioms.
    pub axiom_conditions: Marks,
}

impl Cuts {
    /// Whether nothing is to go.
    pub fn is_empty(&self) -> bool {
        let Self { variables, values, mutex_groups, goals, axioms, axiom_conditions, .. } = self;
        let others = [variables, values, mutex_groups, goals, axioms, axiom_conditions];
        others.into_iter().chain(self.within_operators()).all(Marks::is_empty)
    }

    fn within_operators(&self) -> [&Marks; 4] {
        [&self.operators, &self.prevail_conditions, &self.effects, &self.effect_conditions]
    }
}

impl Task {
    /// The task without `cuts`, renumbered. An operator goes with its last effect, and a mutex
    /// group with its last fact but one. The steps of an operator that goes leave the plan.
    ///
    /// Returns `None` if the last variable or goal would go, or if a variable that stays would
    /// lose its initial value, its goal value or, being derived, any value.
    pub fn without(&self, cuts: &Cuts) -> Option<Self> {
        let rebuild = Rebuild::new(self, cuts);
        let touches = |marks: &[&Marks]| {
            rebuild.renumbered.is_some() || marks.iter().any(|marks| !marks.is_empty())
        };
        let mut task = self.successor();
        if rebuild.renumbered.is_some() {
            task.variables = Arc::new(rebuild.variables()?);
            let initial = rebuild.required(self.initial_facts())?;
            task.initial_state = initial.iter().map(|fact| fact.value).collect();
        }
        task.goal = rebuild.required(cuts.goals.others(self.goal.len()).map(|at| self.goal[at]))?;
        let lost_goal = task.goal.is_empty() && !self.goal.is_empty();
        let lost_variables = task.initial_state.is_empty() && !self.initial_state.is_empty();
        if lost_goal || lost_variables {
            return None;
        }
        if touches(&[&cuts.mutex_groups]) {
            task.mutexes = Arc::new(rebuild.mutexes());
        }
        if touches(&cuts.within_operators()) {
            task.operators = Arc::new(rebuild.operators());
        }
        if touches(&[&cuts.axioms, &cuts.axiom_conditions]) {
            task.axioms = Arc::new(rebuild.axioms());
        }
        Some(task.without_lost_steps(self))
    }
}

struct Rebuild<'a> {
    task: &'a Task,
    cuts: &'a Cuts,
    /// What becomes of each fact, by its id, if any variable or value goes.
    renumbered: Option<Vec<Option<Fact>>>,
}

impl<'a> Rebuild<'a> {
    fn new(task: &'a Task, cuts: &'a Cuts) -> Self {
        let renumber = || {
            let mut facts = vec![None; task.variables.fact_count()];
            for (variable, old) in (0..).zip(cuts.variables.others(task.variables.len())) {
                let kept = task.variables.ids(old as u32).filter(|&id| !cuts.values.contains(id));
                (0..).zip(kept).for_each(|(value, id)| facts[id] = Some(Fact { variable, value }));
            }
            facts
        };
        let keeps_numbers = cuts.variables.is_empty() && cuts.values.is_empty();
        Self { task, cuts, renumbered: (!keeps_numbers).then(renumber) }
    }

    #[inline]
    fn fact(&self, fact: Fact) -> Option<Fact> {
        self.renumbered.as_ref().map_or(Some(fact), |facts| facts[self.task.variables.id(fact)])
    }

    #[inline]
    fn is_impossible(&self, fact: Fact) -> bool {
        !self.cuts.values.is_empty() && self.cuts.values.contains(self.task.variables.id(fact))
    }

    /// Renumbers facts that may go with their variable, but not on their own.
    fn required(&self, facts: impl Iterator<Item = Fact>) -> Option<Vec<Fact>> {
        let facts = facts.filter(|fact| !self.cuts.variables.contains(fact.variable as usize));
        facts.map(|fact| self.fact(fact)).collect()
    }

    /// What is left of one list of conditions.
    fn conditions(
        &self,
        lists: &Lists<Fact>,
        index: usize,
        cut: &Marks,
    ) -> impl Iterator<Item = Fact> {
        let kept = lists.positioned(index).filter(|&(position, _)| !cut.contains(position));
        kept.filter_map(|(_, &fact)| self.fact(fact))
    }

    /// Adds what is left of an effect to `kept`. Returns false if it can no longer take place.
    #[inline]
    fn effect(&self, all: &Effects, position: usize, cut: &Marks, kept: &mut Effects) -> bool {
        let change = all.changes[position];
        let impossible = |&fact: &Fact| self.is_impossible(fact);
        if impossible(&change.after) || all.conditions[position].iter().any(impossible) {
            return false;
        }
        if let Some(after) = self.fact(change.after) {
            let before = change.before().and_then(|fact| self.fact(fact)).map(|fact| fact.value);
            kept.push(self.conditions(&all.conditions, position, cut), Change::new(before, after));
        }
        true
    }

    fn variables(&self) -> Option<Variables> {
        let (all, cut) = (&self.task.variables, &self.cuts.values);
        let mut kept = Variables::default();
        for index in self.cuts.variables.others(all.len()) {
            if all.is_derived(index as u32) && all.ids(index as u32).any(|id| cut.contains(id)) {
                return None;
            }
            kept.heads.push(all.heads[index]);
            let values = all.values.positioned(index).filter(|&(id, _)| !cut.contains(id));
            kept.values.push(values.map(|(_, &name)| name));
        }
        Some(kept)
    }

    fn mutexes(&self) -> Lists<Fact> {
        let all = &self.task.mutexes;
        let mut kept = Lists::default();
        for group in self.cuts.mutex_groups.others(all.len()).map(|index| &all[index]) {
            let facts = || group.iter().filter_map(|&fact| self.fact(fact));
            if facts().take(2).count() == group.len().min(2) {
                kept.push(facts());
            }
        }
        kept
    }

    fn axioms(&self) -> Effects {
        let mut kept = Effects::default();
        for index in self.cuts.axioms.others(self.task.axioms.len()) {
            self.effect(&self.task.axioms, index, &self.cuts.axiom_conditions, &mut kept);
        }
        kept
    }

    fn operators(&self) -> Operators {
        let mut kept = Operators::default();
        for index in self.cuts.operators.others(self.task.operators.len()) {
            if self.cuts.values.is_empty() || self.is_possible(index) {
                self.operator(index, &mut kept);
            }
        }
        kept
    }

    /// Whether an operator neither needs an impossible value nor is sure to set one.
    fn is_possible(&self, index: usize) -> bool {
        let operator = self.task.operator(index);
        let certain = operator.effects().filter(|effect| effect.conditions.is_empty());
        let mut facts = operator.preconditions().chain(certain.map(|effect| effect.change.after));
        !facts.any(|fact| self.is_impossible(fact))
    }

    fn operator(&self, index: usize, kept: &mut Operators) {
        let (all, cuts) = (&self.task.operators, self.cuts);
        let (effects, first_kept) = (all.effect_bounds.range(index), kept.effects.len());
        // An effect that cannot take place leaves its precondition behind.
        let mut left_behind = Vec::new();
        for position in effects.clone().filter(|&position| !cuts.effects.contains(position)) {
            if !self.effect(&all.effects, position, &cuts.effect_conditions, &mut kept.effects) {
                left_behind
                    .extend(all.effects.changes[position].before().and_then(|f| self.fact(f)));
            }
        }
        let changes = &kept.effects.changes[first_kept..];
        if changes.is_empty() && !effects.is_empty() {
            return;
        }
        let prevail = self.conditions(&all.prevails, index, &cuts.prevail_conditions);
        if left_behind.is_empty() {
            kept.prevails.items.extend(prevail);
        } else {
            let stated = BTreeSet::from_iter(changes.iter().filter_map(|change| change.before()));
            let prevail = BTreeSet::from_iter(prevail.chain(left_behind));
            kept.prevails.items.extend(prevail.difference(&stated));
        }
        kept.close(all.heads[index]);
    }
}
