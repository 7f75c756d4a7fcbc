//! `merge-values`: two values of a variable become one, as if two places were the same. An effect
//! that led from one to the other becomes a prevail condition.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::removal::Listed;
use crate::naming::listed;
use crate::sas::operators::{Effects, Operators};
use crate::sas::{Change, Cuts, Effect, Fact, Task};
use crate::{About, Edits, Generator, Key, Stage, counted};

pub(super) struct MergeValues;

#[derive(Clone, Copy)]
pub(super) struct Merge {
    gone: Fact,
    /// A lower value of the same variable.
    kept: u32,
}

impl Generator for MergeValues {
    type State = Task;
    type Edit = Listed<Merge>;

    fn about(&self) -> About {
        About::new("merge-values", Stage::Quadratic, "Replace a value by another of its variable")
    }

    /// A variable keeps two values: with one, it might as well be removed.
    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        // Each entry is the position of a value's first edit, and the value.
        let (mut firsts, mut count) = (Vec::new(), 0);
        for fact in
            task.variables.facts().filter(|fact| task.variables.ids(fact.variable).len() > 2)
        {
            firsts.push((count, fact));
            count += fact.value as usize;
        }
        let task = task.clone();
        Edits::from_fn(count, move |position| {
            let (first, gone) = firsts[firsts.partition_point(|&(first, _)| first <= position) - 1];
            (task.clone(), Merge { gone, kept: (position - first) as u32 })
        })
    }

    fn apply(&self, task: &Task, merges: &[Self::Edit]) -> Option<Task> {
        let mut renamed = Renaming::default();
        for &(_, Merge { gone, kept }) in merges {
            let kept = renamed.fact(Fact { value: kept, ..gone });
            renamed.0.entry(gone).or_insert(kept);
        }
        let mut merged = task.successor();
        merged.initial_state = task.initial_facts().map(|fact| renamed.fact(fact).value).collect();
        merged.goal = task.goal.iter().map(|&fact| renamed.fact(fact)).collect();
        merged.operators = Arc::new(renamed.operators(task));
        let mut axioms = Effects::default();
        task.axioms().for_each(|axiom| renamed.add(axiom, &mut axioms));
        merged.axioms = Arc::new(axioms);
        let values = renamed.0.keys().map(|&fact| task.variables.id(fact)).collect();
        Some(merged.without(&Cuts { values, ..Cuts::default() })?.without_lost_steps(task))
    }

    fn key(&self, task: &Task, &(_, Merge { gone, kept }): &Self::Edit) -> Key {
        Key::of([gone, Fact { value: kept, ..gone }].map(|fact| task.fact_names(fact)))
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let left = after.variables.fact_count();
        let pairs = counted(before.variables.fact_count().saturating_sub(left), "pair");
        let names = listed(edits, |&(ref task, Merge { gone, kept })| {
            [gone, Fact { value: kept, ..gone }]
                .map(|fact| task.value_name(fact))
                .join(b" into ".as_slice())
        });
        format!("Merged {pairs} of values: {names}. That leaves {}.", counted(left, "value"))
    }
}

/// What each value that goes becomes.
#[derive(Default)]
struct Renaming(BTreeMap<Fact, Fact>);

impl Renaming {
    fn fact(&self, fact: Fact) -> Fact {
        self.0.get(&fact).copied().unwrap_or(fact)
    }

    fn change(&self, change: Change) -> Change {
        Change::new(change.before().map(|fact| self.fact(fact).value), self.fact(change.after))
    }

    fn add(&self, effect: Effect, effects: &mut Effects) {
        effects.push(
            effect.conditions.iter().map(|&fact| self.fact(fact)),
            self.change(effect.change),
        );
    }

    fn operators(&self, task: &Task) -> Operators {
        let mut operators = Operators::default();
        for (operator, &head) in task.operators().zip(&task.operators.heads) {
            let changes = || operator.effects().map(|effect| self.change(effect.change));
            let moves = changes().filter(|change| change.before() != Some(change.after));
            let moving = BTreeSet::from_iter(moves.map(|change| change.after.variable));
            if moving.is_empty() {
                continue;
            }
            let idle = changes()
                .map(|change| change.after)
                .filter(|fact| !moving.contains(&fact.variable));
            let prevail = operator.prevail.iter().map(|&fact| self.fact(fact));
            operators.prevails.items.extend(BTreeSet::from_iter(prevail.chain(idle)));
            for effect in
                operator.effects().filter(|effect| moving.contains(&effect.change.after.variable))
            {
                self.add(effect, &mut operators.effects);
            }
            operators.close(head);
        }
        operators
    }
}
