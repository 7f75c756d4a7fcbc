//! A run on a server. [`Submission`] resolves every path and variable on the user's machine, and
//! [`HostedRun`] takes the outcome as data: it starts no program, and opens only the submission's
//! files and its own output folder.

mod names;
mod submission;

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{fs, thread};

use bytes::Bytes;
use panga_broker::Broker;
use panga_coordinator::pool::{PackedShipments, Pool, PoolError};
use panga_coordinator::{Observer, SearchError};
use panga_formats::AnyState;
use panga_formats::input::Input;
use panga_proto::message::RunInfo;
use panga_proto::{Evaluator, codec};

pub use self::submission::Submission;
use self::submission::{Commands, Description, FORMAT_VERSION, FirstFile, Stage};
use super::judge::{Judge, Opened};
use super::pipeline::{self, Destination};
use super::sas_stage::SasStage;
use super::subject::Subject;
use super::user_files::UserFiles;
use crate::command::file_specs;
use crate::config::RunConfig;
use crate::evaluator::PreparedEvaluator;
use crate::output::{FolderError, RunStore, StoredRun};
use crate::session::Session;
use crate::{Ending, Error, Listener, Outcome};

const CONNECT_RETRY: Duration = Duration::from_secs(1);

/// A [`Submission`] that has arrived on a server.
pub struct HostedRun {
    config: RunConfig,
    input: Input,
    commands: HostedCommands,
    sas_stage: Option<HostedSasStage>,
}

/// The commands of one stage, and the pool that runs them.
pub struct HostedCommands {
    submitted: Commands,
    shipments: PackedShipments,
    broker: Broker,
}

pub struct HostedSasStage {
    pub translator: HostedCommands,
    pub commands: HostedCommands,
    /// Its first file stands for the translation.
    input: Input,
}

impl HostedRun {
    /// Reads a submission from the paths of its [files](Submission::files), and checks it.
    pub fn load(files: &[PathBuf], broker: &Broker) -> Result<Self, Error> {
        let first = fs::read(files.first().ok_or(unusable("it is empty"))?).map_err(unusable)?;
        let (description, contents): FirstFile = codec::decode_blob(&first).map_err(unusable)?;
        drop(first);
        let Description { format_version, config, directory, first_stage, sas_stage } =
            serde_json::from_str(&description).map_err(unusable)?;
        if format_version != FORMAT_VERSION {
            return Err(unusable("it is from another release of Panga"));
        }
        Submission::check(&config)?;

        let mut contents = contents.into_iter();
        let mut restore = |Stage { input, commands }| -> Result<_, Error> {
            let own = contents.next().filter(|own| own.len() == input.files().len());
            let own = own.ok_or(unusable("an input is missing"))?;
            let input = input.restore(own, directory.0.clone().into())?;
            names::check(&config, &input)?;
            Ok((input, HostedCommands::new(commands, files, broker)?))
        };
        let (input, commands) = restore(first_stage)?;
        let sas_stage = sas_stage.map(|(translator, stage)| -> Result<_, Error> {
            let (input, commands) = restore(stage)?;
            let translator = HostedCommands::new(translator, files, broker)?;
            Ok(HostedSasStage { translator, commands, input })
        });
        Ok(Self { sas_stage: sas_stage.transpose()?, config, input, commands })
    }

    /// The settings that the user gave.
    pub fn config(&self) -> &RunConfig {
        &self.config
    }

