//! `merge-objects`, `merge-predicates`, `merge-functions` and `merge-types`: one name takes the
//! place of another everywhere. Of initial facts that become the same, the first stays.

use foldhash::HashSet;

use super::prelude::*;
use crate::pddl::syntax::{Group, Kind};
use crate::pddl::types::Hierarchy;
use crate::pddl::typing::Typing;

/// Each name is tried with this many others at most, so that there are not quadratically many edits.
const MOST_PARTNERS: usize = 6;
/// They are sought among this many of its neighbours on either side.
const NEIGHBOURS: usize = 32;

pub struct Merge(pub Kind);

impl Transform for Merge {
    /// The name that goes, and the one that takes its place.
    type Edit = [Name; 2];

    fn about(&self) -> About {
        let noun = self.noun();
        let description = format!("Replaces one {noun} by another everywhere");
        About::new(format!("merge-{noun}s"), Stage::Quadratic, description)
    }

    fn edits<'t>(&self, task: &'t Task) -> Vec<[Name; 2]> {
        let (names, typing, hierarchy) = (self.names(task), Typing::of(task), Hierarchy::of(task));
        let can_replace = |old: Node<'t>, new: Node<'t>| {
            let fits = match self.0 {
                Kind::Object => typing.can_replace(new.name(), old.name()),
                // `remove-types` lets a type give way to those above it.
                Kind::Type => !typing.are_related(old.name(), new.name()),
                _ => argument_types(old).len() == argument_types(new).len(),
            };
            // The domain does not know the problem's objects.
            let is_visible = new.part() == Part::Domain
                || !task.tree(Part::Domain).mentions(old.name(), Some(self.0));
            fits && is_visible && !task.is_pinned(old)
        };
        let are_alike = |one: Node<'t>, other: Node<'t>| match self.0 {
            Kind::Object => true,
            Kind::Type => hierarchy.parent_of(one.name()) == hierarchy.parent_of(other.name()),
            _ => argument_types(one) == argument_types(other),
        };
        let mut edits = Vec::new();
        for (position, &old) in names.iter().enumerate() {
            let earlier = names[..position].iter().rev().take(NEIGHBOURS);
            // Between two that are alike, the other direction gives the same task under other names.
            let later = names[position + 1..].iter().take(NEIGHBOURS);
            let later = later.filter(|&&new| !can_replace(new, old) || !are_alike(old, new));
            let partners = earlier.chain(later).filter(|&&new| can_replace(old, new));
            edits.extend(
                partners.take(MOST_PARTNERS).map(|new| [old, *new].map(|it| it.name().into())),
            );
        }
        edits
    }

    fn apply(&self, task: &Task, edit: &[Name; 2]) -> Option<Task> {
        let names = self.names(task);
        let [old, new] =
            edit.each_ref().map(|name| names.iter().copied().find(|it| it.name() == &**name));
        let (old, new, mut change) = (old?, new?, Change::new(task, Truth::Dynamic));
        if self.0 == Kind::Type {
            change.merge_type(old, new);
            return change
                .apply()
                .filter(|_| !Typing::of(task).are_related(old.name(), new.name()));
        }
        for node in task.nodes().filter(|node| node.name() == old.name()) {
            if node.role().declares() == Some(self.0) {
                change.undeclare(node);
            } else if node.role().uses().contains(&self.0) {
                change.replace(node, new.text());
            }
        }
        change.apply().map(without_repeated_facts)
    }

    fn name([old, new]: &[Name; 2]) -> Vec<u8> {
        [old, b" into ".as_slice(), new].concat()
    }

    fn message(&self, names: &str) -> String {
        format!("Merged the {} {names}.", self.noun())
    }
}

impl Merge {
    fn noun(&self) -> &'static str {
        match self.0 {
            Kind::Object => "object",
            Kind::Predicate => "predicate",
            Kind::Function => "function",
            _ => "type",
        }
    }

    /// Those that can be merged. Derived predicates cannot, nor what planners treat specially.
    fn names<'t>(&self, task: &'t Task) -> Vec<Node<'t>> {
        let derived: HashSet<_> =
            task.sections(Role::Derived).filter_map(Node::label).map(Node::name).collect();
        match self.0 {
            Kind::Object => {
                let owners = task.agents_with_private_objects();
                task.objects().filter(|object| !owners.contains(object.name())).collect()
            }
            Kind::Predicate => {
                task.predicates().filter(|it| !derived.contains(it.name())).collect()
            }
            Kind::Function => {
                let is_numeric = |group: &Group| {
                    group.annotation.is_none_or(|it| it.of_type.word() == Some(Word::NUMBER))
                };
                let signatures =
                    task.groups(Role::Functions).filter(is_numeric).flat_map(|it| it.items);
                let names =
                    signatures.filter_map(Node::head).filter(|it| it.role() == Role::FunctionName);
                names
                    .filter(|it| !matches!(it.word(), Some(Word::TOTAL_COST | Word::REWARD)))
                    .collect()
            }
            _ => Hierarchy::of(task).removable().collect(),
        }
    }
}

fn argument_types(name: Node<'_>) -> Vec<Option<&[u8]>> {
    let signature = name.parent().filter(|list| list.role() == Role::Signature);
    let parameters = signature.into_iter().flat_map(Node::parameters);
    parameters.map(|(_, annotation)| annotation.map(|it| it.of_type.name())).collect()
}
