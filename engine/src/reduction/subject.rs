//! What a run reduces: a state, its files and its generators.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_formats::input::{Input, InputFile};
use panga_formats::{AnyGenerator, AnyState, Protection, State, counted};

use crate::config::RunConfig;
use crate::session::Session;
use crate::{Error, Event, generators};

/// The original state of a run, with its generators and the words that describe it.
pub struct Subject<S> {
    pub(super) input: Input,
    pub(super) original: Arc<S>,
    pub(super) generators: Vec<AnyGenerator<S>>,
    pub(super) format: &'static str,
    pub(super) unit: &'static str,
    pub(super) summary: fn(&S) -> String,
    /// The smallest valid input, which only a built-in format knows.
    pub(super) smallest: Option<Vec<Bytes>>,
}

impl<S: State> Subject<S> {
    /// A state of any type. Without `names`, its files are called `input-1`, `input-2` and so on.
    pub fn new(
        original: S,
        generators: Vec<AnyGenerator<S>>,
        mut names: Vec<PathBuf>,
    ) -> Result<Self, Error> {
        let contents = original.write();
        let files = contents.len();
        if names.is_empty() {
            names.extend((1..=files).map(|number| format!("input-{number}").into()));
        }
        if names.len() != files || HashSet::<_>::from_iter(&names).len() != files {
            return Err(Error::FileNames { names, files });
        }
        let files = names.into_iter().zip(contents).map(|(name, it)| InputFile::new(name, it));
        let base = std::env::current_dir().map_err(Error::WorkingFolder)?;
        Ok(Self {
            input: Input::plain(files.collect(), base),
            unit: if original.measure().is_some() { "unit" } else { "byte" },
            original: original.into(),
            generators,
            format: "custom",
            summary: |state| counted(state.write().len(), "file"),
            smallest: None,
        })
    }

    /// The state that the run began with.
    pub fn into_original(self) -> Arc<S> {
        self.original
    }

    pub(super) fn is_custom(&self) -> bool {
        self.smallest.is_none()
    }

    /// Files that can hardly show the behaviour.
    pub(super) fn smallest_or_empty(&self) -> Vec<Bytes> {
        self.smallest.clone().unwrap_or_else(|| vec![Bytes::new(); self.input.files.len()])
    }

    pub(super) fn parse(&self, files: Vec<Bytes>) -> Result<Arc<S>, Error> {
        self.original.with_files(files).map(Arc::new).map_err(Error::Unreadable)
    }

    /// The id by which the journal knows the state with these files.
    pub(super) fn id(&self, files: &[Bytes]) -> ContentId {
        ContentId::of_state(&*self.original, files)
    }
}

impl Subject<AnyState> {
    /// Parses the user's files, and starts the plug-ins.
    pub(super) fn of_files(
        config: &RunConfig,
        input: Input,
        session: &mut Session,
    ) -> Result<Self, Error> {
        let original = input.parse()?;
        input.reading(&original).inspect(|formats| session.emit(Event::FormatsChosen(formats)));
        let all = generators::available(config, &input, &original, session.stop.clone(), session)?;
        let chosen = generators::choose(&input, all, &config.generators.names())?;
        let protection =
            Protection::of(&original, &config.generators.protect).map_err(Error::Protection)?;
        Ok(Self {
            generators: chosen.into_iter().map(|each| protection.guard(each)).collect(),
            format: input.format_name(),
            unit: original.unit(),
            summary: AnyState::summary,
            smallest: Some(original.smallest()),
            original: original.into(),
            input,
        })
    }
}

/// In the format's unit, or else in bytes.
pub fn size(state: &impl State) -> u64 {
    let bytes = || state.write().iter().map(|file| file.len() as u64).sum();
    state.measure().map_or_else(bytes, |measure| measure.size())
}
