//! PDDL, then SAS+: translates the result of one run, and reduces that in a second, ordinary run
//! in a subfolder.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::num::NonZeroUsize;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use panga_coordinator::{ContentId, Dispatcher};
use panga_formats::input::Input;
use panga_proto::Verdict;

use super::words::{self, Argument, SURROUNDINGS};
use super::{Request, Settings};
use crate::behaviour::Subject;
use crate::describe;
use crate::output::{OutputFolder, SETTINGS, resume_command, work_file};

const TASK: &str = "output.sas";
/// Besides the surroundings, these hold for the second stage too, unless it has its own.
const DEFAULTS: [&str; 9] =
    ["timeout", "cpu-time", "memory", "processes", "disk", "strategy", "seed", "race", "repeat"];
/// These are the whole run's. Within `--sas-stage`, a secret would be stored.
const RESERVED: [&str; 8] =
    ["env", "broker", "config", "out", "max-time", "max-evaluations", "translate", "sas-stage"];

#[derive(clap::Args)]
pub struct SasOptions {
    /// Then translate the result with this command, in quotes, which has to write output.sas
    #[arg(long, value_name = "COMMAND", help_heading = "PDDL, then SAS+")]
    translate: Option<OsString>,

    /// Reduce that task too, into DIR/sas: its options and its evaluator, in quotes
    #[arg(long, value_name = "OPTIONS -- COMMAND", help_heading = "PDDL, then SAS+")]
    #[arg(allow_hyphen_values = true)]
    sas_stage: Option<OsString>,
}

/// The arguments of `reduce` that run the translator and the second stage, but for their input.
pub struct SasStage {
    translator: Vec<OsString>,
    translation: Vec<Argument>,
    reduction: Vec<Argument>,
}

impl SasStage {
    /// Finds mistakes in the options before the first stage has taken any time.
    pub fn plan(request: &Request) -> Result<Option<Self>> {
        let Request { options, arguments, input, .. } = request;
        let (translator, own) = match (&options.sas.translate, &options.sas.sas_stage) {
            (None, None) => return Ok(None),
            (Some(translator), Some(own)) => {
                (shell_split("--translate", translator)?, shell_split("--sas-stage", own)?)
            }
            _ => bail!("--translate and --sas-stage go together: give both"),
        };
        ensure!(task_files(input).is_some(), "--translate is only for a PDDL task");
        let own = words::split(own);
        if let Some(option) =
            own.iter().find(|own| own.is(&RESERVED)).and_then(|own| own.option.as_ref())
        {
            bail!("--{option} is for the whole run. Give it outside --sas-stage.");
        }
        ensure!(
            own.last().is_some_and(|last| last.is(&[""]) && last.words.len() > 1),
            "--sas-stage needs an evaluator after `--`, as in --sas-stage '--stdin -- ./check-sas'"
        );

        let inherited =
            |names| arguments.iter().filter(move |argument| argument.is(names)).cloned();
        let command =
            ["--exit-code=0", "--"].map(OsString::from).into_iter().chain(translator.clone());
        let translation = inherited(&SURROUNDINGS).chain(words::split(command)).collect();
        let jobs =
            options.jobs.map(|jobs| Argument::option("jobs", Some(jobs.to_string().as_ref())));
        let quiet = options.quiet.then(|| Argument::option("quiet", None));
        let shared = inherited(&SURROUNDINGS).chain(inherited(&DEFAULTS)).chain(jobs).chain(quiet);
        let stage = Self { translator, translation, reduction: shared.chain(own).collect() };
        words::parse(&on(TASK.as_ref(), &stage.translation))
            .context("--translate cannot be used")?;
        words::parse(&on(TASK.as_ref(), &stage.reduction)).context("--sas-stage cannot be used")?;
        Ok(Some(stage))
    }

    /// `output` holds the result of the first stage, which `request` has asked for.
    pub fn run(self, request: Request, output: &OutputFolder) -> Result<()> {
        self.reduce(request, output).inspect_err(|_| {
            warn!(
                "The PDDL result stands, but the SAS+ stage has not ended. To go on, if need be with \
                 another --translate or --sas-stage: {}",
                resume_command(output.path())
            )
        })
    }

