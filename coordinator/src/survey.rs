//! Evaluates one state on several workers. The run on the original settles the behaviour and the
//! limits before any verdict is known, so one broken worker must not be the only one to make it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use panga_proto::names::PeerId;
use panga_proto::{Caps, Evaluation, Job, Limits, Sequence};

use crate::dispatcher::{Answer, PATIENCE};
use crate::{Dispatcher, SearchError, Worker};

/// How many workers are asked at first, in a run of one job and in others, and how many in all if these cannot decide.
const FEWEST_WORKERS: usize = 3;
const USUAL_WORKERS: usize = 8;
const MOST_WORKERS: usize = 16;
/// Once a worker has shown a behaviour, the others get this long and twice its time.
const GRACE: Duration = Duration::from_secs(2);

struct Reply<B> {
    worker: Worker,
    evaluation: Evaluation,
    behaviour: Option<B>,
    /// Whether it does not show the same behaviour on the smallest input, once that is known.
    is_credible: Option<bool>,
    is_asked_again: bool,
}

enum Task {
    State(Worker),
    /// The smallest input, for the worker of the reply with this position.
    Smallest(usize),
}

struct Survey<B> {
    job: Job,
    smallest: Vec<Bytes>,
    seen: Vec<PeerId>,
    unasked: VecDeque<Worker>,
    /// How many more workers are to be asked.
    quota: usize,
    running: BTreeMap<Sequence, Task>,
    replies: Vec<Reply<B>>,
    /// The time without news since the first reply that showed a behaviour.
    waited: Duration,
}

impl Dispatcher<'_> {
    /// Like [`Self::evaluate_within_caps`], but a pool has several workers evaluate the job.
    ///
    /// `behaviour` says which behaviour an evaluation shows, if any. Where workers disagree, those
    /// count that show one, and do not show it on the `smallest` input too. The evaluation that is
    /// returned has the highest usage among those that agree with it.
    pub fn survey<B: PartialEq>(
        &mut self,
        job: impl Fn(Caps) -> Job,
        smallest: Vec<Bytes>,
        behaviour: impl Fn(&Evaluation) -> Option<B>,
    ) -> Result<(Evaluation, Limits), SearchError> {
        // This machine has nobody to compare with, and an empty pool has yet to show its caps.
        let mut alone = None;
        if self.workers().iter().all(|worker| *worker == Worker::local()) {
            alone = Some(self.evaluate_within_caps(&job)?);
        }
        let mut survey = Survey {
            job: job(self.caps_for(|caps| job(caps).limits)),
            smallest,
            seen: Vec::new(),
            unasked: VecDeque::new(),
            quota: if self.window() == 1 && self.workers().len() > 1 {
                FEWEST_WORKERS
            } else {
                USUAL_WORKERS
            },
            running: BTreeMap::new(),
            replies: Vec::new(),
            waited: Duration::ZERO,
        };
        if alone.is_none() || self.workers().len() >= 2 {
            let ended = survey.run(self, &behaviour);
            survey.running.keys().for_each(|sequence| self.cancel(*sequence));
            ended?;
        }
        let (evaluation, limits, witnesses) = match (survey.outcome(), alone) {
            (Some((evaluation, witnesses)), _) => (evaluation, survey.job.limits, witnesses),
            (None, Some((evaluation, limits))) => (evaluation, limits, 1),
            // All have refused or left, and the environment knows best how long to wait for others.
            (None, None) => return self.evaluate_within_caps(job),
        };
        let is_confirmed =
            behaviour(&evaluation).is_some() && witnesses >= self.workers().len().min(2);
        self.surveyed = is_confirmed.then_some(survey.job.files);
        Ok((evaluation, limits))
    }
}

impl<B: PartialEq> Survey<B> {
    fn run(
        &mut self,
        dispatcher: &mut Dispatcher,
        behaviour: impl Fn(&Evaluation) -> Option<B>,
    ) -> Result<(), SearchError> {
        loop {
            // Workers announce themselves one by one when a run starts.
            for worker in dispatcher.workers() {
                if self.seen.len() < MOST_WORKERS && !self.seen.contains(&worker.id) {
                    self.seen.push(worker.id);
                    self.unasked.push_back(worker);
                }
            }
            if self.is_over() {
                return Ok(());
            }
            self.ask(dispatcher);
            let Some((sequence, answer)) = dispatcher.wait()? else {
                if self.showing().count() > 0 {
                    self.waited += PATIENCE;
                }
                continue;
            };
            match (self.running.remove(&sequence), answer) {
                (Some(Task::State(worker)), Answer::Evaluated(_, evaluation)) => {
                    let (behaviour, is_credible) = (behaviour(&evaluation), None);
                    let is_asked_again = false;
                    self.replies.push(Reply {
                        worker,
                        evaluation,
                        behaviour,
                        is_credible,
                        is_asked_again,
                    });
                }
                (Some(Task::Smallest(at)), answer) => {
                    let reply = &mut self.replies[at];
                    let differs = |it| behaviour(it) != reply.behaviour;
                    reply.is_credible =
                        Some(matches!(&answer, Answer::Evaluated(_, it) if differs(it)));
                }
                (Some(Task::State(_)), _) => self.quota += 1,
                (None, _) => {}
            }
        }
    }

