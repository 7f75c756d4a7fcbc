//! Gives roles to the nodes of conditions, effects, terms and typed lists.

use super::lexer::is_number;
use super::role::Role;
use super::tree::{Node, Nodes};
use super::words::Word;

pub(super) struct Roles(pub Vec<Role>);

impl Roles {
    pub fn set(&mut self, node: Node, role: Role) {
        self.0[node.index()] = role;
    }

    pub fn symbol(&mut self, node: Node, role: Role) {
        if !node.is_list() {
            self.set(node, role);
        }
    }

    /// A list that starts with a keyword.
    pub fn form(&mut self, list: Node, role: Role) {
        self.set(list, role);
        if let Some(head) = list.head() {
            self.symbol(head, Role::Syntax);
        }
    }

    /// A list that starts with a keyword, and whose arguments are all read by `read`.
    pub fn form_of(&mut self, list: Node, role: Role, read: fn(&mut Self, Node)) {
        self.form(list, role);
        for argument in list.arguments() {
            read(self, argument);
        }
    }

    pub fn title(&mut self, list: Node, name: Role) {
        self.form(list, Role::Syntax);
        list.arguments().for_each(|node| self.symbol(node, name));
    }

    pub fn typed_list(&mut self, list: Nodes, read: impl Fn(&mut Self, Node)) {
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

    pub fn typed_names(&mut self, list: Nodes, role: Role) {
        self.typed_list(list, |roles, item| {
            if is_name(item) {
                roles.set(item, role);
            }
        });
    }

    pub fn variables(&mut self, list: Node) {
        self.set(list, Role::Variables);
        self.typed_names(list.children(), Role::VariableName);
    }

    pub fn duration(&mut self, node: Node) {
        match node.keyword() {
            None => self.form(node, Role::Syntax),
            Some(Word::AND | Word::AT) => self.form_of(node, Role::Durations, Self::duration),
            Some(_) => self.form_of(node, Role::Duration, Self::term),
        }
    }

    pub fn condition(&mut self, node: Node) {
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
            // HDDL's `(sortof ?x - type)` is no atom.
            (Word::SORTOF, _) if node.arguments().any(|it| it.word() == Some(Word::MINUS)) => {}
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
    pub fn wrapper(&mut self, node: Node, role: Role) {
        self.form(node, role);
        let label = if role == Role::Preference { Role::PreferenceName } else { Role::Syntax };
        for argument in node.arguments() {
            self.symbol(argument, label);
            self.condition(argument);
        }
    }

    pub fn effect(&mut self, node: Node) {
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
            (Word::ONEOF | Word::PROBABILISTIC | Word::UNKNOWN | Word::INVARIANT | Word::OR, _)
                if nests =>
            {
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

    pub fn empty(&mut self, node: Node, role: Role) {
        if node.is_list() && node.head().is_none() {
            self.set(node, role);
        }
    }

    /// A predicate or a function with its arguments.
    pub fn application(&mut self, list: Node, role: Role, name: Role) {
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

    pub fn term(&mut self, node: Node) {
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

pub(super) fn is_name(node: Node) -> bool {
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
