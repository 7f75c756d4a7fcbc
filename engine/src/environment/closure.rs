//! Evaluations by a closure, each on a thread of its own.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{Builder, Scope};
use std::time::Duration;

use panga_coordinator::{Environment, Event, Worker};
use panga_formats::State;
use panga_proto::{Evaluation, Job, Refusal, Sequence, Verdict};

use super::local::jobs_or_cores;

/// A function that gives the verdict on a state.
pub type Closure<'a, S> = dyn Fn(&S) -> Verdict + Sync + 'a;

/// What the main thread usually has, so that what works there works here.
const STACK_BYTES: usize = 8 << 20;

pub struct Threads<'scope, 'env, S> {
    scope: &'scope Scope<'scope, 'env>,
    closure: &'env Closure<'env, S>,
    /// A state of the search, which has the settings to read the others with.
    reader: Arc<S>,
    jobs: NonZeroUsize,
    sender: Sender<Event>,
    events: Receiver<Event>,
}

impl<'scope, 'env, S> Threads<'scope, 'env, S> {
    pub fn new(
        scope: &'scope Scope<'scope, 'env>,
        closure: &'env Closure<'env, S>,
        reader: Arc<S>,
        jobs: Option<NonZeroUsize>,
    ) -> Self {
        let (sender, events) = mpsc::channel();
        Self { scope, closure, reader, jobs: jobs_or_cores(jobs), sender, events }
    }
}

impl<S: State> Environment for Threads<'_, '_, S> {
    fn window(&self) -> usize {
        self.jobs.get()
    }

    fn start(&mut self, sequence: Sequence, job: Job) {
        let (closure, reader, sender) = (self.closure, self.reader.clone(), self.sender.clone());
        let evaluate = move || {
            let run = || reader.with_files(job.files).map(|state| closure(&state));
            let evaluated =
                |verdict| Event::Evaluated(sequence, Worker::local(), Evaluation::new(verdict));
            // Sending fails only when the search is over.
            let _ = sender.send(match catch_unwind(AssertUnwindSafe(run)) {
                Ok(Ok(verdict)) => evaluated(verdict),
                Err(_) => evaluated(Verdict::Failed),
                Ok(Err(error)) => {
                    let cause = format!("a state cannot be read from its own files: {error}");
                    Event::GaveUp(sequence, Refusal { cause })
                }
            });
        };
        if let Err(error) =
            Builder::new().stack_size(STACK_BYTES).spawn_scoped(self.scope, evaluate)
        {
            let cause = format!("cannot start a thread: {error}");
            let _ = self.sender.send(Event::GaveUp(sequence, Refusal { cause }));
        }
    }

    /// A thread cannot be stopped. Its job ends as any other does.
    fn cancel(&mut self, _: Sequence) {}

    fn next_event(&mut self, patience: Duration) -> Option<Event> {
        self.events.recv_timeout(patience).ok()
    }
}
