//! The hierarchy of a task's types.

use foldhash::{HashMap, HashSet};

use super::syntax::{Annotation, Node, Role, Word};
use super::task::Task;

/// For each removed type, the nearest ancestor that stays. `None` is `object`.
pub type Heirs<'t> = HashMap<&'t [u8], Option<Node<'t>>>;

pub struct Hierarchy<'t> {
    /// The first mention of each type in `:types`, other than `object` and `number`.
    types: Vec<Node<'t>>,
    /// The parents other than `object`. A type that is only named as a parent has no entry.
    parents: HashMap<&'t [u8], Vec<Node<'t>>>,
}

impl<'t> Hierarchy<'t> {
    pub fn of(task: &'t Task) -> Self {
        let mut parents: HashMap<_, Vec<Node>> = HashMap::default();
        for group in task.sections(Role::Types).flat_map(|section| section.arguments().groups()) {
            for item in group.items.filter(|item| item.role() == Role::TypeName) {
                let known = parents.entry(item.name()).or_default();
                for parent in group.annotation.into_iter().flat_map(Annotation::types) {
                    if !is_built_in(parent) && known.iter().all(|old| old.name() != parent.name()) {
                        known.push(parent);
                    }
                }
            }
        }
        let mut seen = HashSet::default();
        let types = task
            .within(&[Role::Types])
            .filter(|node| matches!(node.role(), Role::TypeName | Role::TypeUse))
            .filter(|&node| !is_built_in(node) && seen.insert(node.name()))
            .collect();
        Self { types, parents }
    }

    /// The types that can give way to their parent, which takes a single parent. The others follow
    /// once their parents have gone.
    pub fn removable(&self) -> impl Iterator<Item = Node<'t>> {
        self.types.iter().copied().filter(|node| self.parents_of(node.name()).len() <= 1)
    }

    pub fn parent_of(&self, name: &[u8]) -> Option<&'t [u8]> {
        self.parents_of(name).first().map(|parent| parent.name())
    }

    /// Whether `:types` names the type only as the parent of others.
    pub fn is_undeclared(&self, name: Node) -> bool {
        !is_built_in(name) && !self.parents.contains_key(name.name())
    }

    /// The types `names`, and all above them other than `object`.
    pub fn with_ancestors(&self, mut names: HashSet<&'t [u8]>) -> HashSet<&'t [u8]> {
        let mut pending = Vec::from_iter(names.iter().copied());
        while let Some(name) = pending.pop() {
            let parents = self.parents_of(name).iter().map(|parent| parent.name());
            pending.extend(parents.filter(|parent| names.insert(parent)));
        }
        names
    }

    /// For each of the `removed` types, the nearest one above it that `stays`, other than `object`.
    pub fn heirs(&self, removed: &[Node<'t>], stays: impl Fn(Node) -> bool) -> Heirs<'t> {
        let mut heirs = HashMap::default();
        for mut name in removed.iter().map(|node| node.name()) {
            let mut line = Vec::new();
            let heir = loop {
                if let Some(&known) = heirs.get(name) {
                    break known;
                }
                // This ends the walk if the types form a circle.
                heirs.insert(name, None);
                line.push(name);
                match self.parents_of(name).first() {
                    Some(&parent) if !stays(parent) => name = parent.name(),
                    parent => break parent.copied(),
                }
            };
            heirs.extend(line.into_iter().map(|name| (name, heir)));
        }
        heirs
    }

    fn parents_of(&self, name: &[u8]) -> &[Node<'t>] {
        self.parents.get(name).map_or(&[], Vec::as_slice)
    }
}

fn is_built_in(name: Node) -> bool {
    matches!(name.word(), Some(Word::OBJECT | Word::NUMBER))
}