    /// Runs it in the output folder `out`, and goes on from whatever an earlier process has left
    /// there. `info` is what the pool is told, and `stop` stops it.
    pub fn run(
        self,
        out: &Path,
        info: RunInfo,
        stop: Arc<AtomicBool>,
        listener: &mut dyn Listener,
    ) -> Result<Outcome, Error> {
        let Self { config, input, commands, sas_stage } = self;
        let next = match (SasStage::plan(&config, &input)?, sas_stage) {
            (Some(_), None) => return Err(unusable("its SAS+ stage is missing")),
            (planned, hosted) => planned.map(|stage| SasStage { hosted, ..stage }),
        };
        let session = &mut Session::new(&config.session, stop, listener);
        session.handle.update(|announced| *announced = info);
        let destination = take_over(out, next.is_some(), session)?;
        let subject = Subject::<AnyState>::of_files(&config, input, session)?;
        let judge = Judge::Hosted(&commands);
        let (outcome, _) = pipeline::run(&config, &subject, judge, destination, session)?;
        match next.filter(|_| outcome.ending == Ending::Complete) {
            Some(stage) => stage.run(&subject.input, &outcome, session),
            None => Ok(outcome),
        }
    }
}

/// The user has not asked for a restart of the server, so one does not renew the run's budget.
fn take_over<'a>(
    out: &'a Path,
    has_sas_stage: bool,
    session: &mut Session,
) -> Result<Destination<'a>, Error> {
    if !StoredRun::exists_in(out) {
        if out.exists() {
            fs::remove_dir_all(out).map_err(FolderError::io("remove", out))?;
        }
        return Ok(Destination::New(Some(out)));
    }
    for folder in [out.into()].into_iter().chain(has_sas_stage.then(|| out.join("sas"))) {
        let history = RunStore::peek(&folder)?;
        session.earlier += Duration::from_secs_f64(history.seconds);
        session.evaluations += history.evaluations;
    }
    Ok(Destination::Resumed { folder: out, from: None })
}

impl HostedCommands {
    fn new(submitted: Commands, files: &[PathBuf], broker: &Broker) -> Result<Self, Error> {
        let archives = submitted.archives.iter().map(|&at| files.get(at).cloned());
        let archives = Option::from_iter(archives).ok_or(unusable("a shipment is missing"))?;
        if submitted.evaluator.steps.is_empty() {
            return Err(Error::EmptyCommand);
        }
        let words = submitted.words.iter().map(|(own, moved)| (own.0.clone(), moved.0.clone()));
        let shipments = PackedShipments { archives, words: words.collect() };
        Ok(Self { submitted, shipments, broker: broker.clone() })
    }

    pub fn user_files(&self) -> UserFiles {
        self.submitted.user_files.clone()
    }

    pub fn open<'input>(
        &self,
        config: &RunConfig,
        input: &'input Input,
        session: &mut Session,
    ) -> Result<Opened<'input, 'static>, Error> {
        let Commands { evaluator, hints, memory, .. } = &self.submitted;
        let prepared = PreparedEvaluator {
            input,
            // `--keep-failed` writes files of these names, and only the input's have been checked.
            evaluator: Evaluator { files: file_specs(&input.files), ..evaluator.clone() },
            limits: config.limits.options(),
            found: Vec::new(),
            hints: hints.clone(),
            memory: *memory,
        };
        Ok((prepared, Box::new(self.connect(config.evaluation.jobs, session)?)))
    }

    /// Waits for a broker that is away, since no user is there to try again.
    fn connect(&self, jobs: Option<NonZeroUsize>, session: &mut Session) -> Result<Pool, Error> {
        let (jobs, mut is_told) = (jobs.map(NonZeroUsize::get), false);
        while !session.is_interrupted() {
            let handle = session.handle.clone();
            match Pool::connect(self.broker.clone(), jobs, self.shipments.clone(), handle) {
                Err(PoolError::Connect(_)) => {}
                connected => return Ok(connected?),
            }
            if !std::mem::replace(&mut is_told, true) {
                session.notice("Lost the broker. Waiting for it to come back.");
            }
            thread::sleep(CONNECT_RETRY);
        }
        Err(SearchError::Stopped.into())
    }
}

impl HostedSasStage {
    /// The stage's input, with the task that the translator has written.
    pub fn input_with(&self, path: PathBuf, task: Bytes) -> Input {
        let mut input = self.input.clone();
        (input.files[0].path, input.files[0].content) = (path, task);
        input
    }
}

fn unusable(cause: impl Display) -> Error {
    Error::Submission(cause.to_string())
}
