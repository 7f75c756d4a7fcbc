//! `cut-plan`. An edit is the first step that goes, and the edits are listed from the end.

use crate::naming::named_removal;
use crate::pddl::generators::prelude::*;
use crate::pddl::simulation::World;

pub struct CutPlan;

impl Cut for CutPlan {
    const NOUN: &'static str = "step";

    fn about(&self) -> About {
        let description = "Cuts off the end of the plan, with the goals that only that end reaches";
        About::new("cut-plan", Stage::Coarse, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let is_flat = !task.has_hierarchical_plan();
        Vec::from_iter(task.sections(Role::Step).filter(|_| is_flat)).into_iter().rev()
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let first = nodes.min_by_key(|step| step.index())?;
        let steps = Vec::from_iter(task.sections(Role::Step));
        let (head, tail) = steps.split_at(steps.partition_point(|it| it.index() < first.index()));
        let goals = late_goals(task, head, &steps).into_iter().flatten();
        without(task, tail.iter().copied().chain(goals), Truth::Dynamic)
    }

    fn message(&self, nodes: &[Node], before: &Task, after: &Task) -> String {
        let [before, after] = [before, after].map(|task| task.sections(Role::Step).count());
        let from = format!("the end, from {}", named(&nodes[nodes.len().saturating_sub(1)..]));
        named_removal(Self::NOUN, &from, before, after)
    }
}

/// The goals that hold after all `steps`, but not yet after their `head`.
fn late_goals<'t>(task: &'t Task, head: &[Node<'t>], steps: &[Node<'t>]) -> Option<Vec<Node<'t>>> {
    let after = |steps| World::initial(task).and_then(|mut world| world.run(steps).map(|()| world));
    let worlds = [after(head)?, after(steps)?];
    let values = |goal| worlds.each_ref().map(|world| world.holds(goal, &Vec::new()));
    let goals = task.goals().filter(|&goal| !task.is_pinned(goal));
    Some(goals.filter(|&goal| values(goal) == [Some(false), Some(true)]).collect())
}
