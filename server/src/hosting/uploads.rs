//! Submissions on their way in. One becomes a run when all its files are on the disk.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use bytesize::ByteSize;
use panga_broker::Client;
use panga_broker::transfer::Route;
use panga_proto::names::PeerId;
use tempfile::TempDir;
use tokio::task::{AbortHandle, spawn_blocking};

use super::Runs;
use super::requests::label;
use crate::protocol::{Offer, Reply};
use crate::{Limits, RunId, RunRecord, RunState, data, short_duration};

/// An upload is given up when its sender has not asked about it for this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// An output folder holds about this many copies of its input.
const INPUT_COPIES: u64 = 3;

pub(super) struct Uploads {
    runs: Arc<Runs>,
    client: Client,
    under_way: HashMap<RunId, Upload>,
}

struct Upload {
    files: Vec<PathBuf>,
    /// What it will take of the disk.
    bytes: u64,
    asked: Instant,
    task: AbortHandle,
    failure: Arc<OnceLock<String>>,
}

impl Drop for Upload {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Uploads {
    pub fn new(runs: Arc<Runs>, client: Client) -> Self {
        Self { runs, client, under_way: HashMap::new() }
    }

    /// Starts to download a submission, or says how far that is.
    pub fn receive(&mut self, sender: PeerId, offer: Offer) -> io::Result<Reply> {
        self.expire();
        if self.runs.has(offer.id) {
            return Ok(Reply::Done);
        }
        let Some(upload) = self.under_way.get_mut(&offer.id) else {
            self.start(sender, offer)?;
            return Ok(Reply::Receiving(0));
        };
        upload.asked = Instant::now();
        Ok(match upload.failure.get() {
            Some(cause) => Reply::Refused(format!("the server cannot store the run: {cause}")),
            None => Reply::Receiving(
                upload.files.iter().flat_map(fs::metadata).map(|it| it.len()).sum(),
            ),
        })
    }

    /// Returns whether the run was on its way.
    pub fn abandon(&mut self, id: RunId) -> bool {
        self.under_way.remove(&id).is_some()
    }

    pub fn expire(&mut self) {
        self.under_way
            .retain(|id, upload| upload.asked.elapsed() < PATIENCE && !self.runs.has(*id));
    }

    fn start(&mut self, sender: PeerId, offer: Offer) -> io::Result<()> {
        let sizes = offer.files.iter().map(|file| file.size);
        let copies = sizes.clone().take(1).map(|input| input.saturating_mul(INPUT_COPIES));
        let bytes = sizes.chain(copies).fold(0, u64::saturating_add);
        self.admit(bytes).map_err(io::Error::other)?;

        let (id, draft) = (offer.id, self.runs.data.draft()?);
        let files =
            (0..offer.files.len()).map(|at| data::submitted_file(draft.path(), at)).collect();
        let failure = Arc::<OnceLock<_>>::default();
        let storing = store(self.runs.clone(), self.client.clone(), sender, offer, draft);
        let failed = failure.clone();
        let task = tokio::spawn(async move {
            if let Err(error) = storing.await {
                tracing::error!(%id, %error, "cannot store a submission");
                failed.get_or_init(|| error.to_string());
            }
        });
        let (asked, task) = (Instant::now(), task.abort_handle());
        self.under_way.insert(id, Upload { files, bytes, asked, task, failure });
        Ok(())
    }

    fn admit(&self, bytes: u64) -> Result<(), String> {
        let Limits { runs: most, disk, keep_for } = self.runs.limits;
        let arriving = self.under_way.values().filter(|upload| upload.failure.get().is_none());
        if self.runs.count(RunState::Running) + arriving.clone().count() >= most {
            return Err(format!(
                "the server has as many runs under way as its --max-runs of {most} allows. Submit \
                 again when one has ended."
            ));
        }
        let used = self.runs.bytes() + arriving.map(|upload| upload.bytes).sum::<u64>();
        if used.saturating_add(bytes) > disk {
            let [bytes, free, disk] = [bytes, disk.saturating_sub(used), disk].map(ByteSize);
            return Err(format!(
                "the run needs {bytes} on the server, which has {free} left of its --max-disk of \
                 {disk}. A run is deleted {} after its end, or by `panga cancel --delete ID`.",
                short_duration(keep_for)
            ));
        }
        Ok(())
    }
}

async fn store(
    runs: Arc<Runs>,
    client: Client,
    sender: PeerId,
    Offer { id, owner, input, files }: Offer,
    draft: TempDir,
) -> io::Result<()> {
    for (number, blob) in files.into_iter().enumerate() {
        let file = data::create_submitted_file(draft.path(), number)?;
        let file = client.transfers().download(sender, blob, Route::Direct, file).await;
        let file = file.map_err(io::Error::other)?;
        spawn_blocking(move || file.sync_all()).await??;
    }
    let record = RunRecord {
        id,
        owner: label(&owner),
        input: label(&input),
        submitted: SystemTime::now(),
        ended: None,
        state: RunState::Running,
        error: None,
        is_deleted: false,
        progress: Default::default(),
    };
    // Nothing is awaited from here on, so a request finds either the upload or the run.
    runs.data.add(draft, &record)?;
    tracing::info!(%id, owner = record.owner, input = record.input, "a run was submitted");
    runs.take_up(record);
    Ok(())
}
