//! What a reduction tells those who follow it: the output folder, a display, or a program.

use std::fmt;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use panga_coordinator::{Commit, ContentId, Undo};
use panga_proto::Evaluator;

use crate::output::Record;
use crate::report::{CommitSummary, Report};

/// Follows a reduction. A closure that takes an [`Event`] is one.
pub trait Listener {
    /// Called for each event, on the thread that runs the reduction.
    fn on_event(&mut self, event: &Event);

    /// Asked several times a second. Once it says so, the run stops and keeps its best state.
    fn wants_to_stop(&mut self) -> bool {
        false
    }
}

impl<F: FnMut(&Event)> Listener for F {
    fn on_event(&mut self, event: &Event) {
        self(event)
    }
}

/// Something that has happened in a reduction.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something that the user should know, such as that a worker is broken.
    Notice(&'a str),
    /// Which file is read as what, where there are several kinds.
    FormatsChosen(&'a str),
    /// The run, or its second stage, begins with an original of this size.
    Began {
        /// The size.
        size: u64,
        /// What sizes count, in the singular.
        unit: &'static str,
    },
    /// The run has this output folder, from which it can be resumed.
    FolderOpened(&'a Path),
    /// The commands have their placeholders filled in, and are about to run.
    CommandsResolved(&'a Evaluator),
    /// It is known what the commands of this evaluator have to do.
    BehaviourSettled(&'a Evaluator),
    /// A new search begins.
    Started {
        /// What the original consists of.
        summary: &'a str,
    },
    /// The checks that come before the search have passed, or none are left to make.
    Accepted,
    /// A search goes on where an earlier process left it.
    Resumed {
        /// The size of the result so far.
        size: u64,
        /// How many verdicts the journal has.
        known: usize,
    },
    /// The run has so many slots that a search in rounds of this width would be faster. Told once.
    WidthSuggested(u32),
    /// The run has turned to something else.
    Phase(Phase<'a>),
    /// A generator has had its first fault that counts, of which a notice has told.
    GeneratorFailed {
        /// Its name.
        generator: &'a str,
        /// What it did, as the rest of a sentence.
        fault: &'a str,
    },
    /// Told several times a second.
    Working {
        /// How long the run has worked, over all its processes.
        seconds: f64,
        /// How many candidates it has evaluated in that time.
        evaluations: u64,
        /// How many jobs are under way.
        busy: usize,
        /// How many may be.
        slots: usize,
    },
    /// Part of a file that the workers need has reached the broker.
    Uploading {
        /// The bytes so far.
        sent: u64,
        /// The bytes in all.
        total: u64,
    },
    /// The run's history has a new record, such as a verdict.
    Recorded(&'a Record),
    /// The state with this id and these files is the result from now on.
    ResultChanged(ContentId, &'a [Bytes]),
    /// A smaller state has shown the behaviour, and is the result now.
    Committed(&'a Commit, &'a CommitSummary),
    /// The latest commits rested on the verdicts of a broken machine, and are taken back.
    Undone(&'a Undo),
    /// The search starts afresh from the state with this id and these files.
    Restarted(ContentId, &'a [Bytes]),
    /// The report is ready, with the files that it is about.
    Reported(&'a Report, &'a [Bytes]),
    /// The run, or its first stage, is over.
    Ended(&'a Outcome),
    /// The SAS+ stage begins, in this folder.
    SasStageStarted(&'a Path),
}

/// What a run is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase<'a> {
    /// It evaluates the original.
    CheckingOriginal {
        /// Whether it would wait for ever.
        has_no_time_limit: bool,
    },
    /// It follows the verdicts in the journal.
    Replaying,
    /// It waits for the verdict on a candidate of this generator.
    Trying(&'a str),
    /// It evaluates the result again.
    CheckingResult,
    /// The result did not hold, and it looks for a state that does.
    CheckingEarlierStates,
}

impl fmt::Display for Phase<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::CheckingOriginal { .. } => "checking the original",
            Self::Replaying => "replaying the journal",
            Self::Trying(generator) => generator,
            Self::CheckingResult => "checking the result",
            Self::CheckingEarlierStates => "checking earlier states",
        })
    }
}

/// How a run has ended, and what it leaves.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Why it ended.
    pub ending: Ending,
    /// The files of the result. There are none if no state has shown the behaviour yet.
    pub result: Option<Vec<Bytes>>,
    /// The figures. There are none if the search has not begun, or not caught up with an earlier one.
    pub report: Option<Report>,
    /// The output folder, if the run has one.
    pub folder: Option<PathBuf>,
    /// Where the result's files and folders are in it.
    pub paths: Vec<PathBuf>,
    /// Where the report for people is, if there is one.
    pub page: Option<PathBuf>,
    /// The options whose limits have stopped a candidate.
    pub limits_reached: Vec<&'static str>,
    /// Those of them that the original or the result comes close to. Raising any other would only
    /// let candidates run on that need many times what these do.
    pub limits_to_raise: Vec<&'static str>,
}

/// Why a run has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No single edit keeps the behaviour, and the result is confirmed.
    Complete,
    /// The behaviour is flaky, and the result is the latest state that showed it again.
    FellBack,
    /// The budget of this option is spent.
    OutOfBudget(&'static str),
    /// It was stopped or has failed, and returns an error.
    Unfinished,
}
