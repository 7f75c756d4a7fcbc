//! The page `/metrics`: the pool, the server and each run that is under way.

use std::sync::atomic::AtomicU64;

use panga_broker::Health;
use panga_proto::message::RunPresence;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::Dashboard;
use crate::{RunState, lock};

type Gauges<const LABELS: usize> = Family<[(&'static str, String); LABELS], Gauge<u64, AtomicU64>>;
type Reading = fn(&RunPresence) -> u64;

const OF_RUNS: [(&str, &str, Reading); 7] = [
    ("size", "The size of the result so far", |run| run.info.size),
    ("original_size", "The size of the original", |run| run.info.size_before),
    ("running_jobs", "Jobs on workers", |run| run.running.into()),
    ("waiting_jobs", "Jobs that wait for a slot", |run| run.waiting.into()),
    ("share_slots", "The slots that the run may use", |run| run.share.into()),
    ("distrusted_workers", "Workers that have failed its checks", |run| {
        run.distrusted.len() as u64
    }),
    ("age_seconds", "Time since it was started or submitted", |run| run.info.age.as_secs()),
];

pub fn registry(Dashboard { client, runs, monitor, .. }: &Dashboard) -> Registry {
    let (mut registry, monitor) = (Registry::with_prefix("panga"), lock(monitor));
    let load = monitor.load();
    for (name, help, value) in [
        ("pool_workers", "Workers in the pool", load.workers),
        ("pool_slots", "Their slots", load.slots),
        ("pool_busy_slots", "Slots in use", load.busy),
        ("pool_waiting_jobs", "Jobs that wait for a slot", load.queue),
        (
            "server_connected",
            "1 while it has the broker",
            (client.health() == Health::Connected).into(),
        ),
        ("server_disk_bytes", "What the runs take of its disk", runs.bytes()),
        ("server_disk_limit_bytes", "Its --max-disk", runs.limits.disk),
        ("server_runs_limit", "Its --max-runs", runs.limits.runs as u64),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    let by_state = Gauges::<1>::default();
    for state in [RunState::Running, RunState::Finished, RunState::Failed, RunState::Cancelled] {
        by_state.get_or_create(&[("state", state.name().into())]).set(runs.count(state) as u64);
    }
    registry.register("server_runs", "Submitted runs that it has", by_state);

    let labelled = Vec::from_iter(monitor.runs.iter().map(|(id, run)| {
        let info = &run.presence.info;
        let labels =
            [("run", info.id(*id)), ("owner", info.owner.clone()), ("input", info.input.clone())];
        (labels, &run.presence)
    }));
    for (name, help, read) in OF_RUNS {
        let gauges = Gauges::<3>::default();
        for (labels, run) in &labelled {
            gauges.get_or_create(labels).set(read(run));
        }
        registry.register(format!("run_{name}"), help, gauges);
    }
    let evaluations = Family::<_, Counter>::default();
    for (labels, run) in &labelled {
        evaluations.get_or_create(labels).inc_by(run.evaluated);
    }
    registry.register("run_evaluations", "Jobs that have given a verdict", evaluations);
    registry
}
