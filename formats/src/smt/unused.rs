//! Finds the declarations, definitions and bound variables that nothing needs.

use super::analysis::{Analysis, Role};
use crate::sexp::{Action, NodeId, Patch, ROOT, Tree};

/// The outermost declarations that are used by nothing, or only by each other, the last one first.
/// One that declares a name for which `is_kept` holds counts as used.
///
/// A use comes after its declaration, so one walk from the end of the file finds them all.
pub fn unused(tree: &Tree, analysis: &Analysis, is_kept: impl Fn(&[u8]) -> bool) -> Vec<NodeId> {
    let mut is_used = vec![false; tree.nodes().end];
    for binder in &analysis.binders {
        is_used[binder.owner] |= is_kept(tree.text(binder.name));
    }
    let (mut found, mut pending) = (Vec::new(), vec![ROOT]);
    while let Some(node) = pending.pop() {
        if analysis.roles[node] == Role::Declaration && !is_used[node] {
            found.push(node);
        } else if let Some(binder) = analysis.binder_of(node) {
            is_used[binder.owner] = true;
        } else {
            pending.extend(tree.children(node));
        }
    }
    found
}

/// Removes a command or a bound variable. A `let` or quantifier goes with its last variable.
pub fn remove_declaration(patch: &mut Patch, declaration: NodeId) {
    let (tree, list) = (patch.tree, patch.tree.parent(declaration));
    patch.remove(declaration);
    if list != ROOT && patch.remaining(list) == 0 {
        let binding_term = tree.parent(list);
        patch.remove(binding_term + 1);
        patch.remove(list);
        patch.set(binding_term, Action::Unwrap);
        // Patterns and weights belong to the quantifier.
        let body = tree.subtree(list).end;
        if tree.head(binding_term) != b"let" && tree.head(body) == b"!" {
            tree.children(body).nth(1).inspect(|&formula| patch.replace(body, formula));
        }
    }
}
