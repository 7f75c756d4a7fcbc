//! Uploads a blob to the broker when the first reader asks for it, and deletes it when it is no
//! longer on offer. A blob that every worker has in its cache is thus never uploaded.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use panga_proto::blob::BlobId;
use panga_proto::names::PeerId;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use super::direct::ChunkServer;
use super::{Store, Stored, stream};
use crate::{Broker, Connection, ConnectionError, lock};

/// Requests that are dropped beyond this many are repeated by their readers.
const MAX_REQUESTS: usize = 1 << 12;
/// After an upload, the requests of this long were sent before their readers could see it.
const SETTLING_TIME: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_secs(1);
/// After this many refusals in a row, the broker is taken to allow no streams.
const MAX_REFUSALS: u32 = 8;
/// How long blobs go straight to their readers once the broker's streams have not answered.
const PAUSE: Duration = Duration::from_secs(60);

/// How far an upload is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UploadProgress {
    /// The bytes that the broker has confirmed.
    pub sent: u64,
    /// The size of the blob.
    pub total: u64,
}

struct Request {
    reader: PeerId,
    blob: BlobId,
    is_stalled: bool,
    received: Instant,
}

/// What can be looked up while the task is busy.
#[derive(Default)]
struct State {
    progress: Option<UploadProgress>,
    /// The blobs whose streams have been made.
    available: HashSet<BlobId>,
}

/// The handle of the task that uploads, one blob at a time.
pub(super) struct Uploader {
    requests: mpsc::Sender<Request>,
    state: Arc<Mutex<State>>,
    stop: watch::Sender<()>,
}

impl Uploader {
    pub fn start(broker: Broker, owner: PeerId, store: Store, server: ChunkServer) -> Self {
        let ((requests, queue), (stop, mut stopped)) =
            (mpsc::channel(MAX_REQUESTS), watch::channel(()));
        let (connection, uploads, state) = <(_, _, Arc<_>)>::default();
        let uploader = Self { requests, state: Arc::clone(&state), stop };
        let paused_until = Instant::now();
        let mut task =
            Task { broker, owner, store, server, connection, uploads, state, paused_until };
        tokio::spawn(async move {
            tokio::select! {
                () = task.run(queue) => {}
                _ = stopped.changed() => {}
            }
            // The old connection may still have much of an interrupted upload to send.
            task.connection.take_if(|_| lock(&task.state).progress.is_some());
            let _ = task.delete(|_| true).await;
            if let Some(connection) = task.connection {
                connection.close().await;
            }
        });
        uploader
    }

    /// A reader needs the blob. `is_stalled` if it has long failed to read it from the broker.
    pub fn request(&self, reader: PeerId, blob: BlobId, is_stalled: bool) {
        let _ =
            self.requests.try_send(Request { reader, blob, is_stalled, received: Instant::now() });
    }

    pub fn progress(&self) -> Option<UploadProgress> {
        lock(&self.state).progress
    }

    pub fn is_available(&self, blob: BlobId) -> bool {
        lock(&self.state).available.contains(&blob)
    }

    /// Returns when the uploads have been deleted.
    pub async fn stop(&self) {
        let _ = self.stop.send(());
        self.stop.closed().await;
    }
}

struct Task {
    broker: Broker,
    owner: PeerId,
    store: Store,
    server: ChunkServer,
    /// Apart from the member's own, so that no heartbeat or job waits behind a chunk.
    connection: Option<Connection>,
    uploads: HashMap<BlobId, Upload>,
    state: Arc<Mutex<State>>,
    /// Until then, no stream is made or deleted.
    paused_until: Instant,
}

#[derive(Default)]
struct Upload {
    confirmed: u64,
    /// When the last chunk was confirmed.
    finished: Option<Instant>,
    is_refused: bool,
}

