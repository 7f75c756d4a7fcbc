//! Output folders on their way out. Each is packed for one user, as it was at one moment.

use std::collections::HashMap;
use std::io::{self, BufWriter};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use panga_broker::transfer::{Store, Stored};
use panga_engine::output::{archive, holds_run};
use panga_proto::names::PeerId;

use super::Runs;
use super::supervisor::Input;
use crate::protocol::Reply;
use crate::{RunId, RunRecord, data, lock};

/// An archive is deleted when its user has not asked about it for this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// Each takes disk beyond the server's limit. Further users wait for their turn.
const MOST_AT_ONCE: usize = 8;

type Packed = io::Result<(Arc<Stored>, RunRecord)>;

pub(super) struct Snapshots {
    runs: Arc<Runs>,
    store: Store,
    offered: HashMap<(PeerId, RunId), Snapshot>,
}

struct Snapshot {
    asked: Instant,
    packed: Arc<OnceLock<Packed>>,
}

impl Snapshots {
    pub fn new(runs: Arc<Runs>, store: Store) -> Self {
        Self { runs, store, offered: HashMap::new() }
    }

    /// Starts to pack a run's folder for a user, or says what has become of that.
    pub fn offer(&mut self, user: PeerId, id: RunId) -> Reply {
        if let Some(snapshot) = self.offered.get_mut(&(user, id)) {
            snapshot.asked = Instant::now();
            return match snapshot.packed.get() {
                Some(Ok((archive, run))) => Reply::Packed(archive.blob, run.without_curve().into()),
                Some(Err(error)) => Reply::Refused(format!("cannot fetch run {id}: {error}")),
                None => Reply::Packing,
            };
        }
        if self.offered.len() < MOST_AT_ONCE {
            let (runs, store, packed) = (self.runs.clone(), self.store.clone(), Arc::default());
            self.offered.insert(
                (user, id),
                Snapshot { asked: Instant::now(), packed: Arc::clone(&packed) },
            );
            tokio::task::spawn_blocking(move || packed.set(pack(&runs, &store, id)).is_ok());
        }
        Reply::Packing
    }

    pub fn expire(&mut self) {
        self.offered.retain(|_, snapshot| snapshot.asked.elapsed() < PATIENCE);
    }

    pub fn forget(&mut self, user: PeerId) {
        self.offered.retain(|(own, _), _| *own != user);
    }
}

fn pack(runs: &Runs, store: &Store, id: RunId) -> Packed {
    let supervisor = lock(&runs.table).get(&id).and_then(|entry| entry.supervisor.clone());
    let (paused, pause) = mpsc::channel();
    let _ = supervisor.map(move |supervisor| supervisor.send(Input::Pause(paused)).is_ok());
    // This fails if the run has ended, and then nothing changes its folder anyway.
    let pause = pause.recv();

    let record = runs.get(id).ok_or(io::Error::other("it has been deleted"))?;
    let folder = runs.data.run(id).join(data::OUTPUT);
    if !holds_run(&folder) {
        let why = match record.ended {
            Some(_) => "it has left no result. `panga follow` says why.",
            None => "it has not begun yet. `panga follow` says what it is waiting for.",
        };
        return Err(io::Error::other(why));
    }
    let mut file = BufWriter::new(tempfile::tempfile_in(runs.data.drafts())?);
    archive::pack(&folder, None, &mut file)?;
    drop(pause);
    Ok((store.keep_file(file.into_inner()?)?, record))
}
