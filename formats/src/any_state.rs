//! A state of any format, so that all that comes after reading is written and compiled once.

use std::any::Any;
use std::sync::Arc;

use serde_json::Value;

use crate::text::Text;
use crate::{
    AnyGenerator, Bytes, EditList, Entry, Format, Key, Measure, ReadError, State, Successor,
    counted,
};

/// A state whose type is hidden. Cloning it is cheap.
#[derive(Clone)]
pub struct AnyState(Arc<dyn Erased>);

impl AnyState {
    /// Hides the state's type.
    pub fn new(state: impl Format) -> Self {
        Self(Arc::new(state))
    }

    /// The state, if it has this type.
    pub fn downcast<S: State>(&self) -> Option<Arc<S>> {
        Arc::<dyn Any + Send + Sync>::downcast(self.0.clone()).ok()
    }

    /// See [`Format::own_generators`].
    pub fn generators(&self) -> Vec<AnyGenerator<Self>> {
        self.0.generators()
    }

    /// The size that users see.
    pub fn size(&self) -> u64 {
        let bytes = || self.write().iter().map(|file| file.len() as u64).sum();
        self.measure().map_or_else(bytes, |measure| measure.size())
    }

    /// See [`Format::unit`].
    pub fn unit(&self) -> &'static str {
        self.0.unit()
    }

    /// A size in this state's unit, such as "81 lines".
    pub fn in_unit(&self, size: u64) -> String {
        counted(size as usize, self.unit())
    }

    /// See [`Format::summary`].
    pub fn summary(&self) -> String {
        self.0.summary()
    }

    /// See [`Format::smallest`].
    pub fn smallest(&self) -> Vec<Bytes> {
        self.0.smallest()
    }

    /// See [`Format::count_named`].
    pub fn count_named(&self, name: &str) -> usize {
        self.0.count_named(name)
    }

    /// See [`Format::to_plain`].
    pub fn to_plain(&self) -> Option<Value> {
        self.0.to_plain()
    }

    /// See [`Format::files_of_plain`].
    pub fn files_of_plain(&self, edited: Value) -> Result<Vec<Bytes>, String> {
        self.0.files_of_plain(edited)
    }
}

impl State for AnyState {
    /// Reads the files as text. [`State::with_files`] reads them in a state's own format.
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Text::read(files).map(Self::new)
    }

    fn write(&self) -> Vec<Bytes> {
        self.0.files()
    }

    fn with_files(&self, files: Vec<Bytes>) -> Result<Self, ReadError> {
        self.0.reread(files)
    }

    fn settings(&self) -> Option<Bytes> {
        self.0.settings_file()
    }

    fn measure(&self) -> Option<Measure> {
        self.0.counts()
    }

    fn cost(&self) -> Option<u64> {
        self.0.work()
    }

    fn is_degenerate(&self) -> bool {
        self.0.lacks_work()
    }
}

/// The methods of [`State`] and [`Format`] in a form that a trait object can have.
trait Erased: Any + Send + Sync {
    fn files(&self) -> Vec<Bytes>;
    fn reread(&self, files: Vec<Bytes>) -> Result<AnyState, ReadError>;
    fn settings_file(&self) -> Option<Bytes>;
    fn counts(&self) -> Option<Measure>;
    fn work(&self) -> Option<u64>;
    fn lacks_work(&self) -> bool;
    fn generators(&self) -> Vec<AnyGenerator<AnyState>>;
    fn unit(&self) -> &'static str;
    fn summary(&self) -> String;
    fn smallest(&self) -> Vec<Bytes>;
    fn count_named(&self, name: &str) -> usize;
    fn to_plain(&self) -> Option<Value>;
    fn files_of_plain(&self, edited: Value) -> Result<Vec<Bytes>, String>;
}

impl<S: Format> Erased for S {
    fn files(&self) -> Vec<Bytes> {
        self.write()
    }

    fn reread(&self, files: Vec<Bytes>) -> Result<AnyState, ReadError> {
        self.with_files(files).map(AnyState::new)
    }

    fn settings_file(&self) -> Option<Bytes> {
        self.settings()
    }

    fn counts(&self) -> Option<Measure> {
        self.measure()
    }

    fn work(&self) -> Option<u64> {
        self.cost()
    }

    fn lacks_work(&self) -> bool {
        self.is_degenerate()
    }

    fn generators(&self) -> Vec<AnyGenerator<AnyState>> {
        self.own_generators().into_iter().map(AnyGenerator::erase).collect()
    }

    fn unit(&self) -> &'static str {
        Format::unit(self)
    }

    fn summary(&self) -> String {
        Format::summary(self)
    }

    fn smallest(&self) -> Vec<Bytes> {
        Format::smallest(self)
    }

    fn count_named(&self, name: &str) -> usize {
        Format::count_named(self, name)
    }

    fn to_plain(&self) -> Option<Value> {
        Format::to_plain(self)
    }

    fn files_of_plain(&self, edited: Value) -> Result<Vec<Bytes>, String> {
        Format::files_of_plain(self, edited)
    }
}

impl<S: Format> AnyGenerator<S> {
    /// The same generator for an [`AnyState`], which has to hold an `S`.
    pub fn erase(self) -> AnyGenerator<AnyState> {
        let about = self.about().clone();
        if !self.is_lazy() {
            return AnyGenerator::from_lists(about, move |state| {
                Box::new(ErasedList(self.list(&typed(state))))
            });
        }
        AnyGenerator::from_sources(&about.name, move |state| {
            let list = self.lazy_list(&typed(&state)).expect("a lazy generator has lazy lists");
            let mut source = list.into_source();
            Box::new(move || match source() {
                Entry::Successor(Successor { state, message }) => {
                    Entry::Successor(Successor { state: AnyState::new(state), message })
                }
                Entry::Useless(why) => Entry::Useless(why),
                Entry::End(fault) => Entry::End(fault),
            })
        })
    }
}

fn typed<S: State>(state: &AnyState) -> Arc<S> {
    state.downcast().expect("a generator gets only states of its own format")
}

struct ErasedList<S>(Box<dyn EditList<S>>);

impl<S: Format> EditList<AnyState> for ErasedList<S> {
    fn count(&self) -> usize {
        self.0.count()
    }

    fn apply(&self, positions: &[usize]) -> Option<AnyState> {
        self.0.apply(positions).map(AnyState::new)
    }

    fn key(&self, position: usize) -> Key {
        self.0.key(position)
    }

    fn message(&self, positions: &[usize], before: &AnyState, after: &AnyState) -> String {
        self.0.message(positions, &typed(before), &typed(after))
    }
}
