//! `apply-steps`. An edit is the last of the steps that are applied.

use crate::pddl::generators::initial_state::starting_from;
use crate::pddl::generators::prelude::*;
use crate::pddl::simulation::World;

pub struct ApplySteps;

impl Cut for ApplySteps {
    const NOUN: &'static str = "step";

    fn about(&self) -> About {
        let description =
            "Applies the first steps of the plan to the initial state, and removes them";
        About::new("apply-steps", Stage::Coarse, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let can_advance = task.is_editable(Part::Problem) && !task.has_hierarchical_plan();
        task.sections(Role::Step).filter(move |_| can_advance)
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let last = nodes.map(Node::index).max()?;
        let steps = Vec::from_iter(task.sections(Role::Step).take_while(|it| it.index() <= last));
        let mut world = World::initial(task)?;
        world.run(&steps)?;
        let mut change = starting_from(task, &world)?;
        steps.into_iter().for_each(|step| change.remove(step));
        if_smaller(task, change.apply())
    }

    fn message(&self, nodes: &[Node], before: &Task, after: &Task) -> String {
        let [before, after] = [before, after].map(|task| task.sections(Role::Step).count());
        let steps = counted(before.saturating_sub(after), Self::NOUN);
        let last = named(&nodes[nodes.len().saturating_sub(1)..]);
        format!("Applied {steps} to the initial state, up to {last}, leaving {after}.")
    }
}
