//! `bind-parameters`: a constant takes the place of a parameter. That seldom shrinks a task, but
//! the literals that it makes ground often can go.

use foldhash::HashSet;

use super::prelude::*;
use crate::pddl::typing::Typing;

/// Each parameter is tried with this many objects at most.
const MOST_OBJECTS: usize = 3;

pub struct BindParameters;

#[derive(Clone, Hash)]
pub struct Bind {
    /// An action or a method.
    owner: Name,
    parameter: Name,
    object: Name,
}

impl Transform for BindParameters {
    type Edit = Bind;

    fn about(&self) -> About {
        About::new("bind-parameters", Stage::Detour, "Replaces a parameter by a constant")
    }

    /// With a plan, only the objects that its steps have in that place are worth a try.
    fn edits(&self, task: &Task) -> Vec<Bind> {
        let (typing, mut edits) = (Typing::of(task), Vec::new());
        for section in owners(task).filter(|&section| !task.is_pinned(section)) {
            let Some(owner) = section.label().map(Node::name) else { continue };
            for (position, (parameter, of_type)) in section.parameters().enumerate() {
                // Some programs take only variables for the arguments of a method's task.
                let mut arguments = section.field(Word::TASK).into_iter().flat_map(Node::arguments);
                if arguments.any(|argument| argument.word() == parameter.word()) {
                    continue;
                }
                let planned: HashSet<_> = steps(task, owner, position).map(|(_, it)| it).collect();
                let is_planned = |it: &Node| !task.has(Part::Plan) || planned.contains(it.name());
                let objects = typing.objects_of(of_type).filter(is_planned).take(MOST_OBJECTS);
                let (owner, parameter) = (Name::from(owner), Name::from(parameter.name()));
                edits.extend(objects.map(|object| Bind {
                    owner: owner.clone(),
                    parameter: parameter.clone(),
                    object: object.name().into(),
                }));
            }
        }
        edits
    }

    fn apply(&self, task: &Task, edit: &Bind) -> Option<Task> {
        let (position, parameter) = edit.parameter_in(task)?;
        let object = task.objects().find(|object| object.name() == &*edit.object)?;
        let mut change = Change::new(task, Truth::Dynamic);
        let uses = parameter.section().free_variables().filter(|it| it.name() == parameter.name());
        // `remove-unused` removes a parameter without uses.
        if uses.map(|node| change.replace(node, object.text())).count() == 0 {
            return None;
        }
        let others = steps(task, &edit.owner, position).filter(|(_, it)| *it != object.name());
        others.for_each(|(step, _)| change.remove(step));
        if object.part() == Part::Problem {
            declare_constant(task, object, &mut change)?;
        }
        let bound = change.apply()?;
        without(&bound, [edit.parameter_in(&bound)?.1].into_iter(), Truth::Dynamic)
    }

    fn name(edit: &Bind) -> Vec<u8> {
        [&edit.parameter, b" in ".as_slice(), &edit.owner, b" to ", &edit.object].concat()
    }

    fn message(&self, names: &str) -> String {
        format!("Bound {names}.")
    }
}

impl Bind {
    fn parameter_in<'t>(&self, task: &'t Task) -> Option<(usize, Node<'t>)> {
        let is_owner = |section: &Node| section.label().map(Node::name) == Some(&self.owner);
        let parameters = owners(task).find(is_owner)?.parameters().map(|(variable, _)| variable);
        parameters.enumerate().find(|(_, variable)| variable.name() == &*self.parameter)
    }
}

fn owners(task: &Task) -> impl Iterator<Item = Node<'_>> {
    task.sections(Role::Action).chain(task.sections(Role::Method))
}

/// The steps of an action, each with its argument at `position`.
fn steps<'t>(
    task: &'t Task,
    action: &[u8],
    position: usize,
) -> impl Iterator<Item = (Node<'t>, &'t [u8])> {
    task.sections(Role::Step).filter_map(move |step| {
        let invocation =
            step.invocation().filter(|it| it.head().map(Node::name) == Some(action))?;
        Some((step, invocation.arguments().nth(position)?.name()))
    })
}

/// Moves a public object of one type from the problem to the domain.
fn declare_constant<'t>(task: &'t Task, object: Node<'t>, change: &mut Change<'t>) -> Option<()> {
    let of_type = Typing::of(task).type_of(object.name())?;
    object.parent().filter(|list| list.role() == Role::Objects)?;
    // The owner of a private block is known by its declaration in the same section.
    if task.agents_with_private_objects().contains(object.name()) {
        return None;
    }
    change.undeclare(object);
    let is_typed = of_type != b"object";
    let text =
        if is_typed { [object.text(), b" - ", of_type].concat() } else { object.text().to_vec() };
    let sections = || task.tree(Part::Domain).sections();
    let (after, text) = match sections().find(|section| section.role() == Role::Objects) {
        // At the end it would pass its type on, and at the start it would get one.
        Some(constants) if is_typed => (constants.head()?, text),
        Some(constants) => (constants.children().last()?, text),
        None => {
            let comes_first =
                |it: &Node| matches!(it.role(), Role::Syntax | Role::Requirements | Role::Types);
            (sections().filter(comes_first).last()?, shown(&[b":constants".to_vec(), text]))
        }
    };
    change.patches(Part::Domain).insert(after.span().end, [b" ", &text[..]].concat());
    Some(())
}
