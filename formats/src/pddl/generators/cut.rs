//! What most PDDL generators have in common: an edit is a node, and the rewriter does the rest.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::pddl::rewrite::{Change, Truth};
use crate::pddl::syntax::{Node, Part, Role};
use crate::pddl::task::Task;
use crate::{About, AnyGenerator, Edits, Generator, Key, removal};

/// A generator whose edits each remove one node, unless it says otherwise.
pub trait Cut: Send + Sync + Sized + 'static {
    /// What the message calls a node.
    const NOUN: &'static str;

    fn about(&self) -> About;

    /// The nodes that can go. Those whose name is pinned are left out afterwards.
    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>>;

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        without(task, nodes, Truth::Dynamic)
    }

    fn message(&self, edits: usize, before: &Task, after: &Task) -> String {
        if after.is_large() {
            return format!("Removed {}.", crate::counted(edits, Self::NOUN));
        }
        removal(Self::NOUN, self.nodes(before).count(), self.nodes(after).count())
    }

    fn generator(self) -> AnyGenerator<Task> {
        AnyGenerator::new(Cutting(self))
    }
}

/// The task without `nodes`: see [`Change::remove`].
pub fn without<'t>(
    task: &'t Task,
    nodes: impl Iterator<Item = Node<'t>>,
    truth: Truth,
) -> Option<Task> {
    let mut change = Change::new(task, truth);
    nodes.for_each(|node| change.remove(node));
    change.apply()
}

/// A node of a task, without the borrow.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    part: Part,
    index: u32,
}

impl Place {
    pub fn of(node: Node) -> Self {
        Self { part: node.part(), index: node.index() as u32 }
    }

    pub fn node(self, task: &Task) -> Node<'_> {
        task.tree(self.part).node(self.index as usize)
    }
}

struct Cutting<C>(C);

impl<C: Cut> Generator for Cutting<C> {
    type State = Task;
    type Edit = Place;

    fn about(&self) -> About {
        self.0.about()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Place> {
        self.0.nodes(task).filter(|&node| !task.is_pinned(node)).map(Place::of).collect()
    }

    fn apply(&self, task: &Task, edits: &[Place]) -> Option<Task> {
        self.0.apply(task, edits.iter().map(|place| place.node(task)))
    }

    fn key(&self, task: &Task, edit: &Place) -> Key {
        Key::of(Identity(edit.node(task)))
    }

    fn message(&self, edits: &[Place], before: &Task, after: &Task) -> String {
        self.0.message(edits.len(), before, after)
    }
}

/// Hashes a node by its names and those around it, which stay when other nodes go.
pub struct Identity<'t>(pub Node<'t>);

impl Hash for Identity<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let node = self.0;
        let section = node.section();
        let owner = section.label().or(section.head());
        let neighbour = match node.role() {
            Role::VariableName if section.role() != Role::Action => {
                node.parent().and_then(Node::head)
            }
            Role::Dash => node.preceding().next(),
            _ => None,
        };
        (node.part(), owner.map(Node::name), neighbour.map(Node::name)).hash(hasher);
        if node.role() != Role::Action {
            node.subtree().for_each(|inner| inner.name().hash(hasher));
        }
    }
}
