//! `remove-predicates`, `remove-predicates:true` and `remove-predicates:false`.

use foldhash::HashSet;

use super::prelude::*;

pub struct RemovePredicates(pub Truth);

impl Cut for RemovePredicates {
    const NOUN: &'static str = "predicate";

    fn about(&self) -> About {
        let (name, stage, value) = match self.0 {
            Truth::Dynamic => ("remove-predicates", Stage::Coarse, "literals as satisfied"),
            Truth::True => ("remove-predicates:true", Stage::Fine, "atoms as true"),
            Truth::False => ("remove-predicates:false", Stage::Fine, "atoms as false"),
        };
        About::new(name, stage, format!("Removes predicates, and takes their {value}"))
    }

    /// Those that no action adds are the likeliest to go, and those of the goal the least likely.
    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        let named = |sections, role| -> HashSet<_> {
            let atoms = task.within(sections).filter(|node| node.role() == role);
            atoms.map(|atom| atom.head().unwrap_or(atom).name()).collect()
        };
        let (wanted, added) = (named(&[Role::Goal], Role::Atom), named(&[Role::Action], Role::Add));
        let mut predicates = Vec::from_iter(task.predicates());
        predicates
            .sort_by_cached_key(|it| [&wanted, &added].map(|names| names.contains(it.name())));
        predicates.into_iter()
    }

    fn apply<'t>(&self, task: &'t Task, nodes: impl Iterator<Item = Node<'t>>) -> Option<Task> {
        // The requirement that a false goal brings can outweigh what is removed.
        if_smaller(task, without(task, nodes, self.0))
    }
}
