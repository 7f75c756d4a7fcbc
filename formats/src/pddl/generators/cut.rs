//! What most PDDL generators have in common: an edit is a node, and the rewriter does the rest.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::naming::{listed, named_removal};
use crate::pddl::rewrite::{Change, Truth};
use crate::pddl::syntax::{Node, Part, Role};
use crate::pddl::task::Task;
use crate::{About, AnyGenerator, Edits, Generator, Key, State, counted};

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

    /// The `nodes` are those of the state on which the edits were listed.
    fn message(&self, nodes: &[Node], before: &Task, after: &Task) -> String {
        if after.is_large() {
            return format!("Removed {}: {}.", counted(nodes.len(), Self::NOUN), named(nodes));
        }
        let counts = [before, after].map(|task| self.nodes(task).count());
        // Removing one node can make another removable.
        named_removal(
            Self::NOUN,
            &named(nodes),
            counts[0].max(counts[1] + nodes.len().min(1)),
            counts[1],
        )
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

/// The task after an edit that may have made initial facts the same.
pub fn without_repeated_facts(task: Task) -> Task {
    let mut change = Change::new(&task, Truth::Dynamic);
    change.remove_repeated_facts();
    change.apply().unwrap_or(task)
}

/// The successor of an edit that adds as well as removes, if it is smaller all told.
pub fn if_smaller(task: &Task, successor: Option<Task>) -> Option<Task> {
    successor.filter(|successor| successor.measure() < task.measure())
}

/// The first few of `nodes` for a message, each with the action or signature that holds it.
pub fn named(nodes: &[Node]) -> String {
    listed(nodes, |&node| {
        let section = node.section();
        let shown = match node.role() {
            Role::Step | Role::Decomposition => node.invocation().unwrap_or(node),
            Role::Dash => node.tree().node(node.index() + 1),
            _ => node.label().unwrap_or(node),
        };
        let signature = || node.parent().filter(|list| list.role() == Role::Signature)?.head();
        let is_variable = matches!(node.role(), Role::VariableName | Role::Dash);
        let owner = is_variable.then(signature).flatten().or(section.label());
        let text = shown.on_one_line(|_| None);
        match owner.filter(|&owner| owner != shown) {
            Some(owner) => [&text, b" in ".as_slice(), owner.text()].concat(),
            None => text,
        }
    })
}

/// A node of a task, without the borrow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
    /// It has the task, since its message is asked for when that is no longer the current one.
    type Edit = (Arc<Task>, Place);

    fn about(&self) -> About {
        self.0.about()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Self::Edit> {
        let nodes = self.0.nodes(task).filter(|&node| !task.is_pinned(node));
        let (places, task) = (Vec::from_iter(nodes.map(Place::of)), task.clone());
        Edits::from_fn(places.len(), move |position| (task.clone(), places[position]))
    }

    fn apply(&self, task: &Task, edits: &[Self::Edit]) -> Option<Task> {
        self.0.apply(task, edits.iter().map(|(_, place)| place.node(task)))
    }

    fn key(&self, task: &Task, (_, place): &Self::Edit) -> Key {
        Key::of(Identity(place.node(task)))
    }

    fn message(&self, edits: &[Self::Edit], before: &Task, after: &Task) -> String {
        let nodes = Vec::from_iter(edits.iter().map(|(task, place)| place.node(task)));
        self.0.message(&nodes, before, after)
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
        if !node.role().has_fields() {
            node.subtree().for_each(|inner| inner.name().hash(hasher));
        }
    }
}
