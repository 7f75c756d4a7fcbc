//! Applies a change: runs the rewriter over the sections, in the order in which they depend on
//! each other.

use foldhash::HashSet;

use super::change::Change;
use super::rewriter::Rewriter;
use super::splice::Patches;
use crate::pddl::syntax::{Kind, Node, Part, Role};
use crate::pddl::task::{PARTS, Task};
use crate::pddl::types::{Heirs, Hierarchy};

impl<'t> Change<'t> {
    /// The task after the change. There is none if the change does nothing.
    pub fn apply(mut self) -> Option<Task> {
        if self.removes_variables {
            self.find_removed_arguments();
        }
        let heirs = self.heirs();
        let mut patches = <[Patches; 2]>::default();
        let has_false_goal = self.rewrite(&heirs, &mut patches, |role| role != Role::Metric);
        // The metric comes last, since it must not name a preference that went along the way.
        self.remove_lost_preferences(&mut patches);
        self.rewrite(&heirs, &mut patches, |role| role == Role::Metric);
        if has_false_goal {
            allow_disjunction(self.task, &mut patches[Part::Domain as usize]);
        }
        patched(self.task, patches)
    }

    /// Rewrites the chosen sections, and returns whether the goal has become false.
    fn rewrite(
        &self,
        heirs: &Heirs<'t>,
        patches: &mut [Patches<'t>; 2],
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
        Hierarchy::of(self.task).heirs(&self.removed_types, stays)
    }

    fn remove_lost_preferences(&mut self, patches: &mut [Patches; 2]) {
        let task = self.task;
        if !task.within(&[Role::Metric]).any(|node| node.role() == Role::PreferenceUse) {
            return;
        }
        let survivors = patches.each_mut().map(Patches::survivors);
        let (kept, lost): (Vec<_>, Vec<_>) = task
            .within(&[Role::Action, Role::Goal, Role::Constraints])
            .filter(|node| node.role().declares() == Some(Kind::Preference))
            .partition(|name| survivors[name.part() as usize](name.span().start));
        let kept: HashSet<_> = kept.into_iter().map(Node::name).collect();
        for name in lost.into_iter().filter(|name| !kept.contains(name.name())) {
            self.remove(name);
        }
    }
}

/// The task with the patches of its domain and of its problem.
pub fn patched(task: &Task, [domain, problem]: [Patches; 2]) -> Option<Task> {
    let [domain_text, problem_text] = PARTS.map(|part| task.text(part));
    task.with([domain.apply(domain_text), problem.apply(problem_text)])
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
        domain.replace(node.span().end..node.span().end, addition);
    }
}
