//! PDDL, then SAS+: translates the result of one run, and reduces that in a second, ordinary run
//! in a subfolder.

use std::fs;
use std::num::NonZeroUsize;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use panga_coordinator::{ContentId, Dispatcher, Observer};
use panga_formats::AnyState;
use panga_formats::input::Input;
use panga_proto::Verdict;

use super::hosted::HostedSasStage;
use super::judge::{Judge, open_commands};
use super::pipeline::{self, Destination};
use super::subject::Subject;
use crate::config::{ConfigError, RunConfig, Word};
use crate::output::{FolderError, StoredRun, resume_command, work_file};
use crate::session::Session;
use crate::{Error, Event, Listener, Outcome, describe, input};

pub(super) const TASK: &str = "output.sas";

/// The settings of the translator and of the second run, but for their input.
pub struct SasStage {
    pub(super) translation: RunConfig,
    pub(super) reduction: RunConfig,
    /// The positions of the domain and the problem, which are all that a translator takes.
    pub(super) task_files: Vec<usize>,
    /// On a server, what the user's machine has made of these settings.
    pub(super) hosted: Option<HostedSasStage>,
}

impl SasStage {
    /// Finds mistakes in the settings before the first stage has taken any time.
    pub fn plan(config: &RunConfig, input: &Input) -> Result<Option<Self>, ConfigError> {
        let Some((translator, own)) =
            config.sas.translate.as_ref().zip(config.sas.sas_stage.as_ref())
        else {
            return Ok(None);
        };
        let mistake = |message| ConfigError::new("translate", message);
        let file = |role| input.roles().into_iter().find(|(own, _)| *own == role).map(|it| it.1);
        let task_files = Option::from_iter([file("domain"), file("problem")]);
        let task_files = task_files.ok_or(mistake("--translate is only for a PDDL task"))?;
        let words = shlex::bytes::split(translator.0.as_bytes()).filter(|words| !words.is_empty());
        let words =
            words.ok_or(mistake("--translate is empty, or has a quote that is not closed"))?;

        let (environment, directory) = (config.environment.clone(), config.directory.clone());
        let mut translation = RunConfig { environment, directory, ..RunConfig::default() };
        let mut inherited = translation.clone();
        translation.evaluation.jobs = Some(NonZeroUsize::MIN);
        translation.behaviour.conditions.exit_code = Some(0);
        translation.behaviour.command =
            words.into_iter().map(|word| Word(OsStringExt::from_vec(word))).collect();

        (inherited.search, inherited.limits) = (config.search.clone(), config.limits.clone());
        inherited.evaluation.jobs = config.evaluation.jobs;
        let mut reduction = own.over(&inherited);
        let (whole, own) = (&config.environment, &own.environment);
        reduction.environment.writable = [&whole.writable[..], &own.writable].concat();
        reduction.environment.ship = [&whole.ship[..], &own.ship].concat();
        reduction.validate().map_err(|error| {
            ConfigError::new("sas-stage", format!("--sas-stage cannot be used: {error}"))
        })?;
        Ok(Some(Self { translation, reduction, task_files, hosted: None }))
    }

    /// `first` is the outcome of the first stage, which was on `input`.
    pub fn run(
        self,
        input: &Input,
        first: &Outcome,
        session: &mut Session,
    ) -> Result<Outcome, Error> {
        let (folder, result) =
            first.folder.as_ref().zip(first.result.as_ref()).expect("the first stage is complete");
        self.reduce(input, result, folder, session).inspect_err(|_| {
            session.notice(&format!(
                "The PDDL result stands, but the SAS+ stage has not ended. To go on, if need be with \
                 another --translate or --sas-stage: {}",
                resume_command(folder)
            ))
        })
    }

    fn reduce(
        self,
        pddl: &Input,
        result: &[Bytes],
        parent: &Path,
        session: &mut Session,
    ) -> Result<Outcome, Error> {
        let translator = self.translation.behaviour.command.iter();
        let words =
            Vec::from_iter(translator.map(|word| Bytes::copy_from_slice(word.0.as_bytes())));
        let label = format!("translation-{}", ContentId::of(&[result, &words].concat()));
        let (folder, stored) = folder_for(parent, &Path::new(&label).join(TASK))?;
        session.emit(Event::SasStageStarted(&folder));

        let (input, destination) = match stored {
            Some(stored) => {
                let input = stored.input(&folder, pddl.base.clone())?;
                (input, Destination::Resumed { folder: &folder, from: None })
            }
            None => {
                let translated = self.translate(pddl, result, session)?;
                let task = work_file(parent, &label).join(TASK);
                let input = match &self.hosted {
                    Some(hosted) => hosted.input_with(task, translated),
                    None => self.read(&task, &translated, session)?,
                };
                (input, Destination::New(Some(&folder)))
            }
        };
        let subject = Subject::<AnyState>::of_files(&self.reduction, input, session)?;
        let judge = self.hosted.as_ref().map_or(Judge::Commands, |it| Judge::Hosted(&it.commands));
        Ok(pipeline::run(&self.reduction, &subject, judge, destination, session)?.0)
    }

    /// Writes a task to `path`, and reads it as the second run's input.
    pub(super) fn read(
        &self,
        path: &Path,
        task: &[u8],
        listener: &mut dyn Listener,
    ) -> Result<Input, Error> {
        let written =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, task));
        written.map_err(FolderError::io("write", path))?;
        let mut config = self.reduction.clone();
        config.input.inputs = vec![path.into()];
        input::read(&config, listener)
    }

    /// Runs the translator on the result, in the sandbox or on the pool like any evaluation.
    fn translate(
        &self,
        input: &Input,
        result: &[Bytes],
        session: &mut Session,
    ) -> Result<Bytes, Error> {
        let config = &self.translation;
        let (mut prepared, mut environment) = match &self.hosted {
            Some(hosted) => hosted.translator.open(config, input, session)?,
            None => open_commands(config, input, &self.task_files, session)?,
        };
        prepared.evaluator.outputs.push(TASK.into());
        let job = |caps| prepared.job(result.into(), prepared.first_limits(caps));
        let (evaluation, limits) =
            Dispatcher::new(&mut *environment, session).evaluate_within_caps(job)?;
        let Some(task) =
            evaluation.outputs.first().filter(|_| evaluation.verdict == Verdict::Present)
        else {
            return Err(Error::Translation(format!(
                "the translator has to exit 0 and write {TASK}.\n{}",
                describe::evaluation(&evaluation, &prepared.evaluator, &limits)
            )));
        };
        let too_large =
            || Error::Translation("the SAS+ task is larger than the limit of 1 GiB".into());
        task.content.clone().ok_or_else(too_large)
    }
}

/// `sas`, or `sas-2` and so on once the first stage's result has changed, with the run on `task` if
/// it has begun.
fn folder_for(parent: &Path, task: &Path) -> Result<(PathBuf, Option<StoredRun>), FolderError> {
    let mut folder = parent.join("sas");
    let mut number = 1;
    while StoredRun::exists_in(&folder) {
        let stored = StoredRun::load(&folder)?;
        if stored.input_paths().any(|path| path.ends_with(task)) {
            return Ok((folder, Some(stored)));
        }
        number += 1;
        folder = parent.join(format!("sas-{number}"));
    }
    Ok((folder, None))
}
