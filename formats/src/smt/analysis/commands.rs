//! Reads commands.

use bstr::ByteSlice;

use super::reader::Reader;
use super::{Binder, Kind, Parameter, Role};
use crate::sexp::NodeId;
use crate::smt::sorts::Sort;

impl Reader<'_> {
    pub fn command(&mut self, command: NodeId) {
        let visible = self.scope.len();
        if !self.tree.is_closed(command) || self.known_command(command).is_none() {
            self.unbind(visible, command);
            self.malformed(command);
        }
        for (name, sort) in std::mem::take(&mut self.labels) {
            self.bind(Binder { name, owner: command, sort, ..Binder::default() });
        }
    }

    /// `None` if the command is malformed.
    fn known_command(&mut self, command: NodeId) -> Option<()> {
        let tree = self.tree;
        let arguments = Vec::from_iter(tree.children(command).skip(1));
        let head = tree.head(command);
        let declares = ["declare-", "define-", "synth-"].iter().any(|it| head.starts_with_str(it));
        match (head, &arguments[..]) {
            (b"assert", &[term]) | (b"assert-soft" | b"constraint", &[term, ..]) => {
                self.expect(term, Sort::BOOL)
            }
            (b"simplify" | b"eval" | b"minimize" | b"maximize" | b"get-qe", &[term, ..]) => {
                self.expect(term, Sort::UNKNOWN);
            }
            (b"check-sat", terms) => self.optional_terms(terms.iter().copied(), Sort::BOOL),
            (b"check-sat-assuming", &[list]) => {
                self.optional_terms(tree.children(list), Sort::BOOL)
            }
            (b"get-value", &[list]) => {
                tree.children(list).next()?;
                self.optional_terms(tree.children(list), Sort::UNKNOWN);
            }
            (b"push" | b"pop", [] | [_]) => {
                let levels = arguments.first().map_or(Some(1), |&count| tree.number(count))?;
                match head {
                    b"push" => self.pushes.push((command, levels, self.scope.len())),
                    _ => self.pop(command, levels),
                }
            }
            (b"reset" | b"reset-assertions", []) => {
                self.pushes.clear();
                if head == b"reset" || !self.has_global_declarations {
                    self.unbind(0, command);
                }
            }
            (b"set-logic", &[logic]) => {
                let has = |theory| tree.text(logic).contains_str(theory);
                let has_only_reals = (has("RA") || has("RDL")) && !has("IRA");
                self.analysis.numerals = if has_only_reals { Sort::REAL } else { Sort::INT };
            }
            (b"set-option", &[option, value]) if tree.text(option).starts_with(b":global-decl") => {
                self.has_global_declarations = tree.text(value) == b"true";
            }
            (b"set-option" | b"set-info" | b"get-option" | b"get-info" | b"echo", [_, ..]) => {}
            (b"" | b"assert" | b"check-sat-assuming" | b"get-value" | b"push" | b"pop", _) => {
                return None;
            }
            _ if declares => {
                self.declaration(command, &arguments)?;
                self.analysis.roles[command] = Role::Declaration;
            }
            _ => arguments.iter().for_each(|&argument| self.skim(argument, Role::Free)),
        }
        Some(())
    }

    fn optional_terms(&mut self, terms: impl Iterator<Item = NodeId>, sort: Sort) {
        for term in terms {
            self.expect(term, sort);
            self.analysis.optional.push((term, term));
        }
    }

    fn pop(&mut self, command: NodeId, mut levels: u64) {
        let all_levels = levels;
        while levels > 0 {
            let Some((push, pushed, visible)) = self.pushes.pop() else {
                self.analysis.errors += 1;
                return;
            };
            if pushed > levels {
                self.pushes.push((push, pushed - levels, visible));
            } else {
                self.analysis.scopes.push((push, (pushed == all_levels).then_some(command)));
            }
            levels = levels.saturating_sub(pushed);
            if !self.has_global_declarations {
                self.unbind(visible, command);
            }
        }
    }

    fn declaration(&mut self, owner: NodeId, arguments: &[NodeId]) -> Option<()> {
        let tree = self.tree;
        let name = *arguments.first()?;
        let declared = Binder { kind: Kind::Declared, name, owner, ..Binder::default() };
        let binder = match (tree.head(owner), &arguments[1..]) {
            (b"declare-datatypes" | b"declare-codatatypes", &[list]) => {
                return self.datatypes(owner, name, list);
            }
            (b"define-funs-rec", &[bodies]) => {
                let heads = tree.children(name).map(|head| tree.exactly(head));
                let heads: Vec<_> = heads.collect::<Option<_>>()?;
                return self.recursive_functions(
                    owner,
                    &heads,
                    &Vec::from_iter(tree.children(bodies)),
                );
            }
            _ if tree.is_list(name) => return None,
            (b"declare-datatype" | b"declare-codatatype", &[body]) => {
                return self.datatype(owner, name, body);
            }
            (b"define-fun-rec", &[parameters, sort, body]) => {
                return self.recursive_functions(owner, &[[name, parameters, sort]], &[body]);
            }
            (b"declare-const" | b"declare-var", &[sort]) => {
                Binder { sort: self.sort(sort), ..declared }
            }
            (b"declare-fun", &[list, sort]) if tree.is_list(list) => {
                let parameter = |node| Parameter { node, sort: self.sort(node), binder: None };
                let parameters = tree.children(list).map(parameter).collect();
                Binder { parameters, sort: self.sort(sort), ..declared }
            }
            (b"declare-sort", [] | [_]) => {
                let sort = self.analysis.sorts.applied(tree.text(name), Vec::new());
                Binder { sort, is_sort: true, ..declared }
            }
            (b"define-const", &[sort, body]) => self.function(declared, Vec::new(), sort, body),
            (b"define-fun", &[list, sort, body]) => {
                let parameters = self.sorted_variables(list)?;
                self.function(declared, parameters, sort, body)
            }
            (b"define-sort", &[list, body]) => {
                let visible = self.scope.len();
                let (parameters, sort) = (self.bind_sort_parameters(list), self.sort(body));
                self.unbind(visible, owner);
                Binder { kind: Kind::Defined(body), parameters, sort, is_sort: true, ..declared }
            }
            (b"declare-const" | b"declare-fun" | b"define-fun" | b"define-fun-rec", _) => {
                return None;
            }
            (_, rest) => {
                rest.iter().for_each(|&argument| self.skim(argument, Role::Free));
                Binder { kind: Kind::Unchecked, ..declared }
            }
        };
        self.bind(binder);
        Some(())
    }

    fn function(
        &mut self,
        binder: Binder,
        mut parameters: Vec<Parameter>,
        sort: NodeId,
        body: NodeId,
    ) -> Binder {
        let sort = self.sort(sort);
        self.body(&mut parameters, sort, body);
        Binder { kind: Kind::Defined(body), parameters, sort, ..binder }
    }

    /// Each head is a name, its parameters and its sort.
    fn recursive_functions(
        &mut self,
        owner: NodeId,
        heads: &[[NodeId; 3]],
        bodies: &[NodeId],
    ) -> Option<()> {
        (heads.len() == bodies.len()).then_some(())?;
        let first = self.analysis.binders.len();
        for &[name, parameters, sort] in heads {
            let (parameters, sort) = (self.sorted_variables(parameters)?, self.sort(sort));
            self.bind(Binder { name, owner, parameters, sort, ..Binder::default() });
        }
        for (function, &body) in (first..).zip(bodies) {
            let mut parameters = self.analysis.binders[function].parameters.clone();
            self.body(&mut parameters, self.analysis.binders[function].sort, body);
            self.analysis.binders[function].parameters = parameters;
        }
        Some(())
    }

    fn body(&mut self, parameters: &mut [Parameter], sort: Sort, body: NodeId) {
        let visible = self.scope.len();
        for Parameter { node, sort, binder } in parameters {
            *binder = Some(self.bind(Binder { name: *node + 1, sort: *sort, ..Binder::default() }));
        }
        self.expect(body, sort);
        self.unbind(visible, body);
    }
}
