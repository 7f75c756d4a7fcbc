//! Applies operators to states as a planner does, with axioms and conditional effects.

use super::lists::Lists;
use super::{Fact, Operator, Task};

/// A state that starts as the task's initial one.
pub(super) struct Simulation<'a> {
    task: &'a Task,
    state: Vec<u32>,
    /// Whether the derived variables lag behind. They are brought up to date only when read.
    stale: bool,
    derived: Vec<usize>,
    /// The axioms that derive a value other than the default, by layer. Older translators also
    /// write axioms for the default, which only heuristics use.
    axioms: Vec<usize>,
    /// For each fact, the axioms of its variable's own layer that wait for it.
    waiting: Lists<u32>,
    /// For each axiom, how many of its conditions do not hold yet.
    unmet: Vec<usize>,
}

impl<'a> Simulation<'a> {
    pub fn new(task: &'a Task) -> Self {
        let variables = &task.variables;
        let mut axioms = Vec::from_iter((0..task.axioms.len()).filter(|&axiom| {
            let head = task.axioms.changes[axiom].after;
            variables.is_derived(head.variable) && !holds(&task.initial_state, head)
        }));
        axioms.sort_by_key(|&axiom| axiom_layer(task, axiom));
        let waiting = Lists::grouped(variables.fact_count(), || {
            axioms.iter().flat_map(|&axiom| {
                let conditions = task.axioms.conditions[axiom].iter();
                conditions
                    .filter(move |&&fact| layer(task, fact) == axiom_layer(task, axiom))
                    .map(move |&fact| (variables.id(fact), axiom))
            })
        });
        let derived = (0..variables.len()).filter(|&index| variables.is_derived(index as u32));
        Self {
            task,
            state: task.initial_state.clone(),
            stale: true,
            derived: derived.collect(),
            axioms,
            waiting,
            unmet: vec![0; task.axioms.len()],
        }
    }

    pub fn is_applicable(&mut self, operator: &Operator) -> bool {
        operator.preconditions().all(|fact| self.holds(fact))
    }

    /// Applies an operator if it is applicable, and tells whether it was.
    pub fn apply(&mut self, operator: &Operator) -> bool {
        if !self.is_applicable(operator) {
            return false;
        }
        let triggered =
            operator.effects().filter(|effect| effect.conditions.iter().all(|&f| self.holds(f)));
        for effect in Vec::from_iter(triggered) {
            self.state[effect.change.after.variable as usize] = effect.change.after.value;
        }
        self.stale = true;
        true
    }

    /// The state as a file gives it: with derived variables at their defaults.
    pub fn into_initial_state(mut self) -> Vec<u32> {
        self.reset_derived();
        self.state
    }

    pub fn holds(&mut self, fact: Fact) -> bool {
        if self.stale && self.task.variables.is_derived(fact.variable) {
            self.derive();
        }
        holds(&self.state, fact)
    }

    fn reset_derived(&mut self) {
        for &variable in &self.derived {
            self.state[variable] = self.task.initial_state[variable];
        }
    }

    fn derive(&mut self) {
        self.reset_derived();
        self.stale = false;
        let Self { task, state, axioms, waiting, unmet, .. } = self;
        let mut ready = Vec::new();
        for layer in axioms.chunk_by(|&a, &b| axiom_layer(task, a) == axiom_layer(task, b)) {
            for &axiom in layer {
                let conditions = task.axioms.conditions[axiom].iter();
                unmet[axiom] = conditions.filter(|&&fact| !holds(state, fact)).count();
                ready.extend((unmet[axiom] == 0).then_some(axiom));
            }
            while let Some(axiom) = ready.pop() {
                let head = task.axioms.changes[axiom].after;
                let variable = head.variable as usize;
                if state[variable] != task.initial_state[variable] {
                    continue;
                }
                state[variable] = head.value;
                for &next in &waiting[task.variables.id(head)] {
                    unmet[next as usize] -= 1;
                    ready.extend((unmet[next as usize] == 0).then_some(next as usize));
                }
            }
        }
    }
}

fn holds(state: &[u32], fact: Fact) -> bool {
    state[fact.variable as usize] == fact.value
}

fn layer(task: &Task, fact: Fact) -> i64 {
    task.variables.heads[fact.variable as usize].layer
}

fn axiom_layer(task: &Task, axiom: usize) -> i64 {
    layer(task, task.axioms.changes[axiom].after)
}
