use super::*;

fn share(most: Option<usize>, slots: u64, other_demands: &[u32]) -> Share {
    let mut share = Share::new(PeerId(0), most);
    let demand = |slots: &u32| (PeerId(1), Demand { slots: *slots, ..Demand::default() });
    share.divide(slots, other_demands.iter().map(demand).collect());
    share
}

#[test]
fn a_run_alone_gets_every_slot_and_a_small_backlog() {
    assert_eq!(share(None, 64, &[]).window(), 73);
    assert_eq!(share(None, 64, &[0]).window(), 73);
    assert_eq!(share(Some(5), 64, &[]).window(), 5);
}

#[test]
fn a_run_on_an_empty_pool_has_one_job() {
    assert_eq!(share(Some(1000), 0, &[u32::MAX]).allowance(), 1);
}

#[test]
fn a_greedy_run_gets_no_more_and_what_a_modest_one_leaves_is_divided() {
    assert_eq!(share(None, 64, &[1000]).slots, 32.0);
    assert_eq!(share(Some(1000), 64, &[u32::MAX]).slots, 32.0);
    assert_eq!(share(None, 64, &[1000, 4]).slots, 30.0);
}

#[test]
fn only_a_run_that_fills_its_window_asks_for_more_and_never_for_slots_that_it_cannot_use() {
    let demand = |usable, jobs| {
        let mut share = share(Some(100), usable, &[1000]);
        share.note_jobs(jobs);
        share.update_demand(jobs, 0, true);
        share.announced().slots
    };
    assert_eq!([demand(120, 3), demand(120, 68), demand(8, 5), demand(0, 1)], [3, 100, 8, 0]);
}

/// The slots that each run uses on average, given its `--jobs` and the steps that its jobs take.
/// A run gets the first pick of the slots that its own jobs free, as on a real pool.
fn simulate(slots: usize, runs: &[(usize, u32)]) -> Vec<f64> {
    const STEPS: u32 = 10_000;
    let mut shares: Vec<_> =
        (0..).zip(runs).map(|(id, (jobs, _))| Share::new(PeerId(id), Some(*jobs))).collect();
    let (mut used, mut running) = (vec![0.0; runs.len()], vec![Vec::<u32>::new(); runs.len()]);
    for step in 0..STEPS {
        let demands: Vec<_> = shares.iter().map(|share| (share.id, share.announced())).collect();
        let mut free = slots - running.iter().map(Vec::len).sum::<usize>();
        for (run, (share, own)) in shares.iter_mut().zip(&mut running).enumerate() {
            share.divide(slots as u64, [&demands[..run], &demands[run + 1..]].concat());
            let before = own.len();
            own.retain(|end| *end > step);
            own.resize(share.allowance().clamp(own.len(), before), step + runs[run].1);
            free += before - own.len();
        }
        for (run, (share, own)) in shares.iter_mut().zip(&mut running).enumerate() {
            let taken = share.allowance().saturating_sub(own.len()).min(free);
            own.resize(own.len() + taken, step + runs[run].1);
            free -= taken;
            share.note_jobs(share.window());
            share.account(own.len(), share.window(), Duration::from_millis(100));
            share.update_demand(
                own.len(),
                share.window().saturating_sub(own.len()),
                step % 20 == 0,
            );
            used[run] += own.len() as f64 / f64::from(STEPS);
        }
    }
    used
}

#[test]
fn runs_get_about_equal_time_however_long_their_jobs_are() {
    for slots in [1, 2, 3, 16] {
        for job_steps in [&[1, 100][..], &[100, 1], &[1, 1, 30, 300]] {
            let used = simulate(slots, &Vec::from_iter(job_steps.iter().map(|it| (1000, *it))));
            let fair = slots as f64 / used.len() as f64;
            assert!(used.iter().all(|part| *part > 0.7 * fair), "{slots} slots: {used:?}");
            assert!(used.iter().sum::<f64>() > 0.95 * slots as f64, "{slots} slots: {used:?}");
        }
    }
}

#[test]
fn a_run_of_one_job_gets_its_slot_in_a_large_full_pool() {
    let used = simulate(100, &[(1000, 10), (1000, 10), (1, 10)]);
    assert!(used[2] > 0.95 && used.iter().sum::<f64>() > 98.0, "{used:?}");
}

#[test]
fn no_run_starves_where_there_are_more_runs_than_slots() {
    let used = simulate(24, &[(1000, 5); 25]);
    assert!(used.iter().all(|part| *part > 0.7), "{used:?}");
}
