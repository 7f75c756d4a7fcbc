//! The generators that put a truth value or another variable in a variable's place. Both keep an
//! unsatisfiable formula unsatisfiable.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};

use crate::cnf::Formula;
use crate::cnf::draft::Draft;
use crate::fn_generator::FnGenerator;
use crate::{About, AnyGenerator, Key, Stage};

/// Up to this many variables, any two may be merged. Above it, only neighbours in a clause.
const FEW_VARIABLES: usize = 12;

/// An edit is the literal that becomes true. Those that satisfy more clauses are listed first.
pub fn set_variables() -> AnyGenerator<Formula> {
    let description =
        "Make variables true or false, and propagate the unit clauses that this leaves";
    FnGenerator {
        about: About::new("set-variables", Stage::Fine, description),
        message: ("Set", "variable"),
        edits: |formula: &Formula| {
            let commoner: Vec<i32> = (formula.free_variables().into_iter().rev())
                .map(|(variable, found)| match 2 * found.negative > found.places.len() {
                    true => -variable.cast_signed(),
                    false => variable.cast_signed(),
                })
                .collect();
            commoner.iter().copied().chain(commoner.iter().map(|literal| -literal)).collect()
        },
        apply: propagate,
        key: |_, literal| Key::of(literal),
    }
    .into_any()
}

/// A conflict leaves an empty clause.
fn propagate(formula: &Formula, decisions: &[i32]) -> Option<Formula> {
    let clauses = &formula.syntax().clauses;
    let mut unset = formula.free_variables();
    let mut lengths = Vec::from_iter(clauses.iter().map(|clause| clause.literals.len()));
    let mut draft = Draft::of(formula);
    let mut queue = VecDeque::from_iter(decisions.iter().copied());
    while let Some(literal) = queue.pop_front() {
        let Some(occurrences) = unset.remove(&literal.unsigned_abs()) else { continue };
        for (clause, position) in occurrences.places {
            draft.is_removed[clause] |= draft.literals[position] == literal;
            draft.literals[position] = 0;
            lengths[clause] -= 1;
            if lengths[clause] == 1 && !draft.is_removed[clause] {
                let left = &draft.literals[clauses[clause].literals.clone()];
                queue.push_front(*left.iter().find(|&&unit| unit != 0)?);
            }
        }
    }
    draft.finish()
}

/// An edit is a variable, and the literal of a lower variable that takes its place.
pub fn merge_variables() -> AnyGenerator<Formula> {
    let description = "Replace a variable by another one or by its negation";
    FnGenerator {
        about: About::new("merge-variables", Stage::Quadratic, description),
        message: ("Merged", "variable"),
        edits: |formula: &Formula| {
            let signed =
                |(high, low): (u32, u32)| [1, -1].map(|sign| (high, sign * low.cast_signed()));
            pairs(formula).into_iter().rev().flat_map(signed).collect()
        },
        apply: merge,
        key: |_, pair| Key::of(pair),
    }
    .into_any()
}

fn pairs(formula: &Formula) -> BTreeSet<(u32, u32)> {
    let (syntax, variables) = (formula.syntax(), formula.free_variables());
    if variables.len() <= FEW_VARIABLES {
        let below = |&high| variables.range(..high).map(move |(&low, _)| (high, low));
        return variables.keys().flat_map(below).collect();
    }
    (syntax.clauses.iter().flat_map(|clause| syntax.literals_of(clause).windows(2)))
        .map(|pair| (pair[0].unsigned_abs(), pair[1].unsigned_abs()))
        .map(|(one, other)| (one.max(other), one.min(other)))
        .filter(|(high, low)| high != low && variables.contains_key(high))
        .collect()
}

/// Also drops the repeated literals, tautologies and repeated clauses that merging makes.
fn merge(formula: &Formula, pairs: &[(u32, i32)]) -> Option<Formula> {
    let (mut replacements, mut targets) = (HashMap::default(), HashSet::default());
    for &(variable, literal) in pairs {
        let is_replaced = |variable| replacements.contains_key(&variable);
        let target = literal.unsigned_abs();
        if !is_replaced(variable) && !is_replaced(target) && !targets.contains(&variable) {
            replacements.insert(variable, literal);
            targets.insert(target);
        }
    }
    let mut draft =
        Draft::of(formula).substituting(|variable| replacements.get(&variable).copied());
    let mut earlier = HashSet::default();
    for (index, clause) in formula.syntax().clauses.iter().enumerate() {
        let literals = &mut draft.literals[clause.literals.clone()];
        if literals.iter().any(|literal| targets.contains(&literal.unsigned_abs())) {
            let mut distinct = BTreeSet::new();
            literals
                .iter_mut()
                .filter(|literal| !distinct.insert(**literal))
                .for_each(|it| *it = 0);
            let is_tautology = distinct.iter().any(|literal| distinct.contains(&-literal));
            draft.is_removed[index] = is_tautology || !earlier.insert(distinct);
        }
    }
    draft.finish()
}
