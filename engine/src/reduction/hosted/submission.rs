//! The user's half of a hosted run: reads all that the run needs from this machine, and packs it.

use std::ffi::OsString;
use std::sync::Arc;

use bytes::Bytes;
use panga_broker::transfer::{Store, Stored};
use panga_coordinator::pool::Shipping;
use panga_formats::input::{Input, StoredInput};
use panga_proto::{Evaluator, codec};
use serde::{Deserialize, Serialize};

use super::unusable;
use crate::config::{RunConfig, Word};
use crate::evaluator::PreparedEvaluator;
use crate::reduction::sas_stage::{SasStage, TASK};
use crate::reduction::user_files::UserFiles;
use crate::{Error, Event, Listener, describe, input};

/// Raised when a [`Description`] changes its meaning.
pub(super) const FORMAT_VERSION: u32 = 1;
/// Is read as a SAS+ task. It stands for the translation while the second stage's commands are
/// resolved.
const TASK_TO_COME: &[u8] = b"begin_version\n3\nend_version\n";

/// The first of a submission's files: a [`Description`] in JSON, and each stage's input files.
pub(super) type FirstFile = (String, Vec<Vec<Bytes>>);

/// A run that needs nothing more from the user's machine. It holds the values of `--env`.
#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub format_version: u32,
    /// Its paths are only stored, so that the run can be resumed on the user's machine.
    pub config: RunConfig,
    pub directory: Word,
    pub first_stage: Stage,
    /// The translator, and the stage that follows it.
    pub sas_stage: Option<(Commands, Stage)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stage {
    pub input: StoredInput,
    pub commands: Commands,
}

/// What a [`PreparedEvaluator`] and its shipments are on the user's machine.
#[derive(Serialize, Deserialize)]
pub(super) struct Commands {
    pub evaluator: Evaluator,
    pub hints: String,
    pub memory: u64,
    pub user_files: UserFiles,
    /// Positions among the submission's files.
    pub archives: Vec<usize>,
    /// Each word of the evaluator, and what it is on a worker.
    pub words: Vec<(Word, Word)>,
}

/// A run, packed for a server, which runs it as a [`HostedRun`](super::HostedRun).
pub struct Submission {
    /// The names of the inputs, for lists of runs.
    pub input: String,
    /// The run's description with its input, and then the archive of each shipment.
    pub files: Vec<Arc<Stored>>,
}

impl Submission {
    /// Refuses the settings that no server takes, without reading any file.
    pub fn check(config: &RunConfig) -> Result<(), Error> {
        config.validate()?;
        let mut stages = std::iter::successors(Some(config), |it| it.sas.sas_stage.as_deref());
        match stages.all(|stage| stage.generators.plugins.generator_command.is_empty()) {
            true => Ok(()),
            false => Err(Error::PluginOnServer),
        }
    }

    /// Packs the run that `config` describes, and offers its files in `store`.
    pub fn pack(
        config: &RunConfig,
        store: &Store,
        listener: &mut dyn Listener,
    ) -> Result<Self, Error> {
        Self::check(config)?;
        let input = input::read(config, listener)?;
        input.parse()?;
        let mut packer = Packer { store, archives: Vec::new(), contents: Vec::new() };
        let first_stage = packer.stage(config, &input)?;
        let sas_stage = SasStage::plan(config, &input)?;
        let sas_stage = sas_stage.map(|stage| packer.sas_stage(&stage, &input)).transpose()?;

        let mut config = config.within(&std::env::current_dir().map_err(Error::WorkingFolder)?);
        config.environment.broker.address = Default::default();
        let (format_version, directory) = (FORMAT_VERSION, input.base.clone().into());
        let description = Description { format_version, config, directory, first_stage, sas_stage };
        let first: FirstFile =
            (serde_json::to_string(&description).map_err(unusable)?, packer.contents);
        let first = store.keep_in_memory(codec::encode(&first).map_err(unusable)?.into());
        let files = [first].into_iter().chain(packer.archives).collect();
        Ok(Self { input: describe::input(&input), files })
    }
}

struct Packer<'a> {
    store: &'a Store,
    archives: Vec<Arc<Stored>>,
    contents: Vec<Vec<Bytes>>,
}

impl Packer<'_> {
    fn stage(&mut self, config: &RunConfig, input: &Input) -> Result<Stage, Error> {
        self.contents.push(input.files_to_store().into_iter().map(|file| file.content).collect());
        let commands = self.commands(config, input, &input.arguments())?;
        Ok(Stage { input: StoredInput::of(input), commands })
    }

    fn sas_stage(&mut self, stage: &SasStage, pddl: &Input) -> Result<(Commands, Stage), Error> {
        let translator = self.commands(&stage.translation, pddl, &stage.task_files)?;
        let folder = tempfile::tempdir().map_err(unusable)?;
        let input = stage.read(&folder.path().join(TASK), TASK_TO_COME, &mut |_: &Event| {})?;
        Ok((translator, self.stage(&stage.reduction, &input)?))
    }

    fn commands(
        &mut self,
        config: &RunConfig,
        input: &Input,
        arguments: &[usize],
    ) -> Result<Commands, Error> {
        let prepared = PreparedEvaluator::new(config, input, arguments)?;
        let user_files = UserFiles::find(config, &prepared, None)?;
        let PreparedEvaluator { mut evaluator, found, hints, memory, .. } = prepared;
        let shipments = config.environment.shipments(&input.base, &found)?;
        let archives = shipments.offer(self.store)?.into_iter().map(|it| self.add(it)).collect();
        let mut moved = shipments.for_workers(&evaluator);
        let word = |word: &mut OsString| Word(word.clone());
        let words = evaluator.words_mut().map(word).zip(moved.words_mut().map(word)).collect();
        Ok(Commands { evaluator, hints, memory, user_files, archives, words })
    }

    /// Returns the archive's position. One that several stages ship is sent once.
    fn add(&mut self, archive: Arc<Stored>) -> usize {
        let known = self.archives.iter().position(|other| other.blob == archive.blob);
        1 + known.unwrap_or_else(|| {
            self.archives.push(archive);
            self.archives.len() - 1
        })
    }
}
