//! `simplify-formulas`. An edit is the part that takes its parent's place, or the keyword of a
//! conjunction that dissolves into the conjunction around it.

use foldhash::HashSet;

use super::prelude::*;

pub struct SimplifyFormulas;

impl Cut for SimplifyFormulas {
    const NOUN: &'static str = "formula";

    fn about(&self) -> About {
        let description = "Replaces a connective, a quantifier or a `when` by one of its parts";
        About::new("simplify-formulas", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let derived: HashSet<_> =
            task.sections(Role::Derived).filter_map(Node::label).map(Node::name).collect();
        // Negating a derived predicate within a rule could break the stratification.
        let may_negate = move |part: Node| {
            part.section().role() != Role::Derived
                || !part.subtree().any(|node| derived.contains(node.name()))
        };
        use Role::*;
        let formulas = task.within(&[Derived, Action, Method, Network, Goal, Constraints]);
        formulas
            .flat_map(move |formula| stand_ins(formula, &may_negate))
            .chain(in_initial_state(task))
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        let mut change = Change::new(task, Truth::Dynamic);
        nodes.for_each(|node| change.hoist(node));
        let is_uncertain = task.facts().any(|fact| fact.role() == Role::Choice);
        change.apply().map(|it| if is_uncertain { without_repeated_facts(it) } else { it })
    }

    fn message(&self, nodes: &[Node], _: &Task, _: &Task) -> String {
        let formulas = Vec::from_iter(nodes.iter().filter_map(|node| node.parent()));
        format!("Simplified {}.", named(&formulas))
    }
}

/// An `and` around facts dissolves, and an uncertain fact gives way to one of its members.
fn in_initial_state(task: &Task) -> impl Iterator<Item = Node<'_>> {
    let lists = task.sections(Role::Init).flat_map(Node::arguments);
    let conjunctions = lists.filter(|it| it.role() == Role::Effects && !it.arguments().is_empty());
    let choices = task.facts().filter(|fact| fact.role() == Role::Choice).flat_map(Node::subtree);
    let lists = choices.filter(|list| match list.role() {
        Role::Effects => list.arguments().count() == 1,
        role => role == Role::Choice,
    });
    let members = lists.flat_map(Node::arguments).filter(|member| member.role().is_effect());
    conjunctions.filter_map(Node::head).chain(members)
}

fn stand_ins<'t>(formula: Node<'t>, may_negate: impl Fn(Node) -> bool) -> Vec<Node<'t>> {
    let parts = formula.arguments().filter(|part| part.is_list());
    let has_several = |list: Node| list.arguments().nth(1).is_some();
    let mut stand_ins: Vec<_> = match formula.role() {
        // Other generators remove conjuncts one by one, which takes fewer evaluations.
        conjunction @ (Role::And | Role::Effects) if has_several(formula) => {
            let nested = parts.filter(|&part| part.role() == conjunction && has_several(part));
            return nested.filter_map(Node::head).collect();
        }
        Role::And | Role::Or | Role::Preference | Role::Effects | Role::Choice | Role::Delete => {
            parts.collect()
        }
        Role::Subtasks | Role::Orderings if !has_several(formula) => parts.collect(),
        Role::Subtask => {
            let label = formula.head().and_then(Node::word);
            let mut ordered = formula.section().orderings().flat_map(Node::children);
            if ordered.any(|node| node.word() == label) { Vec::new() } else { parts.collect() }
        }
        Role::Quantifier | Role::ForEach | Role::When => parts.skip(1).collect(),
        Role::Not => parts.filter(|&part| may_negate(part)).collect(),
        Role::Imply => {
            let is_safe = |&(position, part): &(usize, Node)| position > 0 || may_negate(part);
            formula.arguments().enumerate().filter(is_safe).map(|(_, part)| part).collect()
        }
        _ => return Vec::new(),
    };
    stand_ins.retain(|&part| part.role() != Role::Opaque && !is_cost(part));
    stand_ins
}

/// Fast Downward refuses an action whose whole effect is a bare cost.
fn is_cost(effect: Node) -> bool {
    effect.role() == Role::Assignment
        && effect.subtree().any(|node| node.word() == Some(Word::TOTAL_COST))
}
