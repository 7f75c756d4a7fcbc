//! `remove-irrelevant`: one edit for all that is unreachable, and one for all that is irrelevant.
//!
//! Both analyses ignore arguments: they speak of predicates and whole actions, and never ground.

use foldhash::{HashMap, HashSet};

use super::accesses::{Accesses, Literal, index};
use super::prelude::*;
use crate::pddl::syntax::Annotation;
use crate::pddl::types::Hierarchy;

pub struct RemoveIrrelevant;

impl Shortcut for RemoveIrrelevant {
    fn about(&self) -> About {
        let description = "Removes everything that is unreachable or irrelevant to the goal";
        About::new("remove-irrelevant", Stage::Shortcut, description).cleanup()
    }

    fn sets<'t>(&self, task: &'t Task) -> Vec<(&'static str, Vec<Node<'t>>)> {
        if task.is_hierarchical() {
            return vec![("unreachable", undecomposed(task))];
        }
        if !task.has(Part::Problem) {
            return Vec::new();
        }
        let operators = task.sections(Role::Derived).chain(task.sections(Role::Action)).collect();
        let (reachable, mut unreachable, true_somewhere) = reach(task, operators);

        let targets = task.sections(Role::Goal).chain(task.sections(Role::Constraints));
        let wanted: Vec<_> = targets.flat_map(|section| Accesses::of(section).reads).collect();
        // The goal keeps its predicates, or nothing would be left of it.
        let in_goal: HashSet<_> = wanted.iter().map(|&(name, _)| name).collect();
        let is_live =
            |name: &Node| true_somewhere.contains(name.name()) || in_goal.contains(name.name());
        let (live, dead): (Vec<_>, Vec<_>) = task.predicates().partition(is_live);
        unreachable.extend(dead);

        let (mut irrelevant, needed) = regress(reachable, wanted);
        let is_needed =
            |name: &Node| [true, false].iter().any(|&v| needed.contains(&(name.name(), v)));
        irrelevant.extend(live.into_iter().filter(|name| !is_needed(name)));
        // A predicate that has to stay can still lose its facts.
        let pinned =
            irrelevant.iter().filter(|&&it| it.role() == Role::PredicateName && task.is_pinned(it));
        let pinned: Names = pinned.map(|name| name.name()).collect();
        if !pinned.is_empty() {
            irrelevant.extend(
                task.facts().filter(|it| it.head().is_some_and(|it| pinned.contains(it.name()))),
            );
        }
        vec![("unreachable", unreachable), ("irrelevant", irrelevant)]
    }
}

type Names<'t> = HashSet<&'t [u8]>;

/// The tasks and actions that no decomposition of `:htn` leads to.
fn undecomposed(task: &Task) -> Vec<Node<'_>> {
    let mut methods: HashMap<_, Vec<_>> = HashMap::default();
    for method in task.sections(Role::Method) {
        let name = method.field(Word::TASK).and_then(Node::head).map(Node::name);
        methods.entry(name).or_default().push(method);
    }
    let mut pending = Vec::from_iter(task.sections(Role::Network));
    if pending.is_empty() {
        return Vec::new();
    }
    let mut reached = HashSet::default();
    while let Some(network) = pending.pop() {
        for name in network.subtasks().map(|it| Some(it.invocation()?.head()?.name())) {
            reached.insert(name);
            pending.extend(methods.remove(&name).into_iter().flatten());
        }
    }
    let invocable = task.sections(Role::CompoundTask).chain(task.sections(Role::Action));
    invocable.filter(|section| !reached.contains(&section.label().map(Node::name))).collect()
}

/// Splits actions and rules into those that may ever apply and the rest. Also returns the
/// predicates that may ever hold.
fn reach<'t>(
    task: &'t Task,
    operators: Vec<Node<'t>>,
) -> (Vec<Node<'t>>, Vec<Node<'t>>, Names<'t>) {
    let inhabited = inhabited_types(task);
    let mut initial = HashSet::default();
    let facts = task.within(&[Role::Init]).filter(|node| node.role() == Role::PredicateUse);
    let mut holding: Names =
        facts.filter(|name| initial.insert(name.word())).map(Node::name).collect();

    let accesses: Vec<_> = operators.iter().map(|&operator| Accesses::of(operator)).collect();
    let readers = index(accesses.iter().map(|access| &access.reads));
    let mut applies = vec![false; operators.len()];
    let mut pending: Vec<_> = (0..operators.len()).rev().collect();
    while let Some(next) = pending.pop() {
        let is_met = |field: Node| match field.role() {
            Role::Variables => field.children().groups().all(|group| {
                let is_inhabited = |name: Node| inhabited.contains(name.name());
                group.items.is_empty()
                    || group.annotation.is_none_or(|a| a.types().any(is_inhabited))
            }),
            _ => may_hold(field, &holding),
        };
        if applies[next] || !operators[next].arguments().all(is_met) {
            continue;
        }
        applies[next] = true;
        for literal @ &(name, value) in &accesses[next].writes {
            if value && holding.insert(name) {
                pending.extend(readers.get(literal).into_iter().flatten());
            }
        }
    }
    let mut applies = applies.into_iter();
    let (reachable, unreachable) =
        operators.into_iter().partition(|_| applies.next() == Some(true));
    (reachable, unreachable, holding)
}

fn inhabited_types(task: &Task) -> Names<'_> {
    let groups = task.groups(Role::Objects);
    let annotations = groups.filter(|group| !group.items.is_empty()).filter_map(|g| g.annotation);
    let direct: Names = annotations.flat_map(Annotation::types).map(Node::name).collect();
    let mut types = Hierarchy::of(task).with_ancestors(direct);
    types.extend([b"object".as_slice(), b"number"]);
    types
}

/// Whether `condition` can be true while only the predicates in `holding` are.
fn may_hold(condition: Node, holding: &Names) -> bool {
    let decisive = match condition.role() {
        Role::Atom => return condition.head().is_some_and(|name| holding.contains(name.name())),
        // An action may itself bring about what it needs after its start.
        Role::Timed if condition.arguments().next().and_then(Node::word) != Some(Word::START) => {
            return true;
        }
        Role::Quantifier if condition.keyword() == Some(Word::FORALL) => return true,
        Role::And | Role::Timed | Role::Quantifier => false,
        Role::Or => true,
        _ => return true,
    };
    for part in condition.arguments() {
        if may_hold(part, holding) == decisive {
            return decisive;
        }
    }
    !decisive
}

/// The operators that do nothing towards `wanted`, and the literals that the others need.
fn regress<'t>(
    operators: Vec<Node<'t>>,
    mut wanted: Vec<Literal<'t>>,
) -> (Vec<Node<'t>>, HashSet<Literal<'t>>) {
    let accesses: Vec<_> = operators.iter().map(|&operator| Accesses::of(operator)).collect();
    let writers = index(accesses.iter().map(|access| &access.writes));
    let mut is_relevant = vec![false; operators.len()];
    let mut needed = HashSet::default();
    while let Some(literal) = wanted.pop() {
        for &writer in
            writers.get(&literal).filter(|_| !needed.contains(&literal)).into_iter().flatten()
        {
            if !std::mem::replace(&mut is_relevant[writer], true) {
                wanted.extend(&accesses[writer].reads);
            }
        }
        needed.insert(literal);
    }
    let irrelevant =
        operators.into_iter().zip(is_relevant).filter(|&(_, is_relevant)| !is_relevant);
    (irrelevant.map(|(operator, _)| operator).collect(), needed)
}
