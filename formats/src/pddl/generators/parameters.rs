//! `remove-parameters`.

use super::prelude::*;

pub struct RemoveParameters;

impl Cut for RemoveParameters {
    const NOUN: &'static str = "parameter";

    fn about(&self) -> About {
        let description =
            "Removes parameters and quantified variables, with the literals that use them";
        About::new("remove-parameters", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        task.all_sections().flat_map(|section| {
            // A method would go with such a variable. It goes from the task's parameters first.
            let head = (section.role() == Role::Method).then(|| section.field(Word::TASK));
            let arguments = head.flatten().into_iter().flat_map(Node::arguments);
            let needed = Vec::from_iter(arguments.map(Node::word));
            let agent = (section.role() == Role::Action && !task.is_pinned(section))
                .then(|| section.agent());
            let agent = agent.flatten().and_then(|(_, mut agent)| agent.next());
            agent
                .into_iter()
                .chain(variables(task, section))
                .filter(move |it| !needed.contains(&it.word()))
        })
    }
}

/// The parameters and quantified variables of a section.
pub fn variables<'t>(task: &'t Task, section: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    // An unknown section that names an action may well give it arguments.
    let has_any = section.role() != Role::Init && !task.is_pinned(section);
    has_any
        .then(|| section.subtree())
        .into_iter()
        .flatten()
        .filter(|node| node.role() == Role::Variables)
        .flat_map(Node::children)
        .filter(|node| node.role() == Role::VariableName)
}
