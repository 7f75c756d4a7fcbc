//! Numbers jobs, hands them to the environment, and passes on each job's first answer.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use panga_proto::names::PeerId;
use panga_proto::{Caps, Evaluation, Job, Limits, Refusal, Sequence, Verdict};

use crate::{Environment, Event, Observer, Worker};

/// How soon a request to stop is noticed.
pub(crate) const PATIENCE: Duration = Duration::from_millis(100);
/// A control job has failed once this many workers, or all, have shown the behaviour on it.
const CONTROL_WORKERS: usize = 8;

/// Why a search ended early. Its best state so far still stands.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// A job that the run needs could not be evaluated.
    #[error("the command could not be run: {0}")]
    Refused(Refusal),
    /// The [`Observer`] asked for it.
    #[error("the run was interrupted")]
    Stopped,
    /// The job of [`Dispatcher::start_control`] showed the behaviour.
    #[error("the behaviour shows on an input that cannot have it")]
    ControlFailed,
    /// Every worker has failed a check, and the [`Observer`] has been told how.
    #[error("the command no longer gives the verdicts that it gave, and no healthy worker is left")]
    NoHealthyWorker,
    /// The [`Observer`] could not take a commit or a finding.
    #[error("the result could not be saved")]
    NotSaved(#[source] io::Error),
}

/// How a job ended.
pub(crate) enum Answer {
    Evaluated(Worker, Evaluation),
    /// It was stopped, or its worker has left or is excluded.
    Cancelled,
    GaveUp(Refusal),
}

impl Answer {
    fn evaluation(self) -> Result<Evaluation, SearchError> {
        match self {
            Self::Evaluated(_, evaluation) => Ok(evaluation),
            Self::GaveUp(refusal) => Err(SearchError::Refused(refusal)),
            Self::Cancelled => Err(SearchError::Stopped),
        }
    }
}

/// A run's link to its environment and its observer.
pub struct Dispatcher<'a> {
    environment: &'a mut dyn Environment,
    pub(crate) observer: &'a mut dyn Observer,
    next: Sequence,
    under_way: BTreeSet<Sequence>,
    control: Option<Control>,
    excluded: BTreeSet<PeerId>,
    /// The state of the latest [survey](Self::survey), if enough workers showed the behaviour on it.
    pub(crate) surveyed: Option<Vec<Bytes>>,
}

struct Control {
    sequence: Sequence,
    job: Job,
    /// The workers that have shown the behaviour on it. They may be broken.
    failed_on: Vec<PeerId>,
}

impl<'a> Dispatcher<'a> {
    /// An environment serves one dispatcher only, or sequence numbers would repeat.
    pub fn new(environment: &'a mut dyn Environment, observer: &'a mut dyn Observer) -> Self {
        Self {
            environment,
            observer,
            next: Sequence(0),
            under_way: BTreeSet::new(),
            control: None,
            excluded: BTreeSet::new(),
            surveyed: None,
        }
    }

    /// Starts a job that must not show the behaviour. A search goes on beside it, but commits
    /// nothing until it has ended.
    pub fn start_control(&mut self, job: Job) -> Result<(), SearchError> {
        let sequence = self.start_when_free(job.clone())?;
        self.control = Some(Control { sequence, job, failed_on: Vec::new() });
        Ok(())
    }

    pub(crate) fn awaits_control(&self) -> bool {
        self.control.is_some()
    }

    fn start_when_free(&mut self, job: Job) -> Result<Sequence, SearchError> {
        while self.free_slots() == 0 {
            self.wait()?;
        }
        Ok(self.start(job))
    }

    /// Runs one job and waits for it.
    pub fn evaluate(&mut self, job: Job) -> Result<Evaluation, SearchError> {
        let awaited = self.start_when_free(job)?;
        loop {
            match self.wait()? {
                Some((sequence, answer)) if sequence == awaited => return answer.evaluation(),
                _ => {}
            }
        }
    }

    /// Runs the job that `job` makes for the environment's caps, and returns its limits too. A
    /// pool that starts empty shows its caps only by refusing, and is then asked again.
    pub fn evaluate_within_caps(
        &mut self,
        job: impl Fn(Caps) -> Job,
    ) -> Result<(Evaluation, Limits), SearchError> {
        loop {
            let attempt = job(self.caps_for(|caps| job(caps).limits));
            let limits = attempt.limits;
            match self.evaluate(attempt) {
                Err(SearchError::Refused(_))
                    if job(self.caps_for(|caps| job(caps).limits)).limits != limits => {}
                ended => return Ok((ended?, limits)),
            }
        }
    }

