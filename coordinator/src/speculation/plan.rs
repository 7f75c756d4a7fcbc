//! Decides what runs: the candidate that the search waits for, those that it will probably reach,
//! and then probes and less likely candidates by their worth. Everything else is cancelled.

use std::time::Instant;

use foldhash::HashSet;
use panga_formats::{Key, State};

use super::builder::Builder;
use super::jobs::Jobs;
use super::probes::Probes;
use super::tree::{Node, Trial};
use super::walk::{Visit, Walk};
use crate::build::{batch_size, in_parallel};
use crate::candidate::Candidate;
use crate::dispatcher::Dispatcher;
use crate::strategy::Strategy;

/// A real candidate is worth the probability that the search reaches it, and a probe at most this.
const PROBE_WORTH: f64 = 0.7;
/// Divided by the window, what a job must be worth to be started.
const LEAST_WORTH: f64 = 0.05;

/// Fills the window and cancels what no longer matters. Returns false if `deadline` came first,
/// which takes making at least one candidate, so that repeated plans get further.
pub fn plan<S: State>(
    root: &mut Node<S>,
    builder: &Builder<S>,
    jobs: &mut Jobs,
    dispatcher: &mut Dispatcher,
    race: bool,
    deadline: Instant,
) -> bool {
    if !root.strategy.round().is_empty() {
        return start_round(&*root.strategy, jobs, dispatcher, deadline);
    }
    builder.free_slots.set(dispatcher.free_slots());
    let window = dispatcher.window();
    let least_worth = LEAST_WORTH / window.max(1) as f64;
    // What has begun is kept at a lower worth than it takes to begin, or plans would dither.
    let mut walk = Walk::new(root, builder, jobs, dispatcher, race, least_worth / 4.0, deadline);
    while walk.pending < window {
        match walk.step(PROBE_WORTH, jobs, dispatcher) {
            Some(Visit::New) if Instant::now() > deadline => return false,
            Some(_) => {}
            None => break,
        }
    }

    let generators = match (race || window <= 1, walk.has_room_to_list()) {
        (true, _) => 0,
        (false, false) => 1,
        (false, true) => usize::MAX,
    };
    let mut probes = Probes::new(walk.frontier(), PROBE_WORTH, generators, window);
    let mut probed = HashSet::default();
    while dispatcher.free_slots() > 0 {
        let visit = match probes.next(&jobs.predictor, walk.next_worth().max(least_worth)) {
            Some((candidate, key)) => {
                probed.insert(key);
                Some(send_probe(candidate, key, &*probes.strategy, builder, jobs, dispatcher))
            }
            None if walk.next_worth() < least_worth => break,
            None => walk.step(least_worth, jobs, dispatcher),
        };
        if visit == Some(Visit::New) && Instant::now() > deadline {
            return false;
        }
    }
    let in_sight = std::iter::from_fn(|| probes.next(&jobs.predictor, least_worth / 4.0));
    probed.extend(in_sight.take(2 * window).map(|(_, key)| key));
    jobs.cancel_unless(dispatcher, |job| walk.reaches(job.id) || probed.contains(&job.key));
    true
}

/// Starts the candidates of a round in order, as far as there are slots.
fn start_round<S: State>(
    strategy: &dyn Strategy<S>,
    jobs: &mut Jobs,
    dispatcher: &mut Dispatcher,
    deadline: Instant,
) -> bool {
    let round = strategy.round();
    let ids: HashSet<_> = round.iter().map(|each| each.successor.id).collect();
    jobs.cancel_unless(dispatcher, |job| ids.contains(&job.id));
    let waits = |id| jobs.verdict(id).is_none() && !jobs.is_running(id);
    let waiting = round.iter().filter(|each| waits(each.successor.id));
    let waiting = Vec::from_iter(waiting.take(dispatcher.free_slots()));
    let bytes = strategy.current().bytes;
    for batch in waiting.chunks(batch_size(bytes)) {
        let candidates = Vec::from_iter(batch.iter().map(|each| &each.candidate));
        let files = in_parallel(&candidates, bytes, |each| each.build().map(|it| it.write()));
        for (each, files) in batch.iter().zip(files) {
            jobs.start(dispatcher, &Trial::prepared(each, strategy), files, true);
        }
        if Instant::now() > deadline {
            return false;
        }
    }
    true
}

fn send_probe<S: State>(
    candidate: Candidate<S>,
    key: Key,
    strategy: &dyn Strategy<S>,
    builder: &Builder<S>,
    jobs: &mut Jobs,
    dispatcher: &mut Dispatcher,
) -> Visit {
    if jobs.is_trying(key) {
        return Visit::Repeated;
    }
    let Ok((trial, files)) = Trial::of(candidate, strategy, builder) else {
        jobs.predictor.note(key, false);
        return Visit::New;
    };
    match jobs.is_present(trial.successor.id) {
        Some(present) => jobs.predictor.note(key, present),
        None if jobs.start(dispatcher, &trial, files, false) => {}
        None => return Visit::Repeated,
    }
    Visit::New
}
