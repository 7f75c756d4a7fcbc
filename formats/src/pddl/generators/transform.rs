//! What the generators have in common whose edits write new text. Such an edit speaks of names,
//! not of nodes, so it can be applied to the result of the one before it.

use std::hash::Hash;
use std::sync::Arc;

use super::cut::if_smaller;
use crate::naming::listed;
use crate::pddl::task::Task;
use crate::pddl::typing::Typing;
use crate::{About, AnyGenerator, Edits, Generator, Key, Stage};

/// A name in lower case.
pub type Name = Box<[u8]>;

pub trait Transform: Send + Sync + Sized + 'static {
    type Edit: Clone + Hash + Send + Sync + 'static;

    fn about(&self) -> About;

    fn edits(&self, task: &Task) -> Vec<Self::Edit>;

    /// There is no successor if an earlier edit has taken away what this one speaks of.
    fn apply(&self, task: &Task, edit: &Self::Edit) -> Option<Task>;

    /// What a message calls the edit.
    fn name(edit: &Self::Edit) -> Vec<u8>;

    /// The message for edits with these names.
    fn message(&self, names: &str) -> String;

    /// Few such edits succeed, so they wait until nothing more can be removed.
    fn generator(self) -> AnyGenerator<Task> {
        AnyGenerator::new(InTurn(self)).as_fallback()
    }
}

/// Names as a list, such as `(go inn mill)`.
pub fn shown(names: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let names = Vec::from_iter(names.iter().map(AsRef::as_ref));
    [b"(", &names.join(&b' ')[..], b")"].concat()
}

/// The successor, unless more of its arguments have the wrong type than of the task's.
pub fn if_well_typed(task: &Task, successor: Option<Task>) -> Option<Task> {
    successor.filter(|successor| match Typing::of(successor).misfits() {
        0 => true,
        misfits => misfits <= Typing::of(task).misfits(),
    })
}

struct InTurn<T>(T);

impl<T: Transform> Generator for InTurn<T> {
    type State = Task;
    type Edit = T::Edit;

    fn about(&self) -> About {
        self.0.about()
    }

    /// Each edit parses the task anew, so they wait until other generators have made it small.
    fn edits(&self, task: &Arc<Task>) -> Edits<T::Edit> {
        if task.is_large() { Vec::new() } else { self.0.edits(task) }.into()
    }

    fn apply(&self, task: &Task, edits: &[T::Edit]) -> Option<Task> {
        let may_grow = self.0.about().stage == Stage::Detour;
        edits.iter().fold(None, |latest, edit| {
            let before = latest.as_ref().unwrap_or(task);
            let after = self.0.apply(before, edit);
            if_well_typed(before, if may_grow { after } else { if_smaller(before, after) })
                .or(latest)
        })
    }

    fn key(&self, _: &Task, edit: &T::Edit) -> Key {
        Key::of(edit)
    }

    fn message(&self, edits: &[T::Edit], _: &Task, _: &Task) -> String {
        self.0.message(&listed(edits, T::name))
    }
}
