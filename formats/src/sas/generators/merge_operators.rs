//! `merge-operators`: two operators give way to one that does both in sequence.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::removal::{Listed, listed_on};
use crate::naming::listed;
use crate::sas::merge::{Merged, Merger};
use crate::sas::operators::{OperatorHead, Operators};
use crate::sas::{Marks, Task};
use crate::{About, Edits, Generator, Key, Stage, counted};

/// Trying all pairs reads the task once for each operator. Up to this many conditions and effects
/// read, only the pairs that can be merged are listed. Beyond it all pairs are, without being
/// stored, and an impossible one has no successor.
const LISTING_BUDGET: usize = 1 << 15;

#[derive(PartialEq)]
pub(super) enum MergeOperators {
    /// The metric stays as it is, so without one a merge makes plans cheaper.
    Plain,
    /// For a task without a metric. It gets one, under which every plan keeps its cost.
    KeepingCosts,
}

impl Generator for MergeOperators {
    type State = Task;
    type Edit = Listed<[usize; 2]>;

    fn about(&self) -> About {
        let (name, description) = match self {
            Self::Plain => {
                ("merge-operators", "Replace two operators by one that does both in sequence")
            }
            Self::KeepingCosts => (
                "merge-operators:costs",
                "Merge two operators, and turn the metric on to count both",
            ),
        };
        About::new(name, Stage::Quadratic, description)
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        if *self == Self::KeepingCosts && task.metric {
            return Vec::new().into();
        }
        let count = task.operators.len();
        let Operators { prevails, effects, .. } = &*task.operators;
        let conditions = [prevails, &effects.conditions, &task.axioms.conditions];
        let conditions: usize = conditions.iter().map(|lists| lists.items.len()).sum();
        if count * (count + effects.len() + conditions) <= LISTING_BUDGET {
            return listed_on(task, possible_pairs(task));
        }
        let task = task.clone();
        Edits::from_fn(count * (count - 1), move |position| {
            let (first, other) = (position / (count - 1), position % (count - 1));
            (task.clone(), [first, other + usize::from(other >= first)])
        })
    }

    /// Each merged operator takes the place of its first part.
    fn apply(&self, task: &Task, pairs: &[Self::Edit]) -> Option<Task> {
        if *self == Self::KeepingCosts {
            return Self::Plain.apply(&with_metric(task), pairs);
        }
        let merger = Merger::new(task);
        let (mut merges, mut taken) = (BTreeMap::new(), Marks::default());
        for &(_, [first, second]) in pairs {
            if !taken.contains(first)
                && !taken.contains(second)
                && let Some(merged) = merger.second(second).after(&task.operator(first))
            {
                merges.insert(first, (second, merged));
                taken.insert(first);
                taken.insert(second);
            }
        }
        (!merges.is_empty()).then(|| with_merges(task, &merges, &taken))
    }

    fn key(&self, task: &Task, (_, pair): &Self::Edit) -> Key {
        Key::of(pair.map(|index| task.operator(index).name))
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let left = after.operators.len();
        let pairs = counted(before.operators.len().saturating_sub(left), "pair");
        let names = listed(edits, |(task, pair)| {
            pair.map(|index| task.operator(index).name.trim_ascii()).join(b" then ".as_slice())
        });
        format!("Merged {pairs} of operators: {names}. That leaves {}.", counted(left, "operator"))
    }
}

/// Without a metric every operator costs 1, whatever its file says.
fn with_metric(task: &Task) -> Task {
    let mut task = Task { metric: true, ..task.successor() };
    Arc::make_mut(&mut task.operators).heads.iter_mut().for_each(|head| head.cost = 1);
    task
}

/// The pairs in which the first enables the second come first: plans are likeliest to hold them.
fn possible_pairs(task: &Task) -> Edits<[usize; 2]> {
    let merger = Merger::new(task);
    let mut pairs = Vec::new();
    for second in 0..task.operators.len() {
        let follower = merger.second(second);
        for (first, operator) in task.operators().enumerate().filter(|&(at, _)| at != second) {
            pairs.extend(follower.after(&operator).map(|merged| (!merged.is_chain, first, second)));
        }
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(_, first, second)| [first, second]).collect()
}

fn with_merges(task: &Task, merges: &BTreeMap<usize, (usize, Merged)>, taken: &Marks) -> Task {
    let mut successor = task.successor();
    let (mut operators, mut names) = (Operators::default(), BTreeMap::new());
    for (index, operator) in task.operators().enumerate() {
        if !taken.contains(index) {
            operators.prevails.items.extend_from_slice(operator.prevail);
            for effect in operator.effects() {
                operators.effects.push(effect.conditions.iter().copied(), effect.change);
            }
            operators.close(task.operators.heads[index]);
        } else if let Some((second, merged)) = merges.get(&index) {
            let name = [operator.name.trim_ascii_end(), b" then ", task.operator(*second).name];
            let name = successor.names.add(names.entry([index, *second]).or_insert(name.concat()));
            merged.add_to(&mut operators);
            operators.close(OperatorHead { name, cost: merged.cost });
        }
    }

    // Two steps in a row that are the parts of a merged operator become one.
    let mut merged_steps = BTreeMap::new();
    for pair in task.steps().windows(2) {
        let parts = pair[0].operator.zip(pair[1].operator);
        if let Some(name) = parts.and_then(|parts| names.get(&<[usize; 2]>::from(parts))) {
            merged_steps.extend([(pair[0].line, Some(name)), (pair[1].line, None)]);
        }
    }
    let successor = Task { operators: Arc::new(operators), ..successor };
    let successor = successor.with_plan_lines(|at, line| match merged_steps.get(&at) {
        Some(name) => name.map(|name| line.renamed(name)),
        None => Some(line.clone()),
    });
    successor.without_lost_steps(task)
}
