//! Rewrites the sections of a file, and removes those that would be invalid when empty.

use foldhash::HashSet;

use super::conditions::Outcome;
use super::rewriter::Rewriter;
use crate::pddl::syntax::{Node, Role, Word};

/// The atoms and function terms that initial facts have spoken of.
type Seen<'t> = HashSet<(Role, Vec<&'t [u8]>)>;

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
            Role::Types => self.types(section),
            Role::Objects | Role::Functions => {
                self.typed_list(body, Self::declaration) || section.keyword() == Some(Word::OBJECTS)
            }
            Role::Predicates => {
                self.retain(body, Self::declaration) || self.task.needs_predicates_section()
            }
            role if role.has_fields() => self.fields(section),
            Role::Step | Role::Decomposition => {
                section.invocation().is_none_or(|step| self.application(step))
            }
            Role::Derived => body.exactly().is_none_or(|[head, body]| {
                self.declaration(head) && self.whole_condition(body) != Outcome::False
            }),
            Role::Init => {
                let mut seen = Seen::default();
                self.retain(body, |this, fact| this.fact(fact, &mut seen));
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

    /// Rewrites an action, a task, a method or `:htn`, and returns whether it stays.
    fn fields(&mut self, section: Node<'t>) -> bool {
        if let Some((key, agent)) = section.agent()
            && !self.bind(agent, false)
        {
            self.remove(key);
        }
        for variables in section.arguments().filter(|field| field.role() == Role::Variables) {
            self.bind(variables.children(), false);
        }
        for (key, value) in section.fields() {
            let is_optional = matches!(key.word(), Some(Word::OBSERVE | Word::CONSTRAINTS));
            match value.role() {
                _ if self.is_removed(key) => self.remove_field(key, value),
                Role::Duration | Role::Durations => self.duration(value),
                Role::Invocation if key.word() == Some(Word::TASK) && !self.application(value) => {
                    return false;
                }
                role if role.is_effect() && !self.effect(value) => {
                    self.patches.replace(value.span(), EMPTY);
                }
                role if role.is_condition() && is_optional => {
                    if self.condition(value, true) == Outcome::Kept {
                        continue;
                    }
                    // A sensing action that observes nothing does nothing.
                    if section.role() == Role::Action && section.field(Word::EFFECT).is_none() {
                        return false;
                    }
                    self.remove_field(key, value);
                }
                role if role.is_condition() && self.whole_condition(value) == Outcome::False => {
                    if !self.task.is_pinned(section) {
                        return false;
                    }
                    self.patches.replace(value.span(), EMPTY);
                }
                _ => {}
            }
        }
        if matches!(section.role(), Role::Method | Role::Network) {
            self.network(section);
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

    fn fact(&mut self, fact: Node<'t>, seen: &mut Seen<'t>) -> bool {
        if fact.role() != Role::Effects || self.is_removed(fact) {
            return self.effect(fact) && self.is_new(fact, seen);
        }
        self.flatten(fact);
        self.retain(fact.arguments(), |this, part| this.fact(part, seen))
    }

    /// Whether no earlier initial fact has come to speak of the same atom or function term.
    /// Two of them could contradict each other.
    fn is_new(&self, fact: Node<'t>, seen: &mut Seen<'t>) -> bool {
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
        let name = subject.head().unwrap_or(subject);
        let removed = self.change.removed_arguments(name);
        let is_plain = matches!(subject.role(), Role::Add | Role::Call | Role::Operand);
        if !is_plain || (removed.is_empty() && !self.change.has_repeated_facts) {
            return true;
        }
        let kept = subject.arguments().enumerate().filter(|(at, _)| !removed.contains(at));
        identity.push(name.name());
        identity.extend(kept.map(|(_, argument)| argument.name()));
        seen.insert((subject.role(), identity))
    }
}
