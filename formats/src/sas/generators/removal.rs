//! What the generators that remove one kind of element have in common.

use std::sync::Arc;

use crate::naming::{listed, named_removal};
use crate::sas::{Cuts, Fact, Marks, Task};
use crate::{About, AnyGenerator, Edits, Generator, Key};

/// A kind of element. Each is known by its position among all of its kind.
pub(super) trait Removal: Send + Sync + 'static {
    /// What messages call one.
    const NOUN: &'static str;

    fn about() -> About;

    fn count(task: &Task) -> usize;

    /// The positions of those that may go.
    fn removable(task: &Task) -> Edits<usize> {
        Edits::from_fn(Self::count(task), |position| position)
    }

    fn cuts(positions: Marks) -> Cuts;

    fn key(task: &Task, position: usize) -> Key;

    /// What messages call the one at `position`.
    fn name(task: &Task, position: usize) -> Vec<u8>;
}

pub(super) fn removing(kind: impl Removal) -> AnyGenerator<Task> {
    AnyGenerator::new(Removing(kind))
}

/// An edit with the task on which it was listed, since its message is asked for when that is no
/// longer the current one.
pub(super) type Listed<E> = (Arc<Task>, E);

pub(super) fn listed_on<E: 'static>(task: &Arc<Task>, edits: Edits<E>) -> Edits<Listed<E>> {
    let task = task.clone();
    edits.map(move |edit| (task.clone(), edit))
}

/// A fact as its value's name, and where it stands.
pub(super) fn fact_in(task: &Task, fact: Fact, place: &[u8]) -> Vec<u8> {
    [task.value_name(fact).trim_ascii(), b" in ", place].concat()
}

/// The name of the operator that has the effect at `position`.
pub(super) fn effect_owner(task: &Task, position: usize) -> &[u8] {
    task.operator(task.operators.effect_bounds.owner(position)).name
}

struct Removing<R>(R);

impl<R: Removal> Generator for Removing<R> {
    type State = Task;
    type Edit = Listed<usize>;

    fn about(&self) -> About {
        R::about()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        listed_on(task, R::removable(task))
    }

    fn apply(&self, task: &Task, edits: &[Self::Edit]) -> Option<Task> {
        task.without(&R::cuts(edits.iter().map(|edit| edit.1).collect()))
    }

    fn key(&self, task: &Task, &(_, position): &Self::Edit) -> Key {
        R::key(task, position)
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let names = listed(edits, |(task, position)| R::name(task, *position));
        named_removal(R::NOUN, &names, R::count(before), R::count(after))
    }
}

/// The key of an operator's effect.
pub(super) fn effect_key(task: &Task, position: usize) -> Key {
    let operator = task.operator(task.operators.effect_bounds.owner(position));
    Key::of((operator.name, task.fact_names(task.operators.effects.changes[position].after)))
}

/// The key of a list of facts.
pub(super) fn facts_key(task: &Task, facts: &[Fact]) -> Key {
    facts.iter().fold(Key::of(()), |key, &fact| Key::of((key, task.fact_names(fact))))
}
