//! `regress-goal`: an operator that achieves part of the goal is removed, and its preconditions
//! take that part's place. This shortens a plan from its end, as advancing does from its start.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::removal::{Listed, listed_on};
use crate::naming::listed;
use crate::sas::{Cuts, Fact, Operator, Task};
use crate::{About, Edits, Generator, Key, Stage, counted};

pub(super) struct RegressGoal;

/// The value that each variable of a goal needs.
type Goal = BTreeMap<u32, u32>;

impl Generator for RegressGoal {
    type State = Task;
    type Edit = Listed<usize>;

    fn about(&self) -> About {
        let description = "Remove an operator that achieves a goal, and aim at its preconditions";
        About::new("regress-goal", Stage::Fine, description)
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        let goal = goal_of(task);
        let last = (0..task.operators.len()).filter(|&at| can_be_last(&task.operator(at), &goal));
        listed_on(task, last.collect())
    }

    /// An operator that no longer leads to the goal when its turn comes stays as it is.
    fn apply(&self, task: &Task, edits: &[Self::Edit]) -> Option<Task> {
        let (mut goal, mut cuts) = (goal_of(task), Cuts::default());
        for &(_, index) in edits {
            let operator = task.operator(index);
            if can_be_last(&operator, &goal) {
                operator
                    .effects()
                    .for_each(|effect| _ = goal.remove(&effect.change.after.variable));
                goal.extend(operator.preconditions().map(|fact| (fact.variable, fact.value)));
                cuts.operators.insert(index);
            }
        }
        let goal =
            Vec::from_iter(goal.into_iter().map(|(variable, value)| Fact { variable, value }));
        let task = task.without(&cuts).filter(|_| !cuts.is_empty() && !goal.is_empty())?;
        Some(Task { goal, ..task })
    }

    fn key(&self, task: &Task, &(_, index): &Self::Edit) -> Key {
        Key::of(task.operator(index).name)
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let left = after.operators.len();
        let steps = counted(before.operators.len().saturating_sub(left), "operator");
        let names = listed(edits, |(task, index)| task.operator(*index).name.to_vec());
        format!("Moved the goal back by {steps}: {names}. That leaves {left}.")
    }
}

fn goal_of(task: &Task) -> Goal {
    task.goal.iter().map(|fact| (fact.variable, fact.value)).collect()
}

/// Whether the operator is sure to achieve part of the goal, and at odds with none of it.
fn can_be_last(operator: &Operator, goal: &Goal) -> bool {
    let agrees = |fact: &Fact| goal.get(&fact.variable).is_none_or(|&value| value == fact.value);
    operator.effects().any(|effect| goal.contains_key(&effect.change.after.variable))
        && operator
            .effects()
            .all(|effect| effect.conditions.is_empty() && agrees(&effect.change.after))
        && operator.prevail.iter().all(agrees)
}
