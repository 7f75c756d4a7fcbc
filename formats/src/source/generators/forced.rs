//! `force-edits`: the edits that are otherwise skipped because a compiler would reject them. They
//! are for a behaviour that needs no valid program, and for where Panga's own check is mistaken.

use std::slice;
use std::sync::Arc;

use super::declarations::RemoveDeclarations;
use super::hoist::HoistNodes;
use super::inline::Inline;
use super::nodes::RemoveNodes;
use super::parameters::RemoveParameters;
use super::smallest::ReplaceNodes;
use super::{Check, TreeRule};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::{About, Key, Stage};

pub struct ForceEdits;

/// An edit of any other rule, with its key.
type Forced = (Key, Arc<dyn Fn(&mut Rewrite) + Send + Sync>);

impl TreeRule for ForceEdits {
    type Edit = Forced;
    const CHECK: Check = Check::OnlyInvalid;

    fn about(&self) -> About {
        About::new("force-edits", Stage::Quadratic, "Make the edits that a compiler would reject")
    }

    fn edits(&self, source: &Source) -> Vec<Forced> {
        if source.semantic_errors().is_none() {
            return Vec::new();
        }
        let lists = [
            each(&RemoveNodes::Outer, source),
            each(&RemoveDeclarations, source),
            each(&RemoveNodes::Inner, source),
            each(&HoistNodes, source),
            each(&ReplaceNodes, source),
            each(&RemoveParameters, source),
            each(&RemoveNodes::Parts, source),
            each(&Inline::Shrinking, source),
        ];
        lists.concat()
    }

    fn apply(&self, edits: &[Forced], rewrite: &mut Rewrite) {
        edits.iter().for_each(|(_, apply)| apply(rewrite));
    }

    fn key(&self, _: &Source, &(key, _): &Forced) -> Key {
        key
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Forced", "edit")
    }
}

fn each<R: TreeRule>(rule: &'static R, source: &Source) -> Vec<Forced> {
    let forced = |edit: R::Edit| -> Forced {
        let key = Key::of((rule.words(), rule.key(source, &edit)));
        (key, Arc::new(move |rewrite| rule.apply(slice::from_ref(&edit), rewrite)))
    };
    rule.edits(source).into_iter().map(forced).collect()
}
