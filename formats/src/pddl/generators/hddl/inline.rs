//! `inline-methods`: a method's subtasks stand wherever its task did, and the task goes. This
//! takes a level out of a hierarchy.

use foldhash::HashMap;

use crate::pddl::generators::prelude::*;

pub struct InlineMethods;

impl Transform for InlineMethods {
    type Edit = Name;

    fn about(&self) -> About {
        let description = "Puts the subtasks of a method in the place of its task";
        About::new("inline-methods", Stage::Quadratic, description)
    }

    fn edits(&self, task: &Task) -> Vec<Name> {
        if task.has_hierarchical_plan() {
            return Vec::new();
        }
        let methods = task.sections(Role::Method).filter(|&method| !task.is_pinned(method));
        methods.filter_map(Node::label).map(|name| name.name().into()).collect()
    }

    fn apply(&self, task: &Task, name: &Name) -> Option<Task> {
        let method = task.section_named(Role::Method, name)?;
        let head = method.field(Word::TASK)?;
        let compound = task.section_named(Role::CompoundTask, head.head()?.name())?;
        let is_compound = |invocation: Node| {
            invocation.head().map(Node::name) == compound.label().map(Node::name)
        };
        let body: Vec<_> = method.subtasks().map(Node::invocation).collect::<Option<_>>()?;
        if body.is_empty() || body.iter().copied().any(is_compound) || task.is_pinned(compound) {
            return None;
        }
        let mut change = Change::new(task, Truth::Dynamic);
        for section in task.sections(Role::Method).chain(task.sections(Role::Network)) {
            for subtask in section.subtasks() {
                let Some(site) = subtask.invocation().filter(|&it| is_compound(it)) else {
                    continue;
                };
                let texts: Vec<_> =
                    body.iter().map(|&it| at_site(it, head, site)).collect::<Option<_>>()?;
                let joined = texts.join(&b' ');
                // Only a single subtask can take over a label, and with it the orderings.
                match subtask.parent()?.role() {
                    _ if texts.len() == 1 => change.replace(site, joined),
                    _ if section.orderings().next().is_some() => return None,
                    Role::Subtasks => change.replace(subtask, joined),
                    _ => change.replace(subtask, shown(&[b"and".to_vec(), joined])),
                }
            }
        }
        let inlined = change.apply()?;
        let compound = inlined.section_named(Role::CompoundTask, compound.label()?.name());
        without(&inlined, compound.into_iter(), Truth::Dynamic)
    }

    fn name(method: &Name) -> Vec<u8> {
        method.to_vec()
    }

    fn message(&self, names: &str) -> String {
        format!("Inlined {names}.")
    }
}

/// A subtask of the method for `head`, with the arguments that the task has at `site`. There is
/// none if it has a variable that the task does not determine.
fn at_site(subtask: Node, head: Node, site: Node) -> Option<Vec<u8>> {
    let arguments: HashMap<_, _> = head.arguments().map(Node::name).zip(site.arguments()).collect();
    let variables = subtask.free_variables();
    let texts = variables.map(|it| Some((it.span().start, arguments.get(it.name())?.text())));
    let texts: HashMap<_, _> = texts.collect::<Option<_>>()?;
    Some(subtask.on_one_line(|offset| texts.get(&offset).copied()))
}
