//! The features of PDDL that a task uses, and the requirements that allow them.

use foldhash::HashSet;

use super::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Feature {
    Typing,
    Negation,
    Disjunction,
    Equality,
    Exists,
    Forall,
    ConditionalEffects,
    /// Any function at all.
    Functions,
    /// More of numbers than action costs.
    Numbers,
    ObjectFluents,
    Durations,
    DurationInequalities,
    ContinuousEffects,
    Processes,
    Derived,
    TimedLiterals,
    Preferences,
    Constraints,
    /// `oneof` in an effect.
    Choices,
    Probabilities,
    Rewards,
    /// An uncertain initial state, or a sensing action.
    Uncertainty,
    Hierarchy,
    MethodPreconditions,
    Agents,
    Privacy,
    /// Something that is not understood.
    Unknown,
}

pub fn allowed_by(requirement: Node) -> &'static [Feature] {
    use Feature::*;
    match requirement.name() {
        b":strips" => &[],
        b":typing" => &[Typing],
        b":negative-preconditions" => &[Negation],
        b":disjunctive-preconditions" => &[Disjunction, Negation],
        b":equality" => &[Equality],
        b":existential-preconditions" => &[Exists],
        b":universal-preconditions" => &[Forall],
        b":quantified-preconditions" => &[Exists, Forall],
        b":conditional-effects" => &[ConditionalEffects],
        b":adl" | b":ucpop" => {
            &[Typing, Negation, Disjunction, Equality, Exists, Forall, ConditionalEffects]
        }
        b":action-costs" => &[Functions],
        b":numeric-fluents" => &[Functions, Numbers],
        b":object-fluents" => &[ObjectFluents],
        b":fluents" => &[Functions, Numbers, ObjectFluents],
        b":durative-actions" => &[Durations],
        b":duration-inequalities" => &[DurationInequalities],
        b":continuous-effects" => &[ContinuousEffects],
        b":time" => &[Processes, ContinuousEffects],
        b":derived-predicates" => &[Derived],
        b":timed-initial-literals" => &[TimedLiterals],
        b":preferences" | b":goal-utilities" => &[Preferences],
        b":constraints" => &[Constraints],
        b":non-deterministic" => &[Choices],
        b":probabilistic-effects" => &[Probabilities],
        b":rewards" => &[Rewards],
        b":mdp" => &[Probabilities, Rewards],
        b":contingent" | b":partial-observability" => &[Uncertainty],
        b":hierarchy" | b":htn" => &[Hierarchy],
        b":method-preconditions" | b":htn-method-prec" => &[MethodPreconditions],
        b":multi-agent" => &[Agents],
        b":unfactored-privacy" | b":factored-privacy" => &[Privacy],
        _ => &[Unknown],
    }
}

pub fn used_features(task: &Task) -> HashSet<Feature> {
    let mut used: HashSet<_> = task.nodes().filter_map(feature_of).collect();
    if used.contains(&Feature::Privacy) {
        used.insert(Feature::Agents);
    }
    let has_costs = task.functions().any(|name| name.word() == Some(Word::TOTAL_COST));
    for group in task.groups(Role::Functions) {
        match group.annotation {
            Some(result) if result.of_type.word() != Some(Word::NUMBER) => {
                used.extend([Feature::ObjectFluents, Feature::Typing]);
            }
            _ if has_costs => used.extend([Feature::Functions]),
            _ => used.extend([Feature::Functions, Feature::Numbers]),
        }
    }
    used
}

fn feature_of(node: Node) -> Option<Feature> {
    let is_initial = || node.section().role() == Role::Init;
    Some(match node.role() {
        Role::Types => Feature::Typing,
        Role::TypeUse if node.word() != Some(Word::NUMBER) => Feature::Typing,
        Role::Not if node.arguments().all(|part| part.role() == Role::Atom) => Feature::Negation,
        Role::Not if node.arguments().all(|part| part.role() == Role::Comparison) => {
            Feature::Negation
        }
        Role::Not | Role::Or | Role::Imply => Feature::Disjunction,
        Role::Comparison if node.compares_objects() => Feature::Equality,
        Role::Comparison | Role::Arithmetic => Feature::Numbers,
        Role::Assignment if !is_initial() && !is_action_cost(node) => Feature::Numbers,
        Role::Quantifier if node.keyword() == Some(Word::EXISTS) => Feature::Exists,
        Role::Quantifier => Feature::Forall,
        Role::When | Role::ForEach => Feature::ConditionalEffects,
        Role::Action => match node.keyword()? {
            Word::DURATIVE_ACTION => Feature::Durations,
            Word::PROCESS | Word::EVENT => Feature::Processes,
            _ => return None,
        },
        Role::Durations => Feature::DurationInequalities,
        Role::Duration if node.keyword() != Some(Word::EQUAL) => Feature::DurationInequalities,
        Role::Syntax if node.word() == Some(Word::ELAPSED) => Feature::ContinuousEffects,
        Role::Derived => Feature::Derived,
        Role::TimedEffect if is_initial() => Feature::TimedLiterals,
        Role::Preference => Feature::Preferences,
        Role::Constraints => Feature::Constraints,
        Role::Choice if node.keyword() == Some(Word::PROBABILISTIC) => Feature::Probabilities,
        Role::Choice if is_initial() => Feature::Uncertainty,
        Role::Choice => Feature::Choices,
        Role::FunctionUse | Role::Operand if node.word() == Some(Word::REWARD) => Feature::Rewards,
        Role::Opaque if node.word() == Some(Word::GOAL_REWARD) => Feature::Rewards,
        Role::CompoundTask | Role::Method | Role::Network => Feature::Hierarchy,
        Role::Private => Feature::Privacy,
        Role::Syntax => match node.word()? {
            Word::OBSERVE => Feature::Uncertainty,
            Word::AGENT => Feature::Agents,
            Word::PRECONDITION if node.section().role() == Role::Method => {
                Feature::MethodPreconditions
            }
            _ => return None,
        },
        Role::Opaque if node.part() != Part::Plan => Feature::Unknown,
        _ => return None,
    })
}

fn is_action_cost(assignment: Node) -> bool {
    assignment.keyword() == Some(Word::INCREASE)
        && assignment.arguments().next().and_then(Node::keyword) == Some(Word::TOTAL_COST)
}
