//! `merge-names`: a declaration goes, and its uses refer to another of its sort.

use foldhash::HashSet;

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::names::Symbol;
use crate::source::rewrite::{DanglingUses, Rewrite};
use crate::source::role::Role;
use crate::source::tree::Tree;
use crate::{About, Key, Stage};

/// With more declared names than this, there are too many pairs.
const MOST_NAMES: usize = 24;

pub struct MergeNames;

impl TreeRule for MergeNames {
    /// The positions of the symbol that goes and of the one that takes its place.
    type Edit = (usize, usize);

    fn about(&self) -> About {
        About::new("merge-names", Stage::Quadratic, "Use one declaration in the place of another")
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let (tree, symbols) = (source.tree(), source.symbols());
        let declared = symbols.iter().take_while(|it| !it.declarations.is_empty()).count();
        if declared > MOST_NAMES {
            return Vec::new();
        }
        let pairs = (0..declared).rev().flat_map(|old| (0..declared).map(move |new| (old, new)));
        let is_edit = |&(old, new): &Self::Edit| can_replace(tree, &symbols[old], &symbols[new]);
        pairs.filter(is_edit).collect()
    }

    fn apply(&self, pairs: &[Self::Edit], rewrite: &mut Rewrite) {
        let (tree, symbols) = (rewrite.tree, rewrite.source.symbols());
        rewrite.dangling_uses = DanglingUses::Keep;
        let (mut gone, mut needed) = (HashSet::default(), HashSet::default());
        for &(old, new) in pairs {
            if needed.contains(&old) || gone.contains(&new) || !gone.insert(old) {
                continue;
            }
            needed.insert(new);
            let spelling = tree.node(symbols[new].declarations[0]).text();
            symbols[old].elements.iter().for_each(|&element| rewrite.remove(element));
            symbols[old]
                .uses
                .iter()
                .for_each(|&id| rewrite.replace(tree.node(id).span(), spelling));
        }
    }

    fn key(&self, source: &Source, &(old, new): &Self::Edit) -> Key {
        let name = |symbol: usize| source.tree().node(source.symbols()[symbol].declarations[0]);
        Key::of([old, new].map(|symbol| identity(source, name(symbol))))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Merged", "name")
    }
}

fn can_replace(tree: &Tree, old: &Symbol, new: &Symbol) -> bool {
    let [old_name, new_name] = [old, new].map(|symbol| tree.node(symbol.declarations[0]));
    let sort = |symbol: &Symbol| {
        let name = tree.node(symbol.declarations[0]);
        let is_function = name.next().is_some_and(|next| next.is(Role::Parameters));
        (name.is(Role::TypeName), name.is(Role::Member), is_function)
    };
    let function = new_name.ancestry().skip(1).find(|it| it.is(Role::Function));
    let is_in_reach = |&used: &u32| sort(new).2 || function.is_none_or(|it| it.contains(used));
    !old.elements.is_empty()
        && !old.uses.is_empty()
        && old_name.text() != new_name.text()
        && sort(old) == sort(new)
        && old.uses.iter().all(is_in_reach)
        && !old.elements.iter().any(|&element| tree.node(element).contains(new_name.id))
}
