//! What nearly every generator needs.

pub(super) use super::cut::{Cut, if_smaller, named, without, without_repeated_facts};
pub(super) use super::parts::{removable_conditions, removable_effects};
pub(super) use super::shortcut::Shortcut;
pub(super) use super::transform::{Name, Transform, shown};
pub(super) use crate::pddl::rewrite::{Change, Truth};
pub(super) use crate::pddl::syntax::{Node, Part, Role, Word};
pub(super) use crate::pddl::task::Task;
pub(super) use crate::{About, Stage, counted};
