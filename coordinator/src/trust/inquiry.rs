//! Finds out who is at fault when a check fails. The worker may be broken, or the one that gave the
//! expected verdict, or the behaviour may be flaky.
//!
//! A vote cannot tell, as half of a pool may be broken. So several workers evaluate the disputed
//! state, the original and the smallest input repeatedly. A healthy worker gives both verdicts
//! among them, and always the same one on the same state.

use std::cmp::Reverse;
use std::rc::Rc;

use panga_proto::names::PeerId;
use panga_proto::{Evaluation, Verdict};

use super::samples::Sample;
use crate::Worker;

/// How many workers are asked at first, and how many more each time that these cannot decide.
const PANEL: usize = 4;
const MOST_WORKERS: usize = 16;
/// A worker that answers at random gives this many consistent answers once in a thousand times.
const ENOUGH_ANSWERS: usize = 12;
/// An answer that a limit decided counts for this many, as a worker that hangs is slow to give it.
const LIMIT_WEIGHT: usize = 4;
/// A worker is erratic if it contradicts itself this often, while others never do in as many answers
/// as it was given the chance to.
const ERRATIC_FLIPS: usize = 4;
const MOST_ANSWERS: usize = 36;

/// What an inquiry makes of one worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Healthy,
    /// It contradicted itself, but too rarely to be called broken.
    Unsteady,
    /// It is consistently wrong.
    Broken,
    /// It answers at random, so the checks that it has passed mean nothing.
    Erratic,
}

/// What healthy workers say of the disputed state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Present(bool),
    Flaky,
    /// No worker that was asked is healthy.
    Unknown,
}

pub enum Step {
    /// These workers are to evaluate these samples, given by their positions.
    Ask(Vec<(PeerId, usize)>),
    Decided(Truth),
}

/// The answers of one worker.
pub struct Answers {
    pub worker: Worker,
    /// Whether it had said "absent" and "present" of the disputed state before.
    said: [bool; 2],
    /// For each sample, how often it said "absent" and "present".
    counts: Vec<[usize; 2]>,
    /// For each sample, its latest evaluation with each of these verdicts.
    latest: Vec<[Option<Evaluation>; 2]>,
    weight: usize,
}

impl Answers {
    fn flips(&self) -> usize {
        self.counts.iter().map(|[absent, present]| absent.min(present)).sum()
    }

    /// The only verdict that it has given, if it has not given both.
    pub fn constant(&self) -> Option<bool> {
        let never = |verdict: usize| self.counts.iter().all(|counts| counts[verdict] == 0);
        [false, true].into_iter().find(|&present| never(usize::from(!present)))
    }

    /// Whether each sample is present, unless it has contradicted itself.
    fn verdicts(&self) -> Option<Vec<bool>> {
        (self.flips() == 0).then(|| self.counts.iter().map(|[_, present]| *present > 0).collect())
    }
}

pub struct Inquiry {
    /// The disputed one first.
    pub samples: Vec<Rc<Sample>>,
    pub panel: Vec<Answers>,
    /// Those that have left.
    gone: Vec<PeerId>,
    awaited: usize,
    has_started_again: bool,
}

