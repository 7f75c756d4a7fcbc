//! Checks the result of one command against its conditions, and gives the verdict.

use std::io::{self, Read};
use std::path::PathBuf;

use panga_proto::{
    Behaviour, Condition, Ending, Evaluator, Number, Operand, Refusal, Relation, Resource, Source,
    Step, Stream, Verdict, machetli,
};

use super::output_files::Directory;
use super::pattern::Pattern;
use super::value::Finder;

/// A number is not looked for in a larger file, which may be all holes and take hours to read.
const MOST_FILE_BYTES: u64 = 1 << 30;

/// How the system ends a process that has used too much.
const STOPPING: [i32; 3] = [libc::SIGKILL, libc::SIGXCPU, libc::SIGXFSZ];

/// A command's conditions, with their patterns compiled. Machetli's codes have none.
pub struct Conditions(Option<Vec<Check>>);

enum Check {
    Ends(Ending),
    Hangs,
    Prints(Stream, Box<Pattern>),
    Gives(String, Place),
    Compares(Operand, Relation, Operand),
}

enum Place {
    Output(Stream, Finder),
    File(PathBuf, Finder),
    ExitCode,
}

impl Conditions {
    /// The conditions of each of the evaluator's commands.
    pub fn of_each(evaluator: &Evaluator) -> Result<Vec<Self>, Refusal> {
        let of_step = |step: &Step| match &step.behaviour {
            Behaviour::Conditions(conditions) => Self::new(conditions),
            Behaviour::MachetliCodes => Ok(Self(None)),
        };
        evaluator.steps.iter().map(of_step).collect()
    }

    fn new(conditions: &[Condition]) -> Result<Self, Refusal> {
        Ok(Self(Some(conditions.iter().map(Check::new).collect::<Result<_, _>>()?)))
    }

    /// Begins a new run.
    pub fn restart(&mut self) {
        for check in self.0.iter_mut().flatten() {
            match check {
                Check::Prints(_, pattern) => pattern.restart(),
                Check::Gives(_, Place::Output(_, finder) | Place::File(_, finder)) => {
                    finder.restart();
                }
                _ => {}
            }
        }
    }

    /// Takes in what the command has just printed.
    pub fn feed(&mut self, stream: Stream, bytes: &[u8]) {
        for check in self.0.iter_mut().flatten() {
            match check {
                Check::Prints(own, pattern) if *own == stream => pattern.feed(bytes),
                Check::Gives(_, Place::Output(own, finder)) if *own == stream => finder.feed(bytes),
                _ => {}
            }
        }
    }

    /// The verdict on the run that has just ended in `folder`, and whether each condition held.
    /// Its numbers join the `values` of the commands before it.
    pub fn judge(
        &mut self,
        ending: Ending,
        folder: &Directory,
        values: &mut Vec<(String, Number)>,
    ) -> (Verdict, Vec<bool>) {
        let checks = self.0.as_deref_mut().unwrap_or_default();
        let held: Vec<_> =
            checks.iter_mut().map(|check| check.holds(ending, folder, values)).collect();
        let is_wanted_hang =
            is_hang(ending) && checks.iter().any(|check| matches!(check, Check::Hangs));
        // The numbers of a command that the system has stopped may be those of unfinished work.
        let is_cut_short = matches!(ending, Ending::Signalled(signal) if STOPPING.contains(&signal))
            && checks.iter().any(|check| matches!(check, Check::Gives(..)))
            && !checks.iter().any(|check| matches!(check, Check::Ends(own) if *own == ending));
        let verdict = match (&self.0, ending) {
            (_, Ending::Exceeded(_)) if !is_wanted_hang => Verdict::OutOfResources,
            _ if is_cut_short => Verdict::OutOfResources,
            (Some(_), _) if held.contains(&false) => Verdict::Absent,
            (Some(_), _) => Verdict::Present,
            (None, _) => machetli::verdict(ending),
        };
        (verdict, held)
    }
}

fn is_hang(ending: Ending) -> bool {
    matches!(ending, Ending::Exceeded(Resource::WallTime | Resource::CpuTime))
}

impl Check {
    fn new(condition: &Condition) -> Result<Self, Refusal> {
        Ok(match condition.clone() {
            Condition::ExitCode(code) => Self::Ends(Ending::Exited(code)),
            Condition::Signal(signal) => Self::Ends(Ending::Signalled(signal)),
            Condition::Hangs => Self::Hangs,
            Condition::Prints(stream, text) => Self::Prints(stream, Pattern::new(&text)?.into()),
            Condition::Gives(name, source) => {
                let place = match source {
                    Source::Output(stream, text) => Place::Output(stream, Finder::new(&text)?),
                    Source::File(path, text) => Place::File(path, Finder::new(&text)?),
                    Source::ExitCode => Place::ExitCode,
                };
                Self::Gives(name, place)
            }
            Condition::Compares(left, relation, right) => Self::Compares(left, relation, right),
        })
    }

    fn holds(
        &mut self,
        ending: Ending,
        folder: &Directory,
        values: &mut Vec<(String, Number)>,
    ) -> bool {
        match self {
            Self::Ends(wanted) => *wanted == ending,
            Self::Hangs => is_hang(ending),
            Self::Prints(_, pattern) => pattern.finish(),
            Self::Gives(name, place) => {
                let number = place.number(ending, folder);
                values.extend(number.map(|number| (name.clone(), number)));
                number.is_some()
            }
            Self::Compares(left, relation, right) => (left.among(values).zip(right.among(values)))
                .is_some_and(|(left, right)| relation.holds(left, right)),
        }
    }
}

impl Place {
    fn number(&mut self, ending: Ending, folder: &Directory) -> Option<Number> {
        match (self, ending) {
            (Self::Output(_, finder), _) => finder.finish(),
            (Self::File(name, finder), _) => {
                let (file, size) = folder.open(name)?;
                io::copy(&mut file.take((size <= MOST_FILE_BYTES).then_some(size)?), finder)
                    .ok()?;
                finder.finish()
            }
            (Self::ExitCode, Ending::Exited(code)) => Some(code.into()),
            (_, Ending::Signalled(signal)) => Some((128 + signal).into()),
            (_, Ending::Exceeded(_)) => None,
        }
    }
}
