//! `simplify-terms`. An edit is an operand that takes its parent's place, or the name of a
//! function whose value becomes 1 there.

use super::prelude::*;

pub struct SimplifyTerms;

impl Cut for SimplifyTerms {
    const NOUN: &'static str = "term";

    fn about(&self) -> About {
        let description = "Replaces arithmetic by one of its operands, and a function's value by 1";
        About::new("simplify-terms", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        use Role::*;
        task.within(&[Derived, Action, Method, Goal, Constraints, Metric]).flat_map(|parent| {
            // A continuous effect has to keep its `#t`.
            let is_open = parent.role() == Arithmetic
                && parent.subtree().all(|node| node.word() != Some(Word::ELAPSED));
            let operands = parent.arguments().filter(move |_| is_open);
            let calls = numbers(parent).filter(|node| node.role() == Call).filter_map(Node::head);
            operands.chain(calls.filter(|name| name.role() == FunctionUse))
        })
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let mut change = Change::new(task, Truth::Dynamic);
        for node in nodes {
            match node.role() {
                Role::FunctionUse => change.remove(node.parent()?),
                _ => change.hoist(node),
            }
        }
        change.apply()
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        let terms = Vec::from_iter(nodes.iter().filter_map(|node| node.parent()));
        format!("Simplified {}.", named(&terms))
    }
}

/// The arguments of `parent` that are read as numbers. Those of `=` and `assign` may be objects.
fn numbers(parent: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let may_take_objects = matches!(parent.keyword(), Some(Word::EQUAL | Word::ASSIGN));
    let others = match parent.role() {
        Role::Arithmetic | Role::Duration => 0,
        Role::Comparison if !may_take_objects => 0,
        Role::Assignment if !may_take_objects => 1,
        _ => usize::MAX,
    };
    parent.arguments().skip(others)
}
