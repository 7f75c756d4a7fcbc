//! `remove-arguments`. Of initial facts that become the same, the first stays.

use super::prelude::*;

pub struct RemoveArguments;

impl Cut for RemoveArguments {
    const NOUN: &'static str = "argument";

    fn about(&self) -> About {
        let description = "Removes an argument of a predicate or function, wherever that is used";
        About::new("remove-arguments", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.within(&[Role::Predicates, Role::Functions])
            .filter(|node| node.role() == Role::Signature)
            .filter(|signature| signature.head().is_some_and(|name| !task.is_pinned(name)))
            .flat_map(|signature| {
                // A private predicate needs the argument that says whose it is.
                let block = signature.parent().filter(|list| list.role() == Role::Private);
                let owner = block.and_then(|block| block.child(Role::VariableName)?.word());
                signature.arguments().filter(move |node| node.word() != owner)
            })
            .filter(|node| node.role() == Role::VariableName)
    }
}
