//! The one loop of a run's side of a pool. It feeds the search's commands, the pool's messages and
//! the time to the scheduler, the membership and the share, and sends what they decide.

mod receiving;
mod timer;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use panga_broker::transfer::UploadProgress;
use panga_broker::{Broker, Client, ClientEvent, Health, backlog};
use panga_proto::message::{Attempt, Manifest, Message, PackedJob, Report, RunPresence};
use panga_proto::names::{Address, PeerId};
use panga_proto::{Caps, Limits, Sequence};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinHandle, JoinSet};
use tokio::time::{MissedTickBehavior, interval};

use super::RunHandle;
use super::membership::Membership;
use super::placement::Needs;
use super::scheduler::{Effect, Scheduler};
use super::share::Share;
use super::waiting::Waiting;
use crate::{Event, Worker};

const TICK: Duration = Duration::from_millis(50);
/// How many of the pool's messages are read before jobs are sent again.
const BATCH: usize = 256;

/// What the search asks for.
pub(super) enum Command {
    Start {
        sequence: Sequence,
        job: Arc<PackedJob>,
        pinned_to: Option<PeerId>,
    },
    Cancel(Sequence),
    Exclude(PeerId),
    /// The jobs from now on need these files.
    Files(Manifest),
    Leave,
}

/// What the search can look up at any time.
#[derive(Clone, Default)]
pub(super) struct View {
    pub window: usize,
    pub caps: Vec<Caps>,
    pub workers: Vec<Worker>,
}

pub(super) struct Driver {
    client: Client,
    handle: RunHandle,
    events: mpsc::Sender<Event>,
    view: watch::Sender<View>,
    /// Whether the view has to be made again before the search hears anything more.
    is_view_stale: bool,
    scheduler: Scheduler,
    membership: Membership,
    share: Share,
    waiting: Waiting,
    jobs: HashMap<Sequence, Arc<PackedJob>>,
    /// Those of the latest job. They decide whose slots count as this run's to use.
    limits: Option<Limits>,
    /// The files that jobs need, and since when.
    manifest: (Manifest, Instant),
    /// Evaluations that were too large for a message, on their way here.
    downloads: JoinSet<(PeerId, Attempt, Report)>,
    downloading: HashMap<Attempt, (PeerId, AbortHandle)>,
    backlog: watch::Sender<u32>,
    backlog_task: JoinHandle<()>,
    upload: Option<UploadProgress>,
    refusals_told: HashSet<String>,
    /// The client's health at the last tick.
    health: Health,
    last_tick: Instant,
    next_heartbeat: Instant,
    evaluated: u64,
}

impl Driver {
    pub fn new(
        client: Client,
        broker: Broker,
        events: mpsc::Sender<Event>,
        jobs: Option<usize>,
        handle: RunHandle,
    ) -> (Self, watch::Receiver<View>) {
        let (share, now) = (Share::new(client.id(), jobs), Instant::now());
        let (view, viewer) = watch::channel(View { window: share.window(), ..View::default() });
        let (backlog, waiting) = (watch::Sender::new(0), Waiting::new(broker.pool.clone(), now));
        let backlog_task = tokio::spawn(backlog::publish(broker, client.id(), backlog.subscribe()));
        let driver = Self {
            membership: Membership::new(client.id()),
            client,
            handle,
            events,
            view,
            is_view_stale: false,
            scheduler: Scheduler::default(),
            share,
            waiting,
            jobs: HashMap::new(),
            limits: None,
            manifest: (Manifest::default(), now),
            downloads: JoinSet::new(),
            downloading: HashMap::new(),
            backlog,
            backlog_task,
            upload: None,
            refusals_told: HashSet::new(),
            health: Health::Connected,
            last_tick: now,
            next_heartbeat: now,
            evaluated: 0,
        };
        (driver, viewer)
    }

    pub async fn run(
        mut self,
        mut commands: UnboundedReceiver<Command>,
        mut client_events: UnboundedReceiver<ClientEvent>,
    ) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut asked, mut received) = (Vec::new(), Vec::new());
        loop {
            tokio::select! {
                _ = commands.recv_many(&mut asked, usize::MAX) => {}
                1.. = client_events.recv_many(&mut received, BATCH) => {}
                Some(Ok((worker, attempt, report))) = self.downloads.join_next() => {
                    self.downloaded(worker, attempt, report);
                }
                _ = ticks.tick() => self.tick(),
            }
            received.drain(..).for_each(|event| self.handle(event));
            for command in asked.drain(..) {
                match command {
                    Command::Start { sequence, job, pinned_to } => {
                        self.start(sequence, job, pinned_to);
                    }
                    Command::Cancel(sequence) => self.scheduler.cancel(sequence),
                    Command::Exclude(worker) => {
                        self.membership.exclude(worker);
                        self.is_view_stale = true;
                    }
                    Command::Files(manifest) => {
                        self.manifest = (manifest, Instant::now());
                        self.announce(Address::Workers);
                    }
                    Command::Leave => return self.leave().await,
                }
            }
            self.act();
        }
    }

    async fn leave(self) {
        drop(self.backlog);
        let _ =
            tokio::join!(self.client.leave(&[Address::Workers, Address::Runs]), self.backlog_task);
    }

    fn start(&mut self, sequence: Sequence, job: Arc<PackedJob>, pinned_to: Option<PeerId>) {
        let needs = Needs { limits: job.limits, files: self.manifest.0.version };
        if pinned_to.is_none() {
            self.is_view_stale |= self.limits.replace(job.limits) != Some(job.limits);
        }
        self.jobs.insert(sequence, job);
        self.scheduler.start(sequence, needs, pinned_to);
    }

    /// Sends what is due, to the workers and to the search.
    fn act(&mut self) {
        let now = Instant::now();
        if std::mem::take(&mut self.is_view_stale) {
            self.refresh_view(now);
        }
        self.share.note_jobs(self.scheduler.wanted());
        if self.client.health() == Health::Connected {
            self.scheduler.dispatch(self.share.allowance(), &self.membership, now);
        }
        let (mut cancelled, mut sent) = (BTreeMap::<PeerId, Vec<Attempt>>::new(), Vec::new());
        for effect in self.scheduler.take_effects() {
            match effect {
                Effect::Send { to, attempt, may_wait } => {
                    let job = Arc::clone(&self.jobs[&attempt.sequence]);
                    sent.push((to, Message::Job { attempt, job, may_wait }));
                }
                Effect::Cancel(to, attempt) => cancelled.entry(to).or_default().push(attempt),
                Effect::Emit(event) => self.emit(event),
            }
        }
        let cancelled = cancelled.into_iter().map(|(to, attempts)| (to, Message::Cancel(attempts)));
        for (to, message) in cancelled.chain(sent) {
            self.client.send(Address::Peer(to), &message);
        }
    }

    fn emit(&mut self, event: Event) {
        if let Some(sequence) = event.ended() {
            self.jobs.remove(&sequence);
        }
        if let Event::Evaluated(..) = event {
            self.evaluated += 1;
            self.waiting.progress(Instant::now());
        }
        let _ = self.events.send(event);
    }

    fn announce(&self, to: Address) {
        let (running, demand) = (self.scheduler.running(), self.share.announced());
        let presence = RunPresence {
            name: Client::name(),
            demand,
            running: running as u32,
            waiting: self.scheduler.wanted().saturating_sub(running) as u32,
            evaluated: self.evaluated,
            manifest: self.manifest.0.clone(),
            share: self.share.quota() as u32,
            distrusted: self.membership.distrusted(),
            info: self.handle.info().into(),
        };
        self.client.send(to, &Message::Run(presence));
    }
}
