//! The one loop of a run's side of a pool: it feeds the search's commands, the pool's messages
//! and the time to the ledger, the roster and the share, and sends what they decide.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use panga_proto::codec::PROTOCOL_VERSION;
use panga_proto::link::Link;
use panga_proto::message::{Letter, Message, Order, Report, RunPresence, Ticket};
use panga_proto::names::{Address, PeerId, PoolName};
use panga_proto::post::{News, Post};
use panga_proto::timing::{BEAT, SILENCE};
use panga_proto::{Caps, Refusal, Sequence};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::{MissedTickBehavior, interval};

use super::ledger::{Effect, Ledger};
use super::roster::Roster;
use super::share::Share;
use super::store::Server;
use super::waiting::{Lack, Waiting};
use crate::Event;

const TICK: Duration = Duration::from_millis(50);
/// A pool of a thousand workers may refuse in as many wordings.
const MOST_REFUSAL_NOTICES: usize = 5;

/// What the search asks for.
pub(super) enum Command {
    Start(Sequence, Arc<Order>),
    Cancel(Sequence),
    Leave,
}

/// What the search can look up at any time.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct View {
    pub window: usize,
    pub caps: Caps,
    pub has_workers: bool,
}

pub(super) struct Driver {
    post: Post,
    server: Server,
    events: mpsc::Sender<Event>,
    view: watch::Sender<View>,
    ledger: Ledger,
    roster: Roster,
    share: Share,
    waiting: Waiting,
    orders: HashMap<Sequence, Arc<Order>>,
    refusals_told: HashSet<String>,
    link: Option<Link>,
    /// Whether the broker was found blocked at the last tick.
    blocked: bool,
    accounted: Instant,
    next_beat: Instant,
    /// The most jobs that the search has had since the last beat.
    peak: usize,
    demand: u32,
    evaluated: u64,
}

impl Driver {
    pub fn new(
        post: Post,
        server: Server,
        events: mpsc::Sender<Event>,
        pool: PoolName,
        jobs: Option<usize>,
    ) -> (Self, watch::Receiver<View>) {
        let (share, now) = (Share::new(jobs), Instant::now());
        let view = View { window: share.window(), caps: Caps::default(), has_workers: false };
        let (view, viewer) = watch::channel(view);
        let driver = Self {
            post,
            server,
            events,
            view,
            ledger: Ledger::default(),
            roster: Roster::default(),
            share,
            waiting: Waiting::new(pool, now),
            orders: HashMap::new(),
            refusals_told: HashSet::new(),
            link: None,
            blocked: false,
            accounted: now,
            next_beat: now,
            peak: 0,
            demand: 1,
            evaluated: 0,
        };
        (driver, viewer)
    }

