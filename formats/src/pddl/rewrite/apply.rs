//! Applies a change: runs the rewriter over the sections, in the order in which they depend on
//! each other.

use foldhash::HashSet;

use super::change::Change;
use super::decompositions::mend_decompositions;
use super::durations::with_mended_durations;
use super::rewriter::Rewriter;
use super::splice::{Patches, patched};
use crate::pddl::syntax::{Kind, Node, Part, Role};
use crate::pddl::task::Task;
use crate::pddl::types::{Heirs, Hierarchy};

impl<'t> Change<'t> {
    /// The task after the change. There is none if the change does nothing.
    pub fn apply(mut self) -> Option<Task> {
        if self.removes_variables {
            self.find_removed_arguments();
        }
        self.remove_private_objects();
        let heirs = self.heirs();
        let mut patches = <[Patches; 3]>::default();
        // These sections come later, since they must not name what went along the way.
        let invokes =
            |role| matches!(role, Role::Method | Role::Network | Role::Step | Role::Decomposition);
        let has_false_goal =
            self.rewrite(&heirs, &mut patches, |role| !invokes(role) && role != Role::Metric);
        if self.task.all_sections().any(|section| invokes(section.role())) {
            self.remove_lost(Kind::Action, &[Role::Action, Role::CompoundTask], &mut patches);
            self.rewrite(&heirs, &mut patches, invokes);
            mend_decompositions(self.task, &mut patches);
        }
        if self.task.within(&[Role::Metric]).any(|node| node.role() == Role::PreferenceUse) {
            let sections = &[Role::Action, Role::Goal, Role::Constraints];
            self.remove_lost(Kind::Preference, sections, &mut patches);
        }
        self.rewrite(&heirs, &mut patches, |role| role == Role::Metric);
        if has_false_goal {
            allow_disjunction(self.task, &mut patches[Part::Domain as usize]);
        }
        patches.iter_mut().zip(self.texts).for_each(|(patches, texts)| patches.extend(texts));
        Some(with_mended_durations(self.task, patched(self.task, patches)?))
    }

    /// Rewrites the chosen sections, and returns whether the goal has become false.
    fn rewrite(
        &self,
        heirs: &Heirs<'t>,
        patches: &mut [Patches<'t>; 3],
        is_chosen: impl Fn(Role) -> bool,
    ) -> bool {
        let mut has_false_goal = false;
        for (change, patches) in self.files.iter().zip(patches).filter(|(file, _)| !file.is_empty())
        {
            let (task, truth, scope) = (self.task, self.truth, Vec::new());
            let mut rewriter =
                Rewriter { task, change, truth, heirs, patches, scope, has_false_goal };
            for section in change.tree.sections().filter(|section| is_chosen(section.role())) {
                rewriter.section(section);
            }
            has_false_goal = rewriter.has_false_goal;
        }
        has_false_goal
    }

    fn heirs(&self) -> Heirs<'t> {
        if self.removed_types.is_empty() {
            return Heirs::default();
        }
        let stays = |node: Node| !self.files[node.part() as usize].names_removed(node);
        let mut heirs = Hierarchy::of(self.task).heirs(&self.removed_types, stays);
        heirs.extend(self.merged_types.iter().map(|&[old, heir]| (old.name(), Some(heir))));
        heirs
    }

    /// Removes the names of `kind` whose last declaration in `sections` has gone.
    fn remove_lost(&mut self, kind: Kind, sections: &'static [Role], patches: &mut [Patches; 3]) {
        let task = self.task;
        let survivors = patches.each_mut().map(Patches::survivors);
        let (kept, lost): (Vec<_>, Vec<_>) = task
            .within(sections)
            .filter(|node| node.role().declares() == Some(kind))
            .partition(|name| survivors[name.part() as usize](name.span().start));
        let kept: HashSet<_> = kept.into_iter().map(Node::name).collect();
        for name in lost.into_iter().filter(|name| !kept.contains(name.name())) {
            self.remove(name);
        }
    }
}

/// A false goal is written `(or)`, which plain STRIPS does not have.
fn allow_disjunction<'t>(task: &'t Task, domain: &mut Patches<'t>) {
    let allows = |node: Node| matches!(node.name(), b":adl" | b":disjunctive-preconditions");
    if task.within(&[Role::Requirements]).any(allows) {
        return;
    }
    let section = |role| task.tree(Part::Domain).sections().find(|node| node.role() == role);
    let (after, addition): (_, &[u8]) = match section(Role::Requirements) {
        Some(requirements) => (requirements.children().last(), b" :disjunctive-preconditions"),
        None => (section(Role::Syntax), b" (:requirements :disjunctive-preconditions)"),
    };
    if let Some(node) = after {
        domain.insert(node.span().end, addition);
    }
}
