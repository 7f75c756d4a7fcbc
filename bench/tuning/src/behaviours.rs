//! What decides a candidate's verdict: a planner in this process, or a program whose verdicts are
//! remembered between runs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use foldhash::HashMap;
use panga_coordinator::{ContentId, Journal};
use panga_formats::{Bytes, State, sas};
use serde::{Deserialize, Serialize};

use crate::grounding::ground;
use crate::strips::{Search, Task};

/// What starting a real planner costs, in the units of grounding's work.
const START_UP: usize = 3000;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Answer {
    pub is_present: bool,
    /// In any unit.
    pub cost: f64,
}

/// Stand-ins for bugs in planners.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Bug {
    /// FF estimates the initial state higher than LM-cut does.
    Dominance,
    /// A* with the additive heuristic finds a longer plan than with FF.
    Suboptimal,
    /// A solvable task has no plan if goals that hold must never be undone.
    Incomplete,
    /// The plan of a greedy search has some operator twice.
    Repeats,
}

impl Bug {
    /// A PDDL task that takes more than `most_cost` to ground does not show it.
    pub fn judge(self, files: &[Bytes], most_cost: f64) -> Answer {
        let (task, work) = match sas::Task::read(files.into()) {
            Ok(task) => (Task::of_sas(&task), 0),
            Err(_) => {
                match ground(&String::from_utf8_lossy(&files.join(&b'\n')), most_cost as usize) {
                    Some(grounded) => grounded,
                    None => return Answer { is_present: false, cost: most_cost },
                }
            }
        };
        let cost = (START_UP + work + task.operators.len()) as f64;
        Answer { is_present: cost <= most_cost && self.shows_on(&task), cost }
    }

    fn shows_on(self, task: &Task) -> bool {
        let plan = |search| if let Search::Plan(plan) = search { Some(plan) } else { None };
        let greedy = || plan(task.search(|it, state| it.ff(state), 100, |_, _| true));
        match self {
            Self::Dominance => {
                let relaxation = crate::heuristics::Relaxation::new(task);
                relaxation.ff(&task.initial) > relaxation.landmark_cut(&task.initial)
            }
            Self::Suboptimal => plan(task.search(|it, state| it.additive(state), 1, |_, _| true))
                .and_then(|found| {
                    let other = plan(task.search(|it, state| it.ff(state), 1, |_, _| true))?;
                    Some(found.len() > other.len())
                })
                .unwrap_or(false),
            Self::Incomplete => {
                let keeps =
                    |old: &[bool], new: &[bool]| task.goal.iter().all(|&it| new[it] >= old[it]);
                let search = || task.search(|it, state| it.ff(state), 100, keeps);
                greedy().is_some() && matches!(search(), Search::Unsolvable)
            }
            Self::Repeats => greedy()
                .is_some_and(|plan| (0..plan.len()).any(|at| plan[..at].contains(&plan[at]))),
        }
    }
}

/// A program that gets the files and exits 0 if they show the behaviour. Its cost is its processor
/// time, which is limited to `most_cost` seconds a process.
pub struct Check {
    program: PathBuf,
    names: Vec<PathBuf>,
    journal: Journal<(ContentId, Answer)>,
    known: HashMap<ContentId, Answer>,
}

impl Check {
    pub fn new(program: &Path, inputs: &[PathBuf], memo: &Path) -> Result<Self> {
        let (journal, records) = Journal::open(memo)?;
        let names = inputs.iter().filter_map(|path| path.file_name()).map(PathBuf::from).collect();
        Ok(Self {
            program: program.canonicalize()?,
            names,
            journal,
            known: records.into_iter().collect(),
        })
    }

    pub fn judge(&mut self, files: &[Bytes], most_cost: f64) -> Result<Answer> {
        let id = ContentId::of(files);
        if let Some(&answer) = self.known.get(&id) {
            return Ok(answer);
        }
        let folder = tempfile::tempdir()?;
        for (name, content) in self.names.iter().zip(files) {
            std::fs::write(folder.path().join(name), content)?;
        }
        let limit = most_cost.ceil().min(600.0);
        let script = format!(r#"ulimit -t {limit}; TIMEFORMAT='%U %S'; time "$@" &>/dev/null"#);
        let mut command = Command::new("bash");
        command.args(["-c", &script, "check"]).arg(&self.program).args(&self.names);
        let output = command.current_dir(&folder).stdin(Stdio::null()).output()?;
        let times = String::from_utf8_lossy(&output.stderr);
        let times = times.lines().last().context("bash gave no times")?.split(' ');
        let cost = times.map(str::parse::<f64>).sum::<Result<_, _>>()?;
        let answer = Answer { is_present: output.status.success(), cost };
        self.journal.append(&(id, answer))?;
        Ok(*self.known.entry(id).or_insert(answer))
    }
}
