//! The evaluations of a search: those under way, and what the finished ones have shown.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use foldhash::{HashMap, HashSet};
use panga_formats::{Key, State};
use panga_proto::{Evaluator, Job, Limits, Sequence, Usage, Verdict};

use super::predictor::{Evidence, Predictor};
use super::tree::Trial;
use crate::cache::{Finding, VerdictCache};
use crate::dispatcher::{Answer, Dispatcher, SearchError};
use crate::observer::Observer;
use crate::snapshot::ContentId;
use crate::tally::Tally;

pub struct Running {
    pub id: ContentId,
    pub key: Key,
    evidence: Evidence,
    limits: Limits,
    started: Instant,
    /// Whether the search was waiting for it from the start.
    needed: bool,
    cancelled: bool,
}

pub struct Jobs {
    /// Those of the last state committed.
    pub limits: Limits,
    pub predictor: Predictor,
    pub cache: VerdictCache,
    evaluator: Arc<Evaluator>,
    running: BTreeMap<Sequence, Running>,
    /// The ids and keys of the running jobs that are not cancelled.
    running_ids: HashSet<ContentId>,
    running_keys: HashMap<Key, usize>,
    /// Candidates that could not be run. They get another chance only if the search needs them.
    shunned: HashSet<ContentId>,
}

impl Jobs {
    pub fn new(evaluator: Arc<Evaluator>, limits: Limits) -> Self {
        Self {
            limits,
            predictor: Predictor::default(),
            evaluator,
            cache: VerdictCache::default(),
            running: BTreeMap::new(),
            running_ids: HashSet::default(),
            running_keys: HashMap::default(),
            shunned: HashSet::default(),
        }
    }

    pub fn verdict(&self, id: ContentId) -> Option<Verdict> {
        self.cache.verdict(id, &self.limits)
    }

    pub fn is_present(&self, id: ContentId) -> Option<bool> {
        self.verdict(id).map(|verdict| verdict == Verdict::Present)
    }

    pub fn usage(&self, id: ContentId) -> Usage {
        self.cache.usage(id).unwrap_or_default()
    }

    pub fn is_running(&self, id: ContentId) -> bool {
        self.running_ids.contains(&id)
    }

    /// Whether the chunk with this key is being tried on any state.
    pub fn is_trying(&self, key: Key) -> bool {
        self.running_keys.contains_key(&key)
    }

    /// Starts `trial` if a slot is free and it is not running already. Returns whether it did.
    pub fn start<S: State>(
        &mut self,
        dispatcher: &mut Dispatcher,
        trial: &Trial<S>,
        files: Option<Vec<Bytes>>,
        needed: bool,
    ) -> bool {
        let (id, key, limits) = (trial.successor.id, trial.features.key, self.limits);
        if dispatcher.free_slots() == 0
            || self.is_running(id)
            || !needed && self.shunned.contains(&id)
        {
            return false;
        }
        let files = files.unwrap_or_else(|| trial.successor.files());
        let job = Job { evaluator: self.evaluator.clone(), files, limits, kept_output: 0 };
        let evidence = self.predictor.evidence(&trial.features);
        let started = Instant::now();
        let running = Running { id, key, evidence, limits, started, needed, cancelled: false };
        self.running.insert(dispatcher.start(job), running);
        self.running_ids.insert(id);
        *self.running_keys.entry(key).or_default() += 1;
        true
    }

    /// Cancels the jobs that do not matter, and those that have outlasted limits lower than their
    /// own: started again, they end sooner.
    pub fn cancel_unless(
        &mut self,
        dispatcher: &mut Dispatcher,
        matters: impl Fn(&Running) -> bool,
    ) {
        let outlasts = |job: &Running| {
            !job.limits.no_higher_than(&self.limits)
                && self.limits.unloaded_time.is_some_and(|limit| job.started.elapsed() > limit)
        };
        let mut cancelled = Vec::new();
        for (&sequence, job) in &mut self.running {
            if !job.cancelled && (!matters(job) || outlasts(job)) {
                job.cancelled = true;
                dispatcher.cancel(sequence);
                cancelled.push((job.id, job.key));
            }
        }
        for (id, key) in cancelled {
            self.forget(id, key);
        }
    }

    fn forget(&mut self, id: ContentId, key: Key) {
        self.running_ids.remove(&id);
        if let Some(count) = self.running_keys.remove(&key).filter(|&count| count > 1) {
            self.running_keys.insert(key, count - 1);
        }
    }

    /// Returns the candidate, if the answer is a verdict that was not known.
    pub fn end(
        &mut self,
        sequence: Sequence,
        answer: Answer,
        tally: &mut Tally,
        observer: &mut dyn Observer,
    ) -> Result<Option<ContentId>, SearchError> {
        let Some(job) = self.running.remove(&sequence) else { return Ok(None) };
        if !job.cancelled {
            self.forget(job.id, job.key);
        }
        match answer {
            Answer::Evaluated(worker, evaluation) => {
                tally.evaluations += 1;
                let present = evaluation.verdict == Verdict::Present;
                self.predictor.note(job.key, present);
                self.predictor.calibrate(job.evidence, present);
                // The first verdict stands, as the search may have acted on it.
                if self.verdict(job.id).is_none() {
                    let (verdict, usage) = (evaluation.verdict, evaluation.usage);
                    let (exceeded, worker) = (evaluation.exceeded(), Some(worker.id));
                    let finding = Finding {
                        id: job.id,
                        verdict,
                        exceeded,
                        limits: job.limits,
                        usage,
                        worker,
                    };
                    observer.evaluated(&finding).map_err(SearchError::NotSaved)?;
                    self.cache.insert(finding);
                    return Ok(Some(job.id));
                }
            }
            Answer::Cancelled => tally.cancelled += 1,
            Answer::GaveUp(refusal) if job.needed && !job.cancelled => {
                return Err(SearchError::Refused(refusal));
            }
            Answer::GaveUp(_) => {
                self.shunned.insert(job.id);
                self.predictor.note(job.key, false);
            }
        }
        Ok(None)
    }
}
