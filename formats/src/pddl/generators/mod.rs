//! The PDDL generators, one to a file, and the order in which they are tried.

// What they share.
mod accesses;
mod cut;
mod features;
mod initial_state;
mod instances;
mod parts;
mod prelude;
mod shortcut;
mod transform;

mod actions;
mod advance;
mod annotations;
mod arguments;
mod bind;
mod comments;
mod constants;
mod constraints;
mod durations;
mod effects;
mod either;
mod empty;
mod facts;
mod formulas;
mod functions;
mod goals;
mod hddl;
mod inline;
mod irrelevant;
mod merge;
mod metric;
mod numbers;
mod objects;
mod parameters;
mod plan;
mod preconditions;
mod predicates;
mod preferences;
mod privacy;
mod regress;
mod rename;
mod requirements;
mod rules;
mod terms;
mod tidy;
mod types;
mod unknown;
mod unused;

use super::rewrite::Truth;
use super::syntax::{Kind, Node, Part, Word};
use super::task::Task;
use crate::AnyGenerator;
use cut::Cut;
use shortcut::Shortcut;
use transform::Transform;

/// Whether a generator can ever have an edit on a task or on its successors.
type Applies = fn(&Task) -> bool;

/// Within each stage, cheap and large cuts come first.
pub fn all() -> Vec<(AnyGenerator<Task>, Applies)> {
    vec![
        (plan::RemoveUnplanned.generator(), has_plan),
        (irrelevant::RemoveIrrelevant.generator(), always),
        (unused::RemoveUnused.generator(), always),
        (plan::CutPlan.generator(), has_plan),
        (plan::ApplySteps.generator(), has_plan),
        (plan::RemoveSteps.generator(), has_plan),
        (hddl::RemoveSubtasks.generator(), Task::is_hierarchical),
        (hddl::RemoveMethods.generator(), Task::is_hierarchical),
        (hddl::RemoveTasks.generator(), Task::is_hierarchical),
        (unknown::RemoveUnknown.generator(), always),
        (metric::RemoveMetric.generator(), always),
        (constraints::RemoveConstraints.generator(), always),
        (preferences::RemovePreferences.generator(), always),
        (goals::RemoveGoals.generator(), always),
        // A solvable task mostly survives losing a predicate, and then needs fewer of the rest.
        (predicates::RemovePredicates(Truth::Dynamic).generator(), always),
        (actions::RemoveActions.generator(), always),
        (objects::RemoveObjects.generator(), always),
        (functions::RemoveFunctions.generator(), always),
        (rules::RemoveRules.generator(), always),
        (facts::RemoveFacts.generator(), always),
        (types::RemoveTypes.generator(), always),
        (arguments::RemoveArguments.generator(), always),
        (parameters::RemoveParameters.generator(), always),
        (effects::RemoveEffects.generator(), always),
        (preconditions::RemovePreconditions.generator(), always),
        (predicates::RemovePredicates(Truth::False).generator(), always),
        (predicates::RemovePredicates(Truth::True).generator(), always),
        (hddl::RemoveOrderings.generator(), Task::is_hierarchical),
        (formulas::SimplifyFormulas.generator(), always),
        (terms::SimplifyTerms.generator(), always),
        (inline::InlineFunctions.generator(), has_functions),
        (constants::FoldConstants.generator(), has_numbers),
        (durations::RemoveDurations.generator(), |task| mentions(task, Word::DURATIVE_ACTION)),
        (privacy::RemovePrivacy.generator(), |task| mentions(task, Word::PRIVATE)),
        (either::ShortenEither.generator(), |task| mentions(task, Word::EITHER)),
        (annotations::RemoveAnnotations.generator(), always),
        (empty::RemoveEmpty.generator(), always),
        (requirements::RemoveRequirements.generator(), always),
        (hddl::InlineMethods.generator(), Task::is_hierarchical),
        (advance::AdvanceInitialState.generator(), always),
        (regress::RegressGoal.generator(), always),
        (merge::Merge(Kind::Object).generator(), always),
        (merge::Merge(Kind::Predicate).generator(), always),
        (merge::Merge(Kind::Function).generator(), has_functions),
        (merge::Merge(Kind::Type).generator(), always),
        (bind::BindParameters.generator(), always),
        (AnyGenerator::new(numbers::ShrinkNumbers), has_numbers),
        (plan::ShiftSteps.generator(), has_plan),
        (AnyGenerator::new(comments::RemoveComments), always),
        (AnyGenerator::new(rename::Rename), always),
        (AnyGenerator::new(tidy::TidyLayout), always),
    ]
}

fn always(_: &Task) -> bool {
    true
}

fn has_plan(task: &Task) -> bool {
    task.has(Part::Plan)
}

fn has_functions(task: &Task) -> bool {
    task.functions().next().is_some()
}

/// Other edits turn functions and durations into numbers.
fn has_numbers(task: &Task) -> bool {
    let is_number =
        |node: Node| node.name().last().is_some_and(u8::is_ascii_digit) && node.number().is_some();
    has_functions(task) || mentions(task, Word::DURATIVE_ACTION) || task.nodes().any(is_number)
}

fn mentions(task: &Task, keyword: Word) -> bool {
    task.nodes().any(|node| node.word() == Some(keyword))
}
