//! What holds for all stages of a run within one process: its listener, and when to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use panga_coordinator::pool::RunHandle;
use panga_coordinator::{Observer, Undo};

use crate::config::SessionConfig;
use crate::report::CommitSummary;
use crate::{Event, Listener};

pub struct Session<'a> {
    listener: &'a mut dyn Listener,
    /// Also ends a wait for a plug-in, during which the listener is not asked.
    pub stop: Arc<AtomicBool>,
    /// What a pool is told of the run, and how the pool stops it.
    pub handle: RunHandle,
    /// Whether the user has been told who stopped the run.
    is_stop_told: bool,
    budget: SessionConfig,
    started: Instant,
    /// The time of earlier processes that counts against the budget.
    pub earlier: Duration,
    /// How many candidates this process has evaluated.
    pub evaluations: u64,
}

impl<'a> Session<'a> {
    pub fn new(
        config: &SessionConfig,
        stop: Arc<AtomicBool>,
        listener: &'a mut dyn Listener,
    ) -> Self {
        let (handle, is_stop_told, earlier, evaluations) = Default::default();
        let (budget, started) = (config.clone(), Instant::now());
        Self { listener, stop, handle, is_stop_told, budget, started, earlier, evaluations }
    }

    pub fn emit(&mut self, event: Event) {
        match event {
            Event::Began { size, unit } => self.handle.update(|info| {
                (info.size_before, info.size, info.unit) = (size, size, unit.into());
            }),
            Event::Resumed { size, .. }
            | Event::Committed(_, &CommitSummary { size, .. })
            | Event::Undone(&Undo { size, .. }) => self.handle.update(|info| info.size = size),
            _ => {}
        }
        self.listener.on_event(&event);
    }

    /// The option whose budget is spent, unless the user has asked to stop anyway.
    pub fn spent_budget(&mut self) -> Option<&'static str> {
        if self.is_interrupted() {
            None
        } else if self.wants_to_wind_up() {
            Some("--max-evaluations")
        } else {
            self.is_out_of_time().then_some("--max-time")
        }
    }

    pub fn is_interrupted(&mut self) -> bool {
        if !self.is_stop_told
            && let Some(user) = self.handle.stopped_by()
        {
            self.is_stop_told = true;
            self.notice(&format!("Cancelled by {}.", user.escape_debug()));
        }
        self.listener.wants_to_stop() || self.is_stop_told || self.stop.load(Ordering::Relaxed)
    }

    fn is_out_of_time(&self) -> bool {
        self.budget.max_time.is_some_and(|most| self.earlier + self.started.elapsed() >= most.0)
    }
}

/// A session alone is enough to follow a job that is no part of a search.
impl Observer for Session<'_> {
    fn uploading(&mut self, sent: u64, total: u64) {
        self.emit(Event::Uploading { sent, total });
    }

    fn notice(&mut self, text: &str) {
        self.emit(Event::Notice(text));
    }

    fn wants_to_wind_up(&mut self) -> bool {
        self.budget.max_evaluations.is_some_and(|most| self.evaluations >= most.get())
    }

    fn wants_to_stop(&mut self) -> bool {
        self.is_interrupted() || self.is_out_of_time()
    }
}
