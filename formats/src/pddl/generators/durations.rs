//! `remove-durations`. The plain action needs what the durative one needed from outside, and
//! leaves what that left at its end.

use foldhash::HashSet;

use super::prelude::*;

pub struct RemoveDurations;

impl Cut for RemoveDurations {
    const NOUN: &'static str = "duration";

    fn about(&self) -> About {
        let description = "Turns a durative action into a plain one";
        About::new("remove-durations", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.sections(Role::Action).filter(|it| it.keyword() == Some(Word::DURATIVE_ACTION))
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let mut change = Change::new(task, Truth::Dynamic);
        for action in nodes {
            make_plain(action, &mut change);
            let name = action.label()?.name();
            for step in task.sections(Role::Step) {
                let invocation = step.invocation()?;
                if invocation.head()?.name() == name && step.child(Role::StepDuration).is_some() {
                    change.patches(Part::Plan).replace(invocation.span().end..step.span().end, b"");
                }
            }
        }
        if_smaller(task, change.apply())
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        format!("Made {} plain: {}.", counted(nodes.len(), "durative action"), named(nodes))
    }
}

fn make_plain<'t>(action: Node<'t>, change: &mut Change<'t>) {
    let atom = |literal: Node<'t>| {
        let names = literal.subtree().filter(|node| node.role().kind().is_some());
        Vec::from_iter(names.map(Node::name))
    };
    let is_literal = |node: &Node| matches!(node.role(), Role::Add | Role::Delete);
    let started = parts(action, Role::TimedEffect, true).filter(is_literal);
    let supplied: HashSet<_> = started.map(|it| (it.role() == Role::Add, atom(it))).collect();
    let ended: HashSet<_> =
        parts(action, Role::TimedEffect, false).filter(is_literal).map(atom).collect();

    let undone = parts(action, Role::TimedEffect, true)
        .filter(|it| is_literal(it) && ended.contains(&atom(*it)));
    let own = parts(action, Role::Timed, false).filter(|&condition| {
        matches!(condition.role(), Role::Atom | Role::Not)
            && supplied.contains(&(condition.role() == Role::Atom, atom(condition)))
    });
    for node in action.subtree() {
        match (node.role(), node.word()) {
            (Role::Timed | Role::TimedEffect, _) => {
                node.arguments().skip(1).for_each(|it| change.hoist(it))
            }
            (Role::Syntax, Some(Word::DURATIVE_ACTION)) => change.replace(node, b":action"),
            (Role::Syntax, Some(Word::CONDITION)) => change.replace(node, b":precondition"),
            (Role::Syntax, Some(Word::DURATION)) => change.remove(node),
            (Role::Syntax, Some(Word::ELAPSED)) => change.replace(node, b"1"),
            (Role::VariableUse, _) if node.name() == b"?duration" => change.replace(node, b"1"),
            _ => {}
        }
    }
    undone.chain(own).for_each(|node| change.remove(node));
}

/// The unconditional conditions or effects at the action's start, or the later ones.
fn parts(action: Node<'_>, role: Role, at_start: bool) -> impl Iterator<Item = Node<'_>> {
    let timed = action.arguments().flat_map(Node::conjuncts).filter(move |node| {
        let is_start = node.arguments().next().and_then(Node::word) == Some(Word::START);
        node.role() == role && is_start == at_start
    });
    timed.flat_map(|node| node.arguments().skip(1)).flat_map(Node::conjuncts)
}
