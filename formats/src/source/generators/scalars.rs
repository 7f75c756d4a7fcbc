//! `make-scalars`: an array or a pointer loses a level in its declaration and in all its uses.

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::Node;
use crate::{About, Key, Stage};

pub struct MakeScalars;

impl TreeRule for MakeScalars {
    /// The position of a symbol.
    type Edit = usize;

    fn about(&self) -> About {
        About::new("make-scalars", Stage::Blind, "Turn arrays and pointers into plain variables")
    }

    fn edits(&self, source: &Source) -> Vec<usize> {
        let is_wrapped =
            |names: &[u32]| names.iter().any(|&id| wrapper(source.tree().node(id)).is_some());
        let symbols = source.symbols().iter().enumerate().rev();
        symbols
            .filter(|(_, symbol)| is_wrapped(&symbol.declarations) && is_wrapped(&symbol.uses))
            .map(|(position, _)| position)
            .collect()
    }

    fn apply(&self, symbols: &[usize], rewrite: &mut Rewrite) {
        for symbol in symbols.iter().map(|&it| &rewrite.source.symbols()[it]) {
            for name in
                symbol.declarations.iter().chain(&symbol.uses).map(|&id| rewrite.tree.node(id))
            {
                if let Some(wrapper) = wrapper(name) {
                    rewrite.narrow(wrapper, name.span(), "");
                }
            }
        }
    }

    fn key(&self, source: &Source, &symbol: &usize) -> Key {
        Key::of(identity(source, source.tree().node(source.symbols()[symbol].declarations[0])))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Simplified", "variable")
    }
}

/// The `*name` or `name[index]` around a name.
fn wrapper(name: Node) -> Option<Node> {
    let parent = name.parent()?;
    let is_pointed = parent.children().next()?.is_token(&["*"]) && name.next().is_none();
    let is_indexed = name.next().is_some_and(|next| next.text().starts_with(b"["));
    let is_declarator = !name.is(Role::Binding) || parent.is(Role::Binding);
    ((is_pointed || is_indexed) && is_declarator && name.language().needs_declarations)
        .then_some(parent)
}
