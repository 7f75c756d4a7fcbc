//! The PDDL generators, one to a file, and the order in which they are tried.

// What they share.
mod accesses;
mod cut;
mod features;
mod parts;
mod prelude;
mod shortcut;

mod actions;
mod annotations;
mod arguments;
mod comments;
mod constraints;
mod effects;
mod empty;
mod facts;
mod formulas;
mod functions;
mod goals;
mod irrelevant;
mod metric;
mod objects;
mod parameters;
mod preconditions;
mod predicates;
mod preferences;
mod rename;
mod requirements;
mod rules;
mod terms;
mod tidy;
mod types;
mod unknown;
mod unused;

use super::rewrite::Truth;
use super::task::Task;
use crate::AnyGenerator;
use cut::Cut;
use shortcut::Shortcut;

/// Within each stage, cheap and large cuts come first.
pub fn all() -> Vec<AnyGenerator<Task>> {
    vec![
        irrelevant::RemoveIrrelevant.generator(),
        unused::RemoveUnused.generator(),
        unknown::RemoveUnknown.generator(),
        metric::RemoveMetric.generator(),
        constraints::RemoveConstraints.generator(),
        preferences::RemovePreferences.generator(),
        goals::RemoveGoals.generator(),
        // A solvable task mostly survives losing a predicate, and then needs fewer of the rest.
        predicates::RemovePredicates(Truth::Dynamic).generator(),
        actions::RemoveActions.generator(),
        objects::RemoveObjects.generator(),
        functions::RemoveFunctions.generator(),
        rules::RemoveRules.generator(),
        facts::RemoveFacts.generator(),
        types::RemoveTypes.generator(),
        arguments::RemoveArguments.generator(),
        parameters::RemoveParameters.generator(),
        effects::RemoveEffects.generator(),
        preconditions::RemovePreconditions.generator(),
        predicates::RemovePredicates(Truth::False).generator(),
        predicates::RemovePredicates(Truth::True).generator(),
        formulas::SimplifyFormulas.generator(),
        terms::SimplifyTerms.generator(),
        annotations::RemoveAnnotations.generator(),
        empty::RemoveEmpty.generator(),
        requirements::RemoveRequirements.generator(),
        AnyGenerator::new(comments::RemoveComments),
        AnyGenerator::new(rename::Rename),
        AnyGenerator::new(tidy::TidyLayout),
    ]
}
