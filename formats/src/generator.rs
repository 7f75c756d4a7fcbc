//! Generators list the edits that are possible on a state, and apply any set of them at once.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use crate::{FaultLog, LazyList};

/// One kind of simplification.
pub trait Generator: Send + Sync + 'static {
    /// The states that it simplifies.
    type State: crate::State;
    /// Names one edit of a state, such as the index of the operator to remove.
    type Edit: 'static;

    /// Its name, its description and when it is tried.
    fn about(&self) -> About;

    /// The edits possible on `state`. The search tries runs of neighbours together, the earlier
    /// runs first, so edits that stand or fall together should be next to each other.
    fn edits(&self, state: &Arc<Self::State>) -> Edits<Self::Edit>;

    /// Applies some of the edits listed on `state`, given in the order of the list.
    ///
    /// Of two edits that conflict the earlier wins. `None` means that the successor would be
    /// invalid, and costs no evaluation.
    fn apply(&self, state: &Self::State, edits: &[Self::Edit]) -> Option<Self::State>;

    /// Recognises an edit of `state` among the edits of later states, after other parts have gone
    /// and indices have shifted. Keys only steer the search: a collision or a changed key costs
    /// evaluations, never correctness.
    fn key(&self, state: &Self::State, edit: &Self::Edit) -> Key;

    /// What to tell the user when `edits` have turned `before` into `after`. The edits were
    /// listed on `before` or on an earlier state, so indices in them may be out of date.
    fn message(&self, edits: &[Self::Edit], before: &Self::State, after: &Self::State) -> String;
}

/// What users and the scheduler know of a generator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct About {
    /// What `--generators` calls it.
    pub name: Cow<'static, str>,
    /// One line for `panga generators`.
    pub description: Cow<'static, str>,
    /// When the adaptive search turns to it.
    pub stage: Stage,
    /// Whether it runs only when `--generators` names it.
    pub on_request: bool,
    /// Whether it [cleans up](Self::cleanup) after other generators.
    pub is_cleanup: bool,
    /// Whether it is a [fallback](AnyGenerator::as_fallback) for the others.
    pub is_fallback: bool,
}

impl About {
    /// A generator that is on by default.
    pub fn new(
        name: impl Into<Cow<'static, str>>,
        stage: Stage,
        description: impl Into<Cow<'static, str>>,
    ) -> Self {
        let (name, description) = (name.into(), description.into());
        Self { name, description, stage, on_request: false, is_cleanup: false, is_fallback: false }
    }

    /// Takes the generator out of the default set.
    pub fn on_request(self) -> Self {
        Self { on_request: true, ..self }
    }

    /// Says that its edits remove what other edits have left unused, and nearly always keep the
    /// behaviour. The search may then apply all of them on top of another generator's edits.
    pub fn cleanup(self) -> Self {
        Self { is_cleanup: true, ..self }
    }
}

/// What the adaptive search expects of a generator until it has seen its verdicts. The turn goes to
/// whichever promises most, so earlier stages tend to come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// A few large cuts that are likely to work, such as everything that nothing refers to.
    Shortcut,
    /// Removes whole elements: operators, objects, lines.
    Coarse,
    /// Removes parts of elements: conditions, arguments.
    Fine,
    /// Cuts without regard to the input's meaning, which mostly breaks it: tokens, bytes.
    Blind,
    /// Has too many edits to bisect, such as one for each pair of elements. They are tried one at
    /// a time, once the stages above have little left to offer.
    Quadratic,
    /// Need not make the state smaller, but may let other edits succeed, as inlining does.
    Detour,
    /// Changes the looks of a state that is otherwise finished.
    Polish,
}

/// The fingerprint of an edit: see [`Generator::key`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    /// The key of whatever identifies an edit, such as the name of the element that it removes.
    pub fn of(identity: impl Hash) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one(identity))
    }
}

/// A list of edits, which need not be held in memory. Collect one from an iterator.
pub struct Edits<E> {
    len: usize,
    get: Box<dyn Fn(usize) -> E + Send + Sync>,
}

impl<E> Edits<E> {
    /// A list whose entries are computed from their position when needed.
    pub fn from_fn(len: usize, get: impl Fn(usize) -> E + Send + Sync + 'static) -> Self {
        Self { len, get: Box::new(get) }
    }

    /// The list of what `convert` makes of each entry.
    pub fn map<T>(self, convert: impl Fn(E) -> T + Send + Sync + 'static) -> Edits<T>
    where
        E: 'static,
    {
        Edits::from_fn(self.len, move |position| convert((self.get)(position)))
    }
}

impl<E: Clone + Send + Sync + 'static> From<Vec<E>> for Edits<E> {
    fn from(edits: Vec<E>) -> Self {
        Self::from_fn(edits.len(), move |index| edits[index].clone())
    }
}

impl<E: Clone + Send + Sync + 'static> FromIterator<E> for Edits<E> {
    fn from_iter<I: IntoIterator<Item = E>>(edits: I) -> Self {
        Vec::from_iter(edits).into()
    }
}

/// A generator of any type, so that different ones fit in one list.
pub struct AnyGenerator<S> {
    about: About,
    is_lazy: bool,
    may_grow: bool,
    faults: Option<Arc<FaultLog<S>>>,
    successors: Arc<Lister<S>>,
}

type Lister<S> = dyn Fn(&Arc<S>) -> Successors<S> + Send + Sync;

/// What one generator can make of one state.
pub enum Successors<S> {
    /// Edits, any set of which gives a successor.
    Edits(Box<dyn EditList<S>>),
    /// The items of an iterator, which cannot be counted or combined.
    Lazy(LazyList<S>),
}

