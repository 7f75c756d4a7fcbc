//! Gives the steps of a temporal plan the durations that an edit has given their actions.
//!
//! Otherwise a validator would refuse every such successor, and for a new reason.

use foldhash::HashSet;

use super::splice::{Patches, patched};
use crate::pddl::simulation::{World, written_like};
use crate::pddl::syntax::{Node, Part, Role, Word};
use crate::pddl::task::Task;

/// A duration that was wrong before the edit, and in the same way, stays: it may be the bug.
pub(super) fn with_mended_durations(before: &Task, after: Task) -> Task {
    if !before.sections(Role::Step).any(|step| step.child(Role::StepDuration).is_some()) {
        return after;
    }
    let wrong = wrong_durations(&after);
    if wrong.is_empty() {
        return after;
    }
    let identity = |(stated, right): &(Node, String)| {
        let action = stated.section().invocation().and_then(Node::head);
        (action.map(|name| name.name().to_vec()), stated.name().to_vec(), right.clone())
    };
    let old: HashSet<_> = wrong_durations(before).iter().map(identity).collect();
    let mut patches = <[Patches; 3]>::default();
    for (stated, right) in wrong.into_iter().filter(|wrong| !old.contains(&identity(wrong))) {
        // The brackets are replaced too, since a patch would put blanks between them and the number.
        let span = stated.section().invocation().map_or(0, |it| it.span().end)
            ..stated.section().span().end;
        let [start, end] = [span.start..stated.span().start, stated.span().end..span.end]
            .map(|it| &after.text(Part::Plan)[it]);
        patches[Part::Plan as usize].replace(span, [start, right.as_bytes(), end].concat());
    }
    patched(&after, patches).unwrap_or(after)
}

/// The durations in the plan that are not their action's, each with the right one in as many
/// decimals. Those that depend on the state are not looked at.
fn wrong_durations(task: &Task) -> Vec<(Node<'_>, String)> {
    let Some(world) = World::initial(task) else { return Vec::new() };
    let changing = task.changing_functions();
    let steps = Vec::from_iter(task.sections(Role::Step));
    let wrong = steps.iter().zip(world.instances(&steps)).filter_map(|(step, instance)| {
        let (stated, instance) = (step.child(Role::StepDuration)?, instance?);
        let mut terms = instance.action.field(Word::DURATION)?.subtree();
        let right =
            world.duration(&instance).filter(|_| !terms.any(|it| changing.contains(it.name())))?;
        let right = written_like(right, stated);
        (right.parse().ok() != stated.number()).then_some((stated, right))
    });
    wrong.collect()
}
