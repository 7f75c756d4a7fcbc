//! The dashboard's one page. Every value in the templates is escaped.

use std::time::Duration;

use bytesize::ByteSize;
use maud::{DOCTYPE, Html, html};
use panga_broker::Health;
use panga_engine::describe::printable;
use panga_engine::report::percent_gone;
use panga_formats::counted;
use panga_proto::message::{JobCounts, RunPresence};
use panga_proto::names::PeerId;

use super::{Dashboard, charts};
use crate::monitor::{Monitor, RunView, WorkerView};
use crate::{Progress, RunRecord, RunState, lock, short_duration};

const ENDED_RUNS_SHOWN: usize = 100;

pub fn whole(dashboard: &Dashboard) -> Html {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Panga: pool " (dashboard.pool) }
                link rel="icon" href="icon.svg";
                link rel="stylesheet" href="style.css";
                script src="refresh.js" defer {}
            }
            body {
                h1 { "Panga " span.faint { "pool " (dashboard.pool) } }
                p #away .warning hidden { "The server does not answer. This is the last that it showed." }
                main { (live(dashboard)) }
            }
        }
    }
}

/// The part of the page that its script fetches again and again.
pub fn live(Dashboard { client, runs, monitor, .. }: &Dashboard) -> Html {
    let (records, monitor) = (runs.list(ENDED_RUNS_SHOWN), lock(monitor));
    let load = monitor.load();
    let elsewhere = monitor.runs.iter().filter(|(_, run)| run.presence.info.submission.is_none());
    let mut rows = Vec::from_iter(elsewhere.map(|(id, run)| RunRow::of_user(*id, run)));
    rows.extend(records.into_iter().map(|record| RunRow::of_server(record, &monitor)));
    rows.sort_by_key(|row| (row.state != RunState::Running, row.age));
    let mut workers = Vec::from_iter(&monitor.workers);
    workers.sort_by_key(|(_, worker)| &worker.presence.name);
    html! {
        @match client.health() {
            Health::Connected => {}
            Health::Blocked => p.warning { "The broker is short of memory or disk, and takes no messages." }
            Health::Disconnected => p.warning { "The server has lost the broker, and is waiting for it." }
        }
        ul.figures {
            li { b { (load.workers) } "workers" }
            li { b { (load.busy) " of " (load.slots) } "slots in use" }
            li { b { (load.queue) } "jobs in the queue" }
            li { b { (rows.iter().filter(|row| row.state == RunState::Running).count()) } "runs under way" }
            li { b { (ByteSize(runs.bytes())) } "of " (ByteSize(runs.limits.disk)) " for results" }
        }
        h2 { "Slots and queue" span.legend { i.slots {} "slots" i.busy {} "in use" i.queue {} "queue" } }
        (charts::load(&monitor.history))
        h2 { "Runs" }
        @if rows.is_empty() { p.faint { "There are none. Start one with " code { "panga submit" } "." } }
        @else {
            div.table { table #runs {
                tr {
                    th { "Run" } th { "Owner" } th { "Input" } th { "State" } th.n { "Age" }
                    th.n { "Share" } th.n { "Size" } th { "Size over time" } th.n { "Evaluations" } th {}
                }
                @for row in &rows { (row.html()) }
            } }
        }
        h2 {
            "Workers"
            span.legend { @for outcome in JobCounts::OUTCOMES { i class=(outcome) {} (outcome.replace('_', " ")) } }
        }
        @if workers.is_empty() { p.faint { "There are none. Start one with " code { "panga worker" } "." } }
        @else {
            div.table { table #workers {
                tr {
                    th { "Worker" } th { "Health" } th.n { "Slots in use" } th.n { "Evaluations a second" }
                    th.n { "Seconds each" } th { "Verdicts" } th { "Distrusted by" }
                }
                @for (id, worker) in workers { (worker_row(*id, worker, &monitor)) }
            } }
        }
    }
}

