//! What a run tells its pool about itself, and the way by which the pool stops it.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use panga_proto::message::RunInfo;
use tokio::sync::watch;

/// Shared by a run and its [`Pool`](super::Pool).
#[derive(Clone)]
pub struct RunHandle {
    info: watch::Sender<RunInfo>,
    created: Instant,
    stopped_by: Arc<OnceLock<String>>,
}

impl Default for RunHandle {
    fn default() -> Self {
        Self { info: Default::default(), created: Instant::now(), stopped_by: Arc::default() }
    }
}

impl RunHandle {
    /// Changes what the run announces. An age that is set counts on from this handle's creation.
    pub fn update(&self, change: impl FnOnce(&mut RunInfo)) {
        self.info.send_modify(change);
    }

    /// What the run announces now.
    pub fn info(&self) -> RunInfo {
        let info = self.info.borrow().clone();
        let (age, is_stopping) = (info.age + self.created.elapsed(), self.stopped_by().is_some());
        RunInfo { age, is_stopping, ..info }
    }

    /// The user who has asked the run to stop, if one has.
    pub fn stopped_by(&self) -> Option<String> {
        self.stopped_by.get().cloned()
    }

    pub(super) fn stop(&self, by: String) {
        self.stopped_by.get_or_init(|| by);
    }
}