    pub async fn run(
        mut self,
        mut commands: UnboundedReceiver<Command>,
        mut news: UnboundedReceiver<News>,
    ) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut batch = Vec::new();
        loop {
            tokio::select! {
                _ = commands.recv_many(&mut batch, usize::MAX) => {}
                Some(news) = news.recv() => self.hear(news),
                _ = ticks.tick() => self.tick(),
            }
            for command in batch.drain(..) {
                match command {
                    Command::Start(sequence, order) => {
                        self.orders.insert(sequence, order);
                        self.ledger.start(sequence);
                    }
                    Command::Cancel(sequence) => self.ledger.cancel(sequence),
                    Command::Leave => {
                        return self.post.leave(&[Address::Workers, Address::Runs]).await;
                    }
                }
            }
            self.act();
        }
    }

    fn hear(&mut self, news: News) {
        let now = Instant::now();
        match news {
            News::Linked(link) => {
                self.link = Some(link);
                self.catch_up(now);
            }
            News::Unlinked(error) => {
                tracing::debug!(%error, "lost the broker");
                self.link = None;
            }
            News::Rejected(error) => {
                self.tell(Event::Notice(format!("The broker refuses; still trying: {error}")));
            }
            News::Letter(Letter::Read { sender, message }) => self.read(sender, message, now),
            News::Letter(Letter::OtherVersion { sender, version, subject: Some(ticket) }) => {
                let cause = format!(
                    "it speaks version {version} of Panga's protocol, and this run version \
                     {PROTOCOL_VERSION}: install the same release on both"
                );
                self.finished(sender, ticket, Report::Refused(Refusal { cause }), now);
            }
            News::Letter(Letter::OtherVersion { .. }) => {}
            News::Garbage(error) => tracing::debug!(%error, "dropped a message"),
        }
    }

    fn read(&mut self, sender: PeerId, message: Message, now: Instant) {
        match message {
            Message::Holding(tickets) => {
                for ticket in tickets {
                    self.ledger.holding(sender, ticket, &self.roster, now);
                }
            }
            Message::Finished { ticket, report, repeats } => {
                if repeats {
                    self.post.send(Address::Peer(sender), &Message::Forget(vec![ticket]));
                }
                self.finished(sender, ticket, report, now);
            }
            Message::Fetch { blob, offset } => self.server.request(sender, blob, offset),
            Message::Worker(presence) => {
                self.ledger.alive(sender);
                self.roster.worker_announced(sender, presence, now);
            }
            Message::Run(presence) if sender != self.post.id() => {
                if self.roster.run_announced(sender, &presence, now) {
                    self.announce(Address::Peer(sender));
                }
            }
            Message::RollCall => self.announce(Address::Peer(sender)),
            Message::Farewell => {
                self.ledger.left(sender);
                self.roster.left(sender);
            }
            Message::Run(_) | Message::Job(..) | Message::Forget(_) | Message::Chunk { .. } => {}
        }
    }

    fn finished(&mut self, worker: PeerId, ticket: Ticket, report: Report, now: Instant) {
        match &report {
            Report::Evaluated(_) => self.roster.answered(worker, true),
            Report::Refused(refusal) => {
                self.roster.answered(worker, false);
                // If no other worker is left to try, the run ends with this very message.
                if self.roster.slots() > 0
                    && self.refusals_told.len() < MOST_REFUSAL_NOTICES
                    && self.refusals_told.insert(refusal.cause.clone())
                {
                    let name = self.roster.name(worker);
                    let notice = format!("Worker {name} refused a job; trying others: {refusal}");
                    self.tell(Event::Notice(notice));
                }
            }
            Report::Returned | Report::Orphaned => {}
        }
        self.ledger.finished(worker, ticket, report, &self.roster, now);
    }

    /// Finds out what happened while this run was not listening.
    fn catch_up(&mut self, now: Instant) {
        self.ledger.excuse(now);
        self.roster.excuse(now);
        self.post.send(Address::Workers, &Message::RollCall);
        self.announce(Address::Runs);
    }

    fn tick(&mut self) {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.accounted, now);
        let was_held_back = self.share.is_held_back();
        let was_blocked =
            std::mem::replace(&mut self.blocked, self.link.as_ref().is_some_and(Link::is_blocked));
        if self.can_send() {
            // A long pause means that the process was stopped, or the machine slept.
            if was_blocked || elapsed > SILENCE / 2 {
                self.catch_up(now);
            } else {
                self.share.account(self.ledger.running(), elapsed);
            }
            self.ledger.expire(now);
            self.roster.expire(now);
        }
        self.share.divide(self.roster.slots(), self.roster.other_demands());
        let has_workers = self.roster.takers().next().is_some();
        let view = View { window: self.share.window(), caps: self.roster.caps(), has_workers };
        if self.view.send_replace(view).window != view.window {
            self.tell(Event::WindowChanged);
        }

        let demand = self.share.demand(self.peak);
        if now >= self.next_beat {
            (self.next_beat, self.demand, self.peak) = (now + BEAT, demand, 0);
            self.announce(Address::Runs);
            self.announce(Address::Workers);
        } else if demand > self.demand || self.share.is_held_back() != was_held_back {
            self.demand = demand;
            self.announce(Address::Runs);
        }

        let lack = if self.link.is_none() {
            Some(Lack::Broker)
        } else if self.blocked {
            Some(Lack::RoomAtBroker)
        } else if !has_workers && self.ledger.running() == 0 {
            Some(Lack::Worker)
        } else {
            (self.ledger.wanted() > 0 && self.ledger.running() == 0).then_some(Lack::Slot)
        };
        if let Some(notice) = self.waiting.observe(lack, now) {
            self.tell(Event::Notice(notice));
        }
    }

    fn can_send(&self) -> bool {
        self.link.is_some() && !self.blocked
    }

    fn act(&mut self) {
        self.peak = self.peak.max(self.ledger.wanted());
        if self.can_send() {
            self.ledger.send(self.share.allowance(), Instant::now());
        }
        let mut unwanted = BTreeMap::<Address, Vec<Ticket>>::new();
        let mut jobs = Vec::new();
        for effect in self.ledger.take_effects() {
            match effect {
                Effect::Publish(ticket) => jobs.push(ticket),
                Effect::Forget(to, ticket) => unwanted.entry(to).or_default().push(ticket),
                Effect::Tell(event) => self.tell(event),
            }
        }
        for (to, tickets) in unwanted {
            self.post.send(to, &Message::Forget(tickets));
        }
        for ticket in jobs {
            let order = Arc::clone(&self.orders[&ticket.sequence]);
            self.post.send(Address::Jobs, &Message::Job(ticket, order));
        }
    }

    fn tell(&mut self, event: Event) {
        if let Some(sequence) = event.ended() {
            self.orders.remove(&sequence);
        }
        if let Event::Evaluated(..) = event {
            self.evaluated += 1;
            self.waiting.progress(Instant::now());
        }
        let _ = self.events.send(event);
    }

    fn announce(&self, to: Address) {
        let running = self.ledger.running();
        let presence = RunPresence {
            name: Post::name(),
            demand: self.demand,
            running: running as u32,
            waiting: self.ledger.wanted().saturating_sub(running) as u32,
            evaluated: self.evaluated,
        };
        self.post.send(to, &Message::Run(presence));
    }
}
