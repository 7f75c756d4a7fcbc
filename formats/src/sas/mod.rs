//! SAS+ tasks in version 3 of Fast Downward's format, and the generators that simplify them.
//!
//! A [`Task`] is flat arrays of numbers, and its names are spans of the file. Whatever a generator
//! removes goes through [`Task::without`], which keeps a valid task valid.

mod generators;
mod input;
mod lists;
mod measure;
mod merge;
mod names;
mod operators;
mod plain;
mod plan;
mod reach;
mod read;
mod rebuild;
mod relaxed_plan;
mod relevance;
mod scanner;
mod simulation;
mod steps;
mod task;
mod write;

pub(crate) use input::SasFormat;
pub use lists::Marks;
pub use operators::{Change, Effect, Operator};
pub use rebuild::Cuts;
pub use task::{Fact, Task, Variable};

use crate::{AnyGenerator, BYTE_ORDER_MARK, Bytes, Format, Measure, ReadError, State, counted};

/// Exploring every candidate with more operators than this would hold up the workers.
const MOST_EXPLORED: usize = 20_000;

const SMALLEST: &str = "begin_version\n3\nend_version\nbegin_metric\n0\nend_metric\n\
    1\nbegin_variable\nv0\n-1\n2\nAtom v0(x0)\nAtom v0(x1)\nend_variable\n0\n\
    begin_state\n0\nend_state\nbegin_goal\n1\n0 1\nend_goal\n\
    1\nbegin_operator\nop0\n0\n1\n0 0 0 1\n1\nend_operator\n0\n";

/// Whether a file starts as a SAS+ task does.
pub fn is_sas(content: &[u8]) -> bool {
    let content = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content);
    content.trim_ascii_start().starts_with(b"begin_version")
}

impl State for Task {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        match &files[..] {
            [task, plan @ ..] if plan.len() <= 1 => {
                let plan = plan.first().map(|file| plan::Plan::read(file).into());
                Ok(Self { plan, ..read::task(task.clone())? })
            }
            _ => {
                let found = counted(files.len(), "file");
                let message = format!("expected a SAS+ task and a plan at most, found {found}");
                Err(ReadError::at(0, b"", 0, message))
            }
        }
    }

    fn write(&self) -> Vec<Bytes> {
        let task = self.source.clone().unwrap_or_else(|| write::task(self).into());
        [task].into_iter().chain(self.plan.as_ref().map(|plan| plan.write())).collect()
    }

    fn measure(&self) -> Option<Measure> {
        Some(measure::of(self))
    }

    /// The goal holds at once, or is out of reach even with deletes ignored.
    fn is_degenerate(&self) -> bool {
        let is_unreachable = || {
            let reached = reach::Reached::new(self);
            !self.goal.iter().all(|&fact| reached.holds(fact))
        };
        let holds = |fact: &Fact| self.initial_state()[fact.variable as usize] == fact.value;
        self.goal.iter().all(holds) || self.operators.len() <= MOST_EXPLORED && is_unreachable()
    }
}

impl Format for Task {
    const NAME: &'static str = "sas";
    const UNIT: &'static str = "line";
    const ROLES: &'static [&'static str] = &["task", "plan"];

    fn generators() -> Vec<AnyGenerator<Self>> {
        let mut all = [generators::for_plans(), generators::for_tasks()].concat();
        all.sort_by_key(|generator| generator.about().stage);
        all
    }

    fn own_generators(&self) -> Vec<AnyGenerator<Self>> {
        if self.plan.is_some() { Self::generators() } else { generators::for_tasks() }
    }

    fn to_plain(&self) -> Option<serde_json::Value> {
        Some(plain::of(self))
    }

    fn files_of_plain(&self, edited: serde_json::Value) -> Result<Vec<Bytes>, String> {
        plain::files(self, edited)
    }

    fn summary(&self) -> String {
        let always = [
            (self.variables.len(), "variable"),
            (self.operators.len(), "operator"),
            (self.goal.len(), "goal"),
        ];
        let if_any = [(self.axioms.len(), "axiom"), (self.mutexes.len(), "mutex group")];
        let parts = always.into_iter().chain(if_any.into_iter().filter(|&(count, _)| count > 0));
        let parts = parts.chain(self.plan.as_ref().map(|_| (self.step_count(), "step")));
        parts.map(|(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(", ")
    }

    /// Operators, named as in the task or as in a plan, in either case.
    fn count_named(&self, name: &str) -> usize {
        let bare = name.trim().strip_prefix('(').and_then(|name| name.strip_suffix(')'));
        let names = [Some(name), bare].map(|name| name.map(|name| name.trim().as_bytes()));
        let own = self.operators.heads.iter().map(|head| self.names[head.name].trim_ascii());
        own.filter(|own| names.iter().flatten().any(|name| name.eq_ignore_ascii_case(own))).count()
    }

    /// The smallest task with a plan of one step: a bare planner solves it without complaint.
    fn smallest(&self) -> Vec<Bytes> {
        let plan = self.plan.as_ref().map(|_| "(op0)\n");
        [SMALLEST].into_iter().chain(plan).map(Bytes::from).collect()
    }
}
