//! A generator that is made of plain functions, for formats that have many small ones.

use std::sync::Arc;

use crate::{About, AnyGenerator, Edits, Generator, Key, State, counted};

/// The fields are the methods of [`Generator`].
pub(crate) struct FnGenerator<S, E> {
    pub about: About,
    /// The verb and the noun of a message such as "Removed 3 clauses."
    pub message: (&'static str, &'static str),
    pub edits: fn(&S) -> Vec<E>,
    pub apply: fn(&S, &[E]) -> Option<S>,
    pub key: fn(&S, &E) -> Key,
}

impl<S: State, E: Clone + Send + Sync + 'static> FnGenerator<S, E> {
    pub fn into_any(self) -> AnyGenerator<S> {
        AnyGenerator::new(self)
    }
}

impl<S: State, E: Clone + Send + Sync + 'static> Generator for FnGenerator<S, E> {
    type State = S;
    type Edit = E;

    fn about(&self) -> About {
        self.about.clone()
    }

    fn edits(&self, state: &Arc<S>) -> Edits<E> {
        (self.edits)(state).into()
    }

    fn apply(&self, state: &S, edits: &[E]) -> Option<S> {
        (self.apply)(state, edits)
    }

    fn key(&self, state: &S, edit: &E) -> Key {
        (self.key)(state, edit)
    }

    fn message(&self, edits: &[E], _: &S, _: &S) -> String {
        let (verb, noun) = self.message;
        format!("{verb} {}.", counted(edits.len(), noun))
    }
}
