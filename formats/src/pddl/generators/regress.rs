//! `regress-goal`: an action that achieves part of the goal is removed, and its precondition takes
//! that part's place. This shortens a plan from its end, as advancing does from its start.

use foldhash::{HashMap, HashSet};

use super::instances::{GroundAction, ground_actions, instance};
use super::prelude::*;
use crate::pddl::simulation::{Instance, World};

pub struct RegressGoal;

impl Transform for RegressGoal {
    type Edit = GroundAction;

    fn about(&self) -> About {
        let description = "Removes an action that achieves a goal, and aims at its precondition";
        About::new("regress-goal", Stage::Quadratic, description)
    }

    /// What no effect changes has to hold from the start.
    fn edits<'t>(&self, task: &'t Task) -> Vec<GroundAction> {
        let timed = task.facts().filter(|fact| fact.role() == Role::TimedEffect);
        let effects = task.within(&[Role::Action]).chain(timed.flat_map(Node::subtree));
        let heads = effects.filter(|node| node.role() == Role::Add).filter_map(Node::head);
        let mut changing = task.changing_functions();
        changing.extend(
            heads.chain(task.sections(Role::Derived).filter_map(Node::label)).map(Node::name),
        );
        let is_static = |it: &Node| it.subtree().all(|node| !changing.contains(node.name()));
        let statics = task.sections(Role::Action).map(|action| {
            (action.index(), Vec::from_iter(conditions(action).into_iter().filter(is_static)))
        });
        let (statics, goals) = (HashMap::from_iter(statics), Vec::from_iter(task.goals()));
        ground_actions(task, |world, instance| {
            let is_false = |&it: &Node<'t>| world.holds(it, &instance.binding) == Some(false);
            let is_impossible = statics[&instance.action.index()].iter().any(is_false);
            Some(!is_impossible && goals.iter().any(|&goal| achieves(world, instance, goal)))
        })
    }

    fn apply(&self, task: &Task, edit: &GroundAction) -> Option<Task> {
        let (world, instance) = (World::initial(task)?, instance(task, edit)?);
        let (achieved, kept): (Vec<_>, Vec<_>) =
            task.goals().partition(|&it| achieves(&world, &instance, it));
        let objects: HashMap<_, _> =
            instance.binding.iter().map(|&(name, it)| (name, it.text())).collect();
        let mut goals = vec![b"and".to_vec()];
        goals.extend(kept.iter().map(|goal| goal.on_one_line(|_| None)));
        for condition in conditions(instance.action) {
            let variables = condition.free_variables();
            let texts = variables.map(|it| Some((it.span().start, &objects.get(it.name())?[..])));
            let texts: HashMap<_, _> = texts.collect::<Option<_>>()?;
            goals.push(condition.on_one_line(|offset| texts.get(&offset).copied()));
        }
        let mut seen = HashSet::default();
        goals.retain(|goal| seen.insert(goal.to_ascii_lowercase()));

        let mut change = Change::new(task, Truth::Dynamic);
        let [goal] = achieved.first()?.section().arguments().exactly()?;
        change.replace(goal, if let [_, only] = &goals[..] { only.clone() } else { shown(&goals) });
        change.remove(instance.action);
        change.apply()
    }

    fn name(edit: &GroundAction) -> Vec<u8> {
        shown(edit)
    }

    fn message(&self, names: &str) -> String {
        format!("Moved the goal back before {names}, and removed the action.")
    }
}

/// The conjuncts of a field, without their times.
fn untimed(field: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    field.into_iter().flat_map(Node::conjuncts).flat_map(|part| {
        let is_timed = matches!(part.role(), Role::Timed | Role::TimedEffect);
        part.arguments().last().filter(|_| is_timed).unwrap_or(part).conjuncts()
    })
}

/// Those that can stand in a goal.
fn conditions(action: Node<'_>) -> Vec<Node<'_>> {
    let is_special = |node: Node| matches!(node.role(), Role::Timed | Role::Preference);
    untimed(action.precondition()).filter(|it| !it.subtree().any(is_special)).collect()
}

/// Whether an unconditional effect makes the literal `goal` true, or changes a function in it.
/// A parameter that has no object yet fits any.
fn achieves<'t>(world: &World<'t>, instance: &Instance<'t>, goal: Node<'t>) -> bool {
    let is_same = |effect: Option<Node<'t>>, goal: Option<Node<'t>>| {
        let Some((effect, goal)) = effect.zip(goal) else { return false };
        let [own, wanted] = [effect, goal].map(|it| it.head().unwrap_or(it).name());
        let fits = |(own, wanted): (Node<'t>, Node<'t>)| {
            let [own, wanted] = [own, wanted].map(|it| world.value(it, &instance.binding));
            own.is_none() || own == wanted
        };
        own == wanted && effect.arguments().zip(goal.arguments()).all(fits)
    };
    untimed(instance.action.field(Word::EFFECT)).any(|effect| {
        let inner = effect.arguments().next();
        match (effect.role(), goal.role()) {
            (Role::Add, Role::Atom) => is_same(Some(effect), Some(goal)),
            (Role::Delete, Role::Not) => is_same(inner, goal.arguments().next()),
            (Role::Assignment, Role::Comparison) => {
                let mut terms =
                    goal.subtree().filter(|it| matches!(it.role(), Role::Call | Role::Operand));
                terms.any(|term| is_same(inner, Some(term)))
            }
            _ => false,
        }
    })
}
