//! Shows how a run is doing: a panel on a terminal, a line a commit elsewhere.

mod listener;
mod panel;

use panga_formats::counted;

pub use self::listener::{INTERRUPTED, INTERRUPTED_EXIT, Listener, insist_on_stopping};
use self::panel::{Panel, Status};
use crate::report::Step;

pub struct Progress {
    /// Of the result so far.
    pub size: u64,
    size_before: u64,
    unit: &'static str,
    doing: String,
    /// What to say if that goes on until so many seconds.
    reminder: Option<(f64, &'static str)>,
    quiet: bool,
    panel: Option<Panel>,
}

impl Progress {
    pub fn new(quiet: bool, unit: &'static str, size_before: u64) -> Self {
        let panel = Panel::on_terminal().filter(|_| !quiet);
        Self {
            size: size_before,
            size_before,
            unit,
            doing: String::new(),
            reminder: None,
            quiet,
            panel,
        }
    }

    /// Prints a line that `--quiet` leaves out.
    pub fn say(&mut self, text: &str) {
        if !self.quiet {
            self.above_panel(|| say!("{text}"));
        }
    }

    pub fn warn(&mut self, text: &str) {
        self.above_panel(|| warn!("{text}"));
    }

    fn above_panel(&self, print: impl FnOnce()) {
        match &self.panel {
            Some(panel) => panel.suspend(print),
            None => print(),
        }
    }

    /// Names the generator at work, or whatever else is going on.
    pub fn doing(&mut self, what: &str) {
        what.clone_into(&mut self.doing);
        self.reminder = None;
    }

    /// Warns with `text` if the run is still at the same thing after `seconds`.
    pub fn remind_at(&mut self, seconds: f64, text: &'static str) {
        self.reminder = Some((seconds, text));
    }

    pub fn commit(&mut self, step: &Step) {
        let Step { seconds, size, message, .. } = step;
        self.size = *size;
        let line = format!("{seconds:7.1} s {:>16}  {message}", counted(*size as usize, self.unit));
        match &mut self.panel {
            Some(panel) => panel.add_commit(&line),
            None => self.say(&line),
        }
    }

    /// Redraws the panel if that is due.
    pub fn tick(&mut self, seconds: f64, evaluations: u64, busy: usize, slots: usize) {
        if let Some((_, text)) = self.reminder.take_if(|(due, _)| seconds >= *due && busy > 0) {
            self.warn(text);
        }
        let Self { size, size_before, unit, ref doing, .. } = *self;
        if let Some(panel) = &mut self.panel {
            panel.show(&Status {
                size,
                size_before,
                unit,
                doing,
                seconds,
                evaluations,
                busy,
                slots,
            });
        }
    }
}
