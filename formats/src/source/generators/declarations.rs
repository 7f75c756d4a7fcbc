//! `remove-declarations`: a name goes with all its declarations and uses.

use super::{TreeRule, identity};
use crate::source::Source;
use crate::source::rewrite::{DanglingUses, Rewrite};
use crate::{About, Key, Stage};

pub struct RemoveDeclarations;

impl TreeRule for RemoveDeclarations {
    /// The position of a symbol.
    type Edit = usize;

    fn about(&self) -> About {
        About::new("remove-declarations", Stage::Coarse, "Remove declarations with their uses")
    }

    fn edits(&self, source: &Source) -> Vec<usize> {
        let symbols = source.symbols().iter().enumerate().rev();
        symbols
            .filter(|(_, symbol)| !symbol.elements.is_empty() && !symbol.uses.is_empty())
            .map(|(position, _)| position)
            .collect()
    }

    fn apply(&self, symbols: &[usize], rewrite: &mut Rewrite) {
        rewrite.dangling_uses = DanglingUses::Remove;
        for &symbol in symbols {
            for &element in &rewrite.source.symbols()[symbol].elements {
                rewrite.remove(element);
            }
        }
    }

    fn key(&self, source: &Source, &symbol: &usize) -> Key {
        Key::of(identity(source, source.tree().node(source.symbols()[symbol].declarations[0])))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Removed", "declaration")
    }
}
