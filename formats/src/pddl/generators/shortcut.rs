//! What the shortcuts have in common: each of their few edits removes many nodes at once.

use std::sync::Arc;

use super::cut::{Place, named, without};
use crate::pddl::rewrite::Truth;
use crate::pddl::syntax::Node;
use crate::pddl::task::Task;
use crate::{About, AnyGenerator, Edits, Generator, Key};

pub trait Shortcut: Send + Sync + Sized + 'static {
    fn about(&self) -> About;

    /// Sets of nodes that go together, each with a word for what they are. Predicates among them
    /// are taken as false.
    fn sets<'t>(&self, task: &'t Task) -> Vec<(&'static str, Vec<Node<'t>>)>;

    fn generator(self) -> AnyGenerator<Task> {
        AnyGenerator::new(InBulk(self))
    }
}

#[derive(Clone)]
struct Set {
    adjective: &'static str,
    places: Arc<[Place]>,
    /// The task that the places are in.
    task: Arc<Task>,
}

struct InBulk<S>(S);

impl<S: Shortcut> Generator for InBulk<S> {
    type State = Task;
    type Edit = Set;

    fn about(&self) -> About {
        self.0.about()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Set> {
        let sets = self.0.sets(task).into_iter().map(|(adjective, nodes)| {
            let places = nodes.into_iter().filter(|&node| !task.is_pinned(node)).map(Place::of);
            Set { adjective, places: places.collect(), task: task.clone() }
        });
        sets.filter(|set| !set.places.is_empty()).collect()
    }

    fn apply(&self, task: &Task, edits: &[Set]) -> Option<Task> {
        let places = edits.iter().flat_map(|set| set.places.iter());
        without(task, places.map(|place| place.node(task)), Truth::False)
    }

    fn key(&self, _: &Task, edit: &Set) -> Key {
        Key::of(edit.adjective)
    }

    fn message(&self, edits: &[Set], _: &Task, _: &Task) -> String {
        let adjectives: Vec<_> = edits.iter().map(|set| set.adjective).collect();
        let nodes = edits.iter().flat_map(|set| set.places.iter().map(|it| it.node(&set.task)));
        let names = named(&Vec::from_iter(nodes));
        format!("Removed what is {}: {names}.", adjectives.join(" or "))
    }
}
