//! How large a task is: its lines, and then the counts that edits lower without saving a line.

use super::Task;
use super::names::Named;
use crate::Measure;

/// The version and the metric, the keywords of the state and the goal, and five counts.
const FRAME_LINES: usize = 15;

pub(super) fn of(task: &Task) -> Measure {
    let costly = task.operators.heads.iter().filter(|head| head.cost != 1);
    let tie_breakers = [
        task.operators.effects.conditions.items.len(),
        unspecified_preconditions(task),
        costly.count() + usize::from(task.metric),
        Named::telling(task).count(),
    ];
    let plan = task.plan_lines().iter().filter(|line| !line.is_blank()).count();
    Measure::new((lines(task) + plan) as u64, tie_breakers.map(|count| count as u64))
}

/// The lines of the written task that are not blank.
pub(super) fn lines(task: &Task) -> usize {
    let Task { variables, mutexes, goal, operators, axioms, .. } = task;
    FRAME_LINES
        + (6 * variables.len() + variables.fact_count())
        + (3 * mutexes.len() + mutexes.items.len())
        + goal.len()
        + (6 * operators.len() + operators.prevails.items.len() + operators.effects.len())
        + (4 * axioms.len() + axioms.conditions.items.len())
}

pub(super) fn unspecified_preconditions(task: &Task) -> usize {
    task.operators.effects.changes.iter().filter(|change| change.before().is_none()).count()
}
