//! What judges a stage's candidates, and so where the stage finds its commands and runs them.

use std::path::Path;
use std::thread::Scope;

use panga_coordinator::Environment;
use panga_formats::State;
use panga_formats::input::Input;

use super::hosted::HostedCommands;
use super::opened::OpenedFiles;
use super::subject::Subject;
use super::user_files::UserFiles;
use crate::config::RunConfig;
use crate::environment::Threads;
use crate::evaluator::PreparedEvaluator;
use crate::session::Session;
use crate::{Closure, Error};

pub enum Judge<'a, S> {
    /// The commands in the settings.
    Commands,
    /// A function of the caller's.
    Closure(&'a Closure<'a, S>),
    /// Commands that were resolved on the user's machine. Nothing on this one is looked at.
    Hosted(&'a HostedCommands),
}

/// An evaluator, and where it runs.
pub type Opened<'input, 'scope> = (PreparedEvaluator<'input>, Box<dyn Environment + 'scope>);

impl<'a, S: State> Judge<'a, S> {
    pub fn open<'input, 'scope, 'env>(
        &self,
        config: &RunConfig,
        subject: &'input Subject<S>,
        scope: &'scope Scope<'scope, 'env>,
        session: &mut Session,
    ) -> Result<Opened<'input, 'scope>, Error>
    where
        'a: 'env,
    {
        let (input, jobs) = (&subject.input, config.evaluation.jobs);
        match *self {
            Self::Commands => open_commands(config, input, &input.arguments(), session),
            Self::Hosted(commands) => commands.open(config, input, session),
            Self::Closure(closure) => {
                let threads = Threads::new(scope, closure, subject.original.clone(), jobs);
                Ok((PreparedEvaluator::for_closure(input), Box::new(threads)))
            }
        }
    }

    pub fn is_hosted(&self) -> bool {
        matches!(self, Self::Hosted(_))
    }

    pub fn user_files(
        &self,
        config: &RunConfig,
        prepared: &PreparedEvaluator,
        output: Option<&Path>,
    ) -> Result<UserFiles, Error> {
        match self {
            Self::Hosted(commands) => Ok(commands.user_files()),
            _ => UserFiles::find(config, prepared, output),
        }
    }

    /// Watches the user's originals, if they are on this machine.
    pub fn watch(&self, input: &Input) -> OpenedFiles {
        match self {
            Self::Hosted(_) => OpenedFiles::default(),
            _ => OpenedFiles::watch(input.files.iter().map(|file| input.base.join(&file.path))),
        }
    }
}

/// For the commands in the settings. `{}` stands for the files at the positions `arguments`.
pub fn open_commands<'input>(
    config: &RunConfig,
    input: &'input Input,
    arguments: &[usize],
    session: &Session,
) -> Result<Opened<'input, 'static>, Error> {
    let prepared = PreparedEvaluator::new(config, input, arguments)?;
    let environment =
        config.environment.open(config.evaluation.jobs, &prepared, &session.handle)?;
    Ok((prepared, environment))
}
