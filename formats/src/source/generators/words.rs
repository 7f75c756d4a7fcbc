//! `shorten-words`: a word changes in all strings and names at once, as it must where a string
//! refers to a name or to a part of another string.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::rename::free_names;
use super::{Check, TreeRule};
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::scanner::is_in_word;
use crate::source::tree::{Node, Tree};
use crate::text::Span;
use crate::{About, Key, Stage};

/// A larger input has no edits: most of its words will go with the nodes that hold them.
const MOST_BYTES: usize = 8 << 10;

pub struct ShortenWords;

impl TreeRule for ShortenWords {
    /// The occurrences of one word.
    type Edit = Arc<[Span]>;
    const CHECK: Check = Check::None;

    fn about(&self) -> About {
        About::new("shorten-words", Stage::Blind, "Shorten words that strings share with others")
    }

    fn edits(&self, source: &Source) -> Vec<Self::Edit> {
        let is_shared = |places: &Vec<(Node, Span)>| {
            let differs = |(token, _): &(Node, Span)| token.text() != places[0].0.text();
            places.iter().any(|(token, _)| token.is(Role::String)) && places.iter().any(differs)
        };
        let shared = words(source.tree()).into_values().filter(is_shared);
        let spans = shared.map(|places| Arc::from_iter(places.iter().map(|&(_, span)| span)));
        spans.filter(|spans: &Self::Edit| spans[0].range().len() > 1).collect()
    }

    fn apply(&self, edits: &[Self::Edit], rewrite: &mut Rewrite) {
        let taken = words(rewrite.tree);
        let free = free_names(rewrite.tree).filter(|name| !taken.contains_key(name.as_bytes()));
        for (spans, new) in edits.iter().zip(free) {
            spans.iter().for_each(|&span| rewrite.replace(span, new.clone()));
        }
    }

    fn key(&self, source: &Source, spans: &Self::Edit) -> Key {
        Key::of(&source.tree().bytes[spans[0].range()])
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Shortened", "word")
    }
}

/// Each word with the strings and names that it stands in.
fn words(tree: &Tree) -> BTreeMap<&[u8], Vec<(Node<'_>, Span)>> {
    let mut words: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let is_token = |node: Node| node.is(Role::String) || node.is(Role::Name);
    let tokens = tree.walk(is_token).filter(|&node| is_token(node));
    for token in tokens.take_while(|_| tree.bytes.len() <= MOST_BYTES) {
        let (mut start, mut is_escaped) = (token.span().start, false);
        for run in token.text().chunk_by(|&a, &b| is_in_word(a) == is_in_word(b)) {
            let span = Span { start, end: start + run.len() as u32 };
            if run[0].is_ascii_alphabetic() && !is_escaped {
                words.entry(run).or_default().push((token, span));
            }
            (start, is_escaped) = (span.end, run.ends_with(b"\\") || run.ends_with(b"&"));
        }
    }
    words
}