    fn reduce(self, request: Request, output: &OutputFolder) -> Result<()> {
        let mut source = output.best().context("the first stage has no result")?;
        source.extend(self.translator.iter().map(|word| word.as_bytes().to_vec().into()));
        let label = format!("translation-{}", ContentId::of(&source));
        let task = work_file(output.path(), &label).join(TASK);
        let (folder, settings) = folder_for(output.path(), &Path::new(&label).join(TASK))?;

        let mut arguments = on(&task, &self.reduction);
        words::append(&mut arguments, [Argument::option("out", Some(folder.as_ref()))]);
        let options = &words::parse(&arguments)?;
        let Request { watch, .. } = request;
        if !options.quiet {
            say!("\nGoing on with the SAS+ task, in {}.", folder.display());
        }
        let input = &match &settings {
            Some(settings) => settings.input(&folder)?,
            None => {
                let request = Request { watch, ..request };
                let translated = self.translate(request, output)?;
                let written = fs::create_dir_all(work_file(output.path(), &label))
                    .and_then(|()| fs::write(&task, translated));
                written.with_context(|| format!("cannot write {}", task.display()))?;
                options.input.read(Some(&options.evaluator))?
            }
        };
        let resumed = settings.is_some().then_some(&*folder);
        Request { options, arguments: &arguments, input, resumed, watch }.run()
    }

    /// Runs the translator on the result, in the sandbox or on the pool like any evaluation.
    fn translate(&self, request: Request, output: &OutputFolder) -> Result<Bytes> {
        let Request { input, watch, .. } = request;
        let options = words::parse(&on(TASK.as_ref(), &self.translation))?.evaluator;
        let line = options.resolve(input, &task_files(input).unwrap_or_default())?;
        let mut subject =
            Subject { input, line: &line, evaluator: options.evaluator(input, &line)? };
        subject.evaluator.outputs.push(TASK.into());

        let files = output.best().unwrap_or_default();
        let job = |caps| subject.job(files.clone(), options.first_limits(caps));
        let mut environment = options.environment(Some(NonZeroUsize::MIN), &line)?;
        let (evaluation, limits) =
            Dispatcher::new(&mut *environment, watch).evaluate_within_caps(job)?;
        let Some(task) =
            evaluation.outputs.first().filter(|_| evaluation.verdict == Verdict::Present)
        else {
            bail!(
                "the translator has to exit 0 and write {TASK}.\n{}",
                describe::evaluation(&evaluation, &subject.evaluator, &limits)
            );
        };
        task.content.clone().context("the SAS+ task is larger than the limit of 1 GiB")
    }
}

/// The positions of the domain and the problem, which are all that a translator takes.
fn task_files(input: &Input) -> Option<Vec<usize>> {
    let file = |role| input.roles().into_iter().find(|(own, _)| *own == role).map(|(_, file)| file);
    Some(vec![file("domain")?, file("problem")?])
}

/// `sas`, or `sas-2` and so on once the first stage's result has changed, with the settings of the
/// run on `task` if it has begun.
fn folder_for(parent: &Path, task: &Path) -> Result<(PathBuf, Option<Settings>)> {
    let mut folder = parent.join("sas");
    let mut number = 1;
    while work_file(&folder, SETTINGS).exists() {
        let settings = Settings::load(&folder)?;
        if settings.input_paths().any(|path| path.ends_with(task)) {
            return Ok((folder, Some(settings)));
        }
        number += 1;
        folder = parent.join(format!("sas-{number}"));
    }
    Ok((folder, None))
}

fn on(task: &Path, arguments: &[Argument]) -> Vec<Argument> {
    let input = Argument { option: None, words: vec![Path::new(".").join(task).into()] };
    [&[input], arguments].concat()
}

fn shell_split(option: &str, text: &OsStr) -> Result<Vec<OsString>> {
    let words = shlex::bytes::split(text.as_bytes());
    let words = words.with_context(|| format!("{option} has a quote that is not closed"))?;
    Ok(words.into_iter().map(OsString::from_vec).collect())
}
