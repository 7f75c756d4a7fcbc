//! The library's front door: fills the settings of a [`Reduction`], and returns its final state.

mod command;
mod environment;
mod evaluator;
mod options;
mod program;

use std::sync::Arc;

use panga_engine::{Ending, Error, Reduction, Subject};
use panga_formats::{AnyGenerator, State};

pub use self::command::Command;
pub use self::environment::{Environment, Pool};
pub use self::evaluator::Evaluator;
use self::evaluator::Kind;
pub use self::options::{Options, Progress};
pub use self::program::{evaluator_main, read};
use crate::SearchError;

/// Shrinks `initial` for as long as `evaluator` finds the behaviour, and returns a state none of
/// whose successors shows it. That state has been evaluated once more.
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
    let Options { mut config, from, mut listener } = options;
    environment.add_to(&mut config)?;
    let (names, closure) = match evaluator.into().0 {
        Kind::Command(command) => (command.add_to(&mut config)?, None),
        Kind::Closure(closure) => (Vec::new(), Some(closure)),
    };
    let subject = Subject::new(initial, generators.into_iter().collect(), names)?;
    let reduction = Reduction::new(config).from_commit(from);
    let best = match reduction.run_on(&subject, closure.as_deref(), &mut listener) {
        Ok((outcome, best)) if matches!(outcome.ending, Ending::OutOfBudget(_)) => {
            return Err(Error::Unfinished { cause: SearchError::Stopped, best: best.write() });
        }
        Ok((_, best)) => Some(best),
        Err(Error::NeverShown(_)) => None,
        Err(error) => return Err(error),
    };
    let original = subject.into_original();
    let best = best.unwrap_or(original);
    // Only a generator that has kept the state for itself makes reading it again necessary.
    Arc::try_unwrap(best)
        .or_else(|shared| shared.with_files(shared.write()))
        .map_err(Error::Unreadable)
}
