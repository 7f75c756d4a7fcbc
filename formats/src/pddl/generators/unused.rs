//! `remove-unused`: one edit that removes every declaration to which nothing refers.

use foldhash::HashSet;

use super::parameters::variables;
use super::prelude::*;
use crate::pddl::syntax::{Kind, Tree};
use crate::pddl::task::PARTS;
use crate::pddl::types::Hierarchy;

pub struct RemoveUnused;

impl Shortcut for RemoveUnused {
    fn about(&self) -> About {
        About::new("remove-unused", Stage::Shortcut, "Removes everything that nothing refers to")
            .cleanup()
    }

    fn sets<'t>(&self, task: &'t Task) -> Vec<(&'static str, Vec<Node<'t>>)> {
        let uses = PARTS.map(|part| Uses::of(task.tree(part)));
        let hierarchy = Hierarchy::of(task);
        let declared = task.objects().chain(task.predicates()).chain(task.functions());
        let mut unused: Vec<_> = declared
            .chain(hierarchy.removable())
            .filter(|&name| !uses.iter().any(|uses| uses.include(name)))
            .collect();
        // The parameters of a compound task are for its methods to use.
        let has_body = |it: &Node| !matches!(it.role(), Role::Init | Role::CompoundTask);
        for section in task.all_sections().filter(has_body) {
            let used = section.subtree().filter(|node| node.role() == Role::VariableUse);
            let used: HashSet<_> = used.map(Node::word).collect();
            unused.extend(variables(task, section).filter(|name| !used.contains(&name.word())));
        }
        vec![("unused", unused)]
    }
}

/// The names that a file uses. Being the parent of a type is no use.
struct Uses<'t> {
    tree: &'t Tree,
    /// By word: the [bits](Kind::bit) of the kinds as which it is used.
    kinds: Vec<u16>,
}

impl<'t> Uses<'t> {
    fn of(tree: &'t Tree) -> Self {
        let mut kinds = vec![0; tree.word_count()];
        for node in tree.sections().filter(|s| s.role() != Role::Types).flat_map(Node::subtree) {
            let Some(word) = node.word() else { continue };
            for kind in node.role().uses() {
                kinds[word.index()] |= kind.bit();
            }
        }
        Self { tree, kinds }
    }

    fn include(&self, name: Node) -> bool {
        let kind = name.role().kind().map_or(0, Kind::bit);
        self.tree.find(name.name()).is_some_and(|word| self.kinds[word.index()] & kind != 0)
    }
}