impl Inquiry {
    pub fn new<'a>(
        disputed: Rc<Sample>,
        references: impl Iterator<Item = &'a Rc<Sample>>,
        parties: impl IntoIterator<Item = (Worker, bool)>,
    ) -> Self {
        let others = references.filter(|it| it.files != disputed.files).cloned();
        let samples = [disputed.clone()].into_iter().chain(others).collect();
        let (panel, gone) = Default::default();
        let mut inquiry = Self { samples, panel, gone, awaited: 0, has_started_again: false };
        for (worker, present) in parties {
            let id = worker.id;
            inquiry.add(worker, [false; 2]);
            let own = inquiry.panel.iter_mut().filter(|answers| answers.worker.id == id);
            own.for_each(|answers| answers.said[usize::from(present)] = true);
        }
        inquiry
    }

    fn add(&mut self, worker: Worker, said: [bool; 2]) {
        let is_new = !self.gone.contains(&worker.id)
            && self.panel.iter().all(|answers| answers.worker.id != worker.id);
        if is_new {
            let counts = vec![[0; 2]; self.samples.len()];
            let latest = vec![[None, None]; self.samples.len()];
            self.panel.push(Answers { worker, said, counts, latest, weight: 0 });
        }
    }

    pub fn answered(&mut self, worker: PeerId, sample: usize, evaluation: Evaluation) {
        self.awaited -= 1;
        if let Some(answers) = self.panel.iter_mut().find(|it| it.worker.id == worker) {
            let verdict = usize::from(evaluation.verdict == Verdict::Present);
            answers.counts[sample][verdict] += 1;
            answers.weight += if evaluation.exceeded().is_some() { LIMIT_WEIGHT } else { 1 };
            answers.latest[sample][verdict] = Some(evaluation);
        }
    }

    pub fn left(&mut self, worker: PeerId) {
        self.awaited -= 1;
        self.panel.retain(|answers| answers.worker.id != worker);
        self.gone.push(worker);
    }

    /// What follows, once all that was asked has been answered.
    pub fn next(&mut self, workers: &[Worker]) -> Option<Step> {
        if self.awaited > 0 {
            return None;
        }
        self.recruit(workers, PANEL);
        let mut questions = self.questions();
        if questions.is_empty() && !self.is_clear() {
            self.recruit(workers, MOST_WORKERS.min(self.panel.len() + PANEL));
            questions = self.questions();
        }
        if questions.is_empty() && self.truth() == Truth::Flaky && !self.has_started_again {
            // A fault that ends while the workers are asked looks just like a flaky behaviour.
            self.has_started_again = true;
            for Answers { worker, said, .. } in std::mem::take(&mut self.panel) {
                self.add(worker, said);
            }
            questions = self.questions();
        }
        self.awaited = questions.len();
        Some(if questions.is_empty() { Step::Decided(self.truth()) } else { Step::Ask(questions) })
    }

    fn recruit(&mut self, workers: &[Worker], size: usize) {
        for worker in workers {
            if self.panel.len() < size {
                self.add(worker.clone(), [false; 2]);
            }
        }
    }

    /// The verdicts of each worker that is consistent and gives both.
    fn opinions(&self) -> impl Iterator<Item = Vec<bool>> {
        self.panel.iter().filter(|it| it.constant().is_none()).filter_map(Answers::verdicts)
    }

    /// The opinion that fits the references best, and among those the most common one.
    fn best_opinion(&self) -> Option<Vec<bool>> {
        self.opinions().max_by_key(|opinion| {
            let known = self.samples.iter().zip(opinion).skip(1).filter(|(it, _)| !it.is_guess);
            let misses = known.filter(|(it, present)| it.present != **present).count();
            (Reverse(misses), self.opinions().filter(|it| it == opinion).count(), opinion[0])
        })
    }

    fn is_clear(&self) -> bool {
        self.best_opinion().is_some_and(|best| self.opinions().all(|it| it == best))
    }

    fn questions(&self) -> Vec<(PeerId, usize)> {
        let best = self.best_opinion().filter(|_| self.is_clear());
        let agrees = |answers: &&Answers| best.is_some() && answers.verdicts() == best;
        let support: usize = self.panel.iter().filter(agrees).map(|it| it.weight).sum();
        let has_flips = self.panel.iter().any(|it| it.flips() > 0);
        let wanted = if has_flips { MOST_ANSWERS } else { ENOUGH_ANSWERS };
        let was_wrong =
            |it: &Answers| best.as_ref().is_some_and(|best| it.said[usize::from(!best[0])]);
        let is_asked = |answers: &&Answers| match (answers.weight, answers.flips()) {
            (0, _) => true,
            (_, 0) if agrees(answers) && support < wanted => true,
            (_, 0) if agrees(answers) && !was_wrong(answers) => false,
            (weight, 1..ERRATIC_FLIPS) if best.is_some() => weight < MOST_ANSWERS,
            (weight, _) => weight < ENOUGH_ANSWERS,
        };
        let each = self.panel.iter().filter(is_asked);
        each.flat_map(|it| self.round(it).into_iter().map(|sample| (it.worker.id, sample)))
            .collect()
    }

    /// The original may be slow, so only a worker that has yet to show any behaviour gets it again.
    fn round(&self, answers: &Answers) -> Vec<usize> {
        let wanted = answers.constant() == Some(false);
        let is_asked = |&at: &usize| answers.weight == 0 || self.samples[at].present == wanted;
        let mut round = Vec::from_iter((1..self.samples.len()).filter(is_asked));
        round.push(0);
        round.resize(round.len().max(3), if wanted { round[0] } else { 0 });
        round
    }

    /// The verdicts of healthy workers. Where nobody gives both verdicts, that is right only if all
    /// that speaks against it is a guess.
    fn healthy_verdicts(&self) -> Option<Vec<bool>> {
        let is_possible = |&present: &bool| {
            self.samples.iter().all(|it| it.is_guess || it.present == present)
                && self.samples[0].is_guess
                && self.panel.iter().any(|it| it.constant() == Some(present))
        };
        let constant = || [false, true].into_iter().find(is_possible);
        self.best_opinion().or_else(|| Some(vec![constant()?; self.samples.len()]))
    }

    fn truth(&self) -> Truth {
        match self.healthy_verdicts() {
            Some(verdicts) => Truth::Present(verdicts[0]),
            None if self.panel.iter().any(|it| it.flips() > 0) => Truth::Flaky,
            None => Truth::Unknown,
        }
    }

    pub fn health(&self, answers: &Answers) -> Health {
        match (self.healthy_verdicts(), answers.flips()) {
            (healthy, 0) if healthy == answers.verdicts() => Health::Healthy,
            (_, 0) => Health::Broken,
            (None, _) => Health::Healthy,
            (Some(_), 1..ERRATIC_FLIPS) => Health::Unsteady,
            (Some(_), _) => Health::Erratic,
        }
    }

    /// An evaluation in which this worker was wrong, and the sample that it was on.
    pub fn mistake<'a>(&'a self, answers: &'a Answers) -> Option<(&'a Sample, &'a Evaluation)> {
        let healthy = self.healthy_verdicts();
        self.samples.iter().enumerate().find_map(|(at, sample)| {
            let right = healthy.as_ref().map_or(sample.present, |verdicts| verdicts[at]);
            Some((&**sample, answers.latest[at][usize::from(!right)].as_ref()?))
        })
    }
}
