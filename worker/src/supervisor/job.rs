//! Runs one job: creates its folder, runs each of its commands, and removes the folder.

use std::fs::File;
use std::io::{self, Seek, Take};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use panga_proto::{Ending, Evaluation, Limits, Refusal, Resource, StepResult, Usage, Verdict};
use rustix::io::Errno;

use super::denials::{Denials, Discard, Findings};
use super::output::Capture;
use super::output_files::Directory;
use super::step::{Context, Finished, Running};
use super::{Prepared, candidate, output_files};
use crate::ipc::Start;
use crate::os::{Host, Writes};
use crate::{Outcome, folder, refusal};

/// A command that wrote this much to a disk that is now full is taken to have filled it.
const DISK_FILLING_BYTES: u64 = 64 << 20;

/// An error means that this supervisor cannot go on.
pub fn run(
    host: &Host,
    prepared: &mut Prepared,
    denials: &mut Denials,
    start: &Start,
    contents: &mut Take<&UnixStream>,
) -> io::Result<Outcome> {
    let mut copy = match candidate::receive(start, contents) {
        Ok(copy) => copy,
        Err(error) => return Ok(Outcome::Refused(candidate::cannot_write(&start.folder, &error))),
    };
    denials.settle(|discard| {
        copy.rewind()?;
        let mut findings = Findings::default();
        let socket = contents.get_ref();
        let outcome = attempt(host, prepared, start, discard, &mut copy, socket, &mut findings)?;
        Ok((outcome, findings))
    })
}

/// Runs the job once, in a fresh folder.
fn attempt(
    host: &Host,
    prepared: &mut Prepared,
    start: &Start,
    discard: &Discard,
    contents: impl io::Read,
    socket: &UnixStream,
    findings: &mut Findings,
) -> io::Result<Outcome> {
    if let Err(refusal) = candidate::create_folder(&start.folder) {
        return Ok(Outcome::Refused(refusal));
    }
    let ran = set_up(prepared, start, contents).and_then(|ready| {
        let failed =
            |error| candidate::cannot_write(&folder::discard_folder(&start.folder), &error);
        let mut writes = host.writes(&prepared.setup, start, discard).map_err(failed)?;
        let candidate_bytes = ready.candidate_bytes;
        let outcome = run_commands(host, prepared, start, ready, &mut writes, socket);
        let disk_is_full = candidate::disk_is_full(&start.folder);
        *findings = writes.finish().map_err(failed)?;
        Ok((candidate_bytes, disk_is_full, outcome))
    });
    let removed = folder::remove(&start.folder);
    let (candidate_bytes, disk_is_full, mut evaluation) = match ran {
        Ok((bytes, is_full, Ok(Outcome::Evaluated(evaluation)))) => (bytes, is_full, evaluation),
        Ok((.., other)) => return other,
        Err(refusal) => {
            let _ = folder::remove(&folder::discard_folder(&start.folder));
            return Ok(Outcome::Refused(refusal));
        }
    };
    let written = match removed {
        Ok(bytes) => bytes.saturating_sub(candidate_bytes) + findings.discarded_bytes,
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
    let candidate = candidate::write(start, evaluator, contents)?;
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
    writes: &mut Writes,
    socket: &UnixStream,
) -> io::Result<Outcome> {
    let (mut steps, mut values) = (Vec::new(), Vec::new());
    let directory = Directory { job_folder: &start.folder, name: &setup.evaluator.directory };
    let (mut verdict, mut most) = (Verdict::Present, Usage::default());
    for ((command, conditions), stdin) in setup.evaluator.commands().zip(conditions).zip(inputs) {
        let context = Context { host, setup, start, candidate_bytes };
        let launched = Running::launch(context, command, conditions, stdin, writes);
        let finished = match launched {
            Ok(running) => running.wait(socket)?,
            Err(refusal) => return Ok(Outcome::Refused(refusal)),
        };
        let Some(finished) = finished else { return Ok(Outcome::Cancelled) };
        let ending = final_ending(&start.limits, &finished);
        let held;
        (verdict, held) = conditions.judge(ending, &directory, &mut values);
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
        true => output_files::collect(&start.folder, &candidate),
        false => Vec::new(),
    };
    let outputs = output_files::outputs(&directory, &setup.evaluator.outputs);
    Ok(Outcome::Evaluated(Evaluation { verdict, usage: most, steps, values, outputs, folder }))
}

/// A command may have passed a limit between two samples. Its verdict must not depend on whether
/// a sample happened to see that.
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
