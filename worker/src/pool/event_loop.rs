//! A worker's main loop: it follows the broker and the runs, announces itself, and decides when
//! to drain and when to leave.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use panga_broker::{ClientEvent, Health};
use panga_proto::codec::PROTOCOL_VERSION;
use panga_proto::message::{Envelope, Message};
use panga_proto::names::{Address, PeerId};
use panga_proto::timing::{HEARTBEAT, LEASE_TIME, RUN_TIMEOUT};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{MissedTickBehavior, interval};

use super::{Shared, download, job, lock};

const TICK: Duration = Duration::from_millis(50);
/// How often a worker looks for uploads of killed runs that it did not see time out itself.
const CLEAN_UP_INTERVAL: Duration = Duration::from_secs(600);

/// The signals that end a worker.
pub(super) struct Signals {
    terminate: Signal,
    interrupt: Signal,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self { terminate, interrupt: signal(SignalKind::interrupt())? })
    }

    pub async fn either(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}

pub(super) struct EventLoop {
    shared: Arc<Shared>,
    idle_exit: Option<Duration>,
    last_heartbeat: Instant,
    next_clean_up: Instant,
    /// When the worker was last seen at work, and how many jobs it had done by then.
    last_work: (Instant, u64),
    was_blocked: bool,
    /// The last member of another protocol version that the log has named.
    incompatible: Option<PeerId>,
}

impl EventLoop {
    pub fn new(shared: Arc<Shared>, idle_exit: Option<Duration>) -> Self {
        let now = Instant::now();
        Self {
            shared,
            idle_exit,
            last_heartbeat: now,
            next_clean_up: now + RUN_TIMEOUT,
            last_work: (now, 0),
            was_blocked: false,
            incompatible: None,
        }
    }

    pub async fn run(mut self, mut events: UnboundedReceiver<ClientEvent>, mut signals: Signals) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(event) = events.recv() => self.handle(event),
                _ = signals.terminate.recv() => self.drain("told to drain"),
                _ = signals.interrupt.recv() => {
                    self.drain("interrupted");
                    lock(&self.shared.table).stop_all();
                }
                _ = ticks.tick() => {
                    self.tick();
                    if self.is_done() {
                        break;
                    }
                }
            }
        }
        self.shared.client.leave(&[Address::Runs]).await;
        tracing::info!("left the pool");
    }

    fn handle(&mut self, event: ClientEvent) {
        let shared = &self.shared;
        match event {
            ClientEvent::Connected => {
                tracing::info!("connected");
                lock(&shared.table).excuse(Instant::now());
                shared.announce(None);
            }
            ClientEvent::Disconnected(error) => {
                tracing::warn!(%error, "lost the broker; reconnecting");
                shared.counters.outages.fetch_add(1, Ordering::Relaxed);
            }
            ClientEvent::Rejected(error) => {
                tracing::error!(%error, "the broker refuses; still trying");
            }
            ClientEvent::Received(Envelope::Message { sender, message }) => {
                self.receive(sender, message);
            }
            ClientEvent::Received(Envelope::OtherVersion { sender, version, .. }) => {
                shared.client.send(Address::Peer(sender), &Message::WrongVersion);
                if self.incompatible.replace(sender) != Some(sender) {
                    let own = PROTOCOL_VERSION;
                    tracing::warn!(run = %sender, version, own, "a run speaks another protocol");
                }
            }
            ClientEvent::Malformed(error) => shared.dropped(&error),
        }
    }

    fn receive(&self, sender: PeerId, message: Message) {
        let (shared, now) = (&self.shared, Instant::now());
        match message {
            Message::Job { attempt, job, may_wait } => {
                job::receive(shared, sender, attempt, job, may_wait);
            }
            Message::Run(presence) => {
                let is_new = lock(&shared.table).run_announced(sender, &presence.manifest, now);
                if is_new && !*shared.draining.borrow() {
                    tokio::spawn(download::prefetch(Arc::clone(shared), sender, presence.manifest));
                }
            }
            Message::Goodbye => lock(&shared.table).run_left(sender, now),
            Message::Cancel(attempts) => {
                attempts.into_iter().for_each(|it| lock(&shared.table).cancel(sender, it, now));
            }
            Message::Drain { by } => {
                self.drain(&format!("{} told it to drain", by.escape_debug()));
                shared.announce(Some(sender));
            }
            Message::Discover => shared.announce(Some(sender)),
            _ => shared.dropped(&"a message was not meant for a worker"),
        }
    }

    fn drain(&self, reason: &str) {
        if !self.shared.draining.send_replace(true) {
            tracing::info!(jobs = lock(&self.shared.table).busy(), "{reason}; taking no more jobs");
            self.shared.announce(None);
        }
    }

    fn tick(&mut self) {
        let (shared, now) = (Arc::clone(&self.shared), Instant::now());
        let is_blocked = shared.client.health() == Health::Blocked;
        match (std::mem::replace(&mut self.was_blocked, is_blocked), is_blocked) {
            (false, true) => tracing::warn!("the broker is short of memory or disk; jobs go on"),
            (true, false) => tracing::info!("the broker has recovered"),
            _ => {}
        }
        let was_suspended = now >= self.last_heartbeat + LEASE_TIME;
        if was_suspended || !shared.is_connected() {
            lock(&shared.table).excuse(now);
            (self.last_heartbeat, self.next_clean_up) = (now - HEARTBEAT, now + RUN_TIMEOUT);
        } else if now >= self.last_heartbeat + HEARTBEAT {
            self.last_heartbeat = now;
            let has_lost_a_run = lock(&shared.table).expire(now);
            if has_lost_a_run || now >= self.next_clean_up {
                self.next_clean_up = now + CLEAN_UP_INTERVAL;
                tokio::spawn(delete_abandoned_uploads(Arc::clone(&shared)));
            }
            let bases = lock(&shared.table).bases();
            shared.cache.tidy(now, &bases);
            shared.announce(None);
        } else if lock(&shared.table).take_vacancy() {
            shared.announce(None);
        }
    }

    /// Whether it is time to leave.
    fn is_done(&mut self) -> bool {
        let (shared, now) = (&self.shared, Instant::now());
        let done = lock(&shared.counters.jobs).by_outcome.iter().sum();
        let is_preparing = !*shared.draining.borrow() && lock(&shared.table).is_preparing();
        if is_preparing || lock(&shared.table).is_working() || done != self.last_work.1 {
            self.last_work = (now, done);
            return false;
        }
        let idle = now - self.last_work.0;
        if self.idle_exit.is_some_and(|most| idle >= most) {
            self.drain("idle for too long");
        }
        *shared.draining.borrow() && (lock(&shared.table).all_confirmed() || idle >= LEASE_TIME)
    }
}

async fn delete_abandoned_uploads(shared: Arc<Shared>) {
    let is_alive = |run| lock(&shared.table).is_alive(run);
    if let Err(error) = shared.client.transfers().delete_abandoned(is_alive).await {
        tracing::debug!(%error, "cannot delete the uploads of killed runs");
    }
}
