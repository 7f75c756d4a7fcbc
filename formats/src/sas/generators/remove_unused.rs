//! `remove-unused`: one edit for all variables and values that no goal, operator or axiom names,
//! and for mutex groups that exclude nothing.

use std::sync::Arc;

use crate::naming::listed;
use crate::sas::{Cuts, Fact, Marks, Task, measure};
use crate::{About, Edits, Generator, Key, Stage, counted};

pub(super) struct RemoveUnused;

impl Generator for RemoveUnused {
    type State = Task;
    type Edit = Arc<Cuts>;

    fn about(&self) -> About {
        About::new("remove-unused", Stage::Shortcut, "Remove everything that nothing refers to")
            .cleanup()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Arc<Cuts>> {
        if_any(unused(task))
    }

    fn apply(&self, task: &Task, edits: &[Arc<Cuts>]) -> Option<Task> {
        task.without(edits.first()?)
    }

    fn key(&self, task: &Task, _: &Arc<Cuts>) -> Key {
        sweep_key(task)
    }

    fn message(&self, _: &[Arc<Cuts>], before: &Task, after: &Task) -> String {
        sweep_message("unused", before, after)
    }
}

pub(super) fn unused(task: &Task) -> Cuts {
    let Task { variables, operators, axioms, .. } = task;
    let mut named = Marks::default();
    let mut name = |fact: Fact| _ = named.insert(variables.id(fact));
    task.goal.iter().chain(&operators.prevails.items).copied().for_each(&mut name);
    for effects in [&operators.effects, axioms] {
        effects.conditions.items.iter().copied().for_each(&mut name);
        for change in &effects.changes {
            name(change.after);
            change.before().map(&mut name);
        }
    }
    let mut cuts = Cuts::default();
    for initial in task.initial_facts() {
        let ids = variables.ids(initial.variable);
        if !ids.clone().any(|id| named.contains(id)) {
            cuts.variables.insert(initial.variable as usize);
        } else if !variables.is_derived(initial.variable) {
            for id in ids.filter(|&id| !named.contains(id) && id != variables.id(initial)) {
                cuts.values.insert(id);
            }
        }
    }
    let groups = task.mutex_groups().enumerate();
    cuts.mutex_groups = groups.filter(|(_, group)| group.len() < 2).map(|(at, _)| at).collect();
    cuts
}

/// The one edit that makes `cuts`, or none if there is nothing to cut.
pub(super) fn if_any(cuts: Cuts) -> Edits<Arc<Cuts>> {
    (!cuts.is_empty()).then(|| Arc::new(cuts)).into_iter().collect()
}

/// A sweep cuts something else from each task, so a verdict on one says nothing of the next.
pub(super) fn sweep_key(task: &Task) -> Key {
    Key::of(measure::lines(task))
}

pub(super) fn sweep_message(adjective: &str, before: &Task, after: &Task) -> String {
    let lines = measure::lines(before).saturating_sub(measure::lines(after));
    let lines = counted(lines, &format!("{adjective} line"));
    let mut names =
        missing(before.variables().map(|it| it.name), after.variables().map(|it| it.name));
    names
        .extend(missing(before.operators().map(|it| it.name), after.operators().map(|it| it.name)));
    let names = if names.is_empty() {
        String::new()
    } else {
        format!(", with {}", listed(&names, |&it| it))
    };
    format!("Removed {lines}{names}.")
}

/// Those of `all` names that are not among the ones `left`, which have kept their order.
fn missing<'t>(
    all: impl Iterator<Item = &'t [u8]>,
    left: impl Iterator<Item = &'t [u8]>,
) -> Vec<&'t [u8]> {
    let mut left = left.peekable();
    all.filter(|name| left.next_if_eq(name).is_none()).collect()
}
