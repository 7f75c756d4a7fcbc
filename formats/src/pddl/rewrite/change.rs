//! What a set of edits asks for, in tables that the rewriter can look up for every node.

use foldhash::HashMap;

use crate::pddl::syntax::{Kind, Node, Role, Tree, Word};
use crate::pddl::task::{PARTS, Task};

/// What the atoms of a removed predicate become.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Truth {
    /// True where they occur positively and false elsewhere, so conditions only get weaker.
    #[default]
    Dynamic,
    True,
    False,
}

/// Removals and replacements that are yet to be [applied](Change::apply).
pub struct Change<'t> {
    pub(super) task: &'t Task,
    pub(super) truth: Truth,
    pub(super) files: [FileChange<'t>; 2],
    pub(super) removed_types: Vec<Node<'t>>,
    pub(super) removes_variables: bool,
}

impl<'t> Change<'t> {
    pub fn new(task: &'t Task, truth: Truth) -> Self {
        let files = PARTS.map(|part| FileChange::new(task.tree(part)));
        Self { task, truth, files, removed_types: Vec::new(), removes_variables: false }
    }

    /// Removes a node, and all that depends on it:
    ///
    /// - a declared object, predicate or function goes with every use;
    /// - a type gives way to its parent;
    /// - a variable goes with the literals that use it, or in a signature with that argument;
    /// - a dash goes with its type, and a term becomes `1`.
    pub fn remove(&mut self, node: Node<'t>) {
        match node.role().kind() {
            Some(Kind::Variable) => {
                self.removes_variables = true;
                self.file_of(node).mark(node, Mark::Removed);
            }
            Some(kind) => {
                self.for_name(node, |file, word| file.remove_name(kind, word));
                self.removed_types.extend((kind == Kind::Type).then_some(node));
            }
            None => self.file_of(node).mark(node, Mark::Removed),
        }
    }

    /// Puts a node in the place of its parent. Of several siblings, the first takes it.
    /// The keyword of a conjunction stands for all its parts.
    pub fn hoist(&mut self, node: Node<'t>) {
        self.file_of(node).mark(node, Mark::Hoisted);
    }

    /// Turns the variables that are removed from signatures into positions of arguments.
    pub(super) fn find_removed_arguments(&mut self) {
        let declarations = self.task.within(&[Role::Predicates, Role::Functions]);
        for signature in declarations.filter(|node| node.role() == Role::Signature) {
            let Some(name) = signature.head() else { continue };
            let variables = signature.arguments().groups().flat_map(|group| group.items);
            for (position, variable) in variables.enumerate() {
                if self.file_of(variable).mark_of(variable) == Mark::Removed {
                    self.for_name(name, |file, word| {
                        file.arguments.entry((name.role().kind(), word)).or_default().push(position)
                    });
                }
            }
        }
    }

    fn file_of(&mut self, node: Node) -> &mut FileChange<'t> {
        &mut self.files[node.part() as usize]
    }

    /// Calls `record` for each file that has the name of `symbol`.
    fn for_name(&mut self, symbol: Node, record: impl Fn(&mut FileChange<'t>, Word)) {
        for file in &mut self.files {
            if let Some(word) = file.tree.find(symbol.name()) {
                record(file, word);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    None,
    Removed,
    Hoisted,
}

/// A table is empty until its first entry, so that a file which stays as it is costs nothing.
pub(super) struct FileChange<'t> {
    pub tree: &'t Tree,
    /// By node.
    marks: Vec<Mark>,
    /// By word: a bit for each kind of name that is removed.
    names: Vec<u8>,
    /// The positions of the arguments that a predicate or function loses.
    arguments: HashMap<(Option<Kind>, Word), Vec<usize>>,
}

impl<'t> FileChange<'t> {
    fn new(tree: &'t Tree) -> Self {
        Self { tree, marks: Vec::new(), names: Vec::new(), arguments: HashMap::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty() && self.names.is_empty() && self.arguments.is_empty()
    }

    fn mark(&mut self, node: Node, mark: Mark) {
        self.marks.resize(self.tree.nodes().len(), Mark::None);
        self.marks[node.index()] = mark;
    }

    pub fn mark_of(&self, node: Node) -> Mark {
        self.marks.get(node.index()).copied().unwrap_or(Mark::None)
    }

    /// The child that is to take the place of `list`.
    pub fn hoisted_from<'n>(&self, list: Node<'n>) -> Option<Node<'n>> {
        if self.marks.is_empty() {
            return None;
        }
        list.arguments().find(|&child| self.mark_of(child) == Mark::Hoisted)
    }

    pub fn remove_name(&mut self, kind: Kind, word: Word) {
        self.names.resize(self.tree.word_count(), 0);
        self.names[word.index()] |= kind.bit();
    }

    /// Whether `symbol` declares or uses a name that is removed.
    pub fn names_removed(&self, symbol: Node) -> bool {
        let kinds = symbol.word().and_then(|word| self.names.get(word.index()));
        let Some(&kinds @ 1..) = kinds else { return false };
        let role = symbol.role();
        role.declares().iter().chain(role.uses()).any(|&kind| kinds & kind.bit() != 0)
    }

    /// The positions of the arguments that go from the predicate or function `name`.
    pub fn removed_arguments(&self, name: Node) -> &[usize] {
        if self.arguments.is_empty() {
            return &[];
        }
        let positions =
            name.word().and_then(|word| self.arguments.get(&(name.role().kind(), word)));
        positions.map_or(&[], Vec::as_slice)
    }

    /// Whether two initial facts can become the same.
    pub fn merges_facts(&self) -> bool {
        !self.arguments.is_empty()
    }
}
