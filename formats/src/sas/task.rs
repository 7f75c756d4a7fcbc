//! A task, with its variables and facts. Successors share the parts that their edits left alone.

use std::ops::Range;
use std::sync::Arc;

use super::lists::Lists;
use super::names::Names;
use super::operators::{Effect, Effects, Operator, Operators};
use super::plan::Plan;
use crate::Bytes;
use crate::text::Span;

/// A planning task in finite-domain representation. Every variable and value in it is in range.
#[derive(Clone, Debug)]
pub struct Task {
    /// The file, as long as the task is unedited.
    pub(super) source: Option<Bytes>,
    pub(super) crlf: bool,
    pub(super) names: Names,
    pub(super) metric: bool,
    pub(super) variables: Arc<Variables>,
    pub(super) mutexes: Arc<Lists<Fact>>,
    pub(super) initial_state: Vec<u32>,
    pub(super) goal: Vec<Fact>,
    pub(super) operators: Arc<Operators>,
    pub(super) axioms: Arc<Effects>,
    /// The second file, if there is one.
    pub(super) plan: Option<Arc<Plan>>,
}

/// A variable with one of its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    /// The position of the variable in the task.
    pub variable: u32,
    /// The position of the value among the variable's.
    pub value: u32,
}

/// A variable of a [`Task`].
#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    /// Its line in the file, which other variables may share.
    pub name: &'a [u8],
    /// The layer of the axioms that derive it, or -1 if operators set it.
    pub axiom_layer: i64,
    /// How many values it has.
    pub domain_size: u32,
}

impl Task {
    /// Whether operators have their stated costs, rather than 1 each.
    pub fn uses_costs(&self) -> bool {
        self.metric
    }

    /// The variables.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = Variable<'_>> {
        (0..self.variables.len()).map(|index| self.variable(index))
    }

    /// The name of a value of this task.
    pub fn value_name(&self, fact: Fact) -> &[u8] {
        &self.names[self.variables.values[fact.variable as usize][fact.value as usize]]
    }

    /// The groups of facts of which at most one holds at a time.
    pub fn mutex_groups(&self) -> impl ExactSizeIterator<Item = &[Fact]> {
        self.mutexes.iter()
    }

    /// The value of each variable at the start. For a derived variable it is the default.
    pub fn initial_state(&self) -> &[u32] {
        &self.initial_state
    }

    /// The facts that a plan has to reach.
    pub fn goal(&self) -> &[Fact] {
        &self.goal
    }

    /// The operators.
    pub fn operators(&self) -> impl ExactSizeIterator<Item = Operator<'_>> {
        (0..self.operators.len()).map(|index| self.operator(index))
    }

    /// The axioms, each an effect that takes place whenever its conditions hold.
    pub fn axioms(&self) -> impl ExactSizeIterator<Item = Effect<'_>> {
        self.axioms.iter()
    }

    pub(super) fn variable(&self, index: usize) -> Variable<'_> {
        let VariableHead { name, layer } = self.variables.heads[index];
        let domain_size = self.variables.values[index].len() as u32;
        Variable { name: &self.names[name], axiom_layer: layer, domain_size }
    }

    pub(super) fn operator(&self, index: usize) -> Operator<'_> {
        self.operators.get(index, &self.names)
    }

    pub(super) fn initial_facts(&self) -> impl Iterator<Item = Fact> {
        (0..).zip(&self.initial_state).map(|(variable, &value)| Fact { variable, value })
    }

    /// What recognises a fact after variables and values have been renumbered.
    pub(super) fn fact_names(&self, fact: Fact) -> [&[u8]; 2] {
        [self.variable(fact.variable as usize).name, self.value_name(fact)]
    }

    /// A copy to edit.
    pub(super) fn successor(&self) -> Self {
        Self { source: None, ..self.clone() }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Variables {
    pub heads: Vec<VariableHead>,
    /// The names of each variable's values. A position among all items is a fact's id.
    pub values: Lists<Span>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct VariableHead {
    pub name: Span,
    pub layer: i64,
}

impl Variables {
    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn is_derived(&self, variable: u32) -> bool {
        self.heads[variable as usize].layer >= 0
    }

    pub fn fact_count(&self) -> usize {
        self.values.items.len()
    }

    pub fn id(&self, fact: Fact) -> usize {
        self.ids(fact.variable).start + fact.value as usize
    }

    /// The ids of a variable's facts.
    pub fn ids(&self, variable: u32) -> Range<usize> {
        self.values.bounds.range(variable as usize)
    }

    pub fn fact(&self, id: usize) -> Fact {
        let variable = self.values.bounds.owner(id) as u32;
        Fact { variable, value: (id - self.ids(variable).start) as u32 }
    }

    pub fn facts_of(&self, variable: u32) -> impl Iterator<Item = Fact> + use<> {
        (0..self.ids(variable).len() as u32).map(move |value| Fact { variable, value })
    }

    /// All facts, in the order of their ids.
    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        (0..self.len() as u32).flat_map(|variable| self.facts_of(variable))
    }
}
