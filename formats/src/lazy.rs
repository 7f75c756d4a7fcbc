//! Generators written the simple way, as an iterator of successors. A successor is made when the
//! search first asks for it, and kept until the search has passed it.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::HashSet;

use crate::{About, AnyGenerator, Key, Stage, State};

/// A list may have this many successors, and one more for each byte of the state.
const MOST_SUCCESSORS: usize = 10_000;
/// This many in a row may be useless, and one more for each line: equal lines give equal successors.
const MOST_USELESS: usize = 1000;

/// A changed state, and what to tell the user if the search commits it.
#[derive(Clone, Debug)]
pub struct Successor<S> {
    /// The state.
    pub state: S,
    /// What changed.
    pub message: String,
}

impl<S> Successor<S> {
    /// A state with its message.
    pub fn new(state: S, message: impl Into<String>) -> Self {
        Self { state, message: message.into() }
    }
}

/// Why a lazy generator is given up. It reads as the rest of a sentence that starts with its name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// It panicked, or its process ended.
    #[error("crashed: {0}")]
    Crashed(String),
    /// Its process did not answer in time.
    #[error("hung: it gave no answer within {0:?}")]
    Hung(std::time::Duration),
    /// What it gave cannot be understood.
    #[error("wrote nonsense: {0}")]
    Nonsense(String),
    /// It gets nowhere.
    #[error("went round in circles: {0}")]
    Circles(String),
    /// Its list on one state went on for too long.
    #[error("did not end: it was cut off after {0} successors of one state")]
    Endless(usize),
    /// The run was stopped while it was at work.
    #[error("was interrupted")]
    Interrupted,
}

/// Why a successor is not worth an evaluation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Useless {
    /// Its files cannot be read as a state.
    #[error("it is not valid: {0}")]
    Invalid(String),
    /// Its size is above the state's.
    #[error("it is larger than the state")]
    Larger,
    /// It is the state itself, or an earlier successor.
    #[error("it repeats the state or an earlier successor")]
    Repeated,
}

/// What a [`LazyList`] has at a position.
#[derive(Clone, Debug)]
pub enum Entry<S> {
    /// A successor.
    Successor(Successor<S>),
    /// A successor that is passed over.
    Useless(Useless),
    /// Nothing, as the list has ended or has been cut short by a fault.
    End(Option<Fault>),
}

pub(crate) type Source<S> = Box<dyn FnMut() -> Entry<S> + Send>;

impl<S: State> AnyGenerator<S> {
    /// A generator whose successors of a state are the items of an iterator.
    ///
    /// They are tried one at a time in that order, and after a commit the iterator is made afresh
    /// on the new state. It has to depend on the state alone, as it may also be run on states that
    /// are never committed. A panic in it is a [`Fault`].
    pub fn lazy<I>(name: &str, successors: impl Fn(Arc<S>) -> I + Send + Sync + 'static) -> Self
    where
        I: IntoIterator<Item = Successor<S>, IntoIter: Send + 'static>,
    {
        let successors = Arc::new(successors);
        Self::from_sources(name, move |state| {
            let (successors, mut iterator) = (successors.clone(), None);
            Box::new(move || {
                let begin = || successors(state.clone()).into_iter();
                let next = iterator.get_or_insert_with(begin).next();
                next.map_or(Entry::End(None), Entry::Successor)
            })
        })
    }

    /// `source` must do no work until its result is called.
    pub(crate) fn from_sources(
        name: &str,
        source: impl Fn(Arc<S>) -> Source<S> + Send + Sync + 'static,
    ) -> Self {
        let about = About::new(name.to_owned(), Stage::Quadratic, "");
        let has_failed = Arc::new(AtomicBool::new(false));
        Self::from_lazy_lists(about, move |state| {
            let source = source(state.clone());
            let buffer = Buffer { source, forgotten: 0, entries: VecDeque::new(), filter: None };
            let (state, has_failed) = (state.clone(), has_failed.clone());
            LazyList { state, may_grow: false, has_failed, buffer: Mutex::new(buffer) }
        })
    }
}

/// The successors of a lazy generator on one state.
pub struct LazyList<S> {
    state: Arc<S>,
    may_grow: bool,
    /// Whether the generator has had a fault on any state.
    has_failed: Arc<AtomicBool>,
    buffer: Mutex<Buffer<S>>,
}

struct Buffer<S> {
    source: Source<S>,
    /// The position of the first of `entries`.
    forgotten: usize,
    entries: VecDeque<Entry<Arc<S>>>,
    /// Made with the first entry.
    filter: Option<Filter>,
}

impl<S> LazyList<S> {
    pub(crate) fn growing(self, may_grow: bool) -> Self {
        Self { may_grow, ..self }
    }
}

impl<S: State> LazyList<S> {
    /// The entry at `position`, which is made now if it is new. It must not have been forgotten.
    pub fn get(&self, position: usize) -> Entry<Arc<S>> {
        let Buffer { source, forgotten, entries, filter } = &mut *self.buffer();
        loop {
            let end = entries.back().filter(|last| matches!(last, Entry::End(_)));
            if let Some(entry) = entries.get(position - *forgotten).or(end) {
                return entry.clone();
            }
            let filter = filter.get_or_insert_with(|| Filter::new(&*self.state, self.may_grow));
            let entry = catch_unwind(AssertUnwindSafe(|| filter.check(source())));
            let entry = entry.unwrap_or_else(|panic| {
                Entry::End(Some(Fault::Crashed(panic_message(&*panic).into())))
            });
            self.has_failed.fetch_or(matches!(entry, Entry::End(Some(_))), Ordering::Relaxed);
            entries.push_back(entry);
        }
    }