impl Task {
    async fn run(&mut self, mut requests: mpsc::Receiver<Request>) {
        loop {
            // Most members never upload, and need no timer.
            let idle = if self.uploads.is_empty() { Duration::MAX } else { RETRY };
            match timeout(idle, requests.recv()).await {
                Ok(Some(request)) => self.answer(request).await,
                Ok(None) => return,
                Err(_) if Instant::now() < self.paused_until => {}
                Err(_) => {
                    let store = self.store.clone();
                    let deleted = self.delete(|blob| store.find(blob).is_none()).await;
                    if let Err(ConnectionError::NoStreams) = deleted {
                        self.paused_until = Instant::now() + PAUSE;
                    }
                }
            }
        }
    }

    /// A chunk from the server turns the reader to the direct route.
    async fn answer(&mut self, Request { reader, blob, is_stalled, received }: Request) {
        let Some(stored) = self.store.find(blob) else {
            return self.server.request(reader, blob, 0);
        };
        let upload = self.uploads.entry(blob).or_default();
        if upload.is_refused || Instant::now() < self.paused_until {
            return self.server.request(reader, blob, 0);
        } else if upload.finished.is_some_and(|time| received < time + SETTLING_TIME) {
            return;
        }
        let mut refusals = 0;
        let was_complete = loop {
            match self.complete(&stored).await {
                Ok(was_complete) => break was_complete,
                Err(error @ ConnectionError::NoStreams) => {
                    tracing::warn!(%error, "sending files to each worker for now");
                    (self.connection, self.paused_until) = (None, Instant::now() + PAUSE);
                    lock(&self.state).progress = None;
                    return self.server.request(reader, blob, 0);
                }
                Err(error) => {
                    tracing::debug!(%error, %blob, "an upload was interrupted");
                    self.connection = None;
                    refusals = if error.is_refusal() { refusals + 1 } else { 0 };
                    if refusals == MAX_REFUSALS {
                        tracing::warn!(%error, "the broker stores no files; sending to each worker");
                        break false;
                    }
                }
            }
            sleep(RETRY).await;
        };
        lock(&self.state).progress = None;
        let upload = self.uploads.entry(blob).or_default();
        upload.is_refused = refusals == MAX_REFUSALS;
        if was_complete && is_stalled {
            // The broker has lost a part, or the reader's node has no copy.
            self.server.request(reader, blob, 0);
        } else if !was_complete {
            upload.finished = Some(Instant::now());
        }
    }

    /// Uploads what the broker lacks of a blob. Returns whether that was nothing.
    async fn complete(&mut self, stored: &Stored) -> Result<bool, ConnectionError> {
        let (connection, owner, blob) = (self.connect().await?, self.owner, stored.blob);
        let upload = self.uploads.entry(blob.id).or_default();
        let name = connection.pool.stream(owner, blob.id);
        let is_available = lock(&self.state).available.contains(&blob.id);
        if !is_available || stream::promptly(connection.depth(&name)).await?.is_none() {
            upload.confirmed = 0;
            stream::promptly(stream::create(&connection, owner, blob.id)).await?;
            lock(&self.state).available.insert(blob.id);
        }
        let start = upload.confirmed;
        let mut confirmed = |sent| {
            upload.confirmed = sent;
            lock(&self.state).progress = Some(UploadProgress { sent, total: blob.size });
        };
        if start < blob.size {
            confirmed(start);
            stream::write(&connection, owner, stored, start, confirmed).await?;
        }
        Ok(start == blob.size)
    }

    async fn delete(&mut self, chosen: impl Fn(BlobId) -> bool) -> Result<(), ConnectionError> {
        for blob in Vec::from_iter(self.uploads.keys().copied().filter(|blob| chosen(*blob))) {
            lock(&self.state).available.remove(&blob);
            let deleted = stream::delete(&self.connect().await?, self.owner, blob).await;
            deleted.inspect_err(|_| self.connection = None)?;
            self.uploads.remove(&blob);
        }
        Ok(())
    }

    async fn connect(&mut self) -> Result<Connection, ConnectionError> {
        if let Some(open) = self.connection.as_ref().filter(|it| it.channel.status().connected()) {
            return Ok(open.clone());
        }
        Ok(self.connection.insert(Connection::open(&self.broker, "upload").await?).clone())
    }
}
