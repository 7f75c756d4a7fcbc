//! Estimates of a state's distance to the goal, with deletes ignored.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::strips::Task;

const NEVER: u32 = u32::MAX;

pub struct Relaxation<'a> {
    task: &'a Task,
    /// By fact, the operators that need it.
    consumers: Vec<Vec<usize>>,
}

struct Exploration {
    /// By fact.
    costs: Vec<u32>,
    achievers: Vec<usize>,
    /// By reachable operator, its costliest precondition if it has any.
    triggers: Vec<(usize, Option<usize>)>,
}

impl<'a> Relaxation<'a> {
    pub fn new(task: &'a Task) -> Self {
        let mut consumers = vec![Vec::new(); task.initial.len()];
        for (index, operator) in task.operators.iter().enumerate() {
            operator.needs.iter().for_each(|&fact| consumers[fact].push(index));
        }
        Self { task, consumers }
    }

    fn explore(
        &self,
        state: &[bool],
        is_free: impl Fn(usize) -> bool,
        combine: fn(u32, u32) -> u32,
    ) -> Option<Exploration> {
        let operators = &self.task.operators;
        let mut waiting = Vec::from_iter(operators.iter().map(|it| (it.needs.len(), 0)));
        let (mut costs, mut achievers) = (vec![NEVER; state.len()], vec![0; state.len()]);
        let unconditional = (0..operators.len()).filter(|&index| waiting[index].0 == 0);
        let (mut triggers, mut fired) = (Vec::from_iter(unconditional.map(|it| (it, None))), 0);
        let holding = (0..state.len()).filter(|&fact| state[fact]);
        let mut queue = BinaryHeap::from_iter(holding.map(|fact| Reverse((0, fact))));
        queue.iter().for_each(|&Reverse((_, fact))| costs[fact] = 0);
        loop {
            for &(index, _) in &triggers[fired..] {
                let cost = waiting[index].1 + u32::from(!is_free(index));
                for &fact in &operators[index].adds {
                    if cost < costs[fact] {
                        (costs[fact], achievers[fact]) = (cost, index);
                        queue.push(Reverse((cost, fact)));
                    }
                }
            }
            fired = triggers.len();
            let Some(Reverse((cost, fact))) = queue.pop() else { break };
            for &index in self.consumers[fact].iter().filter(|_| cost == costs[fact]) {
                waiting[index] = (waiting[index].0 - 1, combine(waiting[index].1, cost));
                if waiting[index].0 == 0 {
                    triggers.push((index, Some(fact)));
                }
            }
        }
        let is_reached = self.task.goal.iter().all(|&fact| costs[fact] != NEVER);
        is_reached.then_some(Exploration { costs, achievers, triggers })
    }

    fn explore_additively(&self, state: &[bool]) -> Option<Exploration> {
        self.explore(state, |_| false, |sum, cost| (sum + cost).min(1 << 16))
    }

    pub fn additive(&self, state: &[bool]) -> Option<u32> {
        let Exploration { costs, .. } = self.explore_additively(state)?;
        Some(self.task.goal.iter().map(|&fact| costs[fact]).sum())
    }

    /// The length of a relaxed plan.
    pub fn ff(&self, state: &[bool]) -> Option<u32> {
        let Exploration { achievers, .. } = self.explore_additively(state)?;
        let (mut open, mut plan) = (self.task.goal.clone(), Vec::new());
        while let Some(fact) = open.pop() {
            if !state[fact] && !plan.contains(&achievers[fact]) {
                plan.push(achievers[fact]);
                open.extend(&self.task.operators[achievers[fact]].needs);
            }
        }
        Some(plan.len() as u32)
    }

    /// A lower bound: the number of disjoint sets of operators of which every plan has one.
    pub fn landmark_cut(&self, state: &[bool]) -> Option<u32> {
        let operators = &self.task.operators;
        let mut is_free = vec![false; operators.len()];
        (0..).find_map(|cuts| {
            let Some(Exploration { costs, triggers, .. }) =
                self.explore(state, |index| is_free[index], u32::max)
            else {
                return Some(None);
            };
            let goal = self.task.goal.iter().max_by_key(|&&fact| costs[fact]);
            let Some(&goal) = goal.filter(|&&goal| costs[goal] > 0) else {
                return Some(Some(cuts));
            };
            // The facts from which free operators lead to the goal. What enters them is the cut.
            let mut zone = vec![false; state.len()];
            zone[goal] = true;
            let enters =
                |zone: &[bool], index: usize| operators[index].adds.iter().any(|&it| zone[it]);
            while let Some(fact) = triggers.iter().find_map(|&(index, trigger)| {
                trigger.filter(|&fact| is_free[index] && !zone[fact] && enters(&zone, index))
            }) {
                zone[fact] = true;
            }
            for &(index, trigger) in &triggers {
                is_free[index] |= trigger.is_none_or(|fact| !zone[fact]) && enters(&zone, index);
            }
            None
        })?
    }
}
