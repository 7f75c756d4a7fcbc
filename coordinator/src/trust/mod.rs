//! Decides which verdicts count. Workers are checked against states with known verdicts, and what
//! a worker said since its last good check is void if it fails one.
//!
//! This is pure state, without a clock: verdicts go in, and the evaluations that it wants and the
//! consequences come out as [`Probe`]s and [`Effect`]s.

mod checks;
mod inquiry;
mod log;
mod ruling;
mod samples;
mod signature;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use panga_proto::names::PeerId;
use panga_proto::{Evaluation, Limits, Refusal, Verdict};

use self::checks::Check;
use self::inquiry::Inquiry;
use self::log::{Entry, VerdictLog};
use self::ruling::Dispute;
pub use self::ruling::{Diagnosis, FailedCheck};
pub use self::samples::{Sample, Samples};
pub use self::signature::Signature;
use self::signature::UsualSignatures;
use crate::{ContentId, Worker};

/// Bounds the candidates that are kept in memory until a check repeats them.
const MOST_ANOMALIES: usize = 8;

/// An evaluation that one particular worker is to make.
pub struct Probe {
    pub worker: PeerId,
    pub sample: Rc<Sample>,
    purpose: Purpose,
}

#[derive(Clone, Copy)]
enum Purpose {
    /// A part of the check with this number, which has failed `misses` times so far.
    Check { number: u64, misses: u32 },
    /// The sample with this position in the inquiry.
    Inquiry(usize),
}

/// What the search has to do or to tell.
pub enum Effect {
    /// The worker has passed a check, which covers its verdicts but for those among the latest
    /// `except` of the run.
    Passed {
        worker: Worker,
        except: usize,
    },
    /// The verdicts on these candidates count no longer. The search may have used some of them.
    Void {
        ids: Vec<ContentId>,
        was_used: bool,
    },
    Exclude(PeerId),
    Failed(Box<FailedCheck>),
    NoHealthyWorker,
    Refused(Refusal),
}

/// An evaluation in which a checked worker showed the behaviour on the result once more.
#[derive(Clone, Debug)]
pub struct Confirmation {
    /// The result.
    pub id: ContentId,
    /// How the command ran.
    pub evaluation: Evaluation,
    /// The limits that it ran under.
    pub limits: Limits,
}

/// What is known of one worker. Positions are those in the [`VerdictLog`].
struct Standing {
    worker: Worker,
    /// Whether it has passed a check, so that the user may see its commits.
    is_admitted: bool,
    /// The best state when the search first used one of its verdicts. Its first check is on that, as
    /// a machine with little room may fail only on states as large as that candidate.
    first_base: Option<Rc<Sample>>,
    /// A check covers its verdicts before this position.
    checked: usize,
    /// The same for the check at the end of the search.
    audited: usize,
    /// The search has used none of its verdicts from this position on.
    used: usize,
    /// How many of its verdicts the search has used since its last check began.
    unchecked: usize,
    /// The latest of those, and how many in a row were the same.
    streak: (bool, usize),
    check: Option<Check>,
    refusals: u32,
}

/// A verdict with an unusual signature. The worker's next check evaluates the candidate again.
struct Anomaly {
    entry: Entry,
    sample: Rc<Sample>,
}

pub struct Trust {
    pub samples: Samples,
    /// Whether a wrong answer now and then is to be expected of a healthy worker.
    pub is_flaky: bool,
    log: VerdictLog,
    standings: BTreeMap<PeerId, Standing>,
    usual: UsualSignatures,
    anomalies: Vec<Anomaly>,
    /// The workers that may be due for a check.
    active: BTreeSet<PeerId>,
    checks_begun: u64,
    /// The evaluations that were spent on checking admitted workers again.
    spent: usize,
    disputes: VecDeque<Dispute>,
    /// The inquiry into the first of the disputes.
    inquiry: Option<Inquiry>,
    /// The workers behind the wrong answers that could not be reproduced.
    lapses: Vec<PeerId>,
    has_met_erratic_worker: bool,
    has_overlapping_jobs: bool,
    /// The latest confirmation, and all the workers that have confirmed the same state.
    confirmed: Option<(Confirmation, BTreeSet<PeerId>)>,
    probes: VecDeque<Probe>,
    effects: Vec<Effect>,
}

impl Trust {
    pub fn new(samples: Samples) -> Self {
        Self {
            samples,
            is_flaky: false,
            log: VerdictLog::default(),
            standings: BTreeMap::new(),
            usual: UsualSignatures::default(),
            anomalies: Vec::new(),
            active: BTreeSet::new(),
            checks_begun: 0,
            spent: 0,
            disputes: VecDeque::new(),
            inquiry: None,
            lapses: Vec::new(),
            has_met_erratic_worker: false,
            has_overlapping_jobs: false,
            confirmed: None,
            probes: VecDeque::new(),
            effects: Vec::new(),
        }
    }

    fn standing(&mut self, worker: &Worker) -> &mut Standing {
        self.standings.entry(worker.id).or_insert_with(|| Standing {
            worker: worker.clone(),
            // The run's own machine has evaluated the original, and no other could stand in for it.
            is_admitted: *worker == Worker::local(),
            first_base: None,
            checked: 0,
            audited: 0,
            used: 0,
            unchecked: 0,
            streak: (false, 0),
            check: None,
            refusals: 0,
        })
    }

