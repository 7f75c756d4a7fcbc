//! Rewrites effects, and the facts of the initial state, which have the same shapes.

use super::conditions::Outcome;
use super::rewriter::Rewriter;
use crate::pddl::syntax::{Node, Role};

impl<'t> Rewriter<'_, 't> {
    /// Returns whether anything is left of the effect.
    pub(super) fn effect(&mut self, node: Node<'t>) -> bool {
        match node.role() {
            _ if self.is_removed(node) => false,
            Role::Add => self.application(node),
            Role::Assignment => self.operands(node),
            Role::ForEach => self.quantified(node, Self::effect),
            role if !role.is_effect() => true,
            _ if let Some(part) = self.change.hoisted_from(node) => {
                self.unwrap(node, part);
                self.effect(part)
            }
            Role::Effects => {
                self.flatten(node);
                self.retain(node.arguments(), Self::effect)
            }
            Role::Choice => self.choice(node),
            Role::When => self.conditional(node),
            _ => node.arguments().last().is_none_or(|inner| self.effect(inner)),
        }
    }

    fn conditional(&mut self, node: Node<'t>) -> bool {
        let [condition, effect] = node.arguments().exactly().expect("`when`'s shape");
        match self.condition(condition, true) {
            Outcome::False => return false,
            Outcome::True | Outcome::Dropped => self.unwrap(node, effect),
            Outcome::Kept => {}
        }
        self.effect(effect)
    }

    /// An outcome that goes takes its probability along.
    fn choice(&mut self, node: Node<'t>) -> bool {
        let mut is_kept = false;
        for (before, outcome) in node.children().zip(node.arguments()) {
            if outcome.role() == Role::Number {
                continue;
            }
            if self.effect(outcome) {
                is_kept = true;
            } else {
                let first = if before.role() == Role::Number { before } else { outcome };
                self.patches.remove(first.span().start..outcome.span().end);
            }
        }
        is_kept
    }
}
