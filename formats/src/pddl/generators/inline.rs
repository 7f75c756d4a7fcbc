//! `inline-functions`. A term with variables for arguments gets the function's first value.

use foldhash::{HashMap, HashSet};

use super::prelude::*;
use crate::pddl::simulation::{Ground, World};
use crate::pddl::syntax::Kind;

pub struct InlineFunctions;

impl Cut for InlineFunctions {
    const NOUN: &'static str = "function";

    fn about(&self) -> About {
        let description = "Replaces a function that nothing changes by its value";
        About::new("inline-functions", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let (changing, values) = (task.changing_functions(), values(task));
        task.functions().filter(move |name| {
            !changing.contains(name.name())
                && name.word() != Some(Word::TOTAL_COST)
                && values.contains_key(&vec![name.name()])
        })
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let names: HashSet<_> = nodes.map(Node::name).collect();
        let is_chosen = |name: &Node| names.contains(name.name());
        let (values, mut change) = (values(task), Change::new(task, Truth::Dynamic));
        let sections = task.all_sections().filter(|section| section.role() != Role::Init);
        for term in sections.flat_map(Node::subtree) {
            let name = term.head().unwrap_or(term);
            if matches!(term.role(), Role::Call | Role::Operand)
                && is_chosen(&name)
                && name.role().uses().contains(&Kind::Function)
            {
                let ground =
                    Vec::from_iter([name].into_iter().chain(term.arguments()).map(Node::name));
                change.replace(term, values.get(&ground).or(values.get(&ground[..1]))?.text());
            }
        }
        // Nothing but its initial values names such a function any more.
        let inlined = change.apply()?;
        without(&inlined, inlined.functions().filter(is_chosen), Truth::Dynamic)
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        format!("Inlined {}: {}.", counted(nodes.len(), Self::NOUN), named(nodes))
    }
}

/// The number of each function term in the initial state. A function's name alone has its first.
fn values(task: &Task) -> HashMap<Ground<'_>, Node<'_>> {
    let mut values = HashMap::default();
    for fact in task.facts().filter(|fact| fact.role() == Role::Assignment) {
        let value = fact.arguments().last().filter(|value| value.role() == Role::Number);
        let Some((term, value)) = World::subject(fact).zip(value) else { continue };
        values.entry(term.iter().copied().take(1).collect()).or_insert(value);
        values.entry(term).or_insert(value);
    }
    values
}
