//! What holds for all stages of a run within one process: its listener, and when to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use panga_coordinator::Observer;

use crate::config::SessionConfig;
use crate::{Event, Listener};

pub struct Session<'a> {
    listener: &'a mut dyn Listener,
    /// Also ends a wait for a plug-in, during which the listener is not asked.
    pub stop: Arc<AtomicBool>,
    budget: SessionConfig,
    started: Instant,
    /// How many candidates this process has evaluated.
    pub evaluations: u64,
}

impl<'a> Session<'a> {
    pub fn new(
        config: &SessionConfig,
        stop: Arc<AtomicBool>,
        listener: &'a mut dyn Listener,
    ) -> Self {
        Self { listener, stop, budget: config.clone(), started: Instant::now(), evaluations: 0 }
    }

    pub fn emit(&mut self, event: Event) {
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

    fn is_interrupted(&mut self) -> bool {
        self.listener.wants_to_stop() || self.stop.load(Ordering::Relaxed)
    }

    fn is_out_of_time(&self) -> bool {
        self.budget.max_time.is_some_and(|most| self.started.elapsed() >= most.0)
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
