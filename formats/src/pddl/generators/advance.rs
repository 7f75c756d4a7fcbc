//! `advance-initial-state`: an action that applies at the start is applied, and removed.

use super::initial_state::starting_from;
use super::instances::{GroundAction, ground_actions, instance};
use super::prelude::*;
use crate::pddl::simulation::World;

pub struct AdvanceInitialState;

impl Transform for AdvanceInitialState {
    type Edit = GroundAction;

    fn about(&self) -> About {
        let description = "Applies an action to the initial state, and removes it";
        About::new("advance-initial-state", Stage::Quadratic, description)
    }

    fn edits(&self, task: &Task) -> Vec<GroundAction> {
        ground_actions(task, World::is_applicable)
    }

    fn apply(&self, task: &Task, edit: &GroundAction) -> Option<Task> {
        let (mut world, instance) = (World::initial(task)?, instance(task, edit)?);
        world.is_applicable(&instance).filter(|&applies| applies)?;
        world.apply(&instance)?;
        let mut change = starting_from(task, &world)?;
        change.remove(instance.action);
        change.apply()
    }

    fn name(edit: &GroundAction) -> Vec<u8> {
        shown(edit)
    }

    fn message(&self, names: &str) -> String {
        format!("Applied {names} to the initial state, and removed the action.")
    }
}
