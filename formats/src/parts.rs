//! States that consist of other states, each in a format of its own.
//!
//! The generators of one name act as one: their lists on all parts are joined, so a single
//! candidate can change many files.

use std::sync::{Arc, OnceLock};

use crate::{About, AnyGenerator, AnyState, EditList, Format, Key, Measure, State, counted};

/// What the size is said to count where the parts count different things.
const MIXED_UNIT: &str = "unit";
/// A commit that changes more parts than this only gives their number.
const MOST_MESSAGES: usize = 3;

/// One state within another.
pub(crate) struct Part {
    /// Stays the same in successors. A state's parts ascend by it.
    pub id: usize,
    /// What messages call it.
    pub label: Arc<str>,
    pub state: Arc<AnyState>,
    generators: Arc<[AnyGenerator<AnyState>]>,
    measure: OnceLock<Measure>,
}

impl Part {
    pub fn new(
        id: usize,
        label: &str,
        state: AnyState,
        generators: Arc<[AnyGenerator<AnyState>]>,
    ) -> Arc<Self> {
        let (label, state) = (label.into(), Arc::new(state));
        Arc::new(Self { id, label, state, generators, measure: OnceLock::new() })
    }

    /// The same part with another state.
    pub fn with(&self, state: AnyState) -> Arc<Self> {
        Self::new(self.id, &self.label, state, self.generators.clone())
    }

    pub fn measure(&self) -> &Measure {
        let by_size = || Measure::new(self.state.size(), []);
        self.measure.get_or_init(|| self.state.measure().unwrap_or_else(by_size))
    }
}

/// A state that has parts.
pub(crate) trait Container: Format {
    fn parts(&self) -> &[Arc<Part>];

    /// The successor whose parts have other states.
    fn with_parts(&self, parts: Vec<Arc<Part>>) -> Self;

    fn part(&self, id: usize) -> Option<&Arc<Part>> {
        self.parts().get(self.parts().binary_search_by_key(&id, |part| part.id).ok()?)
    }

    /// The sum over the parts that have a cost.
    fn cost_of_parts(&self) -> Option<u64> {
        self.parts().iter().filter_map(|part| part.state.cost()).reduce(u64::saturating_add)
    }

    fn count_named_in_parts(&self, name: &str) -> usize {
        self.parts().iter().map(|part| part.state.count_named(name)).sum()
    }

    /// One generator for each name that a generator of a part has.
    fn joined_generators(&self) -> Vec<AnyGenerator<Self>> {
        let mut abouts: Vec<About> = Vec::new();
        for about in self.parts().iter().flat_map(|part| &*part.generators).map(AnyGenerator::about)
        {
            match abouts.iter_mut().find(|known| known.name == about.name) {
                None => abouts.push(about.clone()),
                Some(known) if known.on_request && !about.on_request => *known = about.clone(),
                Some(known) if known.on_request == about.on_request => {
                    known.stage = known.stage.max(about.stage);
                    known.is_cleanup &= about.is_cleanup;
                    known.is_fallback |= about.is_fallback;
                }
                Some(_) => {}
            }
        }
        let join = |about: About| {
            AnyGenerator::from_lists(about.clone(), move |state| {
                Box::new(Joined::new(state, &about))
            })
        };
        abouts.into_iter().map(join).collect()
    }
}

/// The unit that all `parts` share.
pub(crate) fn common_unit(parts: &[Arc<Part>]) -> &'static str {
    let mut units = parts.iter().map(|part| part.state.unit());
    let first = units.next().unwrap_or("byte");
    if units.all(|unit| unit == first) { first } else { MIXED_UNIT }
}

/// The edits of one generator on each part, one list after the other.
struct Joined<C> {
    state: Arc<C>,
    lists: Vec<PartList>,
    count: usize,
}

struct PartList {
    /// The position of its part.
    part: usize,
    /// The position of its first edit in the joined list.
    start: usize,
    edits: Box<dyn EditList<AnyState>>,
}

impl<C: Container> Joined<C> {
    fn new(state: &Arc<C>, about: &About) -> Self {
        let is_meant = |own: &About| own.name == about.name && own.on_request == about.on_request;
        let (mut lists, mut count) = (Vec::new(), 0_usize);
        for (position, part) in state.parts().iter().enumerate() {
            let generator = part.generators.iter().find(|own| is_meant(own.about()));
            let edits = generator.map(|generator| generator.list(&part.state));
            if let Some(edits) = edits.filter(|edits| edits.count() > 0) {
                let start = count;
                count = count.saturating_add(edits.count());
                lists.push(PartList { part: position, start, edits });
            }
        }
        Self { state: state.clone(), lists, count }
    }

    fn list_at(&self, position: usize) -> &PartList {
        &self.lists[self.lists.partition_point(|list| list.start <= position) - 1]
    }

    /// Ascending positions, as positions in the lists of their parts.
    fn split(&self, mut positions: &[usize]) -> Vec<(&PartList, Vec<usize>)> {
        let mut groups = Vec::new();
        while let Some(&first) = positions.first() {
            let list = self.list_at(first);
            let own =
                positions.partition_point(|position| position - list.start < list.edits.count());
            groups.push((list, positions[..own].iter().map(|at| at - list.start).collect()));
            positions = &positions[own..];
        }
        groups
    }
}

impl<C: Container> EditList<C> for Joined<C> {
    fn count(&self) -> usize {
        self.count
    }

    fn apply(&self, positions: &[usize]) -> Option<C> {
        let mut parts = self.state.parts().to_vec();
        for (list, positions) in self.split(positions) {
            parts[list.part] = parts[list.part].with(list.edits.apply(&positions)?);
        }
        Some(self.state.with_parts(parts))
    }

    fn key(&self, position: usize) -> Key {
        let list = self.list_at(position);
        Key::of((self.state.parts()[list.part].id, list.edits.key(position - list.start)))
    }

    fn message(&self, positions: &[usize], before: &C, after: &C) -> String {
        let groups = self.split(positions);
        if groups.len() > MOST_MESSAGES {
            return format!(
                "Made {} in {}.",
                counted(positions.len(), "edit"),
                counted(groups.len(), "file")
            );
        }
        let of_part = |(list, positions): &(&PartList, Vec<usize>)| {
            let id = self.state.parts()[list.part].id;
            let (before, after) = (before.part(id)?, after.part(id)?);
            let message = list.edits.message(positions, &before.state, &after.state);
            Some(if before.label.is_empty() {
                message
            } else {
                format!("{}: {message}", before.label)
            })
        };
        Vec::from_iter(groups.iter().filter_map(of_part)).join(" ")
    }
}
