//! One job, from its fresh folder through each of its commands to the moment when nothing is left.

use std::fs::File;
use std::io::{self, Take};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use panga_proto::{Ending, Evaluation, Limits, Refusal, Resource, StepResult, Usage, Verdict};
use rustix::io::Errno;

use super::output::Capture;
use super::run::{Finished, Running};
use super::{Prepared, candidate, leavings};
use crate::link::Start;
use crate::os::Host;
use crate::{Outcome, folder, refusal};

/// A command that wrote this much to a disk that is now full is taken to have filled it.
const DISK_FILLING_BYTES: u64 = 64 << 20;

/// An error means that this supervisor cannot go on.
pub fn run(
    host: &Host,
    prepared: &mut Prepared,
    start: &Start,
    contents: &mut Take<&UnixStream>,
) -> io::Result<Outcome> {
    if let Err(refusal) = candidate::create_folder(&start.folder) {
        return Ok(Outcome::Refused(refusal));
    }
    let ran = set_up(prepared, start, &mut *contents).map(|ready| {
        (ready.candidate_bytes, run_commands(host, prepared, start, ready, contents.get_ref()))
    });
    let disk_is_full = candidate::disk_is_full(&start.folder);
    let removed = folder::remove(&start.folder);
    let (candidate_bytes, mut evaluation) = match ran {
        Ok((bytes, Ok(Outcome::Evaluated(evaluation)))) => (bytes, evaluation),
        Ok((_, other)) => return other,
        Err(refusal) => return Ok(Outcome::Refused(refusal)),
    };
    let written = match removed {
        Ok(bytes) => bytes.saturating_sub(candidate_bytes),
        Err(error) => {
            let folder = start.folder.display();
            return Ok(Outcome::Refused(refusal!("cannot remove the folder {folder}: {error}")));
        }
    };

    evaluation.usage.disk = evaluation.usage.disk.max(written);
    let last = evaluation.steps.last_mut();
    if let Some(last) = last.filter(|last| !matches!(last.ending, Ending::Exceeded(_))) {
        if written > start.limits.disk || disk_is_full && written >= DISK_FILLING_BYTES {
            last.ending = Ending::Exceeded(Resource::Disk);
            evaluation.verdict = Verdict::OutOfResources;
        } else if disk_is_full {
            let full = io::Error::from(Errno::NOSPC);
            return Ok(Outcome::Refused(candidate::cannot_write(&start.folder, &full)));
        }
    }
    Ok(Outcome::Evaluated(evaluation))
}

/// A folder with the candidate in it.
struct Ready {
    candidate: Vec<PathBuf>,
    candidate_bytes: u64,
    /// Each command's standard input. All are opened first, as a command may put a link there.
    inputs: Vec<File>,
}

fn set_up(prepared: &Prepared, start: &Start, contents: impl io::Read) -> Result<Ready, Refusal> {
    let evaluator = &prepared.setup.evaluator;
    let candidate = candidate::write(start, &evaluator.files, contents)?;
    let candidate_bytes = folder::measure(&start.folder);
    let stdin = evaluator.stdin.map(|index| start.folder.join(&evaluator.files[index].name));
    let stdin = stdin.as_deref().unwrap_or(Path::new("/dev/null"));
    let inputs = evaluator.commands().map(|_| File::open(stdin)).collect::<Result<_, _>>();
    let inputs = inputs.map_err(|error| refusal!("cannot open the command's input: {error}"))?;
    Ok(Ready { candidate, candidate_bytes, inputs })
}

/// Stops at the first command whose conditions fail.
fn run_commands(
    host: &Host,
    Prepared { setup, conditions }: &mut Prepared,
    start: &Start,
    Ready { candidate, candidate_bytes, inputs }: Ready,
    socket: &UnixStream,
) -> io::Result<Outcome> {
    let (mut steps, mut values) = (Vec::new(), Vec::new());
    let (mut verdict, mut most) = (Verdict::Present, Usage::default());
    for ((command, conditions), stdin) in setup.evaluator.commands().zip(conditions).zip(inputs) {
        let launched =
            Running::launch(host, setup, start, command, conditions, stdin, candidate_bytes);
        let finished = match launched {
            Ok(running) => running.see_through(socket)?,
            Err(refusal) => return Ok(Outcome::Refused(refusal)),
        };
        let Some(finished) = finished else { return Ok(Outcome::Cancelled) };
        let ending = final_ending(&start.limits, &finished);
        let held;
        (verdict, held) = conditions.judge(ending, &start.folder, &mut values);
        let Finished { usage, captures, .. } = finished;
        let [stdout, stderr] = captures.map(Capture::into_excerpt);
        most = most.or_more(usage);
        steps.push(StepResult { ending, held, usage, stdout, stderr });
        if verdict != Verdict::Present {
            break;
        }
    }
    let has_failed = matches!(verdict, Verdict::Failed | Verdict::OutOfResources);
    let folder = match has_failed && setup.evaluator.keep_failed {
        true => leavings::collect(&start.folder, &candidate),
        false => Vec::new(),
    };
    let outputs = leavings::outputs(&start.folder, &setup.evaluator.outputs);
    Ok(Outcome::Evaluated(Evaluation { verdict, usage: most, steps, values, outputs, folder }))
}

/// A command may have passed a limit between two looks. Whether it was caught in the act is chance,
/// and must not decide its verdict.
fn final_ending(limits: &Limits, run: &Finished) -> Ending {
    if let Ending::Exceeded(_) = run.ending {
        return run.ending;
    }
    let exceeded = [
        (Resource::Memory, run.usage.memory > limits.memory),
        (Resource::Output, run.usage.output > limits.output),
        (Resource::CpuTime, limits.cpu_time.is_some_and(|limit| run.usage.cpu_time > limit)),
    ];
    let resource = exceeded.into_iter().find(|(_, exceeded)| *exceeded);
    resource.map_or(run.ending, |(resource, _)| Ending::Exceeded(resource))
}
