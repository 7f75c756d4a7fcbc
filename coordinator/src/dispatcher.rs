//! Numbers jobs, hands them to the environment, and passes on each job's first answer.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use panga_proto::{Caps, Evaluation, Job, Limits, Refusal, Sequence, Verdict};

use crate::{Commit, Environment, Event, Finding};

/// How soon a request to stop is noticed.
const PATIENCE: Duration = Duration::from_millis(100);

/// Whoever follows a run: shows its progress, saves its results, and may stop it.
pub trait Observer {
    /// A smaller state has shown the behaviour. An error ends the search.
    fn committed(&mut self, _commit: &Commit) -> io::Result<()> {
        Ok(())
    }

    /// An evaluation of the search has ended. An error ends the search.
    fn evaluated(&mut self, _finding: &Finding) -> io::Result<()> {
        Ok(())
    }

    /// The job of [`Dispatcher::start_control`] did not show the behaviour.
    fn control_passed(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// The search is waiting for the verdict on a candidate of this generator.
    fn trying(&mut self, _generator: &str) {}

    /// Told several times a second how many jobs are under way, and how many may be.
    fn working(&mut self, _busy: usize, _slots: usize) {}

    /// So many bytes of a file that workers need have been uploaded. The last call has `total`.
    fn uploading(&mut self, _sent: u64, _total: u64) {}

    /// The environment has something to tell the user.
    fn notice(&mut self, _text: &str) {}

    /// Asked several times a second.
    fn wants_to_stop(&mut self) -> bool {
        false
    }
}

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
    /// The [`Observer`] could not take a commit or a finding.
    #[error("the result could not be saved")]
    NotSaved(#[source] io::Error),
}

/// How a job ended.
pub(crate) enum Answer {
    Evaluated(Evaluation),
    Cancelled,
    GaveUp(Refusal),
}

impl Answer {
    fn evaluation(self) -> Result<Evaluation, SearchError> {
        match self {
            Self::Evaluated(evaluation) => Ok(evaluation),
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
    control: Option<Sequence>,
}

impl<'a> Dispatcher<'a> {
    /// An environment serves one dispatcher only, or sequence numbers would repeat.
    pub fn new(environment: &'a mut dyn Environment, observer: &'a mut dyn Observer) -> Self {
        Self { environment, observer, next: Sequence(0), under_way: BTreeSet::new(), control: None }
    }

    /// Starts a job that must not show the behaviour. A search goes on beside it, but commits
    /// nothing until it has ended.
    pub fn start_control(&mut self, job: Job) -> Result<(), SearchError> {
        self.control = Some(self.start_when_free(job)?);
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

    pub(crate) fn start(&mut self, job: Job) -> Sequence {
        let sequence = self.next;
        self.next.0 += 1;
        self.under_way.insert(sequence);
        self.environment.start(sequence, job);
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
            Some(Event::Evaluated(sequence, _, evaluation)) => {
                (sequence, Answer::Evaluated(evaluation))
            }
            Some(Event::Cancelled(sequence) | Event::WorkerLeft(sequence)) => {
                (sequence, Answer::Cancelled)
            }
            Some(Event::GaveUp(sequence, refusal)) => (sequence, Answer::GaveUp(refusal)),
        };
        let is_first = self.under_way.remove(&sequence);
        if self.control.take_if(|control| *control == sequence).is_none() {
            return Ok(is_first.then_some((sequence, answer)));
        }
        if answer.evaluation()?.verdict == Verdict::Present {
            return Err(SearchError::ControlFailed);
        }
        self.observer.control_passed().map_err(SearchError::NotSaved)?;
        Ok(None)
    }
}
