//! A worker's counters, and the two pages that show them: `/metrics` in Prometheus's text format,
//! and `/health`.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use panga_broker::Health;
use panga_proto::Verdict;
use panga_proto::message::Report;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{Shared, lock};

const MOST_REQUEST_BYTES: u64 = 16 << 10;
const MOST_CLIENTS: usize = 64;
const CLIENT_PATIENCE: Duration = Duration::from_secs(5);

const UNAVAILABLE: &str = "503 Service Unavailable";

const OUTCOMES: [&str; 6] =
    ["present", "absent", "out_of_resources", "failed", "refused", "returned"];

#[derive(Default)]
pub(super) struct Counters {
    jobs: [AtomicU64; OUTCOMES.len()],
    evaluation_micros: AtomicU64,
    pub dropped_messages: AtomicU64,
    pub outages: AtomicU64,
}

impl Counters {
    /// Counts a job, and returns the name of its outcome.
    pub fn count(&self, report: &Report) -> &'static str {
        let outcome = match report {
            Report::Evaluated(evaluation) => {
                let micros = evaluation.usage.wall_time.as_micros() as u64;
                self.evaluation_micros.fetch_add(micros, Ordering::Relaxed);
                match evaluation.verdict {
                    Verdict::Present => 0,
                    Verdict::Absent => 1,
                    Verdict::OutOfResources => 2,
                    Verdict::Failed => 3,
                }
            }
            Report::Refused(_) => 4,
            Report::Returned | Report::Stored(_) => 5,
        };
        self.jobs[outcome].fetch_add(1, Ordering::Relaxed);
        OUTCOMES[outcome]
    }

    pub fn jobs(&self) -> u64 {
        self.jobs.iter().map(|count| count.load(Ordering::Relaxed)).sum()
    }
}

pub(super) async fn serve(shared: Arc<Shared>, listener: TcpListener) {
    let mut clients = JoinSet::new();
    loop {
        while clients.len() >= MOST_CLIENTS {
            clients.join_next().await;
        }
        match listener.accept().await {
            Ok((stream, _)) => {
                clients.spawn(timeout(CLIENT_PATIENCE, answer(Arc::clone(&shared), stream)));
            }
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn answer(shared: Arc<Shared>, mut stream: TcpStream) -> std::io::Result<()> {
    let mut lines = BufReader::new((&mut stream).take(MOST_REQUEST_BYTES)).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}
    let (status, body) = match request.split([' ', '?']).nth(1) {
        Some("/metrics") => ("200 OK", page(&shared)),
        Some("/health") => match shared.client.health() {
            Health::Connected => ("200 OK", "ok\n".into()),
            Health::Blocked => (UNAVAILABLE, "the broker is short of memory or disk\n".into()),
            Health::Disconnected => (UNAVAILABLE, "no connection to the broker\n".into()),
        },
        _ => ("404 Not Found", "try /metrics or /health\n".into()),
    };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: {}\r\n\
         Connection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes()).await
}

fn page(shared: &Shared) -> String {
    let read = |counter: &AtomicU64| counter.load(Ordering::Relaxed) as f64;
    let Counters { jobs, evaluation_micros, dropped_messages, outages } = &shared.counters;
    let fetched = shared.client.transfers().downloaded_bytes();
    let mut page = String::new();
    let mut add = |name: &str, help: &str, samples: &[(String, f64)]| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let name = format!("panga_worker_{name}");
        let _ = writeln!(page, "# HELP {name} {help}\n# TYPE {name} {kind}");
        for (labels, value) in samples {
            let _ = writeln!(page, "{name}{labels} {value}");
        }
    };
    for (name, help, value) in [
        ("slots", "Jobs that it can run at once.", shared.slots.into()),
        ("busy_slots", "Jobs that it holds.", lock(&shared.table).busy() as f64),
        ("connected", "1 while it has the broker.", shared.is_connected().into()),
        ("draining", "1 once it takes no more jobs.", (*shared.draining.borrow()).into()),
        ("cache_bytes", "Bytes in the cache, or on their way.", shared.cache.bytes() as f64),
        ("evaluation_seconds_total", "Wall time of evaluations.", read(evaluation_micros) / 1e6),
        ("fetched_bytes_total", "Bytes of shipments, bases and patches.", fetched as f64),
        ("dropped_messages_total", "Malformed messages.", read(dropped_messages)),
        ("outages_total", "Connections to the broker that were lost.", read(outages)),
    ] {
        add(name, help, &[(String::new(), value)]);
    }
    let by_outcome = OUTCOMES.iter().zip(jobs);
    let samples = by_outcome.map(|(name, count)| (format!("{{outcome=\"{name}\"}}"), read(count)));
    add("jobs_total", "Jobs that it is done with.", &samples.collect::<Vec<_>>());
    page
}
