//! A worker's counters, and the two pages that show them: `/metrics` for Prometheus, and `/health`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use hyper::{Request, Response, StatusCode};
use panga_proto::message::JobCounts;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::{Shared, lock};
use crate::http;

#[derive(Default)]
pub(super) struct Counters {
    pub jobs: Mutex<JobCounts>,
    pub dropped_messages: AtomicU64,
    pub outages: AtomicU64,
}

pub(super) fn answer(shared: &Shared, request: &Request<()>) -> Response<String> {
    match request.uri().path() {
        "/metrics" => http::metrics(&registry(shared)),
        "/health" => http::health(shared.client.health()),
        _ => http::line(StatusCode::NOT_FOUND, "try /metrics or /health"),
    }
}

fn registry(shared: &Shared) -> Registry {
    let mut registry = Registry::with_prefix("panga_worker");
    let Counters { jobs, dropped_messages, outages } = &shared.counters;
    let gauges: [(_, _, u64); _] = [
        ("slots", "Jobs that it can run at once", shared.slots.into()),
        ("busy_slots", "Jobs that it holds", lock(&shared.table).busy() as u64),
        ("connected", "1 while it has the broker", shared.is_connected().into()),
        ("draining", "1 once it takes no more jobs", (*shared.draining.borrow()).into()),
        ("cache_bytes", "Bytes in the cache, or on their way", shared.cache.bytes()),
    ];
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value));
    }
    let fetched = shared.client.transfers().downloaded_bytes();
    for (name, help, value) in [
        ("fetched_bytes", "Bytes of shipments, bases and patches", fetched),
        ("dropped_messages", "Malformed messages", dropped_messages.load(Ordering::Relaxed)),
        ("outages", "Connections to the broker that were lost", outages.load(Ordering::Relaxed)),
    ] {
        registry.register(name, help, ConstCounter::new(value));
    }
    let JobCounts { by_outcome, time } = *lock(jobs);
    let seconds = ConstCounter::new(time.as_secs_f64());
    registry.register("evaluation_seconds", "Wall time of evaluations", seconds);
    let jobs = Family::<_, Counter>::default();
    for (outcome, count) in JobCounts::OUTCOMES.into_iter().zip(by_outcome) {
        jobs.get_or_create(&[("outcome", outcome)]).inc_by(count);
    }
    registry.register("jobs", "Jobs that it is done with", jobs);
    registry
}
