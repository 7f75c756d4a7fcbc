//! Cuts and replaces spans of a text, and keeps every other byte.
//!
//! Of the blanks on the two sides of a removed element only one side stays, so no empty lines
//! pile up. Symbols never run together, and no code moves up into a comment.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use crate::BYTE_ORDER_MARK;
use crate::pddl::syntax::{is_blank, is_line_end, is_symbolic};
use crate::pddl::task::{PARTS, Task};

struct Patch<'t> {
    start: u32,
    end: u32,
    /// `None` removes an element along with the blanks on one side.
    with: Option<Cow<'t, [u8]>>,
}

/// Changes to one text, in any order. A patch within another one has no effect.
#[derive(Default)]
pub struct Patches<'t>(Vec<Patch<'t>>);

impl<'t> Patches<'t> {
    pub fn remove(&mut self, span: Range<usize>) {
        self.0.push(Patch { start: span.start as u32, end: span.end as u32, with: None });
    }

    pub fn replace(&mut self, span: Range<usize>, with: impl Into<Cow<'t, [u8]>>) {
        let with = Some(with.into());
        self.0.push(Patch { start: span.start as u32, end: span.end as u32, with });
    }

    pub fn insert(&mut self, offset: usize, text: impl Into<Cow<'t, [u8]>>) {
        self.replace(offset..offset, text);
    }

    /// Adds `later`. Of two patches to the same span, the earlier counts.
    pub fn extend(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// Keeps nothing of `outer` but `inner`.
    pub fn unwrap(&mut self, outer: Range<usize>, inner: Range<usize>) {
        self.replace(outer.start..inner.start, b"");
        self.replace(inner.end..outer.end, b"");
    }

    /// Sorts the patches and drops those within others. An insertion lies before what starts there.
    fn settle(&mut self) {
        self.0.sort_by_key(|patch| (patch.start, patch.start != patch.end, Reverse(patch.end)));
        self.0.dedup_by(|later, earlier| later.start < earlier.end);
    }

    /// A test for whether the byte at an offset is kept.
    pub fn survivors(&mut self) -> impl Fn(usize) -> bool {
        self.settle();
        let patches = &self.0;
        move |offset| {
            let next = patches.partition_point(|patch| patch.end as usize <= offset);
            patches.get(next).is_none_or(|patch| patch.start as usize > offset)
        }
    }

    /// The patched text, unless there is no patch.
    pub fn apply(mut self, text: &[u8]) -> Option<Vec<u8>> {
        if self.0.is_empty() {
            return None;
        }
        self.settle();
        let removed: usize = self.0.iter().map(|patch| (patch.end - patch.start) as usize).sum();
        let added: usize = self.0.iter().filter_map(|patch| Some(patch.with.as_ref()?.len())).sum();
        let mut output = Vec::with_capacity(text.len() - removed + added);
        let mut position = 0;
        for patch in &self.0 {
            append(&mut output, &text[position..position.max(patch.start as usize)]);
            position = position.max(patch.end as usize);
            match &patch.with {
                Some(replacement) => append(&mut output, replacement),
                None => position += close_gap(&mut output, &text[position..]),
            }
        }
        append(&mut output, &text[position..]);
        Some(output)
    }
}

/// The task with the patches of each of its parts.
pub fn patched(task: &Task, patches: [Patches; 3]) -> Option<Task> {
    let mut patches = patches.into_iter();
    task.with(PARTS.map(|part| patches.next()?.apply(task.text(part))))
}

fn append(output: &mut Vec<u8>, piece: &[u8]) {
    let is_symbolic = |byte: Option<&u8>| byte.is_some_and(|&byte| is_symbolic(byte));
    if is_symbolic(output.last()) && is_symbolic(piece.first()) {
        output.push(b' ');
    }
    output.extend_from_slice(piece);
}

/// Keeps either the blanks at the end of `output` or those at the start of `rest`, and returns
/// how many bytes of `rest` are dealt with.
fn close_gap(output: &mut Vec<u8>, rest: &[u8]) -> usize {
    let blanks = output.iter().rev().take_while(|&&byte| is_blank(byte)).count();
    let (before, left) = output.split_at(output.len() - blanks);
    let (right, after) = rest.split_at(rest.iter().take_while(|&&byte| is_blank(byte)).count());
    let breaks = |gap: &[u8]| gap.iter().any(|&byte| is_line_end(byte));

    let keeps_left = if before.is_empty() || before == BYTE_ORDER_MARK || before.ends_with(b"(") {
        true
    } else if breaks(right) {
        false
    } else if after.starts_with(b")") {
        breaks(left) && ends_in_comment(before)
    } else {
        !left.is_empty()
    };
    if !keeps_left {
        output.truncate(output.len() - blanks);
        output.extend_from_slice(right);
    }
    right.len()
}

fn ends_in_comment(text: &[u8]) -> bool {
    memchr::memrchr3(b';', b'\n', b'\r', text).is_some_and(|at| text[at] == b';')
}
