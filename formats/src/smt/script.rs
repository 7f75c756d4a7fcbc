//! A script as a state: its S-expressions, and what they mean once a generator asks for it.

use std::sync::OnceLock;

use super::analysis::{Analysis, Role};
use super::unused::{remove_declaration, unused};
use crate::sexp::{Dialect, Document, Editable, NodeId, Patch, Tree};
use crate::text::{Gap, Spaced, Span, Text, Textual};
use crate::{Bytes, Measure, ReadError, State};

/// One file of SMT-LIB commands. It may have errors of any kind.
pub struct Script {
    document: Document,
    analysis: OnceLock<Analysis>,
}

impl Script {
    pub(super) fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| Analysis::of(self.tree()))
    }

    /// The number of unmatched brackets and quotes, malformed commands and terms, and wrong sorts.
    pub fn errors(&self) -> usize {
        self.tree().errors + self.analysis().errors
    }

    /// As [`Editable::edit`], and also removes the declarations whose last use the changes remove.
    pub(super) fn edit_and_prune(&self, change: impl FnOnce(&mut Patch)) -> Option<Self> {
        let edited = self.edit(change)?;
        let was_unused = self.analysis().unused_names(self.tree());
        let orphans = unused(edited.tree(), edited.analysis(), |name| was_unused.contains(name));
        if orphans.is_empty() {
            return Some(edited);
        }
        let mut patch = Patch::new(edited.tree());
        orphans.into_iter().for_each(|orphan| remove_declaration(&mut patch, orphan));
        Some(self.with_text(patch.apply(edited.text())?))
    }
}

impl Editable for Script {
    fn tree(&self) -> &Tree {
        self.document.tree()
    }

    fn is_free(&self, node: NodeId) -> bool {
        self.analysis().roles[node] == Role::Free
    }

    fn is_value(&self, node: NodeId) -> bool {
        matches!(self.analysis().roles[node], Role::Free | Role::Term)
    }

    /// A name that is unknown here may be one of the solver's own, and so may stay.
    fn checked(&self, text: Text) -> Option<Self> {
        let successor = self.with_text(text);
        let is_sound = successor.tree().errors <= self.tree().errors
            && successor.errors() <= self.errors()
            && successor.analysis().unknown_names.is_subset(&self.analysis().unknown_names);
        is_sound.then_some(successor)
    }
}

impl State for Script {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        let document = Document::new(Text::read_one(files)?, Dialect::Smt);
        Ok(Self { document, analysis: OnceLock::new() })
    }

    fn write(&self) -> Vec<Bytes> {
        self.document.write()
    }

    fn measure(&self) -> Option<Measure> {
        self.document.measure()
    }
}

impl Textual for Script {
    fn text(&self) -> &Text {
        self.document.text()
    }

    fn with_text(&self, text: Text) -> Self {
        Self { document: self.document.with_text(text), analysis: OnceLock::new() }
    }

    fn literals(&self) -> Vec<Span> {
        self.document.literals()
    }
}

impl Spaced for Script {
    fn words(&self) -> Vec<(Gap, Span)> {
        self.document.words()
    }
}
