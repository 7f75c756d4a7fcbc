//! The generators that need to know nothing of what the lists mean.

pub mod literals;
pub mod names;

use super::{Document, Editable, NodeId, ROOT};
use crate::fn_generator::FnGenerator;
use crate::text::{self, Spaced};
use crate::{About, AnyGenerator, Key, Stage};

/// Recognises a node in later states.
pub fn node_key<S: Editable>(state: &S, node: &NodeId) -> Key {
    Key::of(state.text().origin(state.tree().span(*node).start))
}

/// Recognises one of several edits of a node.
pub fn choice_key<S: Editable>(state: &S, (node, choice): &(NodeId, usize)) -> Key {
    Key::of((node_key(state, node), choice))
}

/// Recognises an edit that concerns two nodes.
pub fn pair_key<S: Editable>(state: &S, (one, other): &(NodeId, NodeId)) -> Key {
    Key::of((node_key(state, one), node_key(state, other)))
}

pub fn remove_nodes<S: Editable>(state: &S, nodes: &[NodeId]) -> Option<S> {
    state.edit(|patch| nodes.iter().for_each(|&node| patch.remove(node)))
}

/// Replaces the first node of each pair by the second.
pub fn replace_nodes<S: Editable>(state: &S, pairs: &[(NodeId, NodeId)]) -> Option<S> {
    state.edit(|patch| pairs.iter().for_each(|&(node, by)| patch.replace(node, by)))
}

pub fn remove_comments<S: Editable>() -> AnyGenerator<S> {
    FnGenerator {
        about: About::new("remove-comments", Stage::Shortcut, "Remove comments"),
        message: ("Removed", "comment"),
        edits: |state: &S| state.tree().comments.clone(),
        apply: |state, comments| {
            let blanks = comments.iter().map(|&comment| (comment, b" ".to_vec()));
            state.checked(state.text().replacing(blanks))
        },
        key: |state, comment| Key::of(state.text().origin(comment.start)),
    }
    .into_any()
}

/// Lists the last form first, since later forms tend to depend on earlier ones.
pub fn remove_forms() -> AnyGenerator<Document> {
    FnGenerator {
        about: About::new("remove-forms", Stage::Coarse, "Remove outermost lists and atoms"),
        message: ("Removed", "form"),
        edits: |document: &Document| {
            Vec::from_iter(document.tree().children(ROOT)).into_iter().rev().collect()
        },
        apply: remove_nodes,
        key: node_key,
    }
    .into_any()
}

/// Spares the atom at the head of a list, which mostly says what the list is.
pub fn remove_items<S: Editable>() -> AnyGenerator<S> {
    FnGenerator {
        about: About::new(
            "remove-items",
            Stage::Coarse,
            "Remove items from lists of unknown meaning",
        ),
        message: ("Removed", "item"),
        edits: |state: &S| free_items(state).collect(),
        apply: remove_nodes,
        key: node_key,
    }
    .into_any()
}

pub fn hoist_items<S: Editable>() -> AnyGenerator<S> {
    let description = "Replace a list of unknown meaning by one of its items";
    FnGenerator {
        about: About::new("hoist-items", Stage::Fine, description),
        message: ("Hoisted", "item"),
        edits: |state: &S| {
            let pairs = free_items(state).map(|item| (state.tree().parent(item), item));
            pairs.filter(|&(list, _)| state.is_free(list)).collect()
        },
        apply: replace_nodes,
        key: pair_key,
    }
    .into_any()
}

fn free_items<S: Editable>(state: &S) -> impl Iterator<Item = NodeId> {
    let tree = state.tree();
    let is_item =
        |&node: &NodeId| tree.parent(node) != ROOT && (tree.is_list(node) || !tree.is_head(node));
    tree.nodes().filter(|&node| state.is_free(node)).filter(is_item)
}

pub fn lay_out<S: Spaced>() -> AnyGenerator<S> {
    text::lay_out("Begin a line with each outer list, and indent those that do not fit on it")
}
