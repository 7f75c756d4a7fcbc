//! Finds the parts of formulas that can be left out, each before the parts within it.

use crate::pddl::syntax::{Node, Role};

pub fn removable_conditions(section: Node<'_>) -> Vec<Node<'_>> {
    removable(section, Role::And, |parent, part| {
        use Role::*;
        matches!(parent, And | Or | Action | Method | Network | Derived | When | Goal | Constraints)
            && part.is_condition()
    })
}

pub fn removable_effects(section: Node<'_>) -> Vec<Node<'_>> {
    removable(section, Role::Effects, |parent, part| {
        matches!(parent, Role::Effects | Role::Choice | Role::Action) && part.is_effect()
    })
}

/// The nodes whose role and whose parent's role `fit`, and what is not understood in their place.
fn removable(section: Node<'_>, conjunction: Role, fit: fn(Role, Role) -> bool) -> Vec<Node<'_>> {
    let mut parts = Vec::new();
    for parent in section.subtree() {
        let is_listed = parent.role() == conjunction || parent.role() == Role::Or;
        parts.extend(parent.arguments().filter(|part| match part.role() {
            Role::Opaque => is_listed && fit(parent.role(), conjunction),
            // A conjunction that is the whole formula goes part by part.
            role if role == conjunction && !is_listed && parent.role() != Role::Choice => false,
            role => fit(parent.role(), role),
        }));
    }
    parts.sort_by_key(|part| part.index());
    parts
}
