//! Reads terms and infers their sorts. The walk keeps its own stack, so terms may nest to any depth.

use super::reader::{Reader, indexed, pairs};
use super::{Binder, Kind, Role};
use crate::sexp::NodeId;
use crate::smt::sorts::Sort;
use crate::smt::theories::signature;

const QUANTIFIER_ATTRIBUTES: [&[u8]; 5] =
    [b":pattern", b":no-pattern", b":weight", b":qid", b":skolemid"];

enum Step {
    Enter(NodeId),
    /// Binds the names of a `let`, whose values have been read.
    BindValues(Vec<[NodeId; 2]>),
    /// Enters one case of a `match`.
    Case([NodeId; 2]),
    /// Ends the scope of all but so many binders.
    Unbind(usize),
    /// Gives a term the sort of another.
    Inherit {
        term: NodeId,
        from: NodeId,
    },
    /// Checks that a term that has been read is a formula.
    ExpectBool(NodeId),
    /// Infers the sort of an application whose operands have been read.
    Apply(NodeId),
    Attributes(NodeId),
}

impl Reader<'_> {
    /// Reads a term that stands where `sort` is due.
    pub fn expect(&mut self, term: NodeId, sort: Sort) {
        let mut steps = vec![Step::Enter(term)];
        while let Some(step) = steps.pop() {
            let earlier = steps.len();
            self.take(step, &mut steps);
            steps[earlier..].reverse();
        }
        self.check(term, sort);
    }

    fn check(&mut self, term: NodeId, due: Sort) {
        let found = &mut self.analysis.sort_of[term];
        self.analysis.errors += usize::from(!found.fits(due));
        if *found == Sort::UNKNOWN {
            *found = due;
        }
    }

    /// Adds the steps that follow from `step`, in order.
    fn take(&mut self, step: Step, steps: &mut Vec<Step>) {
        match step {
            Step::Enter(term) => {
                if self.enter(term, steps).is_none() {
                    self.malformed(term);
                }
                self.analysis.roles[term] = Role::Term;
            }
            Step::BindValues(bindings) => {
                for [name, value] in bindings {
                    let sort = self.analysis.sort_of[value];
                    self.bind_variable(Kind::Defined(value), name, sort);
                }
            }
            Step::Case([pattern, body]) => {
                steps.extend([Step::Enter(body), Step::Unbind(self.scope.len())]);
                self.pattern(pattern);
            }
            Step::Unbind(length) => self.unbind(length, 0),
            Step::Inherit { term, from } => {
                self.analysis.sort_of[term] = self.analysis.sort_of[from]
            }
            Step::ExpectBool(term) => self.check(term, Sort::BOOL),
            Step::Apply(term) => self.analysis.sort_of[term] = self.application(term),
            Step::Attributes(term) => self.attributes(term),
        }
    }

    /// `None` if the term is malformed.
    fn enter(&mut self, term: NodeId, steps: &mut Vec<Step>) -> Option<()> {
        let (tree, unbind) = (self.tree, Step::Unbind(self.scope.len()));
        let inherit = |from| Step::Inherit { term, from };
        match tree.head(term) {
            _ if !tree.is_list(term) => self.analysis.sort_of[term] = self.atom(term),
            b"_" | b"as" => self.analysis.sort_of[term] = self.operator(term, &mut []),
            b"let" => {
                let [_, list, body] = tree.exactly(term)?;
                let bindings = pairs(tree, list).filter(|bindings| !bindings.is_empty())?;
                steps.extend(bindings.iter().map(|&[_, value]| Step::Enter(value)));
                steps.extend([
                    Step::BindValues(bindings),
                    Step::Enter(body),
                    unbind,
                    inherit(body),
                ]);
            }
            head @ (b"forall" | b"exists" | b"lambda") => {
                let [_, list, body] = tree.exactly(term)?;
                let variables =
                    self.sorted_variables(list).filter(|variables| !variables.is_empty())?;
                steps.extend([Step::Enter(body), unbind]);
                for variable in variables {
                    let (name, sort) = (variable.node + 1, variable.sort);
                    // A variable of a `lambda` is part of its sort, and so cannot go.
                    match head {
                        b"lambda" => _ = self.bind(Binder { name, sort, ..Binder::default() }),
                        _ => self.bind_variable(Kind::Quantified, name, sort),
                    }
                }
                if head != b"lambda" {
                    self.analysis.sort_of[term] = Sort::BOOL;
                    steps.push(Step::ExpectBool(body));
                }
            }
            b"match" => {
                let [_, matched, list] = tree.exactly(term)?;
                let cases: Vec<_> =
                    tree.children(list).map(|it| tree.exactly(it)).collect::<Option<_>>()?;
                let [_, first_body] = *cases.first()?;
                steps.push(Step::Enter(matched));
                steps.extend(cases.into_iter().map(Step::Case).chain([inherit(first_body)]));
            }
            b"!" => {
                tree.children(term).nth(2)?;
                steps.extend([Step::Enter(term + 2), inherit(term + 2), Step::Attributes(term)]);
            }
            _ => {
                tree.children(term).nth(1)?;
                steps.extend(
                    tree.children(term).skip(1).map(Step::Enter).chain([Step::Apply(term)]),
                );
            }
        }
        Some(())
    }

    fn bind_variable(&mut self, kind: Kind, name: NodeId, sort: Sort) {
        let owner = self.tree.parent(name);
        self.analysis.roles[owner] = Role::Declaration;
        self.bind(Binder { kind, name, owner, sort, ..Binder::default() });
    }

    fn pattern(&mut self, pattern: NodeId) {
        let tree = self.tree;
        let name = tree.children(pattern).next().unwrap_or(pattern);
        let is_constructor =
            |&binder: &usize| self.analysis.binders[binder].kind == Kind::Constructor;
        match self.find(tree.text(name), false).filter(is_constructor) {
            Some(constructor) => {
                self.note_use(name, constructor);
                for (position, name) in tree.children(pattern).skip(1).enumerate() {
                    let field = self.analysis.binders[constructor].parameters.get(position);
                    let sort = field.map(|field| field.sort).unwrap_or_default();
                    self.bind(Binder { name, sort, ..Binder::default() });
                }
            }
            None if name == pattern => _ = self.bind(Binder { name, ..Binder::default() }),
            None => _ = self.note_unknown(name),
        }
    }

    fn attributes(&mut self, term: NodeId) {
        let tree = self.tree;
        let mut parts = tree.children(term).skip(2).peekable();
        while let Some(keyword) = parts.next() {
            let value = parts.next_if(|&value| !tree.text(value).starts_with(b":"));
            let is_misplaced = QUANTIFIER_ATTRIBUTES.contains(&tree.text(keyword))
                && !matches!(tree.head(tree.parent(term)), b"forall" | b"exists");
            self.analysis.errors += usize::from(is_misplaced);
            match value {
                Some(name) if tree.text(keyword) == b":named" => {
                    self.labels.push((name, self.analysis.sort_of[term]));
                }
                Some(value) => self.skim(value, Role::Fixed),
                None => {}
            }
            self.analysis.optional.push((keyword, value.unwrap_or(keyword)));
        }
    }

    fn atom(&mut self, atom: NodeId) -> Sort {
        match self.tree.text(atom) {
            [b'"', ..] => Sort::STRING,
            [b'#', b'b', digits @ ..] => self.analysis.sorts.bit_vector(digits.len() as u64),
            [b'#', b'x', digits @ ..] => self.analysis.sorts.bit_vector(4 * digits.len() as u64),
            number @ ([b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..]) => {
                if number.contains(&b'.') {
                    Sort::REAL
                } else {
                    self.analysis.numerals
                }
            }
            _ => self.operator(atom, &mut []),
        }
    }

    fn application(&mut self, term: NodeId) -> Sort {
        let operands = self.tree.children(term).skip(1);
        let mut sorts = Vec::from_iter(operands.clone().map(|it| self.analysis.sort_of[it]));
        let result = self.operator(term + 1, &mut sorts);
        operands.zip(sorts).for_each(|(operand, sort)| self.analysis.sort_of[operand] = sort);
        result
    }

    /// The sort of `operator` applied to `operands`, of which the unknown ones may become known.
    fn operator(&mut self, operator: NodeId, operands: &mut [Sort]) -> Sort {
        let tree = self.tree;
        if let Some(binder) = self.resolve(operator, false) {
            return self.call(binder, operands);
        }
        match (tree.head(operator), tree.exactly(operator)) {
            (b"as", Some([_, name, sort])) => {
                self.skim(name, Role::Fixed);
                return self.sort(sort);
            }
            (b"_", Some([_, is, constructor])) if tree.text(is) == b"is" => {
                if self.resolve(constructor, false).is_none() {
                    self.note_unknown(constructor);
                }
                return Sort::BOOL;
            }
            _ => {}
        }
        let (name, indices) = indexed(tree, operator).unwrap_or((operator, Vec::new()));
        let Some(text) = tree.atom(name) else {
            self.skim(operator, Role::Fixed);
            return Sort::UNKNOWN;
        };
        if let Some(signature) = signature(text) {
            let result = signature.check(&mut self.analysis.sorts, &indices, operands);
            self.analysis.errors += usize::from(result.is_none());
            return result.unwrap_or_default();
        }
        let tested =
            text.strip_prefix(b"is-").and_then(|constructor| self.find(constructor, false));
        match (tested, text, &indices[..]) {
            (Some(constructor), ..) => {
                self.note_use(name, constructor);
                Sort::BOOL
            }
            (_, [b'b', b'v', b'0'..=b'9', ..], &[width]) => self.analysis.sorts.bit_vector(width),
            _ => self.note_unknown(name),
        }
    }

    fn call(&mut self, binder: usize, operands: &mut [Sort]) -> Sort {
        let Binder { kind, ref parameters, sort, .. } = self.analysis.binders[binder];
        let mut fits = operands.len() == parameters.len();
        for (operand, parameter) in operands.iter_mut().zip(parameters) {
            fits &= operand.fits(parameter.sort);
            if *operand == Sort::UNKNOWN {
                *operand = parameter.sort;
            }
        }
        self.analysis.errors += usize::from(!fits && kind != Kind::Unchecked);
        if fits { sort } else { Sort::UNKNOWN }
    }
}
