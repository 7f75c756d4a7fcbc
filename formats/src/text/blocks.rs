//! Blocks: a line goes with all that belongs to it by brackets or indentation, so that
//! any set of edits leaves a program or a data file well nested.

use std::collections::BTreeSet;
use std::sync::Arc;

use bstr::ByteSlice;

use super::brackets::bracketed;
use super::{Rule, Span, Text, Textual};
use crate::{About, Edits, Stage, removal};

/// A block of more than one part in this many of the text is most likely needed, and stands for its parts.
const LARGE: usize = 4;

pub(super) enum RemoveBlocks {
    /// Blocks that do not overlap, so that halving never cuts into one.
    Outer,
    All,
}

impl<S: Textual> Rule<S> for RemoveBlocks {
    type Cut = [Span; 1];

    fn about(&self) -> About {
        match self {
            Self::Outer => About::new(
                "remove-blocks",
                Stage::Coarse,
                "Remove outer lines with what they enclose by brackets or indentation",
            ),
            Self::All => {
                About::new("remove-inner-blocks", Stage::Fine, "Remove blocks at any depth")
            }
        }
    }

    fn cuts(&self, state: &Arc<S>) -> Edits<Self::Cut> {
        let mut blocks = blocks(&**state);
        blocks.reverse();
        if let Self::Outer = self {
            let mut covered_from = u32::MAX;
            blocks.retain(|block| {
                let is_large = block.range().len() * LARGE > state.text().size();
                let is_outer = block.end <= covered_from && !is_large;
                if is_outer {
                    covered_from = block.start;
                }
                is_outer
            });
        }
        Edits::from_fn(blocks.len(), move |position| [blocks[position]])
    }

    fn message(&self, _: usize, before: &Text, after: &Text) -> String {
        removal("line", before.line_count(), after.line_count())
    }
}

/// A block whose end is not yet known.
struct Open {
    start: u32,
    indentation: usize,
    /// Where the last bracket that it has opened closes.
    reach: u32,
}

/// The block of every line that closes nothing, in the order of their ends. Where no line encloses
/// another there are none, since `remove-lines` does the same.
fn blocks(state: &impl Textual) -> Vec<Span> {
    let (text, mut pairs) = (state.text(), bracketed(state));
    pairs.sort_unstable();
    let mut pairs = pairs.into_iter().peekable();
    let mut closers = BTreeSet::new();
    let (mut blocks, mut is_nested) = (Vec::new(), false);
    for body in text.bodies() {
        let (mut open, mut end) = (Vec::<Open>::new(), body.start);
        for line in text[body].lines_with_terminator() {
            let start = end;
            end += line.len() as u32;
            let content = line.trim_ascii_start();
            if content.is_empty() {
                continue;
            }
            let indentation = line.len() - content.len();
            let is_end_tag = content.starts_with(b"</");
            let has_ended = |block: &mut Open| {
                start >= block.reach && indentation + usize::from(is_end_tag) <= block.indentation
            };
            while let Some(block) = open.pop_if(has_ended) {
                blocks.push(Span { start: block.start, end: start });
            }
            is_nested |= !open.is_empty();

            let mut closes = is_end_tag;
            while closers.first().is_some_and(|&closer| closer <= end) {
                closes = closers.pop_first().is_some();
            }
            if !closes {
                open.push(Open { start, indentation, reach: 0 });
            }
            while let Some(pair) = pairs.next_if(|pair| pair.start < end) {
                if pair.end > end {
                    closers.insert(pair.end);
                    if let Some(block) = open.last_mut() {
                        block.reach = block.reach.max(pair.end);
                    }
                }
            }
        }
        blocks.extend(open.iter().rev().map(|block| Span { start: block.start, end }));
    }
    if is_nested { blocks } else { Vec::new() }
}
