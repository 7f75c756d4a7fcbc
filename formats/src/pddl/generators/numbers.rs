//! `shrink-numbers`. An edit lowers one number, or all that have the same value, since those often
//! have to stay equal. The edits that make a number 1 come first, and the smallest steps last.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::cut::{Identity, Place};
use super::prelude::*;
use crate::naming::listed;
use crate::pddl::simulation::written;
use crate::{Edits, Generator, Key};

pub struct ShrinkNumbers;

#[derive(Clone)]
pub struct Shrink {
    places: Arc<[Place]>,
    old: f64,
    new: f64,
}

/// Above this, taking away 1 at a time would be too slow.
const SMALL: f64 = 10.0;

impl Generator for ShrinkNumbers {
    type State = Task;
    type Edit = Shrink;

    fn about(&self) -> About {
        About::new("shrink-numbers", Stage::Polish, "Lowers numbers towards 0 and 1")
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Shrink> {
        let numbers = numbers(task);
        let mut by_value: BTreeMap<_, Vec<_>> = BTreeMap::new();
        numbers.iter().for_each(|it| by_value.entry(it.value.to_bits()).or_default().push(*it));
        let equals = by_value.values().map(Vec::as_slice).filter(|equals| equals.len() > 1);

        let mut edits = Vec::new();
        for (is_joint, set) in
            equals.map(|set| (true, set)).chain(numbers.chunks(1).map(|set| (false, set)))
        {
            let (old, places) = (set[0].value, Arc::from_iter(set.iter().map(|it| it.place)));
            let may_be_zero = set.iter().all(|number| number.may_be_zero);
            let shortest = set.iter().map(|it| it.place.node(task).text().len()).min().unwrap_or(0);
            let mut seen = HashSet::default();
            for (rank, new) in targets(old) {
                let text = written(new);
                let is_lower = match text.len().cmp(&shortest) {
                    std::cmp::Ordering::Equal => new.abs() < old.abs(),
                    order => order.is_lt() && (new.abs() <= old.abs() || new == 1.0),
                };
                if is_lower && (new != 0.0 || may_be_zero) && seen.insert(text) {
                    edits.push(((rank, is_joint), Shrink { places: places.clone(), old, new }));
                }
            }
        }
        edits.sort_by_key(|&(order, _)| order);
        edits.into_iter().map(|(_, edit)| edit).collect()
    }

    fn apply(&self, task: &Task, edits: &[Shrink]) -> Option<Task> {
        let (mut change, mut moves_time) = (Change::new(task, Truth::Dynamic), false);
        for edit in edits {
            for node in edit.places.iter().map(|place| place.node(task)) {
                change.replace(node, written(edit.new).into_bytes());
                moves_time |= node.role() == Role::Syntax;
            }
        }
        let shrunk = change.apply()?;
        if_smaller(task, Some(if moves_time { without_repeated_facts(shrunk) } else { shrunk }))
    }

    fn key(&self, task: &Task, Shrink { places, old, new }: &Shrink) -> Key {
        let around = places[0].node(task).parent().filter(|_| places.len() == 1);
        Key::of((around.map(Identity), old.to_bits(), new.to_bits()))
    }

    fn message(&self, edits: &[Shrink], _: &Task, _: &Task) -> String {
        // Of two edits of one number, the first has won.
        let mut seen = HashSet::default();
        let made = Vec::from_iter(edits.iter().filter(|edit| seen.insert(edit.places[0])));
        format!("Changed {}.", listed(&made, |it| format!("{} to {}", it.old, it.new)))
    }
}

fn targets(number: f64) -> impl Iterator<Item = (usize, f64)> {
    let whole = number.trunc();
    let step = if whole.abs() <= SMALL { whole - whole.signum() } else { (whole * 0.75).trunc() };
    // A behaviour may need a fraction, but seldom a long one.
    let fraction = if whole == number { whole } else { 0.5_f64.copysign(number) };
    [1.0, 0.0, 2.0, whole, (whole / 2.0).trunc(), step, fraction].into_iter().enumerate()
}

#[derive(Clone, Copy)]
struct Number {
    place: Place,
    value: f64,
    may_be_zero: bool,
}

/// The numbers in terms, and the times of timed literals and constraints. Probabilities stay.
fn numbers(task: &Task) -> Vec<Number> {
    use Role::*;
    let mut numbers = Vec::new();
    for section in task.all_sections().filter(|section| task.is_editable(section.part())) {
        let mut duration = 0..0;
        for list in section.subtree() {
            let role = match list.role() {
                Comparison | Arithmetic | Assignment | Duration | Metric => Number,
                TimedEffect | Modal => Syntax,
                _ => continue,
            };
            if list.role() == Duration {
                duration = list.span();
            }
            let divides = matches!(list.keyword(), Some(Word::DIVIDE | Word::SCALE_DOWN));
            for (position, node) in list.arguments().enumerate().filter(|(_, it)| it.role() == role)
            {
                let is_time = role == Syntax || duration.contains(&node.span().start);
                let may_be_zero = !(is_time || (divides && position > 0));
                numbers.extend(node.number().map(|value| self::Number {
                    place: Place::of(node),
                    value,
                    may_be_zero,
                }));
            }
        }
    }
    numbers
}
