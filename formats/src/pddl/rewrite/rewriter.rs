//! The rewriter visits a node and reports to the parent whether anything is left of it. The
//! parent then removes or replaces it, which overrides any patches within.

use super::change::{FileChange, Mark, Truth};
use super::splice::Patches;
use crate::pddl::syntax::{Node, Word};
use crate::pddl::task::Task;
use crate::pddl::types::Heirs;

pub(super) struct Rewriter<'c, 't> {
    pub task: &'t Task,
    pub change: &'c FileChange<'t>,
    pub truth: Truth,
    pub heirs: &'c Heirs<'t>,
    pub patches: &'c mut Patches<'t>,
    /// The variables in scope, the innermost last, and whether each stays.
    pub scope: Vec<(Option<Word>, bool)>,
    pub has_false_goal: bool,
}

impl<'t> Rewriter<'_, 't> {
    pub fn is_removed(&self, node: Node) -> bool {
        self.change.mark_of(node) == Mark::Removed
    }

    pub fn remove(&mut self, node: Node) {
        self.patches.remove(node.span());
    }

    pub fn remove_field(&mut self, key: Node, value: Node) {
        self.patches.remove(key.span().start..value.span().end);
    }

    /// Puts `child` in the place of `list`.
    pub fn unwrap(&mut self, list: Node, child: Node) {
        self.patches.unwrap(list.span(), child.span());
    }

    /// Puts the parts of a conjunction in its place, if that is asked for.
    pub fn flatten(&mut self, conjunction: Node) {
        if conjunction.head().is_some_and(|keyword| self.change.mark_of(keyword) == Mark::Hoisted)
            && let Some(first) = conjunction.arguments().next()
            && let Some(last) = conjunction.arguments().last()
        {
            self.patches.unwrap(conjunction.span(), first.span().start..last.span().end);
        }
    }

    /// Removes the `nodes` of which `rewrite` leaves nothing. Returns false if that empties them.
    pub fn retain(
        &mut self,
        nodes: impl Iterator<Item = Node<'t>>,
        mut rewrite: impl FnMut(&mut Self, Node<'t>) -> bool,
    ) -> bool {
        let (mut any_kept, mut any_removed) = (false, false);
        for node in nodes {
            if rewrite(self, node) {
                any_kept = true;
            } else {
                self.remove(node);
                any_removed = true;
            }
        }
        any_kept || !any_removed
    }
}
