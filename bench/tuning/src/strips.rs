//! Ground STRIPS tasks, and a small planner for them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use panga_formats::sas;

use crate::heuristics::Relaxation;

/// A search gives up after this many states.
const MOST_STATES: usize = 1500;

#[derive(Clone, Default)]
pub struct Operator {
    pub needs: Vec<usize>,
    pub forbids: Vec<usize>,
    pub adds: Vec<usize>,
    pub deletes: Vec<usize>,
}

/// Every operator costs 1.
#[derive(Clone, Default)]
pub struct Task {
    pub initial: Vec<bool>,
    pub goal: Vec<usize>,
    pub operators: Vec<Operator>,
}

pub enum Search {
    Plan(Vec<usize>),
    Unsolvable,
    GaveUp,
}

impl Task {
    /// Axioms, costs and the conditions of effects are ignored.
    pub fn of_sas(task: &sas::Task) -> Self {
        let mut starts = vec![0];
        for (index, variable) in task.variables().enumerate() {
            starts.push(starts[index] + variable.domain_size as usize);
        }
        let id = |fact: sas::Fact| starts[fact.variable as usize] + fact.value as usize;
        let mut initial = vec![false; starts[starts.len() - 1]];
        for (start, &value) in starts.iter().zip(task.initial_state()) {
            initial[start + value as usize] = true;
        }
        let values =
            |fact: sas::Fact| starts[fact.variable as usize]..starts[fact.variable as usize + 1];
        let operators = task.operators().map(|operator| Operator {
            needs: operator.preconditions().map(id).collect(),
            forbids: Vec::new(),
            adds: operator.effects().map(|effect| id(effect.change.after)).collect(),
            deletes: operator.effects().flat_map(|effect| values(effect.change.after)).collect(),
        });
        let goal = task.goal().iter().copied().map(id).collect();
        Self { initial, goal, operators: operators.collect() }
    }

    /// Best-first search by `weight` times the estimate plus the cost so far, through the steps
    /// that `allows` accepts.
    pub fn search(
        &self,
        estimate: fn(&Relaxation, &[bool]) -> Option<u32>,
        weight: u32,
        allows: impl Fn(&[bool], &[bool]) -> bool,
    ) -> Search {
        let relaxation = Relaxation::new(self);
        let Some(first) = estimate(&relaxation, &self.initial) else { return Search::Unsolvable };
        let mut costs = HashMap::from_iter([(self.initial.clone(), 0)]);
        let mut nodes = vec![(self.initial.clone(), Vec::new())];
        let mut open = BinaryHeap::from([Reverse((first * weight, first, 0))]);
        while let Some(Reverse((_, _, node))) = open.pop() {
            let (state, plan) = nodes[node].clone();
            if self.goal.iter().all(|&fact| state[fact]) {
                return Search::Plan(plan);
            }
            if nodes.len() > MOST_STATES {
                return Search::GaveUp;
            }
            let cost = plan.len() as u32 + 1;
            for (index, operator) in self.operators.iter().enumerate() {
                let Some(next) = operator.apply(&state) else { continue };
                if costs.get(&next).is_some_and(|&old| old <= cost) || !allows(&state, &next) {
                    continue;
                }
                costs.insert(next.clone(), cost);
                if let Some(rest) = estimate(&relaxation, &next) {
                    open.push(Reverse((cost + rest * weight, rest, nodes.len())));
                    nodes.push((next, [&plan[..], &[index]].concat()));
                }
            }
        }
        Search::Unsolvable
    }
}

impl Operator {
    fn apply(&self, state: &[bool]) -> Option<Vec<bool>> {
        let holds = |&fact: &usize| state[fact];
        (self.needs.iter().all(holds) && !self.forbids.iter().any(holds)).then(|| {
            let mut next = state.to_vec();
            self.deletes.iter().for_each(|&fact| next[fact] = false);
            self.adds.iter().for_each(|&fact| next[fact] = true);
            next
        })
    }
}
