//! The generators for a task with a plan: `remove-unplanned`, `cut-plan`, `apply-steps` and
//! `remove-steps`. An edit of the last three is a line of the plan.

use std::sync::Arc;

use crate::naming::{listed, named_removal};
use crate::sas::plan::Line;
use crate::sas::simulation::Simulation;
use crate::sas::{Cuts, Fact, Marks, Task};
use crate::{About, Edits, Generator, Key, Stage, counted};

pub(super) struct RemoveUnplanned;

impl Generator for RemoveUnplanned {
    type State = Task;
    type Edit = (Arc<Task>, Arc<[usize]>);

    fn about(&self) -> About {
        About::new(
            "remove-unplanned",
            Stage::Shortcut,
            "Keep only the operators that the plan uses",
        )
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        let planned: Marks = task.steps().iter().filter_map(|step| step.operator).collect();
        let others =
            task.plan.as_ref().map(|_| Arc::from_iter(planned.others(task.operators.len())));
        others
            .filter(|it| !it.is_empty())
            .map(|others| (task.clone(), others))
            .into_iter()
            .collect()
    }

    fn apply(&self, task: &Task, edits: &[Self::Edit]) -> Option<Task> {
        let operators = edits.first()?.1.iter().copied().collect();
        task.without(&Cuts { operators, ..Cuts::default() })
    }

    fn key(&self, _: &Task, (_, operators): &Self::Edit) -> Key {
        Key::of(operators.len())
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let names = edits.first().map(|(task, gone)| listed(gone, |&at| task.operator(at).name));
        named_removal(
            "operator",
            &names.unwrap_or_default(),
            before.operators.len(),
            after.operators.len(),
        )
    }
}

pub(super) enum ShortenPlan {
    /// The edits are listed from the end, and the earliest says where the plan is cut.
    Tail,
    /// The latest edit says how far the plan is applied.
    Head,
    /// Any lines, comments too.
    Lines,
}

impl Generator for ShortenPlan {
    type State = Task;
    type Edit = (usize, Line);

    fn about(&self) -> About {
        let (name, description) = match self {
            Self::Tail => (
                "cut-plan",
                "Cut off the end of the plan, with the goals that only that end reaches",
            ),
            Self::Head => (
                "apply-steps",
                "Apply the first steps of the plan to the initial state, and remove them",
            ),
            Self::Lines => ("remove-steps", "Remove steps and other lines of the plan"),
        };
        About::new(name, Stage::Coarse, description)
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        let lines = task.plan_lines().iter().cloned().enumerate();
        match self {
            Self::Tail => lines.filter(|(_, line)| line.is_step()).rev().collect(),
            Self::Head => {
                let steps = task.steps().into_iter().filter(|step| step.applies);
                steps.map(|step| (step.line, task.plan_lines()[step.line].clone())).collect()
            }
            Self::Lines => lines.filter(|(_, line)| !line.is_blank()).collect(),
        }
    }

    fn apply(&self, task: &Task, edits: &[Self::Edit]) -> Option<Task> {
        let (last, chosen): (_, Marks) =
            (edits.last()?.0, edits.iter().map(|edit| edit.0).collect());
        let successor = match self {
            Self::Tail => match goal_before(task, last) {
                Some(goal) if goal != task.goal => Task { goal, ..task.successor() },
                _ => task.clone(),
            },
            Self::Head => {
                let initial_state = walked(task, last + 1)?.into_initial_state();
                Task { initial_state, ..task.successor() }
            }
            Self::Lines => task.clone(),
        };
        let goes = |at, line: &Line| match self {
            Self::Tail => line.is_step() && at >= last,
            Self::Head => line.is_step() && at <= last,
            Self::Lines => chosen.contains(at),
        };
        Some(successor.with_plan_lines(|at, line| (!goes(at, line)).then(|| line.clone())))
    }

    fn key(&self, _: &Task, (_, line): &Self::Edit) -> Key {
        Key::of(&line.text)
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let named = |edits: &[Self::Edit]| listed(edits, |(_, line)| line.text.clone());
        let last = named(&edits[edits.len().saturating_sub(1)..]);
        let [before, after] = [before, after].map(Task::step_count);
        match self {
            Self::Tail => named_removal("step", &format!("the end, from {last}"), before, after),
            Self::Head => {
                let steps = counted(before.saturating_sub(after), "step");
                format!("Applied {steps} to the initial state, up to {last}, leaving {after}.")
            }
            Self::Lines => {
                format!(
                    "Removed {} from the plan, leaving {}.",
                    named(edits),
                    counted(after, "step")
                )
            }
        }
    }
}

/// The state after the steps before line `end`, if they all apply.
fn walked(task: &Task, end: usize) -> Option<Simulation<'_>> {
    let mut walk = Simulation::new(task);
    for step in task.steps().iter().take_while(|step| step.line < end) {
        walk.apply(&task.operator(step.operator.filter(|_| step.applies)?));
    }
    Some(walk)
}

/// The goal without the facts that the plan reaches only from line `end` on. A task needs a goal,
/// so if none is left, the first variable keeps the value that it has by then.
fn goal_before(task: &Task, end: usize) -> Option<Vec<Fact>> {
    let (mut head, mut whole) = (walked(task, end)?, walked(task, usize::MAX)?);
    let mut goal = task.goal.clone();
    goal.retain(|&fact| head.holds(fact) || !whole.holds(fact));
    if goal.is_empty() {
        goal.extend(
            task.variables.facts_of(task.goal.first()?.variable).find(|&it| head.holds(it)),
        );
    }
    Some(goal)
}
