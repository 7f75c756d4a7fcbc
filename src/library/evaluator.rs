//! The two kinds of evaluator.

use panga_engine::Closure;
use panga_proto::Verdict;

use super::Command;

/// Tells whether a state shows the behaviour: a [`Command`], or a closure.
pub struct Evaluator<'a, S>(pub(super) Kind<'a, S>);

pub(super) enum Kind<'a, S> {
    Command(Box<Command>),
    Closure(Box<Closure<'a, S>>),
}

impl<'a, S> Evaluator<'a, S> {
    /// A function that returns a `bool` or a [`Verdict`]. It gets each candidate as read from its
    /// files, on several threads at once, and a panic in it is a failed evaluation.
    ///
    /// It runs in this process, so it has no sandbox and no limits, and is waited for even when
    /// its verdict no longer matters.
    pub fn closure<V: Into<Verdict>>(evaluate: impl Fn(&S) -> V + Sync + 'a) -> Self {
        Self(Kind::Closure(Box::new(move |state| evaluate(state).into())))
    }
}

impl<S> From<Command> for Evaluator<'_, S> {
    fn from(command: Command) -> Self {
        Self(Kind::Command(command.into()))
    }
}
