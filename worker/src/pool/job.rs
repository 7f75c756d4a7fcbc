//! One job on a worker, from taking it to reporting it: check the caps, download what it needs,
//! rebuild the candidate, and run the command in a slot.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use panga_broker::transfer::Stored;
use panga_proto::message::{Attempt, File, Message, PackedJob, Payload, Report, SHIPMENT_ROOT};
use panga_proto::names::{Address, PeerId};
use panga_proto::{Ending, Evaluation, Evaluator, Job, Resource, codec};
use tokio::sync::oneshot;

use super::cache::{Item, Key};
use super::download::{self, Files};
use super::table::Declined;
use super::{Failure, Shared, blocking, lock};
use crate::Outcome;

/// Bounds what the supervisor holds in memory of each output stream.
const MAX_KEPT_OUTPUT: u32 = 4 << 20;
/// The run downloads an evaluation with more content than this, so that heartbeats do not wait.
const INLINE_BYTES: usize = 256 << 10;

/// Starts a job, or tells its run why not.
pub(super) fn receive(
    shared: &Arc<Shared>,
    run: PeerId,
    attempt: Attempt,
    job: Arc<PackedJob>,
    may_wait: bool,
) {
    let (stop, stopped) = oneshot::channel();
    let report = if let Err(refusal) = shared.caps.admit(&job.limits) {
        let report = Report::Refused(refusal);
        shared.count(run, attempt, &report);
        report
    } else if *shared.draining.borrow() {
        Report::Returned
    } else {
        match lock(&shared.table).take(run, attempt, stop, may_wait, Instant::now()) {
            Ok(()) => {
                return drop(tokio::spawn(work(Arc::clone(shared), run, attempt, job, stopped)));
            }
            Err(Declined::Duplicate) => return,
            Err(Declined::Full | Declined::RunLeft) => Report::Returned,
        }
    };
    // The run's picture of this worker was out of date, and it must not try again with it.
    shared.announce(Some(run));
    shared.client.send(Address::Peer(run), &Message::Finished { attempt, report, repeats: false });
}

async fn work(
    shared: Arc<Shared>,
    run: PeerId,
    attempt: Attempt,
    job: Arc<PackedJob>,
    stopped: oneshot::Receiver<()>,
) {
    // The run must know who has the job before the job can bring this worker down.
    shared.client.send(Address::Peer(run), &Message::Running(vec![attempt]));
    shared.client.flush().await;

    let report = evaluate(&shared, run, job, stopped).await.unwrap_or_else(Report::from);
    shared.count(run, attempt, &report);
    let (report, stored) = match report {
        Report::Evaluated(evaluation) if content_bytes(&evaluation) > INLINE_BYTES => {
            match store(&shared, evaluation).await {
                Ok(stored) => (Report::Stored(stored.blob), Some(stored)),
                Err(failure) => (failure.into(), None),
            }
        }
        report => (report, None),
    };
    let message = lock(&shared.table).finish(run, attempt, report, stored, Instant::now());
    shared.client.send(Address::Peer(run), &message);
}

fn content_bytes(evaluation: &Evaluation) -> usize {
    let files = evaluation.outputs.iter().chain(&evaluation.folder);
    let excerpts = evaluation.steps.iter().flat_map(|step| [&step.stdout, &step.stderr]);
    files.flat_map(|file| &file.content).map(Bytes::len).sum::<usize>()
        + excerpts.map(|excerpt| excerpt.head.len() + excerpt.tail.len()).sum::<usize>()
}

async fn store(shared: &Shared, evaluation: Box<Evaluation>) -> Result<Arc<Stored>, Failure> {
    let store = shared.client.transfers().store().clone();
    blocking(move || match codec::encode(&evaluation) {
        Ok(bytes) if bytes.len() <= codec::MAX_BLOB_BYTES => Ok(store.keep_in_memory(bytes.into())),
        _ => Err(Failure::refused("the job's output files are over 4 GiB in all".into())),
    })
    .await
}

