//! `remove-empty`. Other edits leave these, since some programs insist on them.

use super::prelude::*;

pub struct RemoveEmpty;

impl Cut for RemoveEmpty {
    const NOUN: &'static str = "empty part";

    fn about(&self) -> About {
        let description = "Removes empty fields and sections";
        About::new("remove-empty", Stage::Fine, description)
    }

    fn nodes<'t>(&self, task: &'t Task) -> impl Iterator<Item = Node<'t>> {
        // Other edits leave `:predicates` for Fast Downward, but some programs refuse it empty. So
        // here it goes whole, with any predicates that are left unused.
        let uses_predicates = || task.nodes().any(|node| node.role() == Role::PredicateUse);
        let sections = task.all_sections().filter(move |&section| {
            is_empty_section(section)
                || (section.role() == Role::Predicates
                    && task.needs_predicates_section()
                    && !uses_predicates()
                    && !task.predicates().any(|name| task.is_pinned(name)))
        });
        // A problem needs a goal or an `:htn`.
        let has_network = task.sections(Role::Network).next().is_some();
        let goals =
            task.sections(Role::Goal).filter(move |it| has_network && it.arguments().all(is_empty));
        let fields = task
            .all_sections()
            .filter(|section| section.role().has_fields())
            .flat_map(Node::fields)
            .filter(|&(key, value)| is_optional(key) && is_empty(value))
            .map(|(key, _)| key);
        sections.chain(goals).chain(fields)
    }
}

fn is_empty_section(section: Node) -> bool {
    use Role::*;
    matches!(section.role(), Requirements | Types | Objects | Predicates | Functions | Constraints)
        && section.arguments().all(is_empty)
}

/// PDDL's grammar requires `:parameters` and a durative action's fields, and planners `:effect`.
fn is_optional(key: Node) -> bool {
    match key.word() {
        Some(Word::PRECONDITION | Word::VARS | Word::CONSTRAINTS) => true,
        Some(Word::ORDERING | Word::ORDER) => true,
        Some(Word::PARAMETERS) => key.section().role() == Role::Network,
        word => word.is_some_and(Word::lists_subtasks),
    }
}

fn is_empty(node: Node) -> bool {
    match node.role() {
        Role::And | Role::Subtasks | Role::Orderings => node.arguments().is_empty(),
        Role::Variables => node.children().is_empty(),
        _ => false,
    }
}
