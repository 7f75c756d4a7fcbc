//! How to search, and how the caller follows it.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use panga_coordinator::{Commit, StrategyKind, Tally, Undo};
use panga_engine::config::{FailureCount, RunConfig, Size, Time};
use panga_engine::{Event, Listener};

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
    pub(super) config: RunConfig,
    pub(super) from: Option<usize>,
    pub(super) listener: Callbacks<'a>,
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
        let on_progress = Box::new(|progress: Progress| {
            if let Progress::Notice(text) = progress {
                eprintln!("{text}");
            }
        });
        let listener = Callbacks { on_progress, stop: Box::new(|| false) };
        Self { config: RunConfig::default(), from: None, listener }
    }

    /// How candidates are chosen.
    pub fn strategy(mut self, strategy: StrategyKind) -> Self {
        self.config.search.strategy = Some(strategy);
        self
    }

    /// Searches in rounds of this many candidates, which is faster on as many slots. The result
    /// depends on the width. 0 means no rounds.
    pub fn width(mut self, width: u32) -> Self {
        self.config.search.width = NonZeroU32::new(width);
        self
    }

    /// Decides the random choices of first-choice and of a search in rounds. A lazy generator keeps
    /// its own order.
    pub fn seed(mut self, seed: u64) -> Self {
        self.config.search.seed = Some(seed);
        self
    }

    /// Commits whichever success arrives first. The result then depends on timing.
    pub fn race(mut self) -> Self {
        self.config.search.race = true;
        self
    }

    /// The most evaluations under way at once. 0 means one a core, or the run's share of the pool.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.config.evaluation.jobs = NonZeroUsize::new(jobs);
        self
    }

    /// The wall-clock time for one run of a command.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.config.limits.timeout = Some(Time(timeout));
        self
    }

    /// The bytes of resident memory for one run of a command.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.config.limits.memory = Some(Size(bytes));
        self
    }

    /// The processor time for one run of a command, with all its processes.
    pub fn cpu_time(mut self, time: Duration) -> Self {
        self.config.limits.cpu_time = Some(Time(time));
        self
    }

    /// The processes that one run of a command may have at once.
    pub fn processes(mut self, count: u32) -> Self {
        self.config.limits.processes = Some(count);
        self
    }

    /// The bytes that one run of a command may write to its folder.
    pub fn disk(mut self, bytes: u64) -> Self {
        self.config.limits.disk = Some(Size(bytes));
        self
    }

    /// Searches without evaluating the initial state, which is returned unchecked if no successor
    /// shows the behaviour. A command without conditions then follows Machetli's codes.
    pub fn no_initial_check(mut self) -> Self {
        self.config.evaluation.no_initial_check = true;
        self
    }

    /// For a flaky behaviour: commits only what shows it this many times in a row.
    pub fn repeat(mut self, times: u32) -> Self {
        self.config.search.repeat = NonZeroU32::new(times);
        self
    }

    /// Keeps the result, a journal and the reports in this folder. If it holds a search from the
    /// same initial state, that is resumed, and none of its evaluations is repeated.
    pub fn output(mut self, folder: impl Into<PathBuf>) -> Self {
        self.config.out = Some(folder.into().into());
        self
    }

    /// Makes a resumed search go back to this commit first. The initial state is commit 0.
    pub fn from_commit(self, number: usize) -> Self {
        Self { from: Some(number), ..self }
    }

    /// Saves in the [output folder](Self::output) the folders of this many evaluations that fail,
    /// and of as many that run out of resources.
    pub fn keep_failed(mut self, count: u16) -> Self {
        self.config.evaluation.keep_failed = Some(FailureCount(count));
        self
    }

    /// Ends the search after this long, as [`Self::stop_when`] does.
    pub fn max_time(mut self, time: Duration) -> Self {
        self.config.session.max_time = Some(Time(time));
        self
    }

    /// Ends the search after this many evaluations of candidates. 0 means no limit.
    pub fn max_evaluations(mut self, count: u64) -> Self {
        self.config.session.max_evaluations = NonZeroU64::new(count);
        self
    }

    /// Calls `listener` with all news, notices included, which are then not printed.
    pub fn on_progress(mut self, listener: impl FnMut(Progress) + 'a) -> Self {
        self.listener.on_progress = Box::new(listener);
        self
    }

    /// Asks `stop` several times a second. Once it says so, the search ends with
    /// [`Error::Unfinished`](crate::Error::Unfinished), which holds the best state so far.
    pub fn stop_when(mut self, stop: impl FnMut() -> bool + 'a) -> Self {
        self.listener.stop = Box::new(stop);
        self
    }
}

pub(super) struct Callbacks<'a> {
    on_progress: Box<dyn FnMut(Progress) + 'a>,
    stop: Box<dyn FnMut() -> bool + 'a>,
}

impl Listener for Callbacks<'_> {
    fn on_event(&mut self, event: &Event) {
        let tell = &mut self.on_progress;
        match *event {
            Event::Notice(text) => tell(Progress::Notice(text)),
            Event::Committed(commit, _) => tell(Progress::Committed(commit)),
            Event::Undone(undo) => tell(Progress::Undone(undo)),
            Event::Ended(outcome) => {
                let Some(report) = &outcome.report else { return };
                // The last warnings repeat the notices on generators that were given up.
                let new = report.warnings.len() - report.tally.not_minimal_for.len();
                report.warnings[..new].iter().for_each(|text| tell(Progress::Notice(text)));
                tell(Progress::Ended(&report.tally));
            }
            _ => {}
        }
    }

    fn wants_to_stop(&mut self) -> bool {
        (self.stop)()
    }
}
