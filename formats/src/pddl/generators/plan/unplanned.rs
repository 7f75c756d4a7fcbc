//! `remove-unplanned`: one edit each for the actions, objects and initial facts that the plan does
//! without. A valid plan stays valid.

use foldhash::HashSet;

use crate::pddl::generators::prelude::*;
use crate::pddl::simulation::{Ground, World};
use crate::pddl::syntax::Kind;

pub struct RemoveUnplanned;

impl Shortcut for RemoveUnplanned {
    fn about(&self) -> About {
        About::new("remove-unplanned", Stage::Shortcut, "Keeps only what the plan uses")
    }

    fn sets<'t>(&self, task: &'t Task) -> Vec<(&'static str, Vec<Node<'t>>)> {
        if !task.has(Part::Plan) {
            return Vec::new();
        }
        let is_hierarchical = task.has_hierarchical_plan();
        let applicable = task.all_sections().filter(|&section| match section.role() {
            Role::Action => !is_spontaneous(section),
            Role::CompoundTask | Role::Method => is_hierarchical,
            _ => false,
        });
        let is_applied =
            |name: Node| task.tree(Part::Plan).mentions(name.name(), name.role().kind());
        let actions = applicable.filter(|section| !section.label().is_some_and(is_applied));

        let read = lookups(task);
        let elsewhere =
            task.all_sections().filter(|it| !matches!(it.role(), Role::Init | Role::Objects));
        let uses =
            elsewhere.flat_map(Node::subtree).filter(|it| it.role().kind() == Some(Kind::Object));
        let mut named: HashSet<_> = uses.map(Node::name).collect();
        named.extend(read.iter().flatten().flat_map(|ground| &ground[1..]));

        // The simulation does not see what these sections look up.
        let unseen = task.all_sections().filter(|&section| {
            matches!(section.role(), Role::Constraints | Role::Metric | Role::Method)
                || is_spontaneous(section)
        });
        let unseen: HashSet<_> = unseen.flat_map(Node::subtree).map(Node::name).collect();
        let is_read = |subject: Ground| {
            read.as_ref().is_none_or(|read| read.contains(&subject))
                || subject.first().is_none_or(|name| unseen.contains(name))
        };
        let (facts, unread): (Vec<_>, _) =
            task.facts().partition(|&it| World::subject(it).is_none_or(is_read));
        let values = facts.iter().filter(|fact| fact.role() == Role::Assignment);
        named.extend(values.filter_map(|fact| fact.arguments().last()).map(Node::name));

        let objects = task.objects().filter(|object| !named.contains(object.name()));
        vec![
            ("never applied", actions.collect()),
            ("never named", objects.collect()),
            ("never read", unread),
        ]
    }
}

/// Processes and events take place without a step.
fn is_spontaneous(section: Node) -> bool {
    matches!(section.keyword(), Some(Word::PROCESS | Word::EVENT))
}

/// The atoms and function terms that checking the plan looks up, if it can be simulated.
fn lookups(task: &Task) -> Option<HashSet<Ground<'_>>> {
    let mut world = World::initial(task)?;
    world.run(&Vec::from_iter(task.sections(Role::Step)))?;
    task.goals().for_each(|goal| _ = world.holds(goal, &Vec::new()));
    (!world.is_exhausted()).then(|| world.read.take())
}