    /// A verdict has arrived.
    pub fn heard(&mut self, worker: &Worker, id: ContentId, signature: Signature) {
        self.standing(worker);
        self.log.push(worker.id, id, signature);
    }

    /// The search acts on the verdict on this candidate.
    pub fn reached(&mut self, id: ContentId, sample: impl Fn(bool) -> Sample) {
        let Some(entry) = self.log.latest(id) else { return };
        let (signature, present) = (entry.signature, entry.signature.is_present());
        // What still counts of an excluded worker is covered by a check.
        let Some(standing) = self.standings.get_mut(&entry.worker) else { return };
        self.active.insert(entry.worker);
        if !entry.is_used {
            self.log.mark_used(entry.position);
            if standing.used == 0 && !standing.is_admitted {
                standing.first_base = self.samples.positive(false);
            }
            standing.used = standing.used.max(entry.position + 1);
            if entry.position >= standing.checked {
                standing.unchecked += 1;
                let before = if standing.streak.0 == present { standing.streak.1 } else { 0 };
                standing.streak = (present, before + 1);
            }
            if signature.verdict == Verdict::Absent {
                self.samples.rejected(signature, || sample(false));
            }
            if self.usual.contains(signature) {
                self.usual.learn(signature);
            } else if self.anomalies.len() < MOST_ANOMALIES
                && !self.anomalies.iter().any(|it| signature.resembles(it.entry.signature))
            {
                self.anomalies.push(Anomaly { entry, sample: sample(present).into() });
            }
        }
    }

    /// Whether the worker behind the verdict on this candidate has passed a check.
    pub fn believes(&self, id: ContentId) -> bool {
        let standing = self.log.latest(id).and_then(|entry| self.standings.get(&entry.worker));
        standing.is_none_or(|standing| standing.is_admitted)
    }

    /// Whether a failed check is being looked into. Until then no other job is worth starting.
    pub fn is_in_dispute(&self) -> bool {
        !self.disputes.is_empty()
    }

    /// Whether an inquiry has begun, and waits for answers.
    pub fn is_inquiring(&self) -> bool {
        self.inquiry.is_some()
    }

    /// Whether [`Self::plan`] has anything to decide.
    pub fn wants_to_plan(&self) -> bool {
        self.is_in_dispute() || !self.active.is_empty()
    }

    /// Goes on with the inquiry, or else begins the checks that are due.
    pub fn plan(&mut self, workers: &[Worker], window: usize) {
        self.has_overlapping_jobs |= window > 1;
        if self.is_in_dispute() {
            self.inquire(workers);
        } else {
            for worker in std::mem::take(&mut self.active) {
                self.check_if_due(worker, workers, window);
            }
        }
    }

    pub fn next_probe(&mut self) -> Option<Probe> {
        self.probes.pop_front()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn evaluated(&mut self, probe: Probe, evaluation: Evaluation) {
        match (probe.purpose, &mut self.inquiry) {
            (Purpose::Check { number, misses }, _) => self.mark(probe, number, misses, evaluation),
            (Purpose::Inquiry(at), Some(inquiry)) => inquiry.answered(probe.worker, at, evaluation),
            (Purpose::Inquiry(_), None) => {}
        }
    }

    /// The worker has refused the probe, or else it has left.
    pub fn unanswered(&mut self, probe: &Probe, refusal: Option<Refusal>, workers: &[Worker]) {
        match (probe.purpose, &mut self.inquiry) {
            (Purpose::Check { number, .. }, _) => {
                self.abandon(probe.worker, number, refusal, workers);
            }
            (Purpose::Inquiry(at), Some(inquiry)) if refusal.is_some() => {
                inquiry.answered(probe.worker, at, Evaluation::new(Verdict::Failed));
            }
            (Purpose::Inquiry(_), Some(inquiry)) => inquiry.left(probe.worker),
            (Purpose::Inquiry(_), None) => {}
        }
    }

    /// The evaluation that confirmed the best state so far, if the behaviour is not flaky.
    pub fn confirmation(&self) -> Option<&Confirmation> {
        let (confirmation, _) = self.confirmed.as_ref().filter(|_| !self.is_flaky)?;
        (confirmation.id == self.samples.result().id).then_some(confirmation)
    }

    /// Voids the chosen verdicts and `recalled`, which may be from before this process.
    fn void(&mut self, recalled: Option<ContentId>, chosen: impl Fn(&Entry) -> bool) -> usize {
        let entries = self.log.void(|entry| Some(entry.id) == recalled || chosen(entry));
        let was_used = recalled.is_some() || entries.iter().any(|entry| entry.is_used);
        let mut ids = Vec::from_iter(entries.iter().map(|entry| entry.id));
        ids.extend(recalled.filter(|id| !ids.contains(id)));
        self.anomalies.retain(|anomaly| !ids.contains(&anomaly.entry.id));
        self.samples.void(&ids);
        for standing in self.standings.values_mut() {
            standing.first_base.take_if(|base| ids.contains(&base.id));
        }
        let count = ids.len();
        if count > 0 {
            self.effects.push(Effect::Void { ids, was_used });
        }
        count
    }
}
