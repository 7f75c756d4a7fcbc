//! Finds the parts of actions, methods, steps and private blocks.

use super::lexer::{Lexer, TokenKind};
use super::role::Role;
use super::tree::{Node, Nodes};
use super::typed_list::Annotation;
use super::words::Word;

impl<'t> Node<'t> {
    /// Each `:key` with the node after it.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> {
        self.arguments().zip(self.arguments().skip(1)).filter(|(key, _)| is_key(*key))
    }

    pub fn field(self, key: Word) -> Option<Self> {
        self.fields().find(|(own, _)| own.word() == Some(key)).map(|(_, value)| value)
    }

    /// The key and the typed variable of MA-PDDL's `:agent ?a - robot`.
    pub fn agent(self) -> Option<(Self, Nodes<'t>)> {
        let mut rest = self.arguments();
        let key = rest.find(|node| node.word() == Some(Word::AGENT))?;
        rest.clone().next().filter(|variable| variable.name().starts_with(b"?"))?;
        Some(match rest.clone().find(|&node| is_key(node)) {
            Some(next_key) => (key, rest.before(next_key)),
            None => (key, rest),
        })
    }

    /// The variables that a signature, an action or a task takes arguments for, with their types.
    /// The agent is an action's first.
    pub fn parameters(self) -> impl Iterator<Item = (Self, Option<Annotation<'t>>)> {
        let lists = match self.role() {
            Role::Signature => [Some(self.arguments()), None],
            _ => [
                self.agent().map(|(_, agent)| agent),
                self.field(Word::PARAMETERS).map(Self::children),
            ],
        };
        lists.into_iter().flatten().flat_map(Nodes::typed)
    }

    /// The precondition of an action or a method, or the condition of a durative action.
    pub fn precondition(self) -> Option<Self> {
        self.field(Word::PRECONDITION).or(self.field(Word::CONDITION))
    }

    /// The parts of a conjunction, also those of conjunctions within it. Any other node is its own
    /// only part.
    pub fn conjuncts(self) -> impl Iterator<Item = Self> {
        let mut end = 0;
        self.subtree().filter(move |node| {
            let is_keyword = node.role() == Role::Syntax && !node.is_list();
            let is_part = node.span().start >= end && !node.role().is_conjunction() && !is_keyword;
            if is_part {
                end = node.span().end;
            }
            is_part
        })
    }

    /// The subtasks of a method or of `:htn`, with their labels if they have any.
    pub fn subtasks(self) -> impl Iterator<Item = Self> {
        let lists = self.fields().filter(|(key, _)| key.word().is_some_and(Word::lists_subtasks));
        lists.flat_map(|(_, list)| list.conjuncts())
    }

    pub fn orderings(self) -> impl Iterator<Item = Self> {
        self.subtree().filter(|node| node.role() == Role::Ordering)
    }

    /// What a step or a subtask invokes.
    pub fn invocation(self) -> Option<Self> {
        self.subtree().find(|node| node.role() == Role::Invocation)
    }

    /// The first child that has `role`.
    pub fn child(self, role: Role) -> Option<Self> {
        self.children().find(|node| node.role() == role)
    }

    /// What names the owner of a private block, and the declarations after that.
    pub fn owner_and_members(self) -> [Nodes<'t>; 2] {
        let mut members = self.arguments();
        let is_member = |node: Self| matches!(node.role(), Role::Signature | Role::ObjectName);
        while members.clone().next().is_some_and(|node| !is_member(node)) {
            members.next();
        }
        let owner = members.clone().next().map(|first| self.arguments().before(first));
        [owner.unwrap_or(self.arguments()), members]
    }

    /// Whether a comparison has only names and variables for its terms.
    pub fn compares_objects(self) -> bool {
        self.keyword() == Some(Word::EQUAL) && self.arguments().all(|it| it.role().kind().is_some())
    }

    pub fn number(self) -> Option<f64> {
        str::from_utf8(self.name()).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The uses of variables within the node that no quantifier within it binds.
    pub fn free_variables(self) -> impl Iterator<Item = Self> {
        // Each quantified variable in scope, and where its scope ends.
        let mut bound: Vec<(Option<Word>, usize)> = Vec::new();
        self.subtree().filter(move |node| {
            while bound.pop_if(|(_, end)| *end <= node.span().start).is_some() {}
            if matches!(node.role(), Role::Quantifier | Role::ForEach) {
                let variables = node.child(Role::Variables).into_iter().flat_map(Self::children);
                bound.extend(variables.map(|variable| (variable.word(), node.span().end)));
            }
            node.role() == Role::VariableUse && bound.iter().all(|&(word, _)| word != node.word())
        })
    }

    /// The node without comments and with single blanks. `replace` may give other text for the
    /// symbol at an offset of the file.
    pub fn on_one_line<'a>(self, replace: impl Fn(usize) -> Option<&'a [u8]>) -> Vec<u8> {
        let mut line = Vec::new();
        for token in Lexer::new(self.text()).filter(|token| token.kind != TokenKind::Comment) {
            if token.kind != TokenKind::Close && line.last().is_some_and(|&last| last != b'(') {
                line.push(b' ');
            }
            line.extend(replace(self.span().start + token.start).unwrap_or(token.text));
        }
        line
    }
}

fn is_key(node: Node) -> bool {
    node.name().starts_with(b":")
}
