//! The generators of SAS+ tasks, one to a file.

mod advance_initial_state;
mod merge_operators;
mod merge_values;
mod merge_variables;
mod move_goal;
mod plan;
mod regress_goal;
mod removal;
mod remove_axiom_conditions;
mod remove_axioms;
mod remove_detours;
mod remove_effect_conditions;
mod remove_goals;
mod remove_irrelevant;
mod remove_mutex_groups;
mod remove_operators;
mod remove_pre_posts;
mod remove_prevail_conditions;
mod remove_unused;
mod remove_values;
mod remove_variables;
mod rename;
mod set_unspecified_preconditions;
mod unit_costs;

use merge_operators::MergeOperators;
use plan::ShortenPlan;
use removal::removing;

use super::Task;
use crate::AnyGenerator;

/// Those that need a plan.
pub(super) fn for_plans() -> Vec<AnyGenerator<Task>> {
    vec![
        AnyGenerator::new(plan::RemoveUnplanned),
        AnyGenerator::new(ShortenPlan::Tail),
        AnyGenerator::new(ShortenPlan::Head),
        AnyGenerator::new(ShortenPlan::Lines),
    ]
}

/// The others, with cheap and large cuts first.
pub(super) fn for_tasks() -> Vec<AnyGenerator<Task>> {
    vec![
        AnyGenerator::new(remove_irrelevant::RemoveIrrelevant),
        AnyGenerator::new(remove_unused::RemoveUnused),
        AnyGenerator::new(remove_detours::RemoveDetours),
        removing(remove_mutex_groups::RemoveMutexGroups),
        removing(remove_goals::RemoveGoals),
        removing(remove_variables::RemoveVariables),
        removing(remove_operators::RemoveOperators),
        removing(remove_axioms::RemoveAxioms),
        AnyGenerator::new(advance_initial_state::AdvanceInitialState),
        AnyGenerator::new(regress_goal::RegressGoal),
        removing(remove_values::RemoveValues),
        removing(remove_prevail_conditions::RemovePrevailConditions),
        removing(remove_pre_posts::RemovePrePosts),
        removing(remove_effect_conditions::RemoveEffectConditions),
        removing(remove_axiom_conditions::RemoveAxiomConditions),
        AnyGenerator::new(unit_costs::UnitCosts),
        AnyGenerator::new(MergeOperators::Plain),
        AnyGenerator::new(MergeOperators::KeepingCosts),
        AnyGenerator::new(merge_values::MergeValues),
        AnyGenerator::new(merge_variables::MergeVariables),
        AnyGenerator::new(move_goal::MoveGoal),
        AnyGenerator::new(set_unspecified_preconditions::SetUnspecifiedPreconditions),
        AnyGenerator::new(rename::Rename),
    ]
}
