use std::rc::Rc;

use panga_broker::transfer::Store;
use panga_proto::{Evaluation, Sequence, Verdict};

use super::*;

const RUN: PeerId = PeerId(1);
const OTHER: PeerId = PeerId(2);
const ATTEMPT: Attempt = Attempt { sequence: Sequence(7), number: 0 };

/// A table with a job in its only slot, and a way to tell whether that job has been stopped.
fn full_table(now: Instant) -> (JobTable<Rc<()>>, impl Fn() -> bool) {
    let (mut table, stop) = (JobTable::new(1), Rc::new(()));
    table.take(RUN, ATTEMPT, Rc::clone(&stop), false, now).unwrap();
    (table, move || Rc::strong_count(&stop) == 1)
}

fn evaluated() -> Report {
    Report::Evaluated(Box::new(Evaluation::new(Verdict::Present)))
}

#[test]
fn a_job_is_declined_if_it_is_there_already_its_run_left_or_it_may_not_wait() {
    let now = Instant::now();
    let (mut table, _) = full_table(now);
    table.run_left(PeerId(3), now);
    let mut take = |run, may_wait| table.take(run, ATTEMPT, Rc::new(()), may_wait, now);
    assert_eq!(take(RUN, true), Err(Declined::Duplicate));
    assert_eq!(take(PeerId(3), true), Err(Declined::RunLeft));
    assert_eq!(take(OTHER, false), Err(Declined::Full));
    assert_eq!(take(OTHER, true), Ok(()));
}

#[test]
fn only_its_own_run_cancels_a_job() {
    let now = Instant::now();
    let (mut table, is_stopped) = full_table(now);
    table.cancel(OTHER, ATTEMPT, now);
    assert!(!is_stopped());
    table.cancel(RUN, ATTEMPT, now);
    assert!(is_stopped());
}

#[test]
fn a_silent_run_loses_its_jobs_unless_the_worker_was_cut_off() {
    let now = Instant::now();
    let (mut table, is_stopped) = full_table(now);
    table.excuse(now + RUN_TIMEOUT);
    table.expire(now + RUN_TIMEOUT);
    assert!(!is_stopped());
    assert!(!table.expire(now + 2 * RUN_TIMEOUT));
    assert!(is_stopped());
    table.finish(RUN, ATTEMPT, Report::Returned, None, now + 2 * RUN_TIMEOUT);
    assert!(table.expire(now + 2 * RUN_TIMEOUT));
    assert!(!table.is_alive(RUN));
}

#[test]
fn the_verdict_of_a_long_job_is_repeated_until_it_is_confirmed() {
    let now = Instant::now();
    let (mut table, _) = full_table(now);
    table.finish(RUN, ATTEMPT, evaluated(), None, now);
    assert_eq!(table.reminders(), []);

    let (mut table, _) = full_table(now);
    let message = table.finish(RUN, ATTEMPT, evaluated(), None, now + HEARTBEAT);
    assert_eq!(table.reminders(), [(RUN, message)]);
    table.cancel(RUN, ATTEMPT, now + HEARTBEAT);
    assert_eq!(table.reminders(), []);
}

#[test]
fn a_large_evaluation_stays_on_offer_until_it_is_confirmed() {
    let (now, store) = (Instant::now(), Store::default());
    let ((mut table, _), stored) = (full_table(now), store.keep_in_memory("large".into()));
    let blob = stored.blob;
    table.finish(RUN, ATTEMPT, Report::Stored(blob), Some(stored), now);
    assert!(table.is_working() && store.find(blob.id).is_some());
    table.cancel(RUN, ATTEMPT, now);
    assert!(!table.is_working() && store.find(blob.id).is_none());
}

#[test]
fn a_free_slot_is_announced_once_and_only_if_another_run_could_use_it() {
    for has_other_run in [false, true] {
        let now = Instant::now();
        let (mut table, _) = full_table(now);
        if has_other_run {
            table.run_announced(OTHER, &Manifest::default(), now);
        }
        table.finish(RUN, ATTEMPT, evaluated(), None, now);
        assert_eq!([table.take_vacancy(), table.take_vacancy()], [has_other_run, false]);
    }
}
