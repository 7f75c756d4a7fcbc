//! `rename`. Its first edit anonymises the whole task; the others each do a part of that, for
//! when the behaviour depends on some name.
//!
//! A name is replaced in all its roles alike, so a type and an object that share one still do.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::comments::{comments, removing};
use super::cut::Place;
use super::prelude::*;
use crate::pddl::measure::{NEUTRAL_DOMAIN, NEUTRAL_PROBLEM, is_telling, neutral_stem};
use crate::pddl::rewrite::patched;
use crate::pddl::syntax::is_number;
use crate::pddl::task::PARTS;
use crate::{Edits, Generator, Key};

pub struct Rename;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Everything,
    Comments,
    /// The first symbol that has the name.
    Name(Place),
}

impl Generator for Rename {
    type State = Task;
    type Edit = Target;

    fn about(&self) -> About {
        let description = "Gives everything a neutral name and drops comments, for sharing a task";
        About::new("rename", Stage::Polish, description).on_request()
    }

    fn edits(&self, task: &Arc<Task>) -> Edits<Target> {
        let mut edits: Vec<_> = comments(task).take(1).map(|_| Target::Comments).collect();
        edits.extend(telling_names(task).map(|name| Target::Name(Place::of(name))));
        if edits.len() > 1 {
            edits.insert(0, Target::Everything);
        }
        edits.into()
    }

    fn apply(&self, task: &Task, edits: &[Target]) -> Option<Task> {
        let everything = edits.contains(&Target::Everything);
        let chosen = edits.iter().filter_map(|edit| match edit {
            Target::Name(place) => Some(place.node(task)),
            _ => None,
        });
        let names = match everything {
            true => neutral_names(task, telling_names(task)),
            false => neutral_names(task, chosen),
        };
        let drops_comments = everything || edits.contains(&Target::Comments);
        let mut patches = removing(drops_comments.then(|| comments(task)).into_iter().flatten());
        for node in task.nodes().filter(|&node| node.role() == Role::Opaque || stem(node).is_some())
        {
            if let Some(name) = names.get(node.name()) {
                patches[node.part() as usize].replace(node.span(), name.as_bytes());
            }
        }
        patched(task, patches)
    }

    fn key(&self, task: &Task, edit: &Target) -> Key {
        match edit {
            Target::Name(place) => Key::of(place.node(task).name()),
            other => Key::of(*other == Target::Everything),
        }
    }

    fn message(&self, _: &[Target], before: &Task, after: &Task) -> String {
        let [before, after] = [before, after].map(|task| telling_names(task).count());
        match before.saturating_sub(after) {
            0 => "Removed the comments.".into(),
            renamed => format!("Replaced {} by neutral ones.", counted(renamed, "name")),
        }
    }
}

/// The first symbol with each name that is the task's own and not neutral.
fn telling_names(task: &Task) -> impl Iterator<Item = Node<'_>> {
    let mut seen = HashSet::default();
    task.nodes().filter(move |&node| {
        stem(node).is_some()
            && seen.insert(node.name())
            && is_telling(node.name())
            && !is_reserved(node)
            && !task.is_in_kept_file(node.name(), None)
    })
}

fn is_reserved(name: Node) -> bool {
    let is_built_in = matches!(
        name.name(),
        b"number" | b"total-cost" | b"total-time" | b"reward" | b"?duration" | b"="
    );
    // The keyword before `(define` counts as text that is not understood, which is renamed too.
    is_built_in || name.name() == b"in-package" || is_number(name.name())
}

fn stem(node: Node) -> Option<&'static str> {
    match node.role() {
        Role::DomainName => Some(NEUTRAL_DOMAIN),
        Role::ProblemName => Some(NEUTRAL_PROBLEM),
        role => role.kind().map(neutral_stem),
    }
}

/// Numbers the `names` of each kind in order, passing over the numbers that the task has used.
fn neutral_names<'t>(
    task: &Task,
    names: impl Iterator<Item = Node<'t>>,
) -> HashMap<&'t [u8], String> {
    let mut last_numbers: HashMap<&str, usize> = HashMap::default();
    let is_free =
        |name: &String| PARTS.iter().all(|&p| task.tree(p).find(name.as_bytes()).is_none());
    let mut fresh = |stem| {
        let number = last_numbers.entry(stem).or_default();
        let next = || {
            *number += 1;
            format!("{stem}{number}")
        };
        std::iter::repeat_with(next).find(is_free)
    };
    names.filter_map(|node| Some((node.name(), fresh(stem(node)?)?))).collect()
}
