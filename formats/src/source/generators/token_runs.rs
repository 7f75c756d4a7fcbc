//! `remove-token-runs`: cuts across the tree, as from the end of one function into the next.

use std::iter::successors;

use super::TreeRule;
use crate::source::Source;
use crate::source::rewrite::Rewrite;
use crate::source::role::Role;
use crate::source::tree::Node;
use crate::text::{Span, Textual};
use crate::{About, Key, Stage};

/// With more tokens than this there are no edits, as each has to be parsed.
const MOST_TOKENS: usize = 300;
const LONGEST_RUN: usize = 8;

pub struct RemoveTokenRuns;

impl TreeRule for RemoveTokenRuns {
    type Edit = Span;

    fn about(&self) -> About {
        let description = "Remove a few tokens in a row, where the rest still parses";
        About::new("remove-token-runs", Stage::Quadratic, description)
    }

    fn edits(&self, source: &Source) -> Vec<Span> {
        let is_token = |node: Node| node.count() == 1 || node.is(Role::String);
        let tokens = source.tree().walk(is_token).filter(|&node| is_token(node));
        let tokens = Vec::from_iter(tokens.take(MOST_TOKENS + 1));
        // Next to a syntax error, the parser cannot tell which runs leave the file valid.
        if tokens.len() > MOST_TOKENS || source.syntax_errors() > 0 {
            return Vec::new();
        }
        let runs = (2..=LONGEST_RUN).rev().flat_map(|length| tokens.windows(length));
        let crossing = |run: &[Node]| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let span = Span { start: first.span().start, end: last.span().end };
            let is_in_one_file = source.text().files().any(|file| covers(file, span));
            (is_in_one_file && holder(first, span) != holder(last, span)).then_some(span)
        };
        runs.filter_map(crossing).collect()
    }

    fn apply(&self, spans: &[Span], rewrite: &mut Rewrite) {
        spans.iter().for_each(|&span| rewrite.replace(span, ""));
    }

    fn key(&self, source: &Source, span: &Span) -> Key {
        Key::of([span.start, span.end - 1].map(|offset| source.text().origin(offset)))
    }

    fn words(&self) -> (&'static str, &'static str) {
        ("Removed", "token run")
    }
}

fn covers(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The innermost node around a token that the span cuts into. Where that is the same for both ends,
/// the span holds whole siblings, which are the work of the other generators.
fn holder(token: Node, span: Span) -> Option<u32> {
    let mut around = successors(token.parent(), |node| node.parent());
    around.find(|node| !covers(span, node.span())).map(|node| node.id)
}
