//! Rewrites conditions, and folds the truth values that removed predicates leave in them.

use super::change::Truth;
use super::rewriter::Rewriter;
use crate::pddl::syntax::{Node, Role};

/// What has become of a condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// Something of it is still in the text.
    Kept,
    /// It is as if it had never been written: true in an `and`, false in an `or`.
    Dropped,
    True,
    False,
}

impl Outcome {
    fn negated(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            other => other,
        }
    }

    fn kept_if(is_kept: bool) -> Self {
        if is_kept { Self::Kept } else { Self::Dropped }
    }
}

impl<'t> Rewriter<'_, 't> {
    /// `positive` says whether `node` stands under an even number of negations.
    pub(super) fn condition(&mut self, node: Node<'t>, positive: bool) -> Outcome {
        match node.role() {
            _ if self.is_removed(node) => Outcome::Dropped,
            Role::Atom => self.atom(node, positive),
            Role::Comparison => Outcome::kept_if(self.operands(node)),
            Role::Quantifier => self.quantified(node, |this, body| this.condition(body, positive)),
            role if !role.is_condition() => Outcome::Kept,
            _ if let Some(part) = self.change.hoisted_from(node) => {
                self.unwrap(node, part);
                self.condition(part, positive)
            }
            Role::And => {
                self.flatten(node);
                self.junction(node, positive, Outcome::False)
            }
            Role::Or => self.junction(node, positive, Outcome::True),
            Role::Not => self.wrapped(node, !positive).negated(),
            Role::Imply => self.implication(node, positive),
            Role::Timed => self.wrapped(node, positive),
            // A preference or a constraint on a constant says nothing.
            _ => Outcome::kept_if(self.wrapped(node, positive) == Outcome::Kept),
        }
    }

    fn atom(&mut self, atom: Node<'t>, positive: bool) -> Outcome {
        if !atom.head().is_some_and(|predicate| self.change.names_removed(predicate)) {
            return Outcome::kept_if(self.application(atom));
        }
        match self.truth {
            Truth::True => Outcome::True,
            Truth::Dynamic if positive => Outcome::True,
            Truth::Dynamic | Truth::False => Outcome::False,
        }
    }

    /// An `and` or an `or`, which a single part with the value `decisive` decides.
    fn junction(&mut self, node: Node<'t>, positive: bool, decisive: Outcome) -> Outcome {
        let mut when_empty = Outcome::Dropped;
        let mut is_kept = node.arguments().is_empty();
        for part in node.arguments() {
            match self.condition(part, positive) {
                Outcome::Kept => is_kept = true,
                Outcome::Dropped => self.remove(part),
                value if value == decisive => return value,
                value => {
                    when_empty = value;
                    self.remove(part);
                }
            }
        }
        if is_kept { Outcome::Kept } else { when_empty }
    }

    /// The outcome of the first condition within `node` that is not kept.
    fn wrapped(&mut self, node: Node<'t>, positive: bool) -> Outcome {
        for part in node.arguments() {
            match self.condition(part, positive) {
                Outcome::Kept => {}
                outcome => return outcome,
            }
        }
        Outcome::Kept
    }

    fn implication(&mut self, node: Node<'t>, positive: bool) -> Outcome {
        let [keyword, premise, conclusion] = node.children().exactly().expect("`imply`'s shape");
        match (self.condition(premise, !positive), self.condition(conclusion, positive)) {
            (Outcome::False, _) | (_, Outcome::True) => Outcome::True,
            (Outcome::Kept, Outcome::False) => {
                self.patches.replace(keyword.span(), b"not");
                self.remove(conclusion);
                Outcome::Kept
            }
            (Outcome::True | Outcome::Dropped, Outcome::Kept) => {
                self.unwrap(node, conclusion);
                Outcome::Kept
            }
            (_, outcome) => outcome,
        }
    }
}
