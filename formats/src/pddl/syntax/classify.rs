//! Gives each node of a file its role. This is the only place that knows PDDL's grammar.
//!
//! A list gets a role only if it has that role's shape, so the rest of the format can rely on it.

use super::head::Part;
use super::lexer::is_number;
use super::role::Role;
use super::tree::{Node, Nodes};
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

struct Roles(Vec<Role>);

impl Roles {
    fn set(&mut self, node: Node, role: Role) {
        self.0[node.index()] = role;
    }

    fn symbol(&mut self, node: Node, role: Role) {
        if !node.is_list() {
            self.set(node, role);
        }
    }

    /// A list that starts with a keyword.
    fn form(&mut self, list: Node, role: Role) {
        self.set(list, role);
        if let Some(head) = list.head() {
            self.symbol(head, Role::Syntax);
        }
    }

    /// A list that starts with a keyword, and whose arguments are all read by `read`.
    fn form_of(&mut self, list: Node, role: Role, read: fn(&mut Self, Node)) {
        self.form(list, role);
        for argument in list.arguments() {
            read(self, argument);
        }
    }

    fn title(&mut self, list: Node, name: Role) {
        self.form(list, Role::Syntax);
        list.arguments().for_each(|node| self.symbol(node, name));
    }

    fn section(&mut self, section: Node) {
        if section.keyword() == Some(Word::DOMAIN) {
            return self.title(section, Role::DomainName);
        }
        let Some(role) = section.keyword().and_then(Role::of_section) else { return };
        let mut body = section.arguments();
        match role {
            Role::Requirements => body.for_each(|node| self.symbol(node, Role::Requirement)),
            Role::Types => self.typed_names(body, Role::TypeName),
            Role::Objects => self.typed_names(body, Role::ObjectName),
            Role::Predicates => body.for_each(|node| self.signature(node, Role::PredicateName)),
            Role::Functions => {
                self.typed_list(body, |roles, node| roles.signature(node, Role::FunctionName));
            }
            Role::Action => match body.next() {
                Some(name) if is_name(name) => self.action(name, body),
                _ => return,
            },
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

    fn typed_list(&mut self, list: Nodes, read: impl Fn(&mut Self, Node)) {
        for group in list.groups() {
            group.items.for_each(|item| read(self, item));
            let Some(annotation) = group.annotation else { continue };
            self.set(annotation.dash, Role::Dash);
            if annotation.of_type.keyword() == Some(Word::EITHER) {
                self.title(annotation.of_type, Role::TypeUse);
            } else {
                self.symbol(annotation.of_type, Role::TypeUse);
            }
        }
    }

    fn typed_names(&mut self, list: Nodes, role: Role) {
        self.typed_list(list, |roles, item| {
            if is_name(item) {
                roles.set(item, role);
            }
        });
    }

    fn variables(&mut self, list: Node) {
        self.set(list, Role::Variables);
        self.typed_names(list.children(), Role::VariableName);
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

    fn action(&mut self, name: Node, fields: Nodes) {
        self.set(name, Role::ActionName);
        for (key, value) in fields.clone().zip(fields.skip(1)) {
            match key.word().filter(|_| value.is_list()) {
                Some(Word::PARAMETERS | Word::VARS) => self.variables(value),
                Some(Word::PRECONDITION | Word::CONDITION) => self.condition(value),
                Some(Word::EFFECT) => self.effect(value),
                Some(Word::DURATION) => self.duration(value),
                _ => continue,
            }
            self.set(key, Role::Syntax);
        }
    }

    fn duration(&mut self, node: Node) {
        match node.keyword() {
            None => self.form(node, Role::Syntax),
            Some(Word::AND | Word::AT) => self.form_of(node, Role::Durations, Self::duration),
            Some(_) => self.form_of(node, Role::Duration, Self::term),
        }
    }

    fn condition(&mut self, node: Node) {
        let Some(keyword) = node.keyword() else { return self.empty(node, Role::And) };
        let pair = node.arguments().exactly();
        let nests = node.arguments().last().is_some_and(Node::is_list);
        match (keyword, pair) {
            (Word::AND, _) => self.form_of(node, Role::And, Self::condition),
            (Word::OR, _) => self.form_of(node, Role::Or, Self::condition),
            (Word::NOT, _) if node.arguments().count() == 1 => {
                self.form_of(node, Role::Not, Self::condition);
            }
            (Word::IMPLY, Some(_)) => self.form_of(node, Role::Imply, Self::condition),
            (Word::EXISTS | Word::FORALL, Some([variables, body])) if variables.is_list() => {
                self.form(node, Role::Quantifier);
                self.variables(variables);
                self.condition(body);
            }
            (Word::NOT | Word::IMPLY | Word::EXISTS | Word::FORALL, _) => {}
            (Word::PREFERENCE, _) if nests => self.wrapper(node, Role::Preference),
            (Word::AT | Word::OVER, Some([time, _])) if nests && is_time(time) => {
                self.wrapper(node, Role::Timed);
            }
            // Some tasks have numbers for objects, and only objects equal a parameter.
            (Word::EQUAL, Some(terms)) if terms.into_iter().any(is_parameter) => {
                self.application(node, Role::Comparison, Role::Syntax);
            }
            (Word::EQUAL | Word::LESS | Word::AT_MOST | Word::GREATER | Word::AT_LEAST, _) => {
                self.form_of(node, Role::Comparison, Self::term);
            }
            _ if nests && is_modal(keyword) => self.wrapper(node, Role::Modal),
            _ => self.application(node, Role::Atom, Role::PredicateUse),
        }
    }

    /// A keyword, then a name or times, then conditions.
    fn wrapper(&mut self, node: Node, role: Role) {
        self.form(node, role);
        let label = if role == Role::Preference { Role::PreferenceName } else { Role::Syntax };
        for argument in node.arguments() {
            self.symbol(argument, label);
            self.condition(argument);
        }
    }

    fn effect(&mut self, node: Node) {
        let Some(keyword) = node.keyword() else { return self.empty(node, Role::Effects) };
        let pair = node.arguments().exactly();
        let nests = node.arguments().last().is_some_and(Node::is_list);
        match (keyword, pair) {
            (Word::AND, _) => self.form_of(node, Role::Effects, Self::effect),
            (Word::NOT, _) if nests && node.arguments().count() == 1 => {
                self.form_of(node, Role::Delete, Self::effect);
            }
            (Word::FORALL, Some([variables, body])) if variables.is_list() => {
                self.form(node, Role::ForEach);
                self.variables(variables);
                self.effect(body);
            }
            (Word::WHEN, Some([condition, body])) => {
                self.form(node, Role::When);
                self.condition(condition);
                self.effect(body);
            }
            (Word::NOT | Word::FORALL | Word::WHEN, _) => {}
            (Word::AT, Some([time, body])) if nests && is_time(time) => {
                self.form(node, Role::TimedEffect);
                self.set(time, Role::Syntax);
                self.effect(body);
            }
            (Word::ONEOF | Word::PROBABILISTIC | Word::UNKNOWN | Word::OR, _) if nests => {
                self.form_of(node, Role::Choice, |roles, outcome| {
                    roles.symbol(outcome, Role::Number);
                    roles.effect(outcome);
                });
            }
            (_, Some(_)) if is_assignment(keyword) => {
                self.form_of(node, Role::Assignment, Self::term);
            }
            _ => self.application(node, Role::Add, Role::PredicateUse),
        }
    }

    fn empty(&mut self, node: Node, role: Role) {
        if node.is_list() && node.head().is_none() {
            self.set(node, role);
        }
    }

    /// A predicate or a function with its arguments.
    fn application(&mut self, list: Node, role: Role, name: Role) {
        let Some(head) = list.head().filter(|&head| is_name(head)) else { return };
        self.set(list, role);
        self.set(head, name);
        for argument in list.arguments() {
            match argument.name() {
                [] | [b'?', ..] => self.term(argument),
                _ => self.set(argument, Role::ObjectUse),
            }
        }
    }

    fn term(&mut self, node: Node) {
        match (node.word(), node.keyword()) {
            (Some(Word::ELAPSED | Word::UNDEFINED), _) => self.set(node, Role::Syntax),
            (Some(_), _) if node.name().starts_with(b"?") => self.set(node, Role::VariableUse),
            (Some(_), _) if is_number(node.name()) => self.set(node, Role::Number),
            (Some(_), _) => self.set(node, Role::Operand),
            (_, Some(Word::PLUS | Word::MINUS | Word::TIMES | Word::DIVIDE)) => {
                self.form_of(node, Role::Arithmetic, Self::term);
            }
            (_, Some(Word::IS_VIOLATED)) => {
                self.form_of(node, Role::Call, |roles, name| {
                    roles.symbol(name, Role::PreferenceUse);
                });
            }
            _ => self.application(node, Role::Call, Role::FunctionUse),
        }
    }
}

fn is_name(node: Node) -> bool {
    !matches!(node.name(), [] | [b'-'] | [b':', ..])
}

fn is_parameter(node: Node) -> bool {
    node.name().starts_with(b"?") && node.name() != b"?duration"
}

fn is_time(node: Node) -> bool {
    matches!(node.word(), Some(Word::START | Word::END | Word::ALL)) || is_number(node.name())
}

fn is_modal(keyword: Word) -> bool {
    matches!(
        keyword,
        Word::ALWAYS
            | Word::SOMETIME
            | Word::WITHIN
            | Word::AT_MOST_ONCE
            | Word::SOMETIME_AFTER
            | Word::SOMETIME_BEFORE
            | Word::ALWAYS_WITHIN
            | Word::HOLD_DURING
            | Word::HOLD_AFTER
    )
}

fn is_assignment(keyword: Word) -> bool {
    matches!(
        keyword,
        Word::EQUAL
            | Word::ASSIGN
            | Word::INCREASE
            | Word::DECREASE
            | Word::SCALE_UP
            | Word::SCALE_DOWN
    )
}
