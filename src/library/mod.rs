//! The library's front door: checks the initial state, searches, and returns the final one.

mod closure;
mod command;
mod environment;
mod error;
mod evaluator;
mod options;
mod program;

use std::sync::Arc;
use std::thread;

use bytes::Bytes;
use panga_coordinator::{Dispatcher, Search};
use panga_formats::{AnyGenerator, State};
use panga_proto::{Behaviour, Job};

use self::closure::Threads;
pub use self::command::{Command, convention, shown_behaviour};
pub use self::environment::{Environment, Pool, shipments};
pub use self::error::Error;
pub use self::evaluator::Evaluator;
use self::evaluator::Kind;
pub use self::options::{Options, Progress};
pub use self::program::{evaluator_main, read};
use crate::local::jobs_or_cores;
use crate::{describe, doubts, machine_memory};

/// Shrinks `initial` for as long as `evaluator` finds the behaviour, and returns a state none of
/// whose successors shows it.
///
/// The result does not depend on the environment or the number of jobs, as long as the evaluator
/// is deterministic and no limit decides a verdict. A lazy generator that panics or gets nowhere is
/// named in a [`Progress::Notice`], and the search goes on without it.
///
/// ```
/// use panga::formats::text::Text;
/// use panga::{Command, Environment, Format, Options, State};
///
/// let text = Text::read(vec!["hay\nneedle\nhay\n".into()])?;
/// let grep = Command::new(["grep", "-q", "needle"]);
/// let generators = Text::default_generators();
/// let text = panga::search(text, generators, grep, Environment::local(), Options::new())?;
/// assert_eq!(text.write(), ["needle"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn search<'a, S: State>(
    initial: S,
    generators: impl IntoIterator<Item = AnyGenerator<S>>,
    evaluator: impl Into<Evaluator<'a, S>>,
    environment: Environment,
    options: Options,
) -> Result<S, Error> {
    let generators = generators.into_iter().collect();
    match evaluator.into().0 {
        Kind::Command(command)
            if command.looks_for_a_hang() && options.limits.timeout.is_none() =>
        {
            Err(Error::HangWithoutTimeout)
        }
        Kind::Command(command) => {
            let (evaluator, found) = command.resolve(initial.write().len())?;
            let (mut jobs, evaluator) = environment.open(options.jobs, evaluator, &found)?;
            climb(initial, generators, evaluator, &mut *jobs, options)
        }
        Kind::Closure(_) if environment.is_pool() => Err(Error::ClosureOnPool),
        Kind::Closure(closure) => thread::scope(|scope| {
            let reader = initial.with_files(initial.write()).map_err(Error::Unreadable)?;
            let mut threads = Threads::new(scope, &*closure, reader, jobs_or_cores(options.jobs));
            climb(initial, generators, closure::stand_in(), &mut threads, options)
        }),
    }
}

fn climb<S: State>(
    initial: S,
    generators: Vec<AnyGenerator<S>>,
    mut evaluator: panga_proto::Evaluator,
    environment: &mut dyn panga_coordinator::Environment,
    options: Options,
) -> Result<S, Error> {
    let Options { search, limits, initial_check, mut watcher, .. } = options;
    let mut dispatcher = Dispatcher::new(environment, &mut watcher);
    let files = initial.write();
    let first_limits = |caps| limits.for_original_within(machine_memory(), caps);
    let limits = if initial_check {
        let job = |caps| Job {
            evaluator: Arc::new(evaluator.clone()),
            files: files.clone(),
            limits: first_limits(caps),
            kept_output: describe::SHOWN_OUTPUT,
        };
        let empty = vec![Bytes::new(); files.len()];
        let (first, first_limits) = dispatcher
            .survey(job, empty, |evaluation| shown_behaviour(&evaluator, evaluation))
            .map_err(|cause| Error::Unfinished { cause, best: files.clone() })?;
        match shown_behaviour(&evaluator, &first) {
            Some(behaviour) => evaluator.steps[0].behaviour = behaviour,
            None => {
                let run = describe::evaluation(&first, &evaluator, &first_limits)
                    + &doubts::about_run(&first, &evaluator);
                return Err(Error::NoBehaviour { verdict: first.verdict, run });
            }
        }
        limits.for_candidates(first_limits, Some(first.usage))
    } else {
        if evaluator.steps[0].behaviour.is_open() {
            evaluator.steps[0].behaviour = Behaviour::MachetliCodes;
        }
        limits.for_candidates(first_limits(dispatcher.caps_for(first_limits)), None)
    };

    let mut search = Search::new(initial, generators, Arc::new(evaluator), limits, search);
    if !initial_check {
        search.skip_original();
    }
    let ended = search.run(&mut dispatcher);
    let best = search.best();
    let is_empty = ended.is_ok() && best.write().iter().all(Bytes::is_empty);
    for doubt in doubts::about_search(search.tally(), is_empty) {
        watcher.tell(Progress::Notice(&doubt));
    }
    watcher.tell(Progress::Ended(search.tally()));
    ended.map_err(|cause| Error::Unfinished { cause, best: best.write() })?;
    drop(search);
    // Only a generator that has kept the state for itself makes reading it again necessary.
    Arc::try_unwrap(best)
        .or_else(|shared| shared.with_files(shared.write()))
        .map_err(Error::Unreadable)
}
