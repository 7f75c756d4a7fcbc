//! A broker that takes no messages for a while, and a cluster that loses a node.

use std::thread;
use std::time::Instant;

use panga_proto::timing::{HEARTBEAT, RUN_TIMEOUT};
use rustix::process::Signal;

use crate::broker::{Broker, Cluster};
use crate::fixture::{BEHAVIOUR, Fixture, GATE, METRICS, get, metric};
use crate::process::eventually;

#[test]
fn a_memory_alarm_stops_no_job_and_shows_in_health_and_status() {
    let broker = Broker::start("alarmed");
    let fixture = Fixture::at(broker.port);
    fixture.script("check", &[GATE]);
    let worker = fixture.worker(METRICS);
    let mut run = fixture.panga("check input --writable notes -- ./check");
    fixture.wait_at_gate(1);

    broker.control("set_vm_memory_high_watermark 0.000001");
    run.wait_for("short of memory or disk");
    eventually("bad health", || get(&worker, "/health").contains("short of memory").then_some(()));
    assert!(get(&worker, "/health").starts_with("HTTP/1.1 503"));
    fixture.panga("status").fails_with("short of memory or disk");
    thread::sleep(RUN_TIMEOUT + 2 * HEARTBEAT);
    assert_eq!(metric(&worker, "busy_slots"), 1);

    broker.control("set_vm_memory_high_watermark 0.6");
    run.wait_for("The broker is back");
    fixture.open_gate();
    run.succeeds();
    assert_eq!(fixture.count("waiting"), 1);
    assert!(get(&worker, "/health").starts_with("HTTP/1.1 200"));
}

/// Each node is lost in turn. It has the run's connection and so the leaders of the run's queues,
/// and a worker's connection. The last is frozen, as if its machine had dropped off the network.
/// The second goes just after the first is back, which leaves RabbitMQ 3.10 without its streams.
#[test]
fn losing_any_node_of_three_changes_no_result() {
    let mut cluster = Cluster::start();
    for lost in 0..3 {
        let fixture = Fixture::at(cluster.nodes[(lost + 1) % 3].port);
        fixture.write_input(60, 100);
        fixture.write("data", vec![1; 1 << 20]);
        let count = r#"echo >> "$NOTES/calls"; [ "$(wc -l < "$NOTES/calls")" -le 8 ] ||"#;
        fixture.script("check", &[&format!("{count} {{ {GATE}; }}"), BEHAVIOUR]);
        let urls = [0, 1].map(|offset| format!("--broker {}", cluster.url(lost + offset)));
        let mut run = fixture.reduce(&format!("--ship data --timeout 10m {}", urls[0]));
        run.wait_for("has no workers");
        let workers = urls.each_ref().map(|url| fixture.worker(&format!("--slots 1 {url}")));
        fixture.wait_at_gate(2);

        let (start, calls) = (Instant::now(), fixture.count("calls"));
        match lost {
            2 => cluster.nodes[lost].signal(Signal::STOP),
            _ => cluster.nodes[lost].halt(),
        }
        fixture.open_gate();
        eventually("the run to go on", || (fixture.count("calls") > calls).then_some(()));
        println!("the run went on {:.1?} after node {lost} was lost", start.elapsed());
        let late = fixture.worker(&format!("--slots 1 {METRICS} {}", urls[0]));
        run.succeeds();
        println!("and ended after {:.1?}", start.elapsed());

        // An autoscaler still sees a backlog, and a new shipment still reaches a new worker.
        drop((workers, late));
        fixture.script("check", &[BEHAVIOUR]);
        let mut check = fixture.panga(&format!("check input --ship data {} -- ./check", urls[0]));
        fixture.wait_for_status("a backlog", |status| status["queue_depth"] == 1);
        let _worker = fixture.worker(&urls[0]);
        check.succeeds();
        fixture.assert_local_result();
        match lost {
            0 => cluster.nodes[0].resume(),
            // RabbitMQ 3.10 cannot restart a node while a stream is half made.
            1 => {
                drop(cluster);
                cluster = Cluster::start();
            }
            _ => {}
        }
    }
}
