//! The state: files as text, with trees and symbols that are worked out when they are needed.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use foldhash::HashSet;

use super::file::{File, MOST_CHECKED};
use super::names::{self, Symbol};
use super::rewrite::Patch;
use super::role::Role;
use super::tree::{Node, Tree};
use super::{Language, generators, scanner};
use crate::text::{Span, Text, Textual};
use crate::{AnyGenerator, Bytes, Format, Key, Measure, ReadError, State, counted};

/// Files of source code or structured data. A name is followed through all of them.
pub struct Source {
    text: Text,
    files: Vec<Arc<File>>,
    tree: OnceLock<Arc<Tree>>,
    symbols: OnceLock<Vec<Symbol>>,
    semantic_errors: OnceLock<HashSet<Key>>,
}

impl Source {
    /// Files, each with its language. They need not be free of syntax errors.
    pub fn new(files: Vec<(Option<&'static Language>, Bytes)>) -> Result<Self, ReadError> {
        let text = Text::read(files.iter().map(|(_, bytes)| bytes.clone()).collect())?;
        let files = files.into_iter().map(|(language, bytes)| Arc::new(File::new(language, bytes)));
        Ok(Self::of(text, files.collect()))
    }

    fn of(text: Text, files: Vec<Arc<File>>) -> Self {
        let (tree, symbols, semantic_errors) = Default::default();
        Self { text, files, tree, symbols, semantic_errors }
    }

    /// The number of places that the grammars reject. A file that is too large or too deeply
    /// nested to be parsed counts as one.
    pub fn syntax_errors(&self) -> usize {
        self.files.iter().map(|file| file.tree().errors).sum()
    }

    pub(super) fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    pub(super) fn languages(&self) -> impl Iterator<Item = &'static Language> {
        self.files.iter().filter_map(|file| file.language)
    }

    /// Where each file with a language lies, less its byte-order mark.
    pub(super) fn bodies(&self) -> impl Iterator<Item = (Span, &'static Language)> {
        self.text.bodies().zip(&self.files).filter_map(|(body, file)| Some((body, file.language?)))
    }

    /// How far into its line an offset is.
    pub(super) fn column(&self, offset: u32) -> u32 {
        let starts = self.text.bodies().map(|body| body.start);
        let start = starts.take_while(|&start| start <= offset).last().unwrap_or(0);
        let before = &self.text[Span { start, end: offset }];
        (before.len() - before.rfind_byte(b'\n').map_or(0, |newline| newline + 1)) as u32
    }

    /// The trees of all files, with offsets into the whole text.
    pub(super) fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| match &self.files[..] {
            [file] => file.tree().clone(),
            files => {
                let starts = self.text.files().map(|file| file.start);
                let parts = starts.zip(files.iter().map(|file| &**file.tree()));
                Arc::new(Tree::joined(self.text.joined().clone(), parts))
            }
        })
    }

    pub(super) fn symbols(&self) -> &[Symbol] {
        self.symbols.get_or_init(|| names::symbols(self.tree()))
    }

    /// What a compiler would reject although it parses: names that are not declared, and what the
    /// language's own check finds. `None` if the files are too large, or need no declarations.
    pub(super) fn semantic_errors(&self) -> Option<&HashSet<Key>> {
        let language = self.languages().next().filter(|it| it.needs_declarations)?;
        let find = || {
            let undeclared = self.symbols().iter().filter(|it| it.declarations.is_empty());
            let names = undeclared.map(|it| Key::of(self.tree().node(it.uses[0]).text()));
            names.chain((language.type_errors)(self.tree())).collect()
        };
        (self.text.size() <= MOST_CHECKED).then(|| self.semantic_errors.get_or_init(find))
    }

    /// Whether it is known to have a semantic error that `parent` lacks.
    pub(super) fn has_errors_beyond(&self, parent: &Self) -> bool {
        let known = parent.semantic_errors();
        known.is_some_and(|known| self.semantic_errors().is_some_and(|own| !own.is_subset(known)))
    }

    /// The successor that holds `text`, unless it has a syntax error that this state lacks.
    pub(super) fn checked(&self, text: Text) -> Option<Self> {
        let successor = self.with_text(text);
        let mut pairs = successor.files.iter().zip(&self.files);
        let is_worse = pairs.any(|(new, old)| !Arc::ptr_eq(new, old) && new.is_worse_than(old));
        (!is_worse).then_some(successor)
    }

    /// The same for patches, which ascend and do not overlap.
    pub(super) fn patched(&self, patches: Vec<Patch>) -> Option<Self> {
        self.checked(self.text.replacing(patches))
    }
}

impl Textual for Source {
    fn text(&self) -> &Text {
        &self.text
    }

    fn with_text(&self, text: Text) -> Self {
        let file = |(old, bytes): (&Arc<File>, Bytes)| match old.bytes == bytes {
            true => old.clone(),
            // A slice would keep this state's other files in memory for as long as it is shared.
            false if self.files.len() > 1 => {
                Arc::new(File::new(old.language, bytes.to_vec().into()))
            }
            false => Arc::new(File::new(old.language, bytes)),
        };
        let files = self.files.iter().zip(text.write()).map(file).collect();
        Self::of(text, files)
    }

    fn literals(&self) -> Vec<Span> {
        let is_literal = |node: Node| node.is(Role::String) || node.is(Role::Comment);
        let mut all = Vec::new();
        for (whole, file) in self.text.files().zip(&self.files) {
            let moved =
                |it: Span| Span { start: whole.start + it.start, end: whole.start + it.end };
            if file.tree().entries.is_empty() {
                all.extend(scanner::literals(&file.bytes).map(|range| moved(range.into())));
            }
            let literals = file.tree().walk(is_literal).filter(|&node| is_literal(node));
            all.extend(literals.map(|node| moved(node.span())));
        }
        all
    }
}

impl State for Source {
    /// Contents alone do not tell their language: see [`Source::new`].
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Self::new(files.into_iter().map(|bytes| (None, bytes)).collect())
    }

    fn write(&self) -> Vec<Bytes> {
        self.text.write()
    }

    fn with_files(&self, files: Vec<Bytes>) -> Result<Self, ReadError> {
        let languages = self.files.iter().map(|file| file.language).chain(std::iter::repeat(None));
        Self::new(languages.zip(files).collect())
    }

    /// White space does not count, and a file that is laid out is better than a shorter one that
    /// is not. So nothing is gained by making a result unreadable.
    fn measure(&self) -> Option<Measure> {
        let size: usize = self.files.iter().map(|file| file.size).sum();
        let sum = |at: usize| self.files.iter().map(|file| file.tie_breakers()[at] as u64).sum();
        Some(Measure::new(size as u64, [sum(0), sum(1)]))
    }
}

impl Format for Source {
    const NAME: &'static str = "source";
    const UNIT: &'static str = "non-blank byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        generators::all()
    }

    fn summary(&self) -> String {
        let size = self.files.iter().map(|file| file.size).sum();
        format!("{}, {}", counted(self.text.line_count(), "line"), counted(size, Self::UNIT))
    }

    fn smallest(&self) -> Vec<Bytes> {
        self.text.smallest()
    }
}