impl<S> AnyGenerator<S> {
    /// Hides the generator's type.
    pub fn new(generator: impl Generator<State = S>) -> Self {
        let generator = Arc::new(generator);
        Self::from_lists(generator.about(), move |state| {
            let edits = generator.edits(state);
            Box::new(Listed { generator: generator.clone(), state: state.clone(), edits })
        })
    }

    pub(crate) fn from_lists(
        about: About,
        list: impl Fn(&Arc<S>) -> Box<dyn EditList<S>> + Send + Sync + 'static,
    ) -> Self {
        let successors = Arc::new(move |state: &Arc<S>| Successors::Edits(list(state)));
        Self { about, is_lazy: false, may_grow: false, faults: None, successors }
    }

    pub(crate) fn from_lazy_lists(
        about: About,
        list: impl Fn(&Arc<S>) -> LazyList<S> + Send + Sync + 'static,
    ) -> Self {
        let successors = Arc::new(move |state: &Arc<S>| Successors::Lazy(list(state)));
        Self { about, is_lazy: true, may_grow: false, faults: None, successors }
    }

    /// Says whether a lazy generator's successors may be larger than their state.
    pub(crate) fn growing(self, may_grow: bool) -> Self {
        Self { may_grow, ..self }
    }

    /// Whether its successors need not get smaller, however many are committed.
    pub fn may_grow(&self) -> bool {
        self.may_grow
    }

    pub(crate) fn with_fault_log(self, faults: Option<Arc<FaultLog<S>>>) -> Self {
        Self { faults, ..self }
    }

    /// Where it notes its faults, if it lists edits and can have any.
    pub fn fault_log(&self) -> Option<&Arc<FaultLog<S>>> {
        self.faults.as_ref()
    }

    /// See [`Generator::about`].
    pub fn about(&self) -> &About {
        &self.about
    }

    /// Whether its successors are [lazy](Successors::Lazy).
    pub fn is_lazy(&self) -> bool {
        self.is_lazy
    }

    /// The same generator, put off until `stage` if its own is earlier. A lazy one keeps its own.
    pub fn no_earlier_than(mut self, stage: Stage) -> Self {
        if !self.is_lazy {
            self.about.stage = self.about.stage.max(stage);
        }
        self
    }

    /// The same generator, which waits until all that are not fallbacks have nothing left to try.
    /// From then on it takes its turns like any other.
    pub fn as_fallback(mut self) -> Self {
        self.about.is_fallback = true;
        self
    }

    /// What it can make of `state`.
    pub fn successors(&self, state: &Arc<S>) -> Successors<S> {
        match (self.successors)(state) {
            Successors::Lazy(list) => Successors::Lazy(list.growing(self.may_grow)),
            edits => edits,
        }
    }

    /// The edits possible on `state`. A lazy generator has none.
    pub fn list(&self, state: &Arc<S>) -> Box<dyn EditList<S>> {
        match self.successors(state) {
            Successors::Edits(edits) => edits,
            Successors::Lazy(_) => Box::new(NoEdits),
        }
    }

    /// The successors of `state`, if the generator is lazy.
    pub fn lazy_list(&self, state: &Arc<S>) -> Option<LazyList<S>> {
        match self.is_lazy.then(|| self.successors(state))? {
            Successors::Lazy(list) => Some(list),
            Successors::Edits(_) => None,
        }
    }
}

impl<S> Clone for AnyGenerator<S> {
    fn clone(&self) -> Self {
        let (about, faults) = (self.about.clone(), self.faults.clone());
        Self { about, faults, successors: self.successors.clone(), ..*self }
    }
}

/// The edits of one generator on one state, addressed by position.
pub trait EditList<S>: Send + Sync {
    /// The number of edits.
    fn count(&self) -> usize;
    /// See [`Generator::apply`]. The positions ascend.
    fn apply(&self, positions: &[usize]) -> Option<S>;
    /// See [`Generator::key`].
    fn key(&self, position: usize) -> Key;
    /// See [`Generator::message`].
    fn message(&self, positions: &[usize], before: &S, after: &S) -> String;
}

struct NoEdits;

impl<S> EditList<S> for NoEdits {
    fn count(&self) -> usize {
        0
    }

    fn apply(&self, _: &[usize]) -> Option<S> {
        None
    }

    fn key(&self, position: usize) -> Key {
        Key::of(position)
    }

    fn message(&self, _: &[usize], _: &S, _: &S) -> String {
        String::new()
    }
}

struct Listed<G: Generator> {
    generator: Arc<G>,
    state: Arc<G::State>,
    edits: Edits<G::Edit>,
}

impl<G: Generator> Listed<G> {
    fn at(&self, positions: &[usize]) -> Vec<G::Edit> {
        positions.iter().copied().map(&self.edits.get).collect()
    }
}

impl<G: Generator> EditList<G::State> for Listed<G> {
    fn count(&self) -> usize {
        self.edits.len
    }

    fn apply(&self, positions: &[usize]) -> Option<G::State> {
        self.generator.apply(&self.state, &self.at(positions))
    }

    fn key(&self, position: usize) -> Key {
        self.generator.key(&self.state, &(self.edits.get)(position))
    }

    fn message(&self, positions: &[usize], before: &G::State, after: &G::State) -> String {
        self.generator.message(&self.at(positions), before, after)
    }
}

/// A number with its noun, such as "1 operator" or "12 operators".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The usual message of a commit, such as "Removed 12 operators. 63 remain."
pub fn removal(noun: &str, before: usize, after: usize) -> String {
    let verb = if after == 1 { "remains" } else { "remain" };
    format!("Removed {}. {after} {verb}.", counted(before.saturating_sub(after), noun))
}
