//! `merge-variables`: two variables become one, with a value for each pair of their values that can
//! be reached. The task keeps its plans. This is smaller where one variable only hands over to the
//! other, as the steps of a chain do.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::removal::{Listed, listed_on};
use crate::naming::listed;
use crate::sas::lists::Lists;
use crate::sas::operators::Operators;
use crate::sas::task::Variables;
use crate::sas::{Change, Cuts, Fact, Operator, Task};
use crate::{About, Edits, Generator, Key, Stage, State};

/// In a larger task, hardly two variables can be merged without copying operators.
const MOST_OPERATORS: usize = 32;

pub(super) struct MergeVariables;

/// The variable that stays, and the one that goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair([u32; 2]);

/// A value of each variable of a pair.
type Values = [u32; 2];

impl Generator for MergeVariables {
    type State = Task;
    type Edit = Listed<Pair>;

    fn about(&self) -> About {
        let description =
            "Replace two variables by one for the pairs of values that can be reached";
        About::new("merge-variables", Stage::Quadratic, description)
    }

    /// Each pair has a variable that an operator sets, and one that the same operator needs.
    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        let mut pairs = BTreeSet::new();
        for operator in task.operators().filter(|_| task.operators.len() <= MOST_OPERATORS) {
            for set in operator.effects().map(|effect| effect.change.after.variable) {
                let needed = operator.preconditions().map(|fact| fact.variable);
                let others = needed.filter(|&other| other != set);
                pairs.extend(others.map(|other| Pair([other.min(set), other.max(set)])));
            }
        }
        listed_on(task, pairs.into_iter().collect())
    }

    /// A merge renumbers the variables, so only the first that is possible is made.
    fn apply(&self, task: &Task, pairs: &[Self::Edit]) -> Option<Task> {
        pairs.iter().find_map(|(_, pair)| pair.merge(task))
    }

    fn key(&self, task: &Task, (_, pair): &Self::Edit) -> Key {
        Key::of(pair.names(task))
    }

    fn message(&self, edits: &[Self::Edit], _: &Task, after: &Task) -> String {
        let names = listed(edits, |(task, pair)| pair.names(task).join(b" and ".as_slice()));
        format!("Merged two variables: {names}. That leaves {}.", after.variables.len())
    }
}

impl Pair {
    fn names(self, task: &Task) -> [&[u8]; 2] {
        self.0.map(|variable| task.variable(variable as usize).name)
    }

    fn side(self, fact: Fact) -> Option<usize> {
        self.0.iter().position(|&variable| variable == fact.variable)
    }

    fn has(self, fact: Fact) -> bool {
        self.side(fact).is_some()
    }

    fn admits(self, values: Values, mut facts: impl Iterator<Item = Fact>) -> bool {
        facts.all(|fact| self.side(fact).is_none_or(|side| values[side] == fact.value))
    }

    fn after(self, operator: &Operator, mut values: Values) -> Values {
        for fact in operator.effects().map(|effect| effect.change.after) {
            if let Some(side) = self.side(fact) {
                values[side] = fact.value;
            }
        }
        values
    }

    /// The pairs of values that can be reached if no other variable stands in the way. Each comes
    /// with a fact that it is named after.
    fn reachable(self, task: &Task) -> Vec<(Values, Fact)> {
        let fact =
            |values: Values, side: usize| Fact { variable: self.0[side], value: values[side] };
        let initial = self.0.map(|variable| task.initial_state[variable as usize]);
        let (mut found, mut next) = (vec![(initial, fact(initial, 0))], 0);
        while let Some(&(from, _)) = found.get(next) {
            for operator in task.operators().filter(|it| self.admits(from, it.preconditions())) {
                let to = self.after(&operator, from);
                if found.iter().all(|(other, _)| *other != to) {
                    found.push((to, fact(to, usize::from(to[0] == from[0]))));
                }
            }
            next += 1;
        }
        found
    }

    /// Whether axioms and conditional effects leave both variables alone.
    fn is_plain(self, task: &Task) -> bool {
        let conditional = task.operators.effects.iter().filter(|it| !it.conditions.is_empty());
        let mut facts = conditional
            .chain(task.axioms())
            .flat_map(|effect| effect.conditions.iter().copied().chain([effect.change.after]));
        !self.0.iter().any(|&variable| task.variables.is_derived(variable))
            && !facts.any(|fact| self.has(fact))
    }

    /// Gives `None` where an operator or the goal would have to be copied for several values.
    fn merge(self, task: &Task) -> Option<Task> {
        let states = self.is_plain(task).then(|| self.reachable(task))?;
        let [kept, gone] = self.0;
        let only = |is_wanted: &dyn Fn(Values) -> bool| {
            let mut wanted = (0..).zip(&states).filter(|(_, (values, _))| is_wanted(*values));
            let (value, _) = wanted.next()?;
            wanted.next().is_none().then_some(Fact { variable: kept, value })
        };

        let mut operators = Operators::default();
        for (operator, &head) in task.operators().zip(&task.operators.heads) {
            let mut prevail = operator.prevail.to_vec();
            prevail.retain(|&fact| !self.has(fact));
            for effect in operator.effects().filter(|effect| !self.has(effect.change.after)) {
                operators.effects.push(effect.conditions.iter().copied(), effect.change);
            }
            let sets = operator.effects().any(|effect| self.has(effect.change.after));
            if sets || prevail.len() < operator.prevail.len() {
                let before = only(&|values| self.admits(values, operator.preconditions()))?;
                let reached = self.after(&operator, states[before.value as usize].0);
                let after = only(&|values| values == reached)?;
                if sets {
                    operators.effects.push([], Change::new(Some(before.value), after));
                } else {
                    prevail.push(before);
                }
            }
            prevail.sort();
            operators.prevails.items.extend(prevail);
            operators.close(head);
        }

        let mut merged = task.successor();
        merged.goal.retain(|&fact| !self.has(fact));
        if merged.goal.len() < task.goal.len() {
            merged.goal.push(only(&|values| self.admits(values, task.goal.iter().copied()))?);
            merged.goal.sort();
        }
        merged.initial_state[kept as usize] = 0;
        merged.operators = Arc::new(operators);
        merged.mutexes = Arc::default();
        let (old, mut values) = (&task.variables, Lists::default());
        for (variable, names) in (0..).zip(old.values.iter()) {
            match variable == kept {
                true => values.push(states.iter().map(|&(_, it)| old.values.items[old.id(it)])),
                false => values.push(names.iter().copied()),
            }
        }
        merged.variables = Arc::new(Variables { heads: old.heads.clone(), values });
        let variables = [gone as usize].into_iter().collect();
        let merged = merged.without(&Cuts { variables, ..Cuts::default() })?;
        (merged.measure() < task.measure()).then_some(merged)
    }
}
