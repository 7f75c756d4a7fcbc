//! `rename`: a variable, value or operator gets a name that tells nothing but its position.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::sas::Task;
use crate::sas::names::Named;
use crate::{About, Edits, Generator, Key, Stage, counted};

pub(super) struct Rename;

impl Generator for Rename {
    type State = Task;
    type Edit = Named;

    fn about(&self) -> About {
        let description = "Give variables, values and operators short neutral names";
        About::new("rename", Stage::Polish, description).on_request()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Named> {
        Named::telling(task).collect()
    }

    fn apply(&self, task: &Task, edits: &[Named]) -> Option<Task> {
        let steps: BTreeMap<_, _> = task.steps().iter().map(|it| (it.line, it.operator)).collect();
        let (before, mut task) = (task, task.successor());
        let variables = Arc::make_mut(&mut task.variables);
        let operators = Arc::make_mut(&mut task.operators);
        let mut neutral = String::new();
        for &named in edits {
            neutral.clear();
            named.spell(|part| {
                neutral.push_str(part);
                true
            });
            let name = task.names.add(neutral.as_bytes());
            match named {
                Named::Variable(index) => variables.heads[index as usize].name = name,
                Named::Value(fact) => {
                    let id = variables.id(fact);
                    variables.values.items[id] = name;
                }
                Named::Operator(index) => operators.heads[index as usize].name = name,
            }
        }
        let renamed = task.clone();
        Some(task.with_plan_lines(|at, line| {
            let names = steps
                .get(&at)
                .copied()
                .flatten()
                .map(|it| [before, &renamed].map(|task| task.operator(it).name));
            Some(
                names
                    .filter(|[old, new]| old != new)
                    .map_or(line.clone(), |[_, new]| line.renamed(new)),
            )
        }))
    }

    fn key(&self, task: &Task, &named: &Named) -> Key {
        match named {
            Named::Value(fact) => Key::of(task.fact_names(fact)),
            _ => Key::of(named.name(task)),
        }
    }

    fn message(&self, _: &[Named], before: &Task, after: &Task) -> String {
        let left = Named::telling(after).count();
        let replaced = counted(Named::telling(before).count().saturating_sub(left), "name");
        format!("Replaced {replaced}, leaving {left} to replace.")
    }
}
