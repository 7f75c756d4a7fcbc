//! Rewrites the sections of a file, and removes those that would be invalid when empty.

use foldhash::HashSet;

use super::conditions::Outcome;
use super::rewriter::Rewriter;
use crate::pddl::syntax::{Node, Role, Word};

const EMPTY: &[u8] = b"(and)";
const FALSE: &[u8] = b"(or)";

impl<'t> Rewriter<'_, 't> {
    pub(super) fn section(&mut self, section: Node<'t>) {
        self.scope.clear();
        if self.is_removed(section) || !self.section_stays(section) {
            self.remove(section);
        }
    }

    fn section_stays(&mut self, section: Node<'t>) -> bool {
        let body = section.arguments();
        match section.role() {
            Role::Requirements => self.retain(body, |this, node| !this.is_removed(node)),
            Role::Types | Role::Objects | Role::Functions => {
                self.typed_list(body, Self::declaration) || section.keyword() == Some(Word::OBJECTS)
            }
            Role::Predicates => {
                self.retain(body, Self::declaration) || self.task.needs_predicates_section()
            }
            Role::Action => self.action(section),
            Role::Derived => body.exactly().is_none_or(|[head, body]| {
                self.declaration(head) && self.whole_condition(body) != Outcome::False
            }),
            Role::Init => {
                let mut seen = HashSet::default();
                self.retain(body, |this, fact| this.effect(fact) && this.is_new(fact, &mut seen));
                true
            }
            Role::Goal => {
                for goal in body {
                    if self.whole_condition(goal) == Outcome::False {
                        self.patches.replace(goal.span(), FALSE);
                        self.has_false_goal = true;
                    }
                }
                true
            }
            Role::Constraints => {
                self.retain(body, |this, node| this.condition(node, true) == Outcome::Kept)
            }
            Role::Metric => body.last().is_none_or(|term| self.pruned(term)),
            _ => true,
        }
    }

    fn action(&mut self, action: Node<'t>) -> bool {
        for variables in action.arguments().filter(|field| field.role() == Role::Variables) {
            self.bind(variables, false);
        }
        for (key, value) in action.children().zip(action.arguments()) {
            match value.role() {
                _ if !key.is_list() && self.is_removed(key) => {
                    self.patches.remove(key.span().start..value.span().end)
                }
                Role::Duration | Role::Durations => self.duration(value),
                role if role.is_effect() && !self.effect(value) => {
                    self.patches.replace(value.span(), EMPTY);
                }
                role if role.is_condition() && self.whole_condition(value) == Outcome::False => {
                    if !self.task.is_pinned(action) {
                        return false;
                    }
                    self.patches.replace(value.span(), EMPTY);
                }
                _ => {}
            }
        }
        true
    }

    /// Rewrites a condition that has to be there. A false one is left to the caller.
    fn whole_condition(&mut self, condition: Node<'t>) -> Outcome {
        let outcome = self.condition(condition, true);
        if matches!(outcome, Outcome::True | Outcome::Dropped) {
            self.patches.replace(condition.span(), EMPTY);
        }
        outcome
    }

    /// Whether no earlier initial fact has come to speak of the same atom or function term.
    /// Two of them could contradict each other.
    fn is_new(&self, fact: Node<'t>, seen: &mut HashSet<(Role, Vec<&'t [u8]>)>) -> bool {
        if !self.change.merges_facts() {
            return true;
        }
        let mut identity = Vec::new();
        let mut subject = fact;
        while matches!(subject.role(), Role::TimedEffect | Role::Delete | Role::Assignment) {
            let mut arguments = subject.arguments();
            if subject.role() == Role::TimedEffect {
                identity.extend(arguments.next().map(Node::name));
            }
            let Some(inner) = arguments.next() else { return true };
            subject = inner;
        }
        let Some(name) = subject.head() else { return true };
        let removed = self.change.removed_arguments(name);
        if removed.is_empty() {
            return true;
        }
        let kept = subject.arguments().enumerate().filter(|(at, _)| !removed.contains(at));
        identity.push(name.name());
        identity.extend(kept.map(|(_, argument)| argument.name()));
        seen.insert((subject.role(), identity))
    }
}
