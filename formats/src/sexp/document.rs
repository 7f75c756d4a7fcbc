//! A file of S-expressions as a state: its text, and its tree once a generator asks for it.

use std::sync::OnceLock;

use super::lexer::Dialect;
use super::patch::Patch;
use super::tree::{NodeId, Tree};
use crate::text::{Gap, Spaced, Span, Text, Textual};
use crate::{Bytes, Measure, ReadError, State};

/// One file of S-expressions. Its brackets need not match.
pub struct Document {
    text: Text,
    dialect: Dialect,
    tree: OnceLock<Tree>,
}

/// A state that is edited through its tree.
pub(crate) trait Editable: Textual {
    fn tree(&self) -> &Tree;

    /// Whether nothing is known of what a node means, so that any edit may be right.
    fn is_free(&self, node: NodeId) -> bool;

    /// Whether a number or string at this node may be replaced by any other.
    fn is_value(&self, node: NodeId) -> bool;

    /// The successor that holds `text`, unless that has an error which this state lacks.
    fn checked(&self, text: Text) -> Option<Self>;

    /// The successor with the changes that `change` makes.
    fn edit(&self, change: impl FnOnce(&mut Patch)) -> Option<Self> {
        let mut patch = Patch::new(self.tree());
        change(&mut patch);
        self.checked(patch.apply(self.text())?)
    }
}

impl Document {
    pub(crate) fn new(text: Text, dialect: Dialect) -> Self {
        Self { text, dialect, tree: OnceLock::new() }
    }

    /// Orders texts of one size: digits come before letters, and small digits before large ones.
    pub(crate) fn weight(text: &[u8]) -> u64 {
        text.iter().filter(|byte| !byte.is_ascii_whitespace()).map(|&byte| u64::from(byte)).sum()
    }
}

impl Editable for Document {
    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::parse(self.text.joined().clone(), self.dialect))
    }

    fn is_free(&self, _: NodeId) -> bool {
        true
    }

    fn is_value(&self, _: NodeId) -> bool {
        true
    }

    fn checked(&self, text: Text) -> Option<Self> {
        Some(self.with_text(text)).filter(|successor| successor.tree().errors <= self.tree().errors)
    }
}

impl State for Document {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(Self::new(Text::read_one(files)?, Dialect::Lisp))
    }

    fn write(&self) -> Vec<Bytes> {
        self.text.write()
    }

    fn measure(&self) -> Option<Measure> {
        Some(self.spaced_measure(|| [Self::weight(self.text.joined())]))
    }
}

impl Textual for Document {
    fn text(&self) -> &Text {
        &self.text
    }

    fn with_text(&self, text: Text) -> Self {
        Self::new(text, self.dialect)
    }

    fn literals(&self) -> Vec<Span> {
        self.tree().literals()
    }
}

impl Spaced for Document {
    fn words(&self) -> Vec<(Gap, Span)> {
        super::layout::words(self.tree())
    }
}
