//! What a script's S-expressions mean: which are terms and of what sort, and what each name refers
//! to. Whatever is malformed or unknown is counted and passed over.

mod commands;
mod datatypes;
mod reader;
mod terms;

use std::sync::OnceLock;

use foldhash::HashSet;

pub use self::reader::indexed;
use super::sorts::{Sort, Sorts};
use super::unused::unused;
use crate::sexp::{NodeId, ROOT, Tree};

#[derive(Default)]
pub struct Analysis {
    /// For each node.
    pub roles: Vec<Role>,
    /// For each node that is a term.
    pub sort_of: Vec<Sort>,
    /// For each atom that uses a name, the position of its binder.
    targets: Vec<Option<u32>>,
    pub binders: Vec<Binder>,
    pub sorts: Sorts,
    /// The sort of `1`, which depends on the logic.
    pub numerals: Sort,
    /// Each `push` with its `pop`, or with nothing where it has none of its own.
    pub scopes: Vec<(NodeId, Option<NodeId>)>,
    /// Nodes that can go without harm to the syntax around them, each with one that goes with it.
    pub optional: Vec<(NodeId, NodeId)>,
    /// Malformed commands and terms, wrong sorts, and names that are declared twice.
    pub errors: usize,
    /// Names that are neither declared nor built in.
    pub unknown_names: HashSet<Vec<u8>>,
    unused_names: OnceLock<HashSet<Vec<u8>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A keyword, sort, operator or other part of the syntax.
    Fixed,
    Term,
    /// A command or a bound variable that does nothing but declare names.
    Declaration,
    /// Part of something that is not understood.
    Free,
}

/// The place where a name is introduced, with all that is known of the name.
#[derive(Default)]
pub struct Binder {
    pub kind: Kind,
    pub name: NodeId,
    /// The command or bound variable that declares it.
    pub owner: NodeId,
    pub parameters: Vec<Parameter>,
    /// The sort of its value, or the sort that it names.
    pub sort: Sort,
    pub is_sort: bool,
    /// The `pop` or `reset` that ends its scope.
    pub dropped_at: Option<NodeId>,
    /// Atoms, in order.
    pub uses: Vec<NodeId>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// By `declare-fun`, `declare-const` or `declare-sort`.
    Declared,
    /// By `let` or a definition that is not recursive, with the node of its value.
    Defined(NodeId),
    Quantified,
    Constructor,
    Selector,
    /// By a command that is not understood, so that its uses cannot be checked.
    Unchecked,
    #[default]
    Other,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    /// What stands for it in the declaration.
    pub node: NodeId,
    pub sort: Sort,
    /// That of its name, or of its selector.
    pub binder: Option<usize>,
}

impl Analysis {
    pub fn of(tree: &Tree) -> Self {
        let mut reader = reader::Reader::new(tree);
        tree.children(ROOT).for_each(|command| reader.command(command));
        reader.finish()
    }

    /// Each term before those inside it.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        (0..self.roles.len()).filter(|&node| self.roles[node] == Role::Term)
    }

    /// The binder of the name that an atom uses.
    pub fn binder_of(&self, atom: NodeId) -> Option<&Binder> {
        Some(&self.binders[self.targets[atom]? as usize])
    }

    /// The names whose declarations are [`unused`].
    pub fn unused_names(&self, tree: &Tree) -> &HashSet<Vec<u8>> {
        self.unused_names.get_or_init(|| {
            let owners = HashSet::from_iter(unused(tree, self, |_| false));
            let binders = self.binders.iter().filter(|binder| owners.contains(&binder.owner));
            binders.map(|binder| tree.text(binder.name).to_vec()).collect()
        })
    }
}
