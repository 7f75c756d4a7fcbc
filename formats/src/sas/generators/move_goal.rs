//! `move-goal`: a task needs a goal, so no other edit removes the variable of its last one. This
//! one does, and aims at another variable instead.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::naming::listed;
use crate::sas::{Cuts, Fact, Task};
use crate::{About, Edits, Generator, Key, Stage};

/// A behaviour that does not need the goal's variable rarely depends on which goal takes its place.
const MOST_TRIES: usize = 2;

pub(super) struct MoveGoal;

impl Generator for MoveGoal {
    type State = Task;
    type Edit = Fact;

    fn about(&self) -> About {
        let description = "Remove the variable of the only goal, and aim at an operator's effect";
        About::new("move-goal", Stage::Quadratic, description)
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Fact> {
        let [goal] = task.goal[..] else { return Edits::from_iter([]) };
        let effects = task.operators.effects.changes.iter().map(|change| change.after);
        let mut seen = BTreeSet::from([goal.variable]);
        effects.filter(|fact| seen.insert(fact.variable)).take(MOST_TRIES).collect()
    }

    /// A task has only one last goal, so only the first edit counts.
    fn apply(&self, task: &Task, edits: &[Fact]) -> Option<Task> {
        let ([old], &new) = (&task.goal[..], edits.first()?) else { return None };
        let variables = [old.variable as usize].into_iter().collect();
        Task { goal: vec![new], ..task.successor() }.without(&Cuts { variables, ..Cuts::default() })
    }

    fn key(&self, task: &Task, &fact: &Fact) -> Key {
        Key::of(task.fact_names(fact))
    }

    fn message(&self, _: &[Fact], _: &Task, after: &Task) -> String {
        let goal = listed(&after.goal, |&fact| after.value_name(fact));
        format!("Removed the goal's variable. The goal is now {goal}.")
    }
}
