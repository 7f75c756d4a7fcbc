//! Keeps named elements in every successor, whichever generator would remove or rename them, and
//! however indirectly. Successors are checked, so no generator needs to know of this.

use std::ops::Range;
use std::sync::Arc;

use crate::{AnyGenerator, AnyState, EditList, Entry, Key, Stage, Successor};

/// An invalid successor says nothing of its edits. They are halved this many times to learn more.
const BLIND_HALVINGS: u32 = 4;

/// A name that nothing in the state has.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("nothing in the input is called `{0}`")]
pub struct UnknownName(pub String);

/// Names, each with how many elements have it.
#[derive(Clone, Debug)]
pub struct Protection(Arc<[(String, usize)]>);

impl Protection {
    /// Protects all in `state` that has one of the `names`: see [`AnyState::count_named`].
    pub fn of(state: &AnyState, names: &[String]) -> Result<Self, UnknownName> {
        let counted = names.iter().map(|name| match state.count_named(name) {
            0 => Err(UnknownName(name.clone())),
            count => Ok((name.clone(), count)),
        });
        counted.collect::<Result<_, _>>().map(Self)
    }

    /// The generator, without the successors that lack something protected.
    pub fn guard(&self, generator: AnyGenerator<AnyState>) -> AnyGenerator<AnyState> {
        if self.0.is_empty() {
            return generator;
        }
        let names = self.0.clone();
        let holds = move |state: &AnyState| {
            names.iter().all(|(name, count)| state.count_named(name) >= *count)
        };
        guard(generator, Arc::new(holds))
    }
}

/// What has to hold of every successor.
type Invariant = Arc<dyn Fn(&AnyState) -> bool + Send + Sync>;

/// The generator, without the successors of which `holds` is false.
pub(crate) fn guard(generator: AnyGenerator<AnyState>, holds: Invariant) -> AnyGenerator<AnyState> {
    if generator.is_lazy() {
        let may_grow = generator.may_grow();
        return guard_lazy(generator, holds).growing(may_grow);
    }
    let faults = generator.fault_log().cloned();
    AnyGenerator::from_lists(generator.about().clone(), move |state| {
        let (edits, holds) = (generator.list(state), holds.clone());
        let mut list = Guarded { edits, holds, left_out: Vec::new() };
        // Edits that are tried one at a time hold up no others.
        if generator.about().stage != Stage::Quadratic {
            list.leave_out_harmful(0..list.edits.count(), BLIND_HALVINGS);
        }
        Box::new(list)
    })
    .with_fault_log(faults)
}

fn guard_lazy(generator: AnyGenerator<AnyState>, holds: Invariant) -> AnyGenerator<AnyState> {
    let about = generator.about().clone();
    AnyGenerator::from_sources(&about.name, move |state| {
        let list = generator.lazy_list(&state).expect("a lazy generator has lazy lists");
        let (holds, mut position) = (holds.clone(), 0);
        Box::new(move || {
            loop {
                let entry = list.get(position);
                list.forget_before(position);
                position += 1;
                match entry {
                    Entry::Successor(Successor { state, message }) if holds(&state) => {
                        return Entry::Successor(Successor::new(AnyState::clone(&state), message));
                    }
                    Entry::Successor(_) => {}
                    Entry::Useless(why) => return Entry::Useless(why),
                    Entry::End(fault) => return Entry::End(fault),
                }
            }
        })
    })
}

struct Guarded {
    edits: Box<dyn EditList<AnyState>>,
    holds: Invariant,
    /// In ascending order. Each would spoil every chunk that it is in, at a cost in evaluations.
    left_out: Vec<usize>,
}

impl Guarded {
    fn leave_out_harmful(&mut self, edits: Range<usize>, blind_halvings: u32) {
        if edits.is_empty() {
            return;
        }
        let blind_halvings = match self.edits.apply(&Vec::from_iter(edits.clone())) {
            Some(successor) if (self.holds)(&successor) => return,
            Some(_) if edits.len() == 1 => return self.left_out.push(edits.start),
            Some(_) => blind_halvings,
            None if edits.len() == 1 || blind_halvings == 0 => return,
            None => blind_halvings - 1,
        };
        let middle = edits.start + edits.len() / 2;
        self.leave_out_harmful(edits.start..middle, blind_halvings);
        self.leave_out_harmful(middle..edits.end, blind_halvings);
    }

    /// A position in the whole list.
    fn whole(&self, position: usize) -> usize {
        self.left_out
            .iter()
            .fold(position, |position, &gap| position + usize::from(gap <= position))
    }

    fn all_whole(&self, positions: &[usize]) -> Vec<usize> {
        positions.iter().map(|&position| self.whole(position)).collect()
    }
}

impl EditList<AnyState> for Guarded {
    fn count(&self) -> usize {
        self.edits.count() - self.left_out.len()
    }

    /// Edits that are harmless alone may not be so together.
    fn apply(&self, positions: &[usize]) -> Option<AnyState> {
        let successor = self.edits.apply(&self.all_whole(positions));
        successor.filter(|successor| (self.holds)(successor))
    }

    fn key(&self, position: usize) -> Key {
        self.edits.key(self.whole(position))
    }

    fn message(&self, positions: &[usize], before: &AnyState, after: &AnyState) -> String {
        self.edits.message(&self.all_whole(positions), before, after)
    }
}
