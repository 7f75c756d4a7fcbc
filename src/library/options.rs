//! How to search, and how the caller follows it.

use std::io;
use std::num::NonZeroUsize;
use std::time::Duration;

use panga_coordinator::{
    Commit, FailedCheck, LimitOptions, Observer, SearchOptions, StrategyKind, Tally, Undo,
};
use panga_proto::Evaluator;

use crate::doubts;

/// How to search. The defaults are those of `panga reduce`.
///
/// ```
/// use panga::{Options, Progress, Strategy};
///
/// let options = Options::new().strategy(Strategy::FirstChoice).jobs(4).on_progress(|progress| {
///     if let Progress::Committed(commit) = progress {
///         println!("{}", commit.message);
///     }
/// });
/// ```
pub struct Options<'a> {
    pub(super) search: SearchOptions,
    pub(super) jobs: Option<NonZeroUsize>,
    pub(super) limits: LimitOptions,
    pub(super) initial_check: bool,
    pub(super) watcher: Watcher<'a>,
}

/// News of a search.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A successor has shown the behaviour, and is the new state.
    Committed(&'a Commit),
    /// The latest commits rested on the verdicts of a broken machine, and are taken back.
    Undone(&'a Undo),
    /// Something that the user should know, such as that a generator was given up.
    Notice(&'a str),
    /// The search is over, with these figures.
    Ended(&'a Tally),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Options<'a> {
    /// The adaptive strategy on every core, after an initial check, with limits that follow what
    /// the command needs. Notices go to standard error.
    pub fn new() -> Self {
        let listener = Box::new(|progress: Progress| {
            if let Progress::Notice(text) = progress {
                eprintln!("{text}");
            }
        });
        Self {
            search: SearchOptions::default(),
            jobs: None,
            limits: LimitOptions::default(),
            initial_check: true,
            watcher: Watcher { listener, stop: Box::new(|| false) },
        }
    }

    /// How candidates are chosen.
    pub fn strategy(mut self, strategy: StrategyKind) -> Self {
        self.search.strategy = strategy;
        self
    }

    /// Decides the order in which first-choice tries edits. A lazy generator keeps its own order.
    pub fn seed(mut self, seed: u64) -> Self {
        self.search.seed = seed;
        self
    }

    /// Commits whichever success arrives first. The result then depends on timing.
    pub fn race(mut self) -> Self {
        self.search.race = true;
        self
    }

    /// The most evaluations under way at once. 0 means one a core, or the run's share of the pool.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: NonZeroUsize::new(jobs), ..self }
    }

    /// The wall-clock time for one run of a command.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = Some(timeout);
        self
    }

    /// The bytes of resident memory for one run of a command.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// The processor time for one run of a command, with all its processes.
    pub fn cpu_time(mut self, time: Duration) -> Self {
        self.limits.cpu_time = Some(time);
        self
    }

    /// The processes that one run of a command may have at once.
    pub fn processes(mut self, count: u32) -> Self {
        self.limits.processes = Some(count);
        self
    }

    /// The bytes that one run of a command may write to its folder.
    pub fn disk(mut self, bytes: u64) -> Self {
        self.limits.disk = Some(bytes);
        self
    }

    /// Searches without evaluating the initial state, which is returned unchecked if no successor
    /// shows the behaviour. A command without conditions then follows Machetli's codes.
    pub fn no_initial_check(self) -> Self {
        Self { initial_check: false, ..self }
    }

    /// Calls `listener` with all news, notices included, which are then not printed.
    pub fn on_progress(mut self, listener: impl FnMut(Progress) + 'a) -> Self {
        self.watcher.listener = Box::new(listener);
        self
    }

    /// Asks `stop` several times a second. Once it says so, the search ends with
    /// [`Error::Unfinished`](crate::Error::Unfinished), which holds the best state so far.
    pub fn stop_when(mut self, stop: impl FnMut() -> bool + 'a) -> Self {
        self.watcher.stop = Box::new(stop);
        self
    }
}

pub(super) struct Watcher<'a> {
    listener: Box<dyn FnMut(Progress) + 'a>,
    stop: Box<dyn FnMut() -> bool + 'a>,
}

impl Watcher<'_> {
    pub fn tell(&mut self, progress: Progress) {
        (self.listener)(progress);
    }
}

impl Observer for Watcher<'_> {
    fn committed(&mut self, commit: &Commit) -> io::Result<()> {
        self.tell(Progress::Committed(commit));
        Ok(())
    }

    fn undone(&mut self, undo: &Undo) -> io::Result<()> {
        self.tell(Progress::Undone(undo));
        Ok(())
    }

    fn check_failed(&mut self, failure: &FailedCheck, evaluator: &Evaluator) {
        self.notice(&doubts::about_check(failure, evaluator));
    }

    fn notice(&mut self, text: &str) {
        self.tell(Progress::Notice(text));
    }

    fn wants_to_stop(&mut self) -> bool {
        (self.stop)()
    }
}
