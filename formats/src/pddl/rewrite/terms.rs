//! Rewrites atoms and terms. Each function returns false if its node names something removed.

use super::rewriter::Rewriter;
use crate::pddl::syntax::{Node, Role, Word};

const ONE: &[u8] = b"1";

impl<'t> Rewriter<'_, 't> {
    /// A predicate or a function with its arguments.
    pub(super) fn application(&mut self, node: Node<'t>) -> bool {
        let Some(name) = node.head() else { return true };
        if self.change.names_removed(name) {
            return false;
        }
        let removed = self.change.removed_arguments(name);
        for (position, argument) in node.arguments().enumerate() {
            if removed.contains(&position) {
                self.remove(argument);
            } else if !self.term(argument) {
                return false;
            }
        }
        true
    }

    /// The terms after an operator.
    pub(super) fn operands(&mut self, node: Node<'t>) -> bool {
        for operand in node.arguments() {
            if !self.term(operand) {
                return false;
            }
        }
        true
    }

    fn term(&mut self, node: Node<'t>) -> bool {
        match node.role() {
            Role::VariableUse => {
                let binding = self.scope.iter().rev().find(|(word, _)| *word == node.word());
                binding.is_none_or(|&(_, stays)| stays)
            }
            Role::Call if self.is_removed(node) => {
                self.patches.replace(node.span(), ONE);
                true
            }
            Role::Call => self.application(node),
            Role::Arithmetic => match self.change.hoisted_from(node) {
                Some(operand) => {
                    self.unwrap(node, operand);
                    self.term(operand)
                }
                None => self.operands(node),
            },
            _ => !self.change.names_removed(node),
        }
    }

    /// Like [`Self::term`], but a sum or a difference only loses the operands that have to go.
    pub(super) fn pruned(&mut self, node: Node<'t>) -> bool {
        if node.role() != Role::Arithmetic || self.change.hoisted_from(node).is_some() {
            return self.term(node);
        }
        let (mut kept, mut is_whole) = (Vec::new(), true);
        for operand in node.arguments() {
            if self.pruned(operand) {
                kept.push(operand);
            } else {
                self.remove(operand);
                is_whole = false;
            }
        }
        if is_whole {
            return true;
        }
        if let [only] = kept[..] {
            self.unwrap(node, only);
        }
        matches!(node.keyword(), Some(Word::PLUS | Word::MINUS))
            && kept.iter().any(|operand| operand.role() != Role::Number)
    }

    /// A durative action needs a duration, so one that is lost becomes 1.
    pub(super) fn duration(&mut self, node: Node<'t>) {
        for part in node.arguments() {
            if node.role() == Role::Durations {
                self.duration(part);
            } else if !self.pruned(part) {
                self.patches.replace(part.span(), ONE);
            }
        }
    }
}
