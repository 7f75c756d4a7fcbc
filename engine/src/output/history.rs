//! The records of a run's journal, and what they add up to.

use std::collections::{BTreeMap, HashSet};

use panga_coordinator::{ContentId, Finding};
use panga_proto::names::PeerId;
use panga_proto::{Ending, Limits, Usage, Verdict};
use serde::{Deserialize, Serialize};

use crate::report::CommitSummary;

/// One line of the journal.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Record {
    Start(Box<Start>),
    /// The smallest input does not show the behaviour.
    ControlPassed,
    Evaluation {
        seconds: f64,
        #[serde(flatten)]
        finding: Finding,
    },
    Commit {
        id: ContentId,
        #[serde(flatten)]
        summary: CommitSummary,
    },
    /// A worker has passed a check. That covers its evaluations so far, but for those among the
    /// latest `except` of the run.
    Checked {
        worker: PeerId,
        name: String,
        except: u64,
    },
    /// The evaluations so far of these candidates count no longer.
    Void {
        ids: Vec<ContentId>,
    },
    /// Only so many of the commits so far still stand.
    Undo {
        commits: usize,
    },
    /// A process has ended in good order.
    End {
        seconds: f64,
    },
}

/// Where a search starts. A run has several if its earlier path can no longer be replayed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    /// The version that wrote the record.
    pub panga_version: String,
    /// The hash of the evaluator and the search options.
    pub fingerprint: ContentId,
    /// The hash of what else decides the order of candidates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<ContentId>,
    /// The hash of what `--ship` names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shipped: Option<ContentId>,
    /// A state that the output folder keeps, or else the input.
    pub state: Option<ContentId>,
    /// How many of the commits so far led to it.
    pub commits: usize,
    /// Whether the evaluations before this record still count.
    pub keeps_verdicts: bool,
    /// How the command ended on the original, which settles the behaviour.
    pub ending: Option<Ending>,
    /// That run and its output, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_run: Option<String>,
    /// The limits of the first evaluation. Those of candidates follow from them.
    pub limits: Limits,
    /// What it used, if there was one.
    pub usage: Option<Usage>,
}

impl Start {
    /// For a search from an input that has not been evaluated. It lacks its fingerprint.
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            panga_version: String::new(),
            fingerprint: ContentId::of(&[]),
            path: None,
            shipped: None,
            state: None,
            commits: 0,
            keeps_verdicts: false,
            ending: None,
            first_run: None,
            limits,
            usage: None,
        }
    }

    /// Whether the first state was seen to show the behaviour.
    pub(crate) fn is_checked(&self) -> bool {
        self.usage.is_some()
    }
}

#[derive(Default)]
pub struct History {
    pub start: Option<Start>,
    pub control_passed: bool,
    /// Those that still count.
    pub findings: Vec<Finding>,
    /// For each worker, the findings that no check covers, each with its number among the evaluations.
    unchecked: BTreeMap<PeerId, Vec<(u64, ContentId)>>,
    pub commits: Vec<(ContentId, CommitSummary)>,
    pub evaluations: u64,
    /// How many of the evaluations had each of these verdicts.
    pub out_of_resources: u64,
    pub failed: u64,
    /// How long the run has worked, over all its processes.
    pub seconds: f64,
}

impl History {
    pub fn of(records: Vec<Record>) -> Self {
        let mut history = Self::default();
        records.into_iter().for_each(|record| history.add(record));
        history
    }

    pub fn add(&mut self, record: Record) {
        match record {
            Record::Start(start) => {
                self.commits.truncate(start.commits);
                if !start.keeps_verdicts {
                    self.findings.clear();
                    self.unchecked.clear();
                }
                self.start = Some(*start);
            }
            Record::End { seconds } => self.seconds = seconds,
            Record::ControlPassed => self.control_passed = true,
            Record::Evaluation { seconds, finding } => {
                if let Some(worker) = finding.worker {
                    self.unchecked.entry(worker).or_default().push((self.evaluations, finding.id));
                }
                (self.seconds, self.evaluations) = (seconds, self.evaluations + 1);
                self.out_of_resources += u64::from(finding.verdict == Verdict::OutOfResources);
                self.failed += u64::from(finding.verdict == Verdict::Failed);
                self.findings.push(finding);
            }
            Record::Commit { id, summary } => {
                self.seconds = summary.seconds;
                self.commits.push((id, summary));
                // A resumed run evaluates its result again, which checks the worker that found it.
                for findings in self.unchecked.values_mut() {
                    let found = findings.iter().rposition(|(_, other)| *other == id);
                    findings.drain(..found.map_or(0, |at| at + 1));
                }
            }
            Record::Checked { worker, except, .. } => {
                let covered = self.evaluations.saturating_sub(except);
                self.unchecked.entry(worker).or_default().retain(|(number, _)| *number >= covered);
            }
            Record::Void { ids } => {
                let ids = HashSet::<_>::from_iter(ids);
                self.findings.retain(|finding| !ids.contains(&finding.id));
                self.unchecked.values_mut().for_each(|it| it.retain(|(_, id)| !ids.contains(id)));
            }
            Record::Undo { commits } => self.commits.truncate(commits),
        }
    }

    /// The candidates whose verdicts came after their worker's last sign of health. The machine may
    /// have been broken then, and may have been mended since.
    pub fn unchecked(&self) -> Vec<ContentId> {
        self.unchecked.values().flatten().map(|(_, id)| *id).collect()
    }

    /// How many commits it took to reach this state.
    pub fn commits_up_to(&self, id: ContentId) -> Option<usize> {
        self.commits.iter().rposition(|(commit, _)| *commit == id).map(|index| index + 1)
    }
}
