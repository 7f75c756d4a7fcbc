//! `shorten-names`: a name is changed wherever it is spelt, so overloads and members stay alike.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Check, TreeRule, equal_tokens};
use crate::source::Source;
use crate::source::names::is_declaring;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::{NodeId, Tree};
use crate::{About, Key, Stage};

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// The keywords of up to three letters in any of the languages.
const KEYWORDS: &str = "as do fn if in is of or u8 and asm box def del dyn for gen get int let \
                        mod mut new not pub ref set str try use var xml xor NaN";

pub struct ShortenNames;

impl TreeRule for ShortenNames {
    /// The occurrences of one spelling.
    type Edit = Arc<[NodeId]>;
    const CHECK: Check = Check::None;

    fn about(&self) -> About {
        About::new("shorten-names", Stage::Blind, "Give names the shortest spelling that is free")
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let tree = source.tree();
        let shortest = free_names(tree).next().unwrap_or_default();
        let is_foreign = |names: &[NodeId]| !names.iter().any(|&id| is_declaring(tree.node(id)));
        let mut edits = equal_tokens(tree, Role::Name);
        edits.retain(|names| {
            let first = tree.node(names[0]);
            first.is_longer_than(&shortest)
                && !(first.language().needs_declarations && is_foreign(names))
        });
        // Names that the files do not declare are less likely to be theirs to change.
        edits.sort_by_cached_key(|names| is_foreign(names));
        edits
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        let tree = rewrite.tree;
        let mut free = free_names(tree).peekable();
        for names in edits {
            if let Some(new) = free.next_if(|new| tree.node(names[0]).is_longer_than(new)) {
                names.iter().for_each(|&id| rewrite.replace(tree.node(id).span(), new.clone()));
            }
        }
    }

    fn key(&self, source: &Source, names: &Self::Edit) -> Key {
        Key::of(source.tree().node(names[0]).text())
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Shortened", "name")
    }
}

/// The spellings that the tree does not use, shortest first.
pub fn free_names(tree: &Tree) -> impl Iterator<Item = String> {
    let names = tree.nodes().filter(|node| node.is(Role::Name)).map(|name| name.text());
    let keywords = KEYWORDS.split_ascii_whitespace().map(str::as_bytes);
    let taken: HashSet<&[u8]> = names.filter(|name| name.len() <= 4).chain(keywords).collect();
    let spelling = |number: usize| {
        let digits =
            std::iter::successors(Some(number), |rest| (rest / LETTERS.len()).checked_sub(1));
        digits.map(|rest| char::from(LETTERS[rest % LETTERS.len()])).collect::<String>()
    };
    (0..).map(spelling).filter(move |name| !taken.contains(name.as_bytes()))
}