async fn evaluate(
    shared: &Arc<Shared>,
    run: PeerId,
    job: Arc<PackedJob>,
    mut stopped: oneshot::Receiver<()>,
) -> Result<Report, Failure> {
    let preparing = async {
        let slot = shared.free_slots.acquire().await;
        let files = download::obtain_all(shared, run, &job.shipments, &blobs_of(&job)).await?;
        Ok::<_, Failure>((slot, files, shared.rebuilding.acquire().await))
    };
    let (_slot, Files { tree, blobs }, rebuilding) = tokio::select! {
        biased;
        _ = &mut stopped => return Err(Failure::Interrupted),
        prepared = preparing => prepared?,
    };

    let limits = shared.caps.fit(job.limits);
    let is_time_capped = limits.wall_time != job.limits.wall_time;
    let root = tree.as_ref().map(|tree| tree.path());
    let evaluator = shared.runner.intern(placed(&job.evaluator, root.as_deref()));
    let (runner, shipped) = (Arc::clone(&shared.runner), Vec::from_iter(root));
    let mut running = blocking(move || {
        let files = job.files.iter().map(|file| rebuild(file, &blobs)).collect::<Result<_, _>>()?;
        let kept_output = job.kept_output.min(MAX_KEPT_OUTPUT);
        Ok(runner.start(Job { evaluator, files, limits, kept_output }, &shipped))
    })
    .await?;
    drop(rebuilding);

    let outcome = tokio::select! {
        outcome = &mut running.outcome => outcome,
        _ = stopped => {
            shared.runner.cancel(&running);
            running.outcome.await
        }
    };
    // A command whose files were deleted under it says nothing about the candidate.
    if tree.is_some_and(|tree| !tree.is_intact()) {
        return Err(Failure::Interrupted);
    }
    match outcome {
        Ok(Outcome::Evaluated(evaluation)) => {
            // Only a limit of the job's own may decide a verdict.
            let mut endings = evaluation.steps.iter().map(|step| step.ending);
            if is_time_capped && endings.any(|it| it == Ending::Exceeded(Resource::WallTime)) {
                return Err(Failure::Refused(shared.caps.time_refusal()));
            }
            Ok(Report::Evaluated(evaluation.into()))
        }
        Ok(Outcome::Refused(refusal)) => Err(Failure::Refused(refusal)),
        Ok(Outcome::Cancelled) | Err(_) => Err(Failure::Interrupted),
    }
}

/// The bases and patches from which the candidate is rebuilt.
fn blobs_of(job: &PackedJob) -> Vec<Key> {
    let mut keys = Vec::new();
    for file in &job.files {
        if let File::Derived { base, patch, .. } = file {
            keys.push(Key::Base(*base));
            if let Payload::Blob(patch) = patch {
                keys.push(Key::Patch(*patch));
            }
        }
    }
    keys
}

fn rebuild(file: &File, blobs: &[(Key, Arc<Item>)]) -> Result<Bytes, Failure> {
    let read = |wanted: Key| {
        let (_, item) = blobs.iter().find(|(key, _)| *key == wanted).ok_or(Failure::Interrupted)?;
        item.checked(std::fs::read(item.path())).map(Bytes::from)
    };
    match file {
        File::Whole(bytes) => Ok(bytes.clone()),
        File::Derived { base, delta, patch } => {
            let patch = match patch {
                Payload::Inline(bytes) => bytes.clone(),
                Payload::Blob(blob) => read(Key::Patch(*blob))?,
            };
            let file = delta.apply(&read(Key::Base(*base))?, &patch);
            file.map(Bytes::from)
                .map_err(|error| Failure::refused(format!("cannot rebuild the candidate: {error}")))
        }
    }
}

/// The evaluator with this worker's folder for the shipments filled in.
fn placed(evaluator: &Evaluator, root: Option<&Path>) -> Evaluator {
    let mut evaluator = evaluator.clone();
    let root = root.map_or_else(PathBuf::new, Path::to_owned);
    for word in evaluator.words_mut() {
        let pieces: Vec<_> = word.as_bytes().split(|byte| *byte == SHIPMENT_ROOT).collect();
        *word = OsString::from_vec(pieces.join(root.as_os_str().as_bytes()));
    }
    evaluator
}
