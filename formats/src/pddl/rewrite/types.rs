//! Rewrites `:types`, so that each type that stays is declared, and only once for each parent.

use foldhash::HashSet;

use super::rewriter::Rewriter;
use crate::pddl::syntax::{Annotation, Node, Role, Word};
use crate::pddl::types::Hierarchy;

impl<'t> Rewriter<'_, 't> {
    /// Returns whether the section stays.
    pub(super) fn types(&mut self, section: Node<'t>) -> bool {
        if self.heirs.is_empty() {
            return self.typed_list(section.arguments(), Self::declaration);
        }
        let declarations = section.arguments().typed();
        let (kept, gone): (Vec<_>, Vec<_>) = declarations
            .map(|(name, annotation)| (name, self.parents(annotation)))
            .partition(|&(name, _)| !self.change.names_removed(name));

        let has_parent = kept.iter().filter(|(_, parents)| !parents.is_empty());
        let has_parent: HashSet<_> = has_parent.map(|(name, _)| name.name()).collect();
        let (mut seen, mut named, mut staying) =
            (HashSet::default(), HashSet::default(), HashSet::default());
        for (name, parents) in &kept {
            let parents = Vec::from_iter(parents.iter().map(|parent| parent.name()));
            named.extend(parents.iter().copied());
            let is_implied = parents.is_empty() && has_parent.contains(name.name());
            if name.is_list() || (!is_implied && seen.insert((name.name(), parents))) {
                staying.insert(name.index());
            }
        }
        let mut stays =
            self.typed_list(section.arguments(), |_, name| staying.contains(&name.index()));

        // A parent that only its children declared has to declare itself once they have gone,
        // unless nothing has that type.
        let elsewhere =
            self.task.all_sections().filter(|it| !matches!(it.role(), Role::Types | Role::Init));
        let uses = elsewhere.flat_map(Node::subtree).filter(|node| node.role() == Role::TypeUse);
        let used: HashSet<_> = uses.filter_map(|name| self.heir(name)).map(Node::name).collect();
        let hierarchy = Hierarchy::of(self.task);
        for parent in gone.into_iter().flat_map(|(_, parents)| parents) {
            if hierarchy.is_undeclared(parent)
                && used.contains(parent.name())
                && named.insert(parent.name())
            {
                self.patches.insert(section.span().end - 1, [b" ", parent.text()].concat());
                stays = true;
            }
        }
        stays
    }

    /// The parents that an annotation names after the change. There are none for `object`.
    fn parents(&self, annotation: Option<Annotation<'t>>) -> Vec<Node<'t>> {
        let parents = annotation.into_iter().flat_map(Annotation::types).map(|it| self.heir(it));
        parents.collect::<Option<_>>().unwrap_or_default()
    }

    /// The type that stands for `name` after the change, unless that is `object`.
    fn heir(&self, name: Node<'t>) -> Option<Node<'t>> {
        let heir = self.heirs.get(name.name()).copied().unwrap_or(Some(name));
        heir.filter(|heir| heir.word() != Some(Word::OBJECT))
    }
}
