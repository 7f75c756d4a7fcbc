//! Gives each node of a file its role. Only this file and `formulas` know PDDL's grammar.
//!
//! A list gets a role only if it has that role's shape, so the rest of the format can rely on it.

use foldhash::HashMap;

use super::formulas::{Roles, is_name};
use super::head::Part;
use super::role::Role;
use super::tree::Node;
use super::words::Word;

pub fn classify(define: Node) -> Vec<Role> {
    let mut roles = Roles(vec![Role::Opaque; define.tree().nodes().len()]);
    roles.form(define, Role::Syntax);
    let mut sections = define.arguments();
    if let Some(head) = sections.next() {
        let is_domain = define.part() == Part::Domain;
        roles.title(head, if is_domain { Role::DomainName } else { Role::ProblemName });
    }
    sections.for_each(|section| roles.section(section));
    roles.0
}

impl Roles {
    fn section(&mut self, section: Node) {
        if section.keyword() == Some(Word::DOMAIN) {
            return self.title(section, Role::DomainName);
        }
        let Some(role) = section.keyword().and_then(Role::of_section) else { return };
        let mut body = section.arguments();
        match role {
            Role::Requirements => body.for_each(|node| self.symbol(node, Role::Requirement)),
            Role::Types => self.typed_names(body, Role::TypeName),
            Role::Objects => self.objects(section),
            Role::Predicates => body.for_each(|node| self.declaration(node, Role::PredicateName)),
            Role::Functions => {
                self.typed_list(body, |roles, node| roles.declaration(node, Role::FunctionName));
            }
            Role::Action | Role::CompoundTask | Role::Method => {
                let Some(name) = body.next().filter(|&name| is_name(name)) else { return };
                self.set(
                    name,
                    if role == Role::Method { Role::MethodName } else { Role::ActionName },
                );
                self.fields(section, role);
            }
            Role::Network => self.fields(section, role),
            Role::Derived => match body.exactly() {
                Some([head, condition]) if head.head().is_some_and(is_name) => {
                    self.signature(head, Role::PredicateUse);
                    self.condition(condition);
                }
                _ => return,
            },
            Role::Init => body.for_each(|node| self.effect(node)),
            Role::Metric => {
                let Some([direction, term]) = body.exactly() else { return };
                self.symbol(direction, Role::Syntax);
                self.term(term);
            }
            _ => body.for_each(|node| self.condition(node)),
        }
        self.form(section, role);
    }

    fn objects(&mut self, section: Node) {
        self.typed_names(section.arguments(), Role::ObjectName);
        let mut counts: HashMap<_, usize> = HashMap::default();
        for block in section.arguments().filter(|node| node.keyword() == Some(Word::PRIVATE)) {
            if counts.is_empty() {
                section.subtree().for_each(|node| *counts.entry(node.word()).or_default() += 1);
            }
            self.form(block, Role::Private);
            // Only an unfactored task names the owner. That is an object with a declaration of its
            // own, so the section has its name twice.
            let mut members = block.arguments();
            let second = block.arguments().nth(1).and_then(Node::word);
            let is_owner = |first: &Node| counts[&first.word()] > 1 && second != Some(Word::MINUS);
            if let Some(owner) = block.arguments().next().filter(is_owner) {
                self.symbol(owner, Role::ObjectUse);
                members.next();
            }
            self.typed_names(members, Role::ObjectName);
        }
    }

    /// A predicate or a function, or a block of private ones after the variable for their owner.
    fn declaration(&mut self, node: Node, name: Role) {
        if node.keyword() != Some(Word::PRIVATE) {
            return self.signature(node, name);
        }
        self.form(node, Role::Private);
        self.typed_list(node.arguments(), |roles, item| match item.name() {
            [b'?', ..] => roles.set(item, Role::VariableName),
            [] => roles.signature(item, name),
            _ => {}
        });
    }

    fn signature(&mut self, node: Node, name: Role) {
        if let Some(head) = node.head().filter(|&head| is_name(head)) {
            self.set(node, Role::Signature);
            self.set(head, name);
            self.typed_names(node.arguments(), Role::VariableName);
        } else if is_name(node) {
            self.set(node, name);
        }
    }

    fn fields(&mut self, section: Node, role: Role) {
        if let Some((key, agent)) = section.agent() {
            self.set(key, Role::Syntax);
            self.typed_names(agent, Role::VariableName);
        }
        let has_subtasks = matches!(role, Role::Method | Role::Network);
        for (key, value) in section.fields() {
            match key.word().filter(|_| value.is_list()) {
                Some(Word::PARAMETERS | Word::VARS) => self.variables(value),
                Some(Word::PRECONDITION | Word::CONDITION | Word::OBSERVE) => self.condition(value),
                Some(Word::EFFECT) => self.effect(value),
                Some(Word::DURATION) => self.duration(value),
                _ if !has_subtasks => continue,
                Some(Word::TASK) => self.application(value, Role::Invocation, Role::ActionUse),
                Some(Word::CONSTRAINTS) => self.condition(value),
                Some(Word::ORDERING | Word::ORDER) => {
                    self.one_or_all(value, Role::Orderings, Self::ordering);
                }
                Some(key) if key.lists_subtasks() => {
                    self.one_or_all(value, Role::Subtasks, Self::subtask);
                }
                _ => continue,
            }
            self.set(key, Role::Syntax);
        }
    }

    /// One member, or a conjunction of any number of them.
    fn one_or_all(&mut self, list: Node, conjunction: Role, member: fn(&mut Self, Node)) {
        if list.head().is_none_or(|head| head.word() == Some(Word::AND)) {
            self.form_of(list, conjunction, member);
        } else {
            member(self, list);
        }
    }

    fn subtask(&mut self, node: Node) {
        match node.children().exactly() {
            Some([label, task]) if is_name(label) && task.head().is_some_and(is_name) => {
                self.set(node, Role::Subtask);
                self.set(label, Role::LabelName);
                self.application(task, Role::Invocation, Role::ActionUse);
            }
            _ => self.application(node, Role::Invocation, Role::ActionUse),
        }
    }

    fn ordering(&mut self, node: Node) {
        let Some([first, second, later]) = node.children().exactly() else { return };
        let is_prefix = first.word() == Some(Word::LESS);
        let (less, earlier) = if is_prefix { (first, second) } else { (second, first) };
        if less.word() == Some(Word::LESS) && is_name(earlier) && is_name(later) {
            self.set(node, Role::Ordering);
            self.set(less, Role::Syntax);
            self.set(earlier, Role::LabelUse);
            self.set(later, Role::LabelUse);
        }
    }
}
