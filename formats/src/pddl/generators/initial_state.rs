//! Writes the state that a simulation has reached as the initial state.

use foldhash::HashSet;

use super::prelude::*;
use crate::pddl::simulation::World;

/// The change that makes `world` the initial state. Facts that still hold keep their text.
pub fn starting_from<'t>(task: &'t Task, world: &World<'t>) -> Option<Change<'t>> {
    let mut change = Change::new(task, Truth::Dynamic);
    let mut written = HashSet::default();
    for (fact, subject) in task.facts().filter_map(|fact| Some((fact, World::subject(fact)?))) {
        if fact.role() == Role::Assignment {
            if world.changed_values.contains(&subject) {
                change.replace(fact.arguments().last()?, world.values[&subject].text());
            }
        } else if world.changed_atoms.contains(&subject)
            && world.atoms.contains(&subject) != (fact.role() == Role::Add)
        {
            change.remove(fact);
            continue;
        }
        written.insert((fact.role(), subject));
    }
    let is_new = |role, subject: &Vec<_>| !written.contains(&(role, subject.clone()));
    let atoms = world.changed_atoms.iter().filter(|it| world.atoms.contains(*it));
    let atoms = atoms.filter(|atom| is_new(Role::Add, atom)).map(|atom| shown(atom));
    let terms = world.changed_values.iter().filter(|term| is_new(Role::Assignment, term));
    let values = terms.map(|term| shown(&[b"=".to_vec(), shown(term), world.values[term].text()]));
    let added = Vec::from_iter(atoms.chain(values)).join(&b' ');

    let section = task.sections(Role::Init).next()?;
    let conjunction = section.child(Role::Effects).filter(|it| it.head().is_some());
    match conjunction {
        _ if added.is_empty() => {}
        // The rewriter removes an `and` that loses all its old facts, and the new ones with it.
        Some(list) if list.conjuncts().any(|fact| !change.removes(fact)) => {
            change.append(list, &added)
        }
        _ => change.append(section, &added),
    }
    Some(change)
}
