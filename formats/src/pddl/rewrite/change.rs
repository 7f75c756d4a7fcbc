//! What a set of edits asks for, in tables that the rewriter can look up for every node.

use std::borrow::Cow;

use foldhash::HashMap;

use super::splice::Patches;
use crate::pddl::syntax::{Kind, Node, Part, Role, Tree, Word};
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
    pub(super) files: [FileChange<'t>; 3],
    /// New text for nodes that stay, and insertions.
    pub(super) texts: [Patches<'t>; 3],
    pub(super) removed_types: Vec<Node<'t>>,
    /// Removed types, each with the type that takes its place instead of its parent.
    pub(super) merged_types: Vec<[Node<'t>; 2]>,
    pub(super) removes_variables: bool,
}

impl<'t> Change<'t> {
    pub fn new(task: &'t Task, truth: Truth) -> Self {
        let files = PARTS.map(|part| FileChange::new(task.tree(part)));
        let (texts, removed_types, merged_types) = Default::default();
        Self { task, truth, files, texts, removed_types, merged_types, removes_variables: false }
    }

    /// Removes a node, and all that depends on it:
    ///
    /// - a declared object, predicate or function goes with every use;
    /// - an action or a task goes with the steps and subtasks that invoke it, and with its methods;
    /// - a type gives way to its parent;
    /// - a variable goes with the literals that use it, and a parameter with that argument;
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

    /// Whether the node itself has been [removed](Self::remove).
    pub fn removes(&self, node: Node) -> bool {
        self.files[node.part() as usize].mark_of(node) == Mark::Removed
    }

    /// Removes the declaration of a name, and leaves its uses.
    pub fn undeclare(&mut self, name: Node<'t>) {
        self.file_of(name).mark(name, Mark::Removed);
    }

    /// Removes a type, and puts `heir` in its place.
    pub fn merge_type(&mut self, old: Node<'t>, heir: Node<'t>) {
        self.remove(old);
        self.merged_types.push([old, heir]);
    }

    /// Writes `text` for a node, unless that goes.
    pub fn replace(&mut self, node: Node, text: impl Into<Cow<'t, [u8]>>) {
        self.patches(node.part()).replace(node.span(), text);
    }

    /// Adds `text` at the end of a list.
    pub fn append(&mut self, list: Node, text: &[u8]) {
        self.patches(list.part()).insert(list.span().end - 1, [b" ", text].concat());
    }

    /// Changes to the text of a part, which the rewriter knows nothing of.
    pub fn patches(&mut self, part: Part) -> &mut Patches<'t> {
        &mut self.texts[part as usize]
    }

    /// Of initial facts that speak of the same atom or function term, keeps only the first.
    pub fn remove_repeated_facts(&mut self) {
        self.files[Part::Problem as usize].has_repeated_facts = true;
    }

    /// Puts a node in the place of its parent. Of several siblings, the first takes it.
    /// The keyword of a conjunction stands for all its parts.
    pub fn hoist(&mut self, node: Node<'t>) {
        self.file_of(node).mark(node, Mark::Hoisted);
    }

    /// Turns the parameters that are removed into positions of arguments.
    pub(super) fn find_removed_arguments(&mut self) {
        let declarations = self.task.within(&[Role::Predicates, Role::Functions]);
        let signatures = declarations.filter(|node| node.role() == Role::Signature);
        let invoked = [Role::Action, Role::CompoundTask].map(|role| self.task.sections(role));
        for signature in signatures.chain(invoked.into_iter().flatten()) {
            let Some(name) = signature.label().or(signature.head()) else { continue };
            for (position, (variable, _)) in signature.parameters().enumerate() {
                if self.file_of(variable).mark_of(variable) == Mark::Removed {
                    self.for_name(name, |file, word| {
                        file.arguments.entry((name.role().kind(), word)).or_default().push(position)
                    });
                }
            }
        }
    }

    /// Removes the private objects of agents that are removed.
    pub(super) fn remove_private_objects(&mut self) {
        let blocks = self.task.sections(Role::Objects).flat_map(Node::arguments);
        let mut blocks = Vec::from_iter(blocks.filter(|node| node.role() == Role::Private));
        while let Some(orphaned) = blocks.iter().position(|block| {
            let owner = block.child(Role::ObjectUse);
            owner.is_some_and(|owner| self.files[owner.part() as usize].names_removed(owner))
        }) {
            let members = blocks.swap_remove(orphaned).arguments();
            members.filter(|it| it.role() == Role::ObjectName).for_each(|it| self.remove(it));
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
    names: Vec<u16>,
    /// The positions of the arguments that a predicate, a function, an action or a task loses.
    arguments: HashMap<(Option<Kind>, Word), Vec<usize>>,
    pub has_repeated_facts: bool,
}

impl<'t> FileChange<'t> {
    fn new(tree: &'t Tree) -> Self {
        let (marks, names, arguments) = Default::default();
        Self { tree, marks, names, arguments, has_repeated_facts: false }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty() && self.names.is_empty() && !self.merges_facts()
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
        self.has_repeated_facts || !self.arguments.is_empty()
    }
}
