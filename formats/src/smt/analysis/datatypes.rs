//! Reads the declarations of datatypes, in the form of SMT-LIB 2.6 and in the older one of Z3.

use super::reader::{Reader, pairs};
use super::{Binder, Kind, Parameter};
use crate::sexp::NodeId;
use crate::smt::sorts::Sort;

impl Reader<'_> {
    /// `(declare-datatype name body)`.
    pub fn datatype(&mut self, owner: NodeId, name: NodeId, body: NodeId) -> Option<()> {
        let sort = self.bind_datatype(owner, name);
        self.datatype_body(owner, sort, body)
    }

    /// `(declare-datatypes ((name arity) ...) (body ...))`, or else
    /// `(declare-datatypes (parameter ...) ((name constructor ...) ...))`.
    pub fn datatypes(&mut self, owner: NodeId, first: NodeId, second: NodeId) -> Option<()> {
        let tree = self.tree;
        let bodies = Vec::from_iter(tree.children(second));
        bodies.first()?;
        if let Some(heads) = pairs(tree, first).filter(|heads| !heads.is_empty()) {
            (heads.len() == bodies.len()).then_some(())?;
            let sorts =
                Vec::from_iter(heads.iter().map(|&[name, _]| self.bind_datatype(owner, name)));
            for ((sort, body), [name, _]) in sorts.into_iter().zip(bodies).zip(heads) {
                self.datatype_body(owner, sort, body)?;
                self.analysis.optional.push((tree.parent(name), body));
            }
        } else {
            bodies.iter().all(|&body| !tree.head(body).is_empty()).then_some(())?;
            let sorts =
                Vec::from_iter(bodies.iter().map(|body| self.bind_datatype(owner, body + 1)));
            let visible = self.scope.len();
            let is_generic = !self.bind_sort_parameters(first).is_empty();
            let mut binders = Vec::new();
            for (sort, body) in sorts.into_iter().zip(bodies) {
                let sort = if is_generic { Sort::UNKNOWN } else { sort };
                binders.extend(self.constructors(sort, tree.children(body).skip(1))?);
                self.analysis.optional.push((body, body));
            }
            self.unbind(visible, owner);
            self.bind_constructors(owner, binders);
        }
        Some(())
    }

    fn bind_datatype(&mut self, owner: NodeId, name: NodeId) -> Sort {
        let sort = self.analysis.sorts.applied(self.tree.text(name), Vec::new());
        self.bind(Binder { name, owner, sort, is_sort: true, ..Binder::default() });
        sort
    }

    /// `(constructor ...)` or `(par (parameter ...) (constructor ...))`.
    fn datatype_body(&mut self, owner: NodeId, mut sort: Sort, mut body: NodeId) -> Option<()> {
        let (tree, visible) = (self.tree, self.scope.len());
        if tree.head(body) == b"par" {
            let [_, parameters, constructors] = tree.exactly(body)?;
            self.bind_sort_parameters(parameters);
            (sort, body) = (Sort::UNKNOWN, constructors);
        }
        let binders = self.constructors(sort, tree.children(body))?;
        self.unbind(visible, owner);
        self.bind_constructors(owner, binders);
        Some(())
    }

    /// Reads constructors such as `nil` and `(cons (head Int) (tail List))`. There must be one.
    fn constructors(
        &mut self,
        sort: Sort,
        nodes: impl Iterator<Item = NodeId>,
    ) -> Option<Vec<Binder>> {
        let (tree, mut binders) = (self.tree, Vec::new());
        for constructor in nodes {
            let name = tree.children(constructor).next().unwrap_or(constructor);
            tree.atom(name)?;
            let mut parameters = Vec::new();
            for node in tree.children(constructor).skip(1) {
                let [_, field] = tree.exactly(node).filter(|&[name, _]| !tree.is_list(name))?;
                parameters.push(Parameter { node, sort: self.sort(field), binder: None });
            }
            binders.push(Binder {
                kind: Kind::Constructor,
                name,
                parameters,
                sort,
                ..Binder::default()
            });
            self.analysis.optional.push((constructor, constructor));
        }
        // If each constructor takes the datatype itself, it has no values.
        let is_base = |binder: &Binder| binder.parameters.iter().all(|field| field.sort != sort);
        self.analysis.errors += usize::from(sort != Sort::UNKNOWN && !binders.iter().any(is_base));
        (!binders.is_empty()).then_some(binders)
    }

    fn bind_constructors(&mut self, owner: NodeId, constructors: Vec<Binder>) {
        for mut constructor in constructors {
            for field in &mut constructor.parameters {
                let parameters = vec![Parameter { sort: constructor.sort, binder: None, ..*field }];
                let (kind, name, sort) = (Kind::Selector, field.node + 1, field.sort);
                let selector = Binder { kind, name, owner, parameters, sort, ..Binder::default() };
                field.binder = Some(self.bind(selector));
            }
            self.bind(Binder { owner, ..constructor });
        }
    }
}