/// A run of the server's, or one that is on a user's machine.
struct RunRow<'a> {
    id: String,
    owner: String,
    input: String,
    state: RunState,
    /// What it is doing, why it has ended, or where it is.
    remark: String,
    age: Duration,
    progress: Progress,
    presence: Option<&'a RunPresence>,
}

impl<'a> RunRow<'a> {
    fn of_server(record: RunRecord, monitor: &'a Monitor) -> Self {
        let (id, age) = (record.id.to_string(), record.age());
        let RunRecord { owner, input, state, error, progress, .. } = record;
        let mut announced = monitor.runs.values().map(|run| &run.presence);
        let is_running = state == RunState::Running;
        let presence =
            announced.find(|run| is_running && run.info.submission.as_ref() == Some(&id));
        let remark = match error {
            Some(error) => error.lines().next().unwrap_or_default().into(),
            None if is_running => progress.doing.clone(),
            None => format!("in {}", short_duration(Duration::from_secs_f64(progress.seconds))),
        };
        Self { id, owner, input, state, remark, age, progress, presence }
    }

    fn of_user(id: PeerId, RunView { presence, curve, .. }: &'a RunView) -> Self {
        let info = &presence.info;
        let progress = Progress {
            unit: info.unit.clone(),
            size_before: info.size_before,
            size: info.size,
            evaluations: presence.evaluated,
            curve: curve.clone(),
            ..Progress::default()
        };
        Self {
            id: id.to_string(),
            owner: info.owner.clone(),
            input: info.input.clone(),
            state: RunState::Running,
            remark: "on its owner's machine".into(),
            age: info.age,
            progress,
            presence: Some(presence),
        }
    }

    fn html(&self) -> Html {
        let Progress { unit, size_before, size, seconds, evaluations, curve, report, .. } =
            &self.progress;
        html! {
            tr {
                td { code { (self.id) } }
                td.text { (printable(&self.owner)) }
                td.text { (printable(&self.input)) }
                td.text {
                    span class={ "badge " (self.state.name()) } { (self.state.name()) }
                    small { (printable(&self.remark)) }
                }
                td.n { (short_duration(self.age)) }
                td.n {
                    @if let Some(run) = self.presence {
                        (counted(run.share as usize, "slot"))
                        small { (counted(run.running as usize, "job")) }
                    }
                }
                td.n {
                    @if !unit.is_empty() {
                        (counted(*size as usize, &printable(unit)))
                        small { (format!("{:.1}% of {size_before} gone", percent_gone(*size_before, *size))) }
                    }
                }
                td { @if !unit.is_empty() { (charts::size(curve, *seconds)) } }
                td.n { (evaluations) }
                td { @if report.is_some() { a href={ "reports/" (self.id) } { "Report" } } }
            }
        }
    }
}

fn worker_row(id: PeerId, worker: &WorkerView, monitor: &Monitor) -> Html {
    let presence = &worker.presence;
    let distrusting = Vec::from_iter(monitor.distrusting(id).map(|(id, run)| run.info.id(id)));
    let health = match () {
        () if worker.is_silent => "silent",
        () if !distrusting.is_empty() => "distrusted",
        () if presence.draining => "draining",
        () => "healthy",
    };
    let counts =
        JobCounts::OUTCOMES.into_iter().zip(presence.done.by_outcome).filter(|it| it.1 > 0);
    let counts = counts.map(|(outcome, count)| format!("{count} {}", outcome.replace('_', " ")));
    let speed = worker.speed();
    html! {
        tr {
            td.text { (printable(&presence.name)) }
            td { span class={ "badge " (health) } { (health) } }
            td.n { (presence.busy()) " of " (presence.slots) }
            td.n { @if let Some((rate, _)) = speed { (format!("{rate:.2}")) } }
            td.n { @if let Some((_, seconds)) = speed { (format!("{seconds:.2}")) } }
            td { (charts::outcomes(&presence.done)) small { (Vec::from_iter(counts).join(", ")) } }
            td.text { @for run in distrusting { code { (printable(&run)) } " " } }
        }
    }
}
