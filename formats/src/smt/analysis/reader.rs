//! The state of one walk through a script: the names in scope, and how sorts are read.

use foldhash::HashMap;

use super::{Analysis, Binder, Kind, Parameter, Role};
use crate::sexp::generators::names::without_bars;
use crate::sexp::{NodeId, ROOT, Tree};
use crate::smt::sorts::Sort;

/// Sorts are read by recursion, down to this depth. Deeper ones count as unknown.
const MOST_SORT_DEPTH: usize = 32;

pub struct Reader<'t> {
    pub tree: &'t Tree,
    pub analysis: Analysis,
    /// The binders of each name, the innermost last. Sorts have names of their own.
    visible: HashMap<(bool, &'t [u8]), Vec<usize>>,
    /// The visible binders in the order in which they came.
    pub scope: Vec<usize>,
    /// For each `push` that is open: its command, its levels, and the length of the scope.
    pub pushes: Vec<(NodeId, u64, usize)>,
    /// The `:named` labels of the command at hand. They outlive the variables bound around them.
    pub labels: Vec<(NodeId, Sort)>,
    /// Whether declarations survive `pop`.
    pub has_global_declarations: bool,
}

impl<'t> Reader<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let count = tree.nodes().end;
        let analysis = Analysis {
            roles: vec![Role::Fixed; count],
            sort_of: vec![Sort::UNKNOWN; count],
            targets: vec![None; count],
            numerals: Sort::INT,
            ..Analysis::default()
        };
        let (visible, scope, pushes, labels) = Default::default();
        Self { tree, analysis, visible, scope, pushes, labels, has_global_declarations: false }
    }

    pub fn finish(mut self) -> Analysis {
        self.analysis.scopes.extend(self.pushes.iter().map(|&(push, ..)| (push, None)));
        self.analysis.binders.iter_mut().for_each(|binder| binder.uses.sort_unstable());
        self.analysis
    }

    /// Makes a name visible, and returns the position of its binder.
    pub fn bind(&mut self, binder: Binder) -> usize {
        let (position, name) = (self.analysis.binders.len(), self.tree.text(binder.name));
        let shadowed = self.visible.entry((binder.is_sort, without_bars(name))).or_default();
        let is_global = binder.owner != ROOT && self.tree.parent(binder.owner) == ROOT;
        self.analysis.errors += usize::from(is_global && !shadowed.is_empty());
        shadowed.push(position);
        self.scope.push(position);
        self.analysis.binders.push(binder);
        position
    }

    /// Ends the scope of all but the first `length` binders.
    pub fn unbind(&mut self, length: usize, dropped_at: NodeId) {
        for position in self.scope.drain(length.min(self.scope.len())..) {
            let binder = &mut self.analysis.binders[position];
            binder.dropped_at = Some(dropped_at);
            let key = (binder.is_sort, without_bars(self.tree.text(binder.name)));
            self.visible.get_mut(&key).and_then(Vec::pop);
        }
    }

    pub fn find(&self, name: &'t [u8], is_sort: bool) -> Option<usize> {
        self.visible.get(&(is_sort, without_bars(name)))?.last().copied()
    }

    /// Notes that `atom` uses a binder, if one of its name is visible.
    pub fn resolve(&mut self, atom: NodeId, is_sort: bool) -> Option<usize> {
        let position = self.find(self.tree.atom(atom)?, is_sort)?;
        self.note_use(atom, position);
        Some(position)
    }

    pub fn note_use(&mut self, atom: NodeId, binder: usize) {
        self.analysis.targets[atom] = Some(binder as u32);
        self.analysis.binders[binder].uses.push(atom);
    }

    pub fn note_unknown(&mut self, atom: NodeId) -> Sort {
        let name = self.tree.text(atom);
        if !self.analysis.unknown_names.contains(name) {
            self.analysis.unknown_names.insert(name.to_vec());
        }
        Sort::UNKNOWN
    }

    /// Gives `role` to all of `node`, and takes each atom in it that has a binder for a use.
    pub fn skim(&mut self, node: NodeId, role: Role) {
        for node in self.tree.subtree(node) {
            self.analysis.roles[node] = role;
            if self.analysis.targets[node].is_none() {
                self.resolve(node, false).or_else(|| self.resolve(node, true));
            }
        }
    }

    pub fn malformed(&mut self, node: NodeId) {
        self.analysis.errors += 1;
        self.skim(node, Role::Free);
    }

    pub fn sort(&mut self, node: NodeId) -> Sort {
        self.sort_at_depth(node, 0)
    }

    fn sort_at_depth(&mut self, node: NodeId, depth: usize) -> Sort {
        let tree = self.tree;
        if depth > MOST_SORT_DEPTH || tree.is_list(node) && tree.head(node).is_empty() {
            self.skim(node, Role::Fixed);
            return Sort::UNKNOWN;
        }
        if let Some((name, indices)) = indexed(tree, node) {
            return self.analysis.sorts.indexed(tree.text(name), indices);
        }
        let name = tree.children(node).next().unwrap_or(node);
        let binder = self.resolve(name, true);
        let arguments = tree.children(node).skip(1).map(|it| self.sort_at_depth(it, depth + 1));
        let arguments = Vec::from_iter(arguments);
        let Analysis { sorts, binders, .. } = &mut self.analysis;
        let mut float = |exponent, rest| sorts.indexed(b"FloatingPoint", vec![exponent, rest]);
        match (binder.map(|binder| &binders[binder]), tree.text(name)) {
            (Some(binder), _) if arguments.is_empty() => binder.sort,
            (Some(Binder { kind: Kind::Defined(_), .. }), _) => Sort::UNKNOWN,
            (Some(_), name) | (None, name @ (b"Array" | b"Seq" | b"Set")) => {
                sorts.applied(name, arguments)
            }
            (None, b"Float16") => float(5, 11),
            (None, b"Float32") => float(8, 24),
            (None, b"Float64") => float(11, 53),
            (None, b"Float128") => float(15, 113),
            (None, b"RegEx") => Sort::REG_LAN,
            (None, simple) => Sort::simple(simple).unwrap_or_else(|| self.note_unknown(name)),
        }
    }

    /// Reads a list such as `((x Int) (y Bool))` without binding its names.
    pub fn sorted_variables(&mut self, list: NodeId) -> Option<Vec<Parameter>> {
        let pairs = pairs(self.tree, list)?;
        let read = |[name, sort]: [NodeId; 2]| Parameter {
            node: name - 1,
            sort: self.sort(sort),
            binder: None,
        };
        Some(pairs.into_iter().map(read).collect())
    }

    /// Binds the names of sort parameters. Nothing is known of the sorts that they stand for.
    pub fn bind_sort_parameters(&mut self, list: NodeId) -> Vec<Parameter> {
        let names = self.tree.children(list);
        let bind = |name| {
            let binder = self.bind(Binder { name, is_sort: true, ..Binder::default() });
            Parameter { node: name, sort: Sort::UNKNOWN, binder: Some(binder) }
        };
        names.map(bind).collect()
    }
}

/// The children of a list of pairs that each begin with a name.
pub fn pairs(tree: &Tree, list: NodeId) -> Option<Vec<[NodeId; 2]>> {
    tree.is_list(list).then_some(())?;
    let pair = |pair| tree.exactly(pair).filter(|&[name, _]| !tree.is_list(name));
    tree.children(list).map(pair).collect()
}

/// The name and the numbers of an identifier such as `(_ extract 7 0)`.
pub fn indexed(tree: &Tree, node: NodeId) -> Option<(NodeId, Vec<u64>)> {
    let mut parts = tree.children(node).skip(1);
    let name = parts.next().filter(|&name| tree.head(node) == b"_" && !tree.is_list(name))?;
    Some((name, parts.map(|index| tree.number(index)).collect::<Option<_>>()?))
}
