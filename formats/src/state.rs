//! What the search needs to know of an input: how to read it, write it and compare its size.

use bytes::Bytes;
use serde_json::Value;

use crate::{AnyGenerator, ReadError};

/// A parsed input, made of one or more files.
pub trait State: Sized + Send + Sync + 'static {
    /// Parses the contents of the input's files.
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError>;

    /// The contents of the files, as many and in the same order as [`State::read`] got them.
    fn write(&self) -> Vec<Bytes>;

    /// Parses other contents of this state's files. A state that was read with settings, such as a
    /// schema or a language, passes them on.
    fn with_files(&self, files: Vec<Bytes>) -> Result<Self, ReadError> {
        Self::read(files)
    }

    /// The content of a file that says how the state is read, such as a schema. It counts towards
    /// the hash by which a journal knows the state.
    fn settings(&self) -> Option<Bytes> {
        None
    }

    /// How large the state is. The search skips a successor whose measure is not lower, or,
    /// from a [lazy generator](AnyGenerator::lazy), one whose size is higher.
    ///
    /// Without a measure any successor may be tried, other than a state committed earlier.
    fn measure(&self) -> Option<Measure> {
        None
    }

    /// An estimate of the work that one evaluation of this state takes, such as the number of
    /// ground actions of a planning task. Only the ratios between states matter.
    ///
    /// It has to follow from the state alone, or results would differ between machines.
    fn cost(&self) -> Option<u64> {
        None
    }

    /// Whether most programs have next to nothing to do on it, such as a planning task whose goal
    /// is plainly out of reach. Few behaviours survive that, so the search tries such states last.
    fn is_degenerate(&self) -> bool {
        false
    }
}

/// Counts that are compared lexicographically. The first is the size that users see.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measure(Vec<u64>);

impl Measure {
    /// A size, and the counts that decide between states of that size.
    pub fn new(size: u64, tie_breakers: impl IntoIterator<Item = u64>) -> Self {
        Self(std::iter::once(size).chain(tie_breakers).collect())
    }

    /// The size in the format's [unit](Format::UNIT).
    pub fn size(&self) -> u64 {
        self.0[0]
    }

    /// The counts added up place by place, so that lowering any one measure lowers the sum.
    pub(crate) fn sum<'a>(measures: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = vec![0_u64];
        for Self(counts) in measures {
            sum.resize(sum.len().max(counts.len()), 0);
            sum.iter_mut().zip(counts).for_each(|(sum, count)| *sum = sum.saturating_add(*count));
        }
        Self(sum)
    }

    /// The counts after the size.
    pub(crate) fn tie_breakers(&self) -> impl Iterator<Item = u64> {
        self.0[1..].iter().copied()
    }
}

/// A state type with its generators. A [`FileFormat`](crate::registry::FileFormat) offers it to
/// the command line.
pub trait Format: State {
    /// What `--format` calls it.
    const NAME: &'static str;
    /// What [`Measure::size`] counts, in the singular.
    const UNIT: &'static str;
    /// The placeholder of each file in a command, such as `domain` for `{domain}`.
    const ROLES: &'static [&'static str] = &[];

    /// Every generator, in the order in which they are listed and tried.
    fn generators() -> Vec<AnyGenerator<Self>>;

    /// Those that run unless others are chosen.
    fn default_generators() -> Vec<AnyGenerator<Self>> {
        Self::generators().into_iter().filter(|generator| !generator.about().on_request).collect()
    }

    /// The generators for this state and its successors. One that can never have an edit on them is
    /// best left out, as it still takes turns in the search.
    fn own_generators(&self) -> Vec<AnyGenerator<Self>> {
        Self::generators()
    }

    /// What this state's size counts, where that is not always [`Format::UNIT`].
    fn unit(&self) -> &'static str {
        Self::UNIT
    }

    /// What the state consists of, such as "8 variables, 464 operators".
    fn summary(&self) -> String;

    /// The files of the smallest valid input, as many as this state has.
    fn smallest(&self) -> Vec<Bytes>;

    /// How many of the elements that can be [protected](crate::Protection) have this name.
    fn count_named(&self, _name: &str) -> usize {
        0
    }

    /// The parsed state as plain JSON, if plug-ins get one.
    fn to_plain(&self) -> Option<Value> {
        None
    }

    /// The files of what a plug-in has made of [`Format::to_plain`], or what is wrong with its shape.
    fn files_of_plain(&self, _edited: Value) -> Result<Vec<Bytes>, String> {
        Err(format!("the format {} has no task, only files", Self::NAME))
    }
}
