//! A task as plain JSON for plug-ins, and the way back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lists::Lists;
use super::operators::{Effects, OperatorHead, Operators};
use super::task::{VariableHead, Variables};
use super::{Change, Fact, Task};
use crate::plugin::Encoding;
use crate::{Bytes, State};

/// A variable and a value.
type Pair = (u32, u32);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Plain {
    metric: bool,
    variables: Vec<Variable>,
    mutex_groups: Vec<Vec<Pair>>,
    initial_state: Vec<u32>,
    goal: Vec<Pair>,
    operators: Vec<Operator>,
    axioms: Vec<Effect>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Variable {
    name: String,
    axiom_layer: i64,
    values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Operator {
    name: String,
    prevail: Vec<Pair>,
    effects: Vec<Effect>,
    cost: i64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Effect {
    conditions: Vec<Pair>,
    variable: u32,
    before: Option<u32>,
    after: u32,
}

pub(super) fn of(task: &Task) -> Value {
    let encoding = Encoding::of(&task.write()[0]);
    let effect = |effect: super::Effect| Effect {
        conditions: pairs(effect.conditions),
        variable: effect.change.after.variable,
        before: effect.change.before().map(|fact| fact.value),
        after: effect.change.after.value,
    };
    let variables =
        task.variables().zip(task.variables.values.iter()).map(|(it, values)| Variable {
            name: encoding.decode(it.name),
            axiom_layer: it.axiom_layer,
            values: values.iter().map(|&name| encoding.decode(&task.names[name])).collect(),
        });
    let operators = task.operators().map(|it| Operator {
        name: encoding.decode(it.name),
        prevail: pairs(it.prevail),
        effects: it.effects().map(effect).collect(),
        cost: it.cost,
    });
    let plain = Plain {
        metric: task.metric,
        variables: variables.collect(),
        mutex_groups: task.mutex_groups().map(pairs).collect(),
        initial_state: task.initial_state.clone(),
        goal: pairs(&task.goal),
        operators: operators.collect(),
        axioms: task.axioms().map(effect).collect(),
    };
    serde_json::to_value(plain).expect("all keys are strings")
}

/// The file of `edited`, in the encoding and with the line ends of `base`. Its numbers may be out
/// of range, which reading it will show.
pub(super) fn files(base: &Task, edited: Value) -> Result<Vec<Bytes>, String> {
    let plain: Plain =
        serde_json::from_value(edited).map_err(|error| format!("in the task: {error}"))?;
    let encoding = Encoding::of(&base.write()[0]);
    let mut task = base.successor();
    let mut name = |text: String| encoding.encode(text).map(|bytes| task.names.add(&bytes));

    let mut variables = Variables::default();
    for variable in plain.variables {
        let head = VariableHead { name: name(variable.name)?, layer: variable.axiom_layer };
        variables.heads.push(head);
        let values: Result<Vec<_>, _> = variable.values.into_iter().map(&mut name).collect();
        variables.values.push(values?);
    }
    let mut operators = Operators::default();
    for operator in plain.operators {
        operators.prevails.items.extend(facts(operator.prevail));
        add(operator.effects, &mut operators.effects);
        operators.close(OperatorHead { name: name(operator.name)?, cost: operator.cost });
    }
    let (mut mutexes, mut axioms) = (Lists::default(), Effects::default());
    plain.mutex_groups.into_iter().for_each(|group| mutexes.push(facts(group)));
    add(plain.axioms, &mut axioms);

    let edited = Task {
        metric: plain.metric,
        variables: Arc::new(variables),
        mutexes: Arc::new(mutexes),
        initial_state: plain.initial_state,
        goal: facts(plain.goal).collect(),
        operators: Arc::new(operators),
        axioms: Arc::new(axioms),
        ..task
    };
    Ok(edited.without_lost_steps(base).write())
}

fn pairs(facts: &[Fact]) -> Vec<Pair> {
    facts.iter().map(|fact| (fact.variable, fact.value)).collect()
}

fn facts(pairs: Vec<Pair>) -> impl Iterator<Item = Fact> {
    pairs.into_iter().map(|(variable, value)| Fact { variable, value })
}

fn add(effects: Vec<Effect>, store: &mut Effects) {
    for Effect { conditions, variable, before, after } in effects {
        store.push(facts(conditions), Change::new(before, Fact { variable, value: after }));
    }
}
