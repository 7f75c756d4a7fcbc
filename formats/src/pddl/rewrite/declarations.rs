//! Rewrites typed lists, signatures and the variables that they bring into scope.

use foldhash::HashSet;

use super::rewriter::Rewriter;
use crate::pddl::syntax::{Annotation, Node, Nodes, Role};

impl<'t> Rewriter<'_, 't> {
    /// Removes the items that `rewrite` rejects, and keeps the type of each of the others.
    /// Returns false if that empties the list.
    pub(super) fn typed_list(
        &mut self,
        list: Nodes<'t>,
        mut rewrite: impl FnMut(&mut Self, Node<'t>) -> bool,
    ) -> bool {
        let mut stays = list.is_empty();
        // These have become `- object`, which goes without saying only at the end of a list.
        let mut untyped: Vec<Annotation> = Vec::new();
        for group in list.groups() {
            // A function without a type would be a number.
            let needs_type = group.items.clone().any(|item| item.role() == Role::Signature);
            // A private block stands among the items, but does not share their type.
            let is_block = |item: &Node| item.role() == Role::Private;
            let is_kept = self.retain(group.items.clone().filter(|it| !is_block(it)), &mut rewrite);
            let has_items = group.items.is_empty() || !group.items.clone().all(|it| is_block(&it));
            let mut blocks = group.items.filter(is_block).peekable();
            stays |= is_kept && has_items;
            stays |= blocks.peek().is_some() && self.retain(blocks, Self::declaration);
            let Some(annotation) = group.annotation else { continue };
            if !is_kept || self.is_removed(annotation.dash) {
                self.remove_annotation(annotation);
                continue;
            }
            let is_typed = self.retype(annotation);
            untyped.extend((!is_typed).then_some(annotation));
            if is_typed || needs_type {
                for annotation in untyped.drain(..) {
                    self.patches.replace(annotation.of_type.span(), b"object");
                }
            }
        }
        untyped.into_iter().for_each(|annotation| self.remove_annotation(annotation));
        stays
    }

    fn remove_annotation(&mut self, annotation: Annotation) {
        self.patches.remove(annotation.dash.span().start..annotation.of_type.span().end);
    }

    /// Replaces removed types by their heirs. Returns false if one of those is `object`.
    fn retype(&mut self, annotation: Annotation<'t>) -> bool {
        let heirs = self.heirs;
        let removed = || annotation.types().filter_map(|old| Some((old, *heirs.get(old.name())?)));
        if heirs.is_empty() {
            return true;
        }
        if removed().any(|(_, heir)| heir.is_none()) {
            return false;
        }
        if removed().next().is_none() {
            return true;
        }
        // Two members of an `either` may have become the same.
        let mut seen = HashSet::default();
        for old in annotation.types() {
            let new = heirs.get(old.name()).copied().flatten().unwrap_or(old);
            if !seen.insert(new.name()) {
                self.remove(old);
            } else if new != old {
                self.patches.replace(old.span(), new.text());
            }
        }
        true
    }

    /// Rewrites a declared name, a signature or a private block, and returns whether it stays.
    pub(super) fn declaration(&mut self, node: Node<'t>) -> bool {
        if node.role() == Role::Private {
            let [owner, members] = node.owner_and_members();
            self.typed_list(owner, |_, _| true);
            return !self.is_removed(node) && self.typed_list(members, Self::declaration);
        }
        let name = node.head().unwrap_or(node);
        if self.change.names_removed(name) || self.is_removed(name) {
            return false;
        }
        if node.role() == Role::Signature {
            let removed = self.change.removed_arguments(name);
            let mut positions = 0..;
            self.scope.clear();
            self.typed_list(node.arguments(), |this, variable| {
                let stays = positions.next().is_some_and(|position| !removed.contains(&position));
                this.scope.push((variable.word(), stays));
                stays
            });
        }
        true
    }

    /// Brings `variables` into scope. Returns false if the last of them is removed.
    pub(super) fn bind(&mut self, variables: Nodes<'t>, remove_all: bool) -> bool {
        let any_stays = self.typed_list(variables, |this, variable| {
            let stays = !remove_all && !this.is_removed(variable);
            this.scope.push((variable.word(), stays));
            stays
        });
        any_stays && !remove_all
    }

    /// Rewrites the body of a quantifier with `rewrite`. Without variables, only the body stays.
    pub(super) fn quantified<T>(
        &mut self,
        quantifier: Node<'t>,
        rewrite: impl FnOnce(&mut Self, Node<'t>) -> T,
    ) -> T {
        let [variables, body] = quantifier.arguments().exactly().expect("a quantifier's shape");
        let outer = self.scope.len();
        if !self.bind(variables.children(), self.change.hoisted_from(quantifier).is_some()) {
            self.unwrap(quantifier, body);
        }
        let outcome = rewrite(self, body);
        self.scope.truncate(outer);
        outcome
    }
}
