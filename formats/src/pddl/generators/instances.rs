//! What `advance-initial-state` and `regress-goal` share: their edits are ground actions.

use super::prelude::*;
use crate::pddl::simulation::{Instance, World};

/// Each action is tried with this many choices of objects at most.
const MOST_INSTANCES: usize = 3;
/// In the search for those, all actions share this many tries.
const SHARED_TRIES: usize = 1 << 12;
/// An action gets this many however small its share is.
const FEWEST_TRIES: usize = 32;

/// The name of an action, and then its arguments.
pub type GroundAction = Vec<Name>;

/// The instances that `accepts` takes: see [`World::find_instances`]. A plan or a hierarchy says
/// itself which actions come first and last, so a task with either has none.
pub fn ground_actions<'t>(
    task: &'t Task,
    accepts: impl Fn(&World<'t>, &Instance<'t>) -> Option<bool>,
) -> Vec<GroundAction> {
    let is_plain =
        task.is_editable(Part::Problem) && !task.has(Part::Plan) && !task.is_hierarchical();
    let Some(world) = is_plain.then(|| World::initial(task)).flatten() else { return Vec::new() };
    let actions = task.sections(Role::Action).filter(|&action| {
        matches!(action.keyword(), Some(Word::ACTION | Word::DURATIVE_ACTION))
            && action.field(Word::VARS).is_none()
            && !task.is_pinned(action)
    });
    let actions = Vec::from_iter(actions);
    let tries = FEWEST_TRIES.max(SHARED_TRIES / actions.len().max(1));
    let instances = actions.into_iter().flat_map(|action| {
        world.find_instances(action, MOST_INSTANCES, tries, |instance| accepts(&world, instance))
    });
    let ground = |Instance { action, binding }| {
        let objects = binding.into_iter().map(|(_, object)| object.text().into());
        action.label().map(|name| name.name().into()).into_iter().chain(objects).collect()
    };
    instances.map(ground).collect()
}

/// The instance in a later task, if that still has the action.
pub fn instance<'t>(task: &'t Task, ground: &GroundAction) -> Option<Instance<'t>> {
    let (name, arguments) = ground.split_first()?;
    let object = |name: &Name| task.objects().map(Node::name).find(|own| *own == &**name);
    let objects: Vec<_> = arguments.iter().map(object).collect::<Option<_>>()?;
    Instance::new(task.section_named(Role::Action, name)?, objects.into_iter())
}
