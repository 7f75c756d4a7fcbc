//! One file of a state. Successors share the files that they leave as they are, and with them all
//! that has been worked out about those.

use std::sync::{Arc, OnceLock};

use super::rewrite::Patch;
use super::tree::Tree;
use super::{Language, layout, parser};
use crate::{BYTE_ORDER_MARK, Bytes};

/// A larger file is not laid out: it is no bug report yet, and every candidate would pay for it.
const MOST_LAID_OUT: usize = 32 << 10;
/// A larger file is not parsed again to check an edit, which would take longer than most calls.
pub const MOST_CHECKED: usize = 128 << 10;

pub struct File {
    /// Without one, only the text generators apply.
    pub language: Option<&'static Language>,
    pub bytes: Bytes,
    /// The bytes other than white space and a byte-order mark.
    pub size: usize,
    tree: OnceLock<Arc<Tree>>,
    tie_breakers: OnceLock<[usize; 2]>,
}

impl File {
    pub fn new(language: Option<&'static Language>, bytes: Bytes) -> Self {
        let body = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes);
        // Sums that fit a byte let the compiler count many bytes at once.
        let count =
            |part: &[u8]| part.iter().map(|it| u8::from(!it.is_ascii_whitespace())).sum::<u8>();
        let size = body.chunks(128).map(|part| usize::from(count(part))).sum();
        Self { language, bytes, size, tree: OnceLock::new(), tie_breakers: OnceLock::new() }
    }

    pub fn tree(&self) -> &Arc<Tree> {
        self.tree.get_or_init(|| {
            let unparsed = || Tree { bytes: self.bytes.clone(), ..Tree::default() };
            Arc::new(self.language.map_or_else(unparsed, |it| parser::parse(it, &self.bytes)))
        })
    }

    /// Whether it is known to have a syntax error that `parent` lacks.
    pub fn is_worse_than(&self, parent: &Self) -> bool {
        self.bytes.len() <= MOST_CHECKED && {
            let (own, before) = (self.tree(), parent.tree());
            own.errors > before.errors || before.errors == 0 && own.misplaced > before.misplaced
        }
    }

    /// The changes that would lay it out, unless it is too large or has no tree.
    pub fn layout(&self) -> Option<Vec<Patch>> {
        let tree = (self.bytes.len() <= MOST_LAID_OUT).then(|| self.tree())?;
        (!tree.entries.is_empty()).then(|| layout::patches(tree))
    }

    /// What decides between files of one size: whether it is yet to be laid out, and its length.
    /// White space that the layout would bring back is not worth removing, so it counts as present.
    pub fn tie_breakers(&self) -> [usize; 2] {
        *self.tie_breakers.get_or_init(|| {
            let length = self.bytes.len();
            let Some(patches) = self.layout() else { return [usize::from(length > 0), length] };
            let added: usize = patches.iter().map(|(_, text)| text.len()).sum();
            let removed: usize = patches.iter().map(|(span, _)| span.range().len()).sum();
            [usize::from(!patches.is_empty()), length.max(length + added - removed)]
        })
    }
}
