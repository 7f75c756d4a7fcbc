//! A pool as the search sees it, through the trait `Environment`.

use std::sync::Arc;
use std::time::Duration;

use panga_broker::{Broker, Tls};
use panga_coordinator::pool::{Pool, Shipments};
use panga_coordinator::{Environment, Event, LimitOptions};
use panga_proto::{Evaluator, Job, Sequence, Step};

use crate::broker;
use crate::fixture::Fixture;
use crate::process::eventually;
use crate::proxy::Proxy;

fn connect(fixture: &Fixture, shipped: &[&str]) -> Pool {
    let url = broker::url(fixture.port);
    let broker = Broker::new(&url, Tls::default(), fixture.pool.parse().unwrap()).unwrap();
    let shipped = Vec::from_iter(shipped.iter().map(Into::into));
    let shipments = Shipments::find(&fixture.path(""), &shipped).unwrap();
    Pool::connect(broker, None, shipments, Default::default()).unwrap()
}

/// A shell command whose file `out` comes back.
fn job(script: &str) -> Job {
    let steps = vec![Step::new(["sh", "-c", script].map(Into::into).into(), Vec::new())];
    let evaluator =
        Arc::new(Evaluator { steps, outputs: vec!["out".into()], ..Default::default() });
    let limits = LimitOptions::default().for_original(4 << 30);
    Job { evaluator, files: Vec::new(), limits, kept_output: 0 }
}

fn next_ending(pool: &mut Pool) -> Event {
    eventually("a job to end", || pool.next_event(Duration::ZERO).filter(|it| it.ended().is_some()))
}

#[test]
fn an_output_file_over_the_message_limit_comes_back_whole() {
    let fixture = Fixture::new();
    let _worker = fixture.worker("--slots 1");
    let mut pool = connect(&fixture, &[]);
    pool.start(Sequence(0), job("seq 3000000 > out"));
    let Event::Evaluated(.., evaluation) = next_ending(&mut pool) else { panic!("no evaluation") };
    let expected = String::from_iter((1..=3_000_000).map(|number| format!("{number}\n")));
    assert!(expected.len() > 16 << 20);
    assert!(evaluation.outputs[0].content.as_deref() == Some(expected.as_bytes()));
}

#[test]
fn a_job_can_be_pinned_to_a_worker_and_a_worker_excluded() {
    let fixture = Fixture::new();
    let workers = [(); 2].map(|()| fixture.worker("--slots 1"));
    let mut pool = connect(&fixture, &[]);
    let [first, second] = eventually("both workers", || pool.workers().try_into().ok());
    let mut run_on = |sequence, pinned_to, excluded: Option<_>| {
        excluded.into_iter().for_each(|worker| pool.exclude(worker));
        match pinned_to {
            Some(worker) => pool.start_on(worker, Sequence(sequence), job("true")),
            None => pool.start(Sequence(sequence), job("true")),
        }
        let Event::Evaluated(_, worker, _) = next_ending(&mut pool) else { panic!("no verdict") };
        worker
    };
    assert_eq!(run_on(0, Some(second.id), None), second);
    assert_eq!(run_on(1, None, Some(second.id)), first);
    assert_eq!(pool.workers(), std::slice::from_ref(&first));

    pool.start_on(first.id, Sequence(2), job("sleep 600"));
    drop(workers);
    assert_eq!(next_ending(&mut pool), Event::WorkerLeft(Sequence(2)));
}

#[test]
fn an_upload_reports_its_progress_up_to_its_size() {
    let mut fixture = Fixture::new();
    fixture.write("data", vec![1; 8 << 20]);
    let link = Proxy::to(fixture.port);
    link.set_quota(Some(4 << 20));
    let _worker = fixture.worker("");
    fixture.port = link.port;
    let mut pool = connect(&fixture, &["data"]);
    let mut wait_for = |is_awaited: fn(u64, u64) -> bool| {
        eventually("progress", || match pool.next_event(Duration::ZERO) {
            Some(Event::Uploading { sent, total }) => is_awaited(sent, total).then_some(()),
            _ => None,
        });
    };
    wait_for(|sent, total| (3 << 20..5 << 20).contains(&sent) && total > 8 << 20);
    link.set_quota(None);
    wait_for(|sent, total| sent == total);
}