    /// The most generous caps in the environment that admit the `limits` made for them. The user's
    /// own limits are not lowered, and may fit only some workers or none.
    pub fn caps_for(&self, limits: impl Fn(Caps) -> Limits) -> Caps {
        let all = self.environment.caps();
        all.iter()
            .find(|caps| caps.admits(&limits(**caps)))
            .or(all.first())
            .copied()
            .unwrap_or_default()
    }

    pub(crate) fn window(&self) -> usize {
        self.environment.window()
    }

    pub(crate) fn free_slots(&self) -> usize {
        self.window().saturating_sub(self.under_way.len())
    }

    pub(crate) fn workers(&self) -> Vec<Worker> {
        let mut workers = self.environment.workers();
        workers.retain(|worker| !self.excluded.contains(&worker.id));
        workers
    }

    pub(crate) fn exclude(&mut self, worker: PeerId) {
        self.excluded.insert(worker);
        self.environment.exclude(worker);
    }

    fn next_sequence(&mut self) -> Sequence {
        let sequence = self.next;
        self.next.0 += 1;
        self.under_way.insert(sequence);
        sequence
    }

    pub(crate) fn start(&mut self, job: Job) -> Sequence {
        let sequence = self.next_sequence();
        self.environment.start(sequence, job);
        sequence
    }

    pub(crate) fn start_on(&mut self, worker: PeerId, job: Job) -> Sequence {
        let sequence = self.next_sequence();
        self.environment.start_on(worker, sequence, job);
        sequence
    }

    pub(crate) fn cancel(&mut self, sequence: Sequence) {
        self.environment.cancel(sequence);
    }

    /// The next answer, unless other news or a pause comes first.
    pub(crate) fn wait(&mut self) -> Result<Option<(Sequence, Answer)>, SearchError> {
        self.receive(PATIENCE)
    }

    /// An answer that has already arrived.
    pub(crate) fn poll(&mut self) -> Result<Option<(Sequence, Answer)>, SearchError> {
        self.receive(Duration::ZERO)
    }

    fn receive(&mut self, patience: Duration) -> Result<Option<(Sequence, Answer)>, SearchError> {
        self.observer.working(self.under_way.len(), self.window());
        if self.observer.wants_to_stop() {
            return Err(SearchError::Stopped);
        }
        let (sequence, answer) = match self.environment.next_event(patience) {
            None | Some(Event::WindowChanged) => return Ok(None),
            Some(Event::Uploading { sent, total }) => {
                self.observer.uploading(sent, total);
                return Ok(None);
            }
            Some(Event::Notice(text)) => {
                self.observer.notice(&text);
                return Ok(None);
            }
            Some(Event::Evaluated(sequence, worker, _)) if self.excluded.contains(&worker.id) => {
                (sequence, Answer::Cancelled)
            }
            Some(Event::Evaluated(sequence, worker, evaluation)) => {
                (sequence, Answer::Evaluated(worker, evaluation))
            }
            Some(Event::Cancelled(sequence) | Event::WorkerLeft(sequence)) => {
                (sequence, Answer::Cancelled)
            }
            Some(Event::GaveUp(sequence, refusal)) => (sequence, Answer::GaveUp(refusal)),
        };
        let is_first = self.under_way.remove(&sequence);
        match self.control.take_if(|control| control.sequence == sequence) {
            Some(control) => self.end_control(control, answer).map(|()| None),
            None => Ok(is_first.then_some((sequence, answer))),
        }
    }

    fn end_control(&mut self, mut control: Control, answer: Answer) -> Result<(), SearchError> {
        match answer {
            Answer::Evaluated(worker, evaluation) if evaluation.verdict == Verdict::Present => {
                control.failed_on.push(worker.id);
                let mut others = self.workers().into_iter().map(|worker| worker.id);
                let other = others.find(|other| !control.failed_on.contains(other));
                let other = other.filter(|_| control.failed_on.len() < CONTROL_WORKERS);
                let other = other.ok_or(SearchError::ControlFailed)?;
                control.sequence = self.start_on(other, control.job.clone());
            }
            Answer::Evaluated(..) => {
                return self.observer.control_passed().map_err(SearchError::NotSaved);
            }
            Answer::GaveUp(refusal) if control.failed_on.is_empty() => {
                return Err(SearchError::Refused(refusal));
            }
            Answer::GaveUp(_) | Answer::Cancelled => {
                control.sequence = self.start(control.job.clone())
            }
        }
        self.control = Some(control);
        Ok(())
    }
}
