//! How shipments get to workers: once over the user's link, and through faults.

use panga_broker::PoolName;
use panga_proto::codec;
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::Signal;

use crate::broker::{self, PASSWORD, SHARED};
use crate::fixture::{BEHAVIOUR, Fixture, GATE, METRICS, metric};
use crate::process::{Process, eventually};
use crate::proxy::{Condition, Proxy};
use crate::raw_client::RawClient;

const SIZE: usize = 8 << 20;

/// A fixture with a file `data` that does not compress.
fn with_data() -> Fixture {
    let (fixture, mut data) = (Fixture::new(), vec![0; SIZE]);
    ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut data);
    fixture.write("data", data);
    fixture
}

fn through(link: &Proxy) -> String {
    format!("--broker {}", broker::url(link.port))
}

fn fetched(worker: &Process) -> usize {
    metric(worker, "fetched_bytes_total") as usize
}

#[test]
fn a_shipment_crosses_the_users_link_once_however_many_workers_come_and_when() {
    let fixture = with_data();
    fixture.script("check", &[GATE, BEHAVIOUR]);
    let link = Proxy::to(fixture.port);
    let first = [(); 3].map(|()| fixture.worker(&format!("--slots 1 {METRICS}")));
    let mut run = fixture.reduce(&format!("--ship data {}", through(&link)));
    eventually("the downloads", || first.iter().all(|it| fetched(it) > SIZE).then_some(()));
    first.iter().for_each(|worker| worker.signal(Signal::INT));
    first.into_iter().for_each(|mut worker| drop(worker.succeeds()));
    let _late = fixture.worker("--slots 1");
    fixture.open_gate();
    run.succeeds();
    assert!((SIZE..SIZE * 5 / 4).contains(&link.bytes()), "{} bytes", link.bytes());

    let before = link.bytes();
    fixture
        .panga(&format!("check input --writable notes --ship data {} -- ./check", through(&link)))
        .succeeds();
    assert!(link.bytes() - before < SIZE / 4, "what the worker has cached was uploaded again");
}

#[test]
fn a_worker_gets_no_job_until_it_has_the_files() {
    let fixture = with_data();
    let link = Proxy::to(fixture.port);
    // Enough for heartbeats, and less than one chunk of the download.
    link.set_quota(Some(100 << 10));
    let slow = fixture.worker(&format!("--slots 8 {METRICS} {}", through(&link)));
    let mut run = fixture.reduce("--ship data");
    eventually("the download to begin", || (link.bytes() > 100 << 10).then_some(()));
    let _fast = fixture.worker("--slots 1");
    run.succeeds();
    fixture.assert_local_result();
    for outcome in ["present", "absent", "returned"] {
        assert_eq!(metric(&slow, &format!("jobs_total{{outcome=\"{outcome}\"}}")), 0);
    }
}

#[test]
fn an_interrupted_upload_or_download_goes_on_where_it_stopped() {
    for cuts_the_run in [true, false] {
        let fixture = with_data();
        let links = [(); 2].map(|()| Proxy::to(fixture.port));
        let cut = &links[usize::from(cuts_the_run)];
        cut.set_quota(Some(SIZE * 3 / 4));
        let worker = fixture.worker(&format!("{METRICS} {}", through(&links[0])));
        let mut run =
            fixture.panga(&format!("check input --ship data {} -- ./check", through(&links[1])));
        eventually("most of the transfer", || (fetched(&worker) > SIZE * 5 / 8).then_some(()));
        cut.set(Condition::Cut);
        cut.set_quota(None);
        cut.set(Condition::Healthy);
        run.succeeds();
        assert!(cut.bytes() < SIZE * 3 / 2, "{} bytes", cut.bytes());
    }
}

#[test]
fn uploads_are_deleted_when_their_run_ends_and_when_it_was_killed_with_its_workers() {
    for is_killed in [false, true] {
        let fixture = with_data();
        fixture.script("check", &[GATE]);
        let mut client = RawClient::open(&fixture, PeerId(9), Some(Address::Workers));
        let worker = fixture.worker("");
        let mut run = fixture.panga("check input --writable notes --ship data -- ./check");
        let stream = eventually("the run's manifest", || match codec::open(&client.receive()) {
            Ok(Envelope::Message { sender, message: Message::Run(run) }) => {
                let data = run.manifest.shipments.iter().find(|blob| blob.size > SIZE as u64)?;
                Some(fixture.pool.parse::<PoolName>().unwrap().stream(sender, data.id))
            }
            _ => None,
        });
        fixture.wait_at_gate(1);
        assert!(client.depth(&stream).is_some());
        let _replacement = if is_killed {
            drop((run, worker));
            Some(fixture.worker(""))
        } else {
            fixture.open_gate();
            run.succeeds();
            drop(worker);
            None
        };
        eventually("the stream to go", || client.depth(&stream).is_none().then_some(()));
    }
}

#[test]
fn a_shipment_arrives_even_if_the_broker_allows_no_streams() {
    let fixture = with_data();
    let user = &fixture.pool;
    SHARED.control(&format!("add_user {user} {PASSWORD}"));
    SHARED.control(&format!("set_permissions {user} '^(?!.*[.]blob)' .* .*"));
    let _worker = fixture.worker("");
    let url = broker::url(fixture.port).replace("panga", user);
    fixture.panga(&format!("check input --ship data --broker {url} -- ./check")).succeeds();
}
