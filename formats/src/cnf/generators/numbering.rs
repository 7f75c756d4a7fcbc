//! The generators that write the same formula in fewer bytes.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::cnf::Formula;
use crate::cnf::draft::Draft;
use crate::fn_generator::FnGenerator;
use crate::{About, AnyGenerator, Key, Stage};

/// An edit swaps two numbers, of which the lower may be unused. No number is in two edits.
pub fn renumber_variables() -> AnyGenerator<Formula> {
    let description = "Number the variables from 1, the commonest with the fewest digits";
    FnGenerator {
        about: About::new("renumber-variables", Stage::Fine, description),
        message: ("Renumbered", "variable"),
        edits: swaps,
        apply: |formula, swaps| {
            let both_ways = swaps.iter().flat_map(|&(high, low)| [(high, low), (low, high)]);
            let numbers = HashMap::from_iter(both_ways);
            Draft::of(formula).substituting(|old| Some(numbers.get(&old)?.cast_signed())).finish()
        },
        key: |_, (high, _)| Key::of(high),
    }
    .into_any()
}

fn swaps(formula: &Formula) -> Vec<(u32, u32)> {
    let (variables, pinned) = (formula.free_variables(), &formula.syntax().pinned);
    let count = |variable: &u32| variables[variable].places.len();
    let unused = (1..).filter(|number| !variables.contains_key(number) && !pinned.contains(number));
    let moves = variables.keys().copied().rev().zip(unused).take_while(|(high, low)| high > low);
    let (mut high, mut low): (Vec<u32>, Vec<u32>) = moves.unzip();
    let has_gaps = !high.is_empty();
    if !has_gaps {
        (low, high) = variables.keys().partition(|&&variable| variable < 10);
        low.sort_by_key(count);
    }
    high.sort_by_key(|variable| (Reverse(count(variable)), *variable));
    high.into_iter().zip(low).filter(|(high, low)| has_gaps || count(high) > count(low)).collect()
}

pub fn flip_variables() -> AnyGenerator<Formula> {
    let description = "Negate variables that are negative more often than not";
    FnGenerator {
        about: About::new("flip-variables", Stage::Polish, description),
        message: ("Negated", "variable"),
        edits: |formula: &Formula| {
            let mut variables = formula.free_variables();
            variables.retain(|_, found| 2 * found.negative > found.places.len());
            variables.into_keys().collect()
        },
        apply: |formula, variables| {
            let variables = HashSet::from_iter(variables);
            let negated = |old: u32| variables.contains(&old).then(|| -old.cast_signed());
            Draft::of(formula).substituting(negated).finish()
        },
        key: |_, variable| Key::of(variable),
    }
    .into_any()
}
