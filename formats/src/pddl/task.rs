//! A task as the search sees it: two texts, each parsed and measured only when that is needed.
//!
//! Most successors are written once and thrown away. They share any file that an edit left alone.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use bytes::Bytes;
use foldhash::HashSet;

use super::measure::Counts;
use super::syntax::{self, Kind, MAX_BYTES, Node, Part, Role, Tree};
use crate::{Measure, ReadError, State, counted};

pub(super) const PARTS: [Part; 2] = [Part::Domain, Part::Problem];

/// A PDDL domain and problem, in that order.
#[derive(Clone)]
pub struct Task {
    files: [Arc<File>; 2],
}

struct File {
    text: Bytes,
    tree: OnceLock<Tree>,
    counts: OnceLock<Counts>,
}

impl File {
    fn new(text: Bytes, tree: OnceLock<Tree>) -> Arc<Self> {
        Arc::new(Self { text, tree, counts: OnceLock::new() })
    }
}

impl Task {
    pub(super) fn text(&self, part: Part) -> &[u8] {
        &self.files[part as usize].text
    }

    pub(super) fn tree(&self, part: Part) -> &Tree {
        let file = &self.files[part as usize];
        file.tree.get_or_init(|| {
            syntax::parse(&file.text, part).expect("edits keep the head and the parentheses whole")
        })
    }

    /// Whether it is too large to parse only for the counts in a message: a tree takes three times
    /// the memory of its text, and that of the state whose edits are being tried is there already.
    pub(super) fn is_large(&self) -> bool {
        self.files.iter().any(|file| file.text.len() > 4 << 20)
    }

    /// The task with other texts, where `None` keeps a file. There is none if nothing changes.
    pub(super) fn with(&self, texts: [Option<Vec<u8>>; 2]) -> Option<Self> {
        if texts.iter().flatten().map(Vec::len).max()? > MAX_BYTES {
            return None;
        }
        let mut successor = self.clone();
        for (file, text) in successor.files.iter_mut().zip(texts) {
            if let Some(text) = text {
                *file = File::new(text.into(), OnceLock::new());
            }
        }
        Some(successor)
    }

    /// Every node of the domain, and then of the problem.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        PARTS.into_iter().flat_map(|part| self.tree(part).nodes())
    }

    pub(super) fn all_sections(&self) -> impl Iterator<Item = Node<'_>> {
        PARTS.into_iter().flat_map(|part| self.tree(part).sections())
    }

    pub(super) fn sections(&self, role: Role) -> impl Iterator<Item = Node<'_>> {
        self.all_sections().filter(move |section| section.role() == role)
    }

    /// Every node in the sections that have one of `roles`.
    pub(super) fn within(&self, roles: &'static [Role]) -> impl Iterator<Item = Node<'_>> {
        self.all_sections().filter(|node| roles.contains(&node.role())).flat_map(Node::subtree)
    }

    /// The first declaration of each name of `kind` in the sections with the role `section`.
    fn declared_in(&self, section: Role, kind: Kind) -> impl Iterator<Item = Node<'_>> {
        let mut seen = HashSet::default();
        self.sections(section)
            .flat_map(Node::subtree)
            .filter(move |node| node.role().declares() == Some(kind) && seen.insert(node.name()))
    }

    /// The first declaration of each object and constant.
    pub(super) fn objects(&self) -> impl Iterator<Item = Node<'_>> {
        self.declared_in(Role::Objects, Kind::Object)
    }

    pub(super) fn predicates(&self) -> impl Iterator<Item = Node<'_>> {
        self.declared_in(Role::Predicates, Kind::Predicate)
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = Node<'_>> {
        self.declared_in(Role::Functions, Kind::Function)
    }

    /// Whether `:predicates` has to stay even if empty: Fast Downward knows no `=` without it.
    pub(super) fn needs_predicates_section(&self) -> bool {
        self.nodes().any(|node| node.role() == Role::Comparison)
    }

    /// Whether `element` has to stay, since something that is not understood mentions its name.
    pub(super) fn is_pinned(&self, element: Node) -> bool {
        let name = match element.role() {
            Role::Action => element.label(),
            role => role.kind().map(|_| element),
        };
        name.is_some_and(|name| PARTS.iter().any(|&part| self.tree(part).pins(name.name())))
    }
}

impl State for Task {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        let [domain, problem] = <[Bytes; 2]>::try_from(files).map_err(|files| {
            let found = counted(files.len(), "file");
            ReadError::at(0, b"", 0, format!("expected a domain and a problem, found {found}"))
        })?;
        let read = |text: Bytes, part| match syntax::parse(&text, part) {
            Ok(tree) => Ok(File::new(text, tree.into())),
            Err(error) => Err(ReadError::at(part as usize, &text, error.offset, error.message)),
        };
        Ok(Self { files: [read(domain, Part::Domain)?, read(problem, Part::Problem)?] })
    }

    fn write(&self) -> Vec<Bytes> {
        self.files.iter().map(|file| file.text.clone()).collect()
    }

    fn measure(&self) -> Option<Measure> {
        let counts = self.files.each_ref().map(|f| *f.counts.get_or_init(|| Counts::of(&f.text)));
        Some(Counts::measure(counts))
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(PARTS.map(|part| self.text(part).as_bstr())).finish()
    }
}
