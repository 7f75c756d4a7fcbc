//! Spans in round, square or curly brackets, which are removed, emptied or unwrapped.

use std::sync::Arc;

use super::{Rule, Span, Text, Textual};
use crate::{About, Edits, Stage, counted};

pub(super) struct RemoveSpans;

impl<S: Textual> Rule<S> for RemoveSpans {
    type Cut = [Span; 1];

    fn about(&self) -> About {
        About::new("remove-spans", Stage::Fine, "Remove a pair of brackets and what it holds")
    }

    fn cuts(&self, state: &Arc<S>) -> Edits<Self::Cut> {
        listed(bracketed(&**state), |span| [span])
    }

    fn message(&self, count: usize, _: &Text, after: &Text) -> String {
        message("Removed", count, after)
    }
}

pub(super) struct EmptySpans;

impl<S: Textual> Rule<S> for EmptySpans {
    type Cut = [Span; 1];

    fn about(&self) -> About {
        About::new("empty-spans", Stage::Fine, "Remove what a pair of brackets holds")
    }

    fn cuts(&self, state: &Arc<S>) -> Edits<Self::Cut> {
        listed(filled(&**state), |Span { start, end }| [Span { start: start + 1, end: end - 1 }])
    }

    fn message(&self, count: usize, _: &Text, after: &Text) -> String {
        message("Emptied", count, after)
    }
}

pub(super) struct UnwrapSpans;

impl<S: Textual> Rule<S> for UnwrapSpans {
    type Cut = [Span; 2];

    fn about(&self) -> About {
        About::new("unwrap-spans", Stage::Blind, "Remove a pair of brackets and keep what it holds")
    }

    fn cuts(&self, state: &Arc<S>) -> Edits<Self::Cut> {
        listed(filled(&**state), |Span { start, end }| {
            [Span { start, end: start + 1 }, Span { start: end - 1, end }]
        })
    }

    fn message(&self, count: usize, _: &Text, after: &Text) -> String {
        message("Unwrapped", count, after)
    }
}

fn message(verb: &str, count: usize, after: &Text) -> String {
    let (spans, bytes) = (counted(count, "bracketed span"), counted(after.size(), "byte"));
    format!("{verb} {spans}, leaving {bytes}.")
}

/// Lists the span that ends last first, so that each is followed by those inside it.
fn listed<Cut: 'static>(spans: Vec<Span>, cut: fn(Span) -> Cut) -> Edits<Cut> {
    Edits::from_fn(spans.len(), move |position| cut(spans[spans.len() - 1 - position]))
}

/// The spans with something between their brackets.
fn filled(state: &impl Textual) -> Vec<Span> {
    let mut spans = bracketed(state);
    spans.retain(|span| span.range().len() > 2);
    spans
}

/// Every pair of brackets with what it holds, in the order of their ends. Each kind is matched on
/// its own, so a stray bracket disturbs no other kind, and one without a partner is passed over.
pub(super) fn bracketed(state: &impl Textual) -> Vec<Span> {
    let (text, mut spans) = (state.text(), Vec::new());
    let mut literals = state.literals().into_iter().peekable();
    for file in text.files() {
        let [mut round, mut square, mut curly] = [const { Vec::new() }; 3];
        for (offset, byte) in (file.start..).zip(&text[file]) {
            while literals.next_if(|literal| literal.end <= offset).is_some() {}
            if literals.peek().is_some_and(|literal| literal.start <= offset) {
                continue;
            }
            let mut close = |open: &mut Vec<u32>| {
                spans.extend(open.pop().map(|start| Span { start, end: offset + 1 }));
            };
            match byte {
                b'(' => round.push(offset),
                b'[' => square.push(offset),
                b'{' => curly.push(offset),
                b')' => close(&mut round),
                b']' => close(&mut square),
                b'}' => close(&mut curly),
                _ => {}
            }
        }
    }
    spans
}
