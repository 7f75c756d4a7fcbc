//! Removes nodes that need no replacement: comments, elements of lists, and optional parts.

use foldhash::HashSet;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{Node, NodeId};
use crate::{About, Key, Stage};

/// An element of more than one part in this many of the tree is most likely needed, and stands for
/// the elements inside it.
const LARGE: usize = 4;

pub enum RemoveNodes {
    Comments,
    /// Elements that do not overlap, so that halving never cuts into one.
    Outer,
    /// The elements that `Outer` leaves out.
    Inner,
    Parts,
    /// The arguments of single calls, where a compiler counts them.
    Arguments,
}

impl TreeRule for RemoveNodes {
    type Edit = NodeId;

    fn about(&self) -> About {
        let (name, stage, description) = match self {
            Self::Comments => ("remove-comments", Stage::Shortcut, "Remove comments"),
            Self::Outer => {
                ("remove-nodes", Stage::Coarse, "Remove outer statements and elements of lists")
            }
            Self::Inner => {
                ("remove-inner-nodes", Stage::Fine, "Remove statements and elements at any depth")
            }
            Self::Parts => (
                "remove-parts",
                Stage::Fine,
                "Remove optional parts, such as qualifiers, initial values and else branches",
            ),
            Self::Arguments => {
                ("remove-arguments", Stage::Fine, "Remove arguments of single calls")
            }
        };
        About::new(name, stage, description)
    }

    fn edits(&self, source: &Source) -> Vec<NodeId> {
        let all =
            |is_wanted: fn(Node) -> bool| source.tree().nodes().filter(move |&it| is_wanted(it));
        let mut nodes: Vec<_> = match self {
            Self::Comments => all(|node| node.is(Role::Comment)).collect(),
            Self::Outer => outer(source).collect(),
            Self::Inner => {
                let mut outer = outer(source).peekable();
                all(is_free_element)
                    .filter(|it| outer.next_if(|o| o.id == it.id).is_none())
                    .collect()
            }
            Self::Parts => all(is_part).collect(),
            Self::Arguments => all(|it| is_counted(it) && it.parent_is(Role::Arguments)).collect(),
        };
        if matches!(self, Self::Outer | Self::Inner) {
            let used = used_declarations(source);
            nodes.retain(|node| !used.contains(&node.id));
        }
        // Later text tends to depend on earlier text. Each node is followed by those inside it.
        nodes.sort_by_key(|node| std::cmp::Reverse(node.end()));
        nodes.into_iter().map(|node| node.id).collect()
    }

    fn apply(&self, nodes: &[NodeId], rewrite: &mut Rewrite) {
        nodes.iter().for_each(|&node| rewrite.remove(node));
    }

    fn key(&self, source: &Source, &node: &NodeId) -> Key {
        Key::of(identity(source, source.tree().node(node)))
    }

    fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::Comments => ("Removed", "comment"),
            Self::Outer | Self::Inner => ("Removed", "node"),
            Self::Parts => ("Removed", "optional part"),
            Self::Arguments => ("Removed", "argument"),
        }
    }
}

fn outer(source: &Source) -> impl Iterator<Item = Node<'_>> {
    let most = source.tree().entries.len() / LARGE;
    let is_outer = move |node: Node| is_free_element(node) && node.count() as usize <= most;
    source.tree().walk(is_outer).filter(move |&node| is_outer(node))
}

/// The declarations that cannot go without their uses, which is the job of `remove-declarations`.
fn used_declarations(source: &Source) -> HashSet<NodeId> {
    let mut used = HashSet::default();
    if source.languages().any(|language| language.needs_declarations) {
        for symbol in source.symbols().iter().filter(|symbol| symbol.elements.len() == 1) {
            let element = source.tree().node(symbol.elements[0]);
            if element.language().needs_declarations && symbol.is_used_outside(element) {
                used.insert(element.id);
            }
        }
    }
    used
}

fn is_free_element(node: Node) -> bool {
    node.is(Role::Element) && !node.is(Role::Comment) && !is_counted(node)
}

/// Whether it is a parameter or an argument in a language that checks their number.
fn is_counted(node: Node) -> bool {
    let is_listed = node.parent_is(Role::Parameters) || node.parent_is(Role::Arguments);
    node.is(Role::Element) && is_listed && node.language().needs_declarations
}

fn is_part(node: Node) -> bool {
    let may_be_empty = node.is(Role::Named) && node.slot().is_some_and(|slot| !slot.is_required);
    let is_excluded =
        [Role::Element, Role::Required, Role::Binding, Role::Tag].iter().any(|&it| node.is(it));
    node.is(Role::Optional) || may_be_empty && !is_excluded
}