    fn showing(&self) -> impl Iterator<Item = &Reply<B>> {
        self.replies.iter().filter(|reply| reply.behaviour.is_some())
    }

    fn is_unanimous(&self) -> bool {
        self.replies
            .iter()
            .all(|it| it.behaviour.is_some() && it.behaviour == self.replies[0].behaviour)
    }

    /// A worker that is still at it may hang. Or those that have answered are fast for being broken.
    fn is_overdue(&self) -> bool {
        let slowest = self.showing().map(|it| it.evaluation.usage.wall_time).max();
        slowest.is_some_and(|time| self.waited > GRACE.saturating_add(time.saturating_mul(2)))
    }

    fn has_all_replies(&self) -> bool {
        (self.quota == 0 || self.unasked.is_empty())
            && !self.running.values().any(|task| matches!(task, Task::State(_)))
    }

    fn is_over(&mut self) -> bool {
        let has_all = self.has_all_replies();
        if has_all && self.is_unanimous() {
            return true;
        }
        if self.showing().any(|it| it.is_credible.is_none()) {
            return false;
        }
        if self.showing().any(|it| it.is_credible == Some(true)) {
            return has_all || self.is_overdue();
        }
        if has_all {
            self.quota = USUAL_WORKERS;
        }
        has_all && self.unasked.is_empty()
    }

    fn ask(&mut self, dispatcher: &mut Dispatcher) {
        let (is_overdue, is_unanimous) = (self.is_overdue(), self.is_unanimous());
        while (is_overdue || !is_unanimous)
            && let Some(at) =
                self.replies.iter().position(|it| it.behaviour.is_some() && !it.is_asked_again)
        {
            if dispatcher.free_slots() == 0 {
                return self.make_room(dispatcher, is_overdue);
            }
            let reply = &mut self.replies[at];
            reply.is_asked_again = true;
            let mut job = Job { files: self.smallest.clone(), ..self.job.clone() };
            let time = reply.evaluation.usage.wall_time.saturating_mul(10).saturating_add(GRACE);
            job.limits.wall_time.get_or_insert(time);
            self.running.insert(dispatcher.start_on(reply.worker.id, job), Task::Smallest(at));
        }
        while self.quota > 0
            && dispatcher.free_slots() > 0
            && let Some(worker) = self.unasked.pop_front()
        {
            self.quota -= 1;
            self.running
                .insert(dispatcher.start_on(worker.id, self.job.clone()), Task::State(worker));
        }
    }

    /// Workers that hang may fill a small window. They are asked again if need be.
    fn make_room(&mut self, dispatcher: &mut Dispatcher, is_overdue: bool) {
        let is_stuck = is_overdue && self.running.values().all(|it| matches!(it, Task::State(_)));
        if is_stuck && let Some((sequence, Task::State(worker))) = self.running.pop_last() {
            dispatcher.cancel(sequence);
            self.unasked.push_back(worker);
            self.quota += 1;
        }
    }

    /// The evaluation that counts, and how many workers agree with it.
    fn outcome(&self) -> Option<(Evaluation, usize)> {
        let is_credible = |reply: &&Reply<B>| reply.is_credible == Some(true);
        let alike = |own: &Reply<B>| {
            Vec::from_iter(self.replies.iter().filter(|other| other.behaviour == own.behaviour))
        };
        let chosen = self.replies.iter().max_by_key(|reply| {
            let alike = alike(reply);
            let credible = alike.iter().copied().filter(is_credible).count();
            (credible, reply.behaviour.is_none(), alike.len(), reply.evaluation.usage.wall_time)
        })?;
        let alike = alike(chosen);
        let usage =
            alike.iter().map(|it| it.evaluation.usage).reduce(|one, other| one.or_more(other))?;
        Some((Evaluation { usage, ..chosen.evaluation.clone() }, alike.len()))
    }
}
