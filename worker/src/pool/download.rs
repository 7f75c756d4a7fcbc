//! Fills the cache: downloads blobs, and unpacks shipments. A download goes on when the job that
//! asked for it is cancelled, as the next job will need the same.

use std::fs::{self, File};
use std::io::BufReader;
use std::sync::Arc;
use std::time::Duration;

use futures_lite::future::Boxed;
use panga_broker::transfer::{DownloadError, Route};
use panga_proto::blob::Blob;
use panga_proto::message::Manifest;
use panga_proto::names::PeerId;
use tokio::time::sleep;

use super::cache::{Claim, Item, Key};
use super::{Failure, Shared, blocking, lock};
use crate::archive::unpack;

const PAUSE: Duration = Duration::from_millis(500);

/// Downloads a run's files, and then tells the run that this worker is ready for its jobs.
pub(super) async fn prefetch(shared: Arc<Shared>, run: PeerId, manifest: Manifest) {
    let bases = Vec::from_iter(manifest.bases.iter().copied().map(Key::Base));
    // A refusal counts as ready, so that a job comes and the run learns the cause.
    while let Err(Failure::Interrupted) =
        obtain_all(&shared, run, &manifest.shipments, &bases).await
    {
        if !lock(&shared.table).wants_files(run, manifest.version) {
            return;
        }
        sleep(PAUSE).await;
    }
    lock(&shared.table).has_files(run, manifest.version);
    shared.announce(Some(run));
}

/// Items that stay in the cache for as long as this is held.
pub(super) struct Files {
    /// The unpacked shipments, if there are any.
    pub tree: Option<Arc<Item>>,
    pub blobs: Vec<(Key, Arc<Item>)>,
}

pub(super) async fn obtain_all(
    shared: &Arc<Shared>,
    run: PeerId,
    shipments: &[Blob],
    keys: &[Key],
) -> Result<Files, Failure> {
    // A shipment takes room twice: packed, and unpacked.
    let tree = Key::Tree(shipments.into());
    shared.cache.could_hold(keys.iter().chain([&tree, &tree]))?;
    let mut files = Files { tree: None, blobs: Vec::new() };
    if !shipments.is_empty() {
        files.tree = Some(obtain(shared, run, tree).await?);
    }
    for key in keys {
        files.blobs.push((key.clone(), obtain(shared, run, key.clone()).await?));
    }
    Ok(files)
}

/// The item, from the cache or else from `run`.
async fn obtain(shared: &Arc<Shared>, run: PeerId, key: Key) -> Result<Arc<Item>, Failure> {
    let Some(Claim { mut progress, producer }) = shared.cache.claim(&key) else {
        // Waiting here could deadlock with a job that holds the room and waits too.
        sleep(PAUSE).await;
        return Err(Failure::Interrupted);
    };
    if let Some(producer) = producer {
        let making = make(Arc::clone(shared), run, key);
        tokio::spawn(async move { producer.send(Some(making.await)) });
    }
    let made = progress.wait_for(Option::is_some).await.ok().and_then(|made| made.clone());
    made.unwrap_or(Err(Failure::Interrupted))
}

fn make(shared: Arc<Shared>, run: PeerId, key: Key) -> Boxed<Result<Arc<Item>, Failure>> {
    Box::pin(async move {
        let blobs = match key {
            Key::Base(blob) | Key::Archive(blob) => {
                return download(&shared, run, blob, Route::Broker).await;
            }
            Key::Patch(blob) => return download(&shared, run, blob, Route::Direct).await,
            Key::Tree(blobs) => blobs,
        };
        let mut archives = Vec::new();
        for blob in blobs {
            archives.push(obtain(&shared, run, Key::Archive(blob)).await?);
        }
        let tree = shared.cache.new_item()?;
        blocking(move || {
            tree.checked(fs::create_dir(tree.path()))?;
            let mut unpacked = Vec::new();
            for archive in archives {
                let file = archive.checked(File::open(archive.path()))?;
                unpacked.extend(tree.checked(unpack(BufReader::new(file), &tree.path()))?);
            }
            tree.seal(unpacked)
        })
        .await
    })
}

async fn download(
    shared: &Shared,
    run: PeerId,
    blob: Blob,
    route: Route,
) -> Result<Arc<Item>, Failure> {
    let item = shared.cache.new_item()?;
    let file = item.checked(File::create_new(item.path()))?;
    let run_is_gone = async {
        while lock(&shared.table).is_alive(run) {
            sleep(PAUSE).await;
        }
    };
    let downloaded = tokio::select! {
        downloaded = shared.client.transfers().download(run, blob, route, file) => downloaded,
        () = run_is_gone => return Err(Failure::Interrupted),
    };
    match downloaded {
        Ok(_) => tracing::debug!(blob = %blob.id, bytes = blob.size, "downloaded"),
        Err(DownloadError::File(error)) => item.checked(Err(error))?,
        Err(DownloadError::Withdrawn(_)) => return Err(Failure::Interrupted),
        Err(error @ DownloadError::Corrupt(_)) => return Err(Failure::refused(error.to_string())),
    }
    blocking(move || item.seal(Vec::new())).await
}