    /// All entries but the end, each forgotten as the next is made, and then the fault if any.
    pub fn drain(&self) -> impl Iterator<Item = Entry<Arc<S>>> {
        let mut ended = false;
        (0..).map_while(move |position| {
            let entry = (!ended).then(|| self.get(position))?;
            self.forget_before(position);
            ended = matches!(entry, Entry::End(_));
            (!matches!(entry, Entry::End(None))).then_some(entry)
        })
    }

    /// Frees the entries before `position`, which has been asked for.
    pub fn forget_before(&self, position: usize) {
        let buffer = &mut *self.buffer();
        while buffer.forgotten < position && buffer.entries.len() > 1 {
            buffer.entries.pop_front();
            buffer.forgotten += 1;
        }
    }

    /// What makes the entries of a list that has not been asked for any.
    pub(crate) fn into_source(self) -> Source<S> {
        self.buffer.into_inner().expect("the generator's panics are caught").source
    }

    /// How many entries are in memory.
    pub fn buffered(&self) -> usize {
        self.buffer().entries.len()
    }

    /// Whether beginning this list may cost the wait for a hang, as the generator has failed before.
    pub fn is_risky_to_begin(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed) && self.buffered() == 0
    }

    fn buffer(&self) -> MutexGuard<'_, Buffer<S>> {
        self.buffer.lock().expect("the generator's panics are caught")
    }

    /// The successor at `position`, unless it is useless or the list has ended.
    pub fn successor(&self, position: usize) -> Option<Successor<Arc<S>>> {
        let Entry::Successor(successor) = self.get(position) else { return None };
        Some(successor)
    }
}

/// Marks the successors of one state that are useless, and ends a list that would not end itself.
struct Filter {
    /// The largest size that a successor may have.
    size: Option<u64>,
    /// The state and its useful successors.
    seen: HashSet<Key>,
    most_successors: usize,
    useless_in_a_row: usize,
    most_useless: usize,
    last_invalid: Option<Useless>,
}

impl Filter {
    fn new(state: &impl State, may_grow: bool) -> Self {
        let files = state.write();
        let lines = files.iter().flat_map(|file| memchr::memchr_iter(b'\n', file)).count();
        Self {
            size: state.measure().map(|measure| if may_grow { u64::MAX } else { measure.size() }),
            seen: HashSet::from_iter([Key::of(&files)]),
            most_successors: MOST_SUCCESSORS + files.iter().map(|file| file.len()).sum::<usize>(),
            useless_in_a_row: 0,
            most_useless: MOST_USELESS + lines,
            last_invalid: None,
        }
    }

    fn check<S: State>(&mut self, entry: Entry<S>) -> Entry<Arc<S>> {
        let useless = match entry {
            Entry::End(fault) => {
                let only_invalid = self.last_invalid.take().filter(|_| self.seen.len() == 1);
                let nonsense =
                    |last| Fault::Nonsense(format!("no successor was usable, as {last}"));
                return Entry::End(fault.or(only_invalid.map(nonsense)));
            }
            _ if self.seen.len() > self.most_successors => {
                return Entry::End(Some(Fault::Endless(self.most_successors)));
            }
            Entry::Useless(invalid) => self.last_invalid.insert(invalid).clone(),
            Entry::Successor(Successor { state, message }) => {
                if state.measure().map(|measure| measure.size()) > self.size {
                    Useless::Larger
                } else if self.seen.insert(Key::of(state.write())) {
                    self.useless_in_a_row = 0;
                    return Entry::Successor(Successor { state: Arc::new(state), message });
                } else {
                    Useless::Repeated
                }
            }
        };
        self.useless_in_a_row += 1;
        if self.useless_in_a_row <= self.most_useless {
            return Entry::Useless(useless);
        }
        let count = self.most_useless;
        let how = format!("{count} successors in a row were useless, the last because {useless}");
        Entry::End(Some(Fault::Circles(how)))
    }
}

fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("it panicked")
}
