//! A task as the search sees it: up to three texts, each parsed and measured only when that is needed.
//!
//! Most successors are written once and thrown away. They share any file that an edit left alone.

use std::fmt;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use bytes::Bytes;
use foldhash::HashSet;

use super::arrangement::Arrangement;
pub(super) use super::arrangement::PARTS;
use super::grounding::{self, Estimate};
use super::measure::Counts;
use super::syntax::{self, Group, Kind, MAX_BYTES, Node, Part, Role, Tree};
use crate::{Measure, ReadError, State};

/// A PDDL domain, with its problem and a plan if there are any.
///
/// Its files are the domain, the problem and the plan, in that order. One file may hold both of
/// the first two.
#[derive(Clone)]
pub struct Task {
    /// By [`Part`].
    files: [Arc<File>; 3],
    arrangement: Arrangement,
    /// The parts that no edit may change.
    kept: [bool; 3],
    grounding: OnceLock<Estimate>,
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

    /// The file with another text. Measuring it against this one spares most of the work.
    fn edited(&self, text: Vec<u8>, part: Part) -> Arc<Self> {
        let counts = self.counts.get().map(|counts| counts.after(&self.text, &text, part));
        let counts = counts.map(OnceLock::from).unwrap_or_default();
        Arc::new(Self { text: text.into(), tree: OnceLock::new(), counts })
    }
}

impl Task {
    /// The position of the file that holds `part`, if the task has that part.
    fn file_of(&self, part: Part) -> Option<usize> {
        self.arrangement.file_of(part)
    }

    pub(super) fn has(&self, part: Part) -> bool {
        self.file_of(part).is_some()
    }

    pub(super) fn is_editable(&self, part: Part) -> bool {
        self.has(part) && !self.kept[part as usize]
    }

    /// The task, whose edits leave alone the files at the positions that `is_kept` accepts, and
    /// every name that those mention.
    pub fn keeping(self, is_kept: impl Fn(usize) -> bool) -> Self {
        Self { kept: PARTS.map(|part| self.file_of(part).is_some_and(&is_kept)), ..self }
    }

    /// Files that are arranged as the task's own, with other texts for the parts.
    pub(super) fn files_with(&self, texts: [Bytes; 3]) -> Vec<Bytes> {
        self.arrangement.join(texts.each_ref())
    }

    pub(super) fn text(&self, part: Part) -> &[u8] {
        &self.files[part as usize].text
    }

    pub(super) fn tree(&self, part: Part) -> &Tree {
        let file = &self.files[part as usize];
        file.tree.get_or_init(|| match self.has(part) {
            true => syntax::parse(&file.text, part).expect("edits keep the parentheses whole"),
            false => syntax::absent(part),
        })
    }

    /// Whether it is too large to parse only for the counts in a message: a tree takes three times
    /// the memory of its text, and that of the state whose edits are being tried is there already.
    pub(super) fn is_large(&self) -> bool {
        self.files.iter().any(|file| file.text.len() > 4 << 20)
    }

    /// A task of over a megabyte has none, as parsing its candidates would hold up the workers.
    fn grounding(&self) -> Option<&Estimate> {
        let is_small = self.files.iter().all(|file| file.text.len() <= 1 << 20);
        is_small.then(|| self.grounding.get_or_init(|| grounding::estimate(self)))
    }

    /// The task with other texts, where `None` keeps a part. There is none if nothing changes, or
    /// if a part does that is to be kept.
    pub(super) fn with(&self, texts: [Option<Vec<u8>>; 3]) -> Option<Self> {
        if texts.iter().flatten().map(Vec::len).max()? > MAX_BYTES {
            return None;
        }
        let mut successor = Self { grounding: OnceLock::new(), ..self.clone() };
        for (part, text) in PARTS.into_iter().zip(texts) {
            match text {
                Some(text) if self.is_editable(part) => {
                    successor.files[part as usize] = self.files[part as usize].edited(text, part);
                }
                Some(text) if text != self.text(part) => return None,
                _ => {}
            }
        }
        if self.arrangement.has_shared_file() {
            // The border between the two definitions has to be where reading would put it.
            let texts = self.arrangement.split(&successor.write());
            successor.files = texts.map(|text| File::new(text, OnceLock::new()));
        }
        Some(successor)
    }

    /// Every node of the domain, then of the problem, and then of the plan.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        PARTS.into_iter().flat_map(|part| self.tree(part).nodes())
    }

    pub(super) fn all_sections(&self) -> impl Iterator<Item = Node<'_>> {
        PARTS.into_iter().flat_map(|part| self.tree(part).sections())
    }

    pub(super) fn sections(&self, role: Role) -> impl Iterator<Item = Node<'_>> {
        self.all_sections().filter(move |section| section.role() == role)
    }

    /// The first section with `role` that has the name.
    pub(super) fn section_named(&self, role: Role, name: &[u8]) -> Option<Node<'_>> {
        self.sections(role).find(|section| section.label().is_some_and(|own| own.name() == name))
    }

    /// Whether it is written in HDDL.
    pub(super) fn is_hierarchical(&self) -> bool {
        self.all_sections().any(|it| matches!(it.role(), Role::CompoundTask | Role::Network))
    }

    /// Whether its plan says how compound tasks are decomposed.
    pub(super) fn has_hierarchical_plan(&self) -> bool {
        self.tree(Part::Plan).sections().any(|line| line.role() == Role::Decomposition)
    }

    /// The facts of the initial state, also those within an `and`.
    pub(super) fn facts(&self) -> impl Iterator<Item = Node<'_>> {
        self.sections(Role::Init).flat_map(Node::arguments).flat_map(Node::conjuncts)
    }

    /// The conjuncts of the goal.
    pub(super) fn goals(&self) -> impl Iterator<Item = Node<'_>> {
        self.sections(Role::Goal).flat_map(Node::arguments).flat_map(Node::conjuncts)
    }

    /// The groups of declarations in the sections with `role`, and in their private blocks.
    pub(super) fn groups(&self, role: Role) -> impl Iterator<Item = Group<'_>> {
        self.sections(role).flat_map(|section| {
            let blocks = section.arguments().filter(|node| node.role() == Role::Private);
            let members = blocks.map(|block| block.owner_and_members()[1].clone());
            std::iter::once(section.arguments()).chain(members).flat_map(|list| list.groups())
        })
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

    pub(super) fn agents_with_private_objects(&self) -> HashSet<&[u8]> {
        let owners = self.within(&[Role::Objects]).filter(|node| node.role() == Role::ObjectUse);
        owners.map(Node::name).collect()
    }

    pub(super) fn predicates(&self) -> impl Iterator<Item = Node<'_>> {
        self.declared_in(Role::Predicates, Kind::Predicate)
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = Node<'_>> {
        self.declared_in(Role::Functions, Kind::Function)
    }

    /// The functions that an action or a timed literal sets.
    pub(super) fn changing_functions(&self) -> HashSet<&[u8]> {
        let timed = self.facts().filter(|fact| fact.role() == Role::TimedEffect);
        let effects = self.within(&[Role::Action]).chain(timed.flat_map(Node::subtree));
        let assignments = effects.filter(|node| node.role() == Role::Assignment);
        let targets = assignments.filter_map(|assignment| assignment.arguments().next());
        targets.map(|target| target.head().unwrap_or(target).name()).collect()
    }

    /// Whether `:predicates` has to stay even if empty: Fast Downward knows no `=` without it.
    /// It refuses a task that compares numbers or has a hierarchy anyway.
    pub(super) fn needs_predicates_section(&self) -> bool {
        let mut comparisons = self.nodes().filter(|it| it.role() == Role::Comparison).peekable();
        comparisons.peek().is_some()
            && comparisons.all(Node::compares_objects)
            && !self.is_hierarchical()
    }

    /// Whether `element` has to stay: it lies in a file that is kept, or such a file mentions its
    /// name, or something that is not understood does.
    pub(super) fn is_pinned(&self, element: Node) -> bool {
        let name = match element.role() {
            role if role.has_fields() => element.label(),
            role => role.kind().map(|_| element),
        };
        let is_pinned = |name: Node| {
            let is_global = name.role().declares().is_some_and(|kind| kind != Kind::Variable);
            PARTS.iter().any(|&part| self.tree(part).pins(name.name()))
                || (is_global && self.is_in_kept_file(name.name(), name.role().kind()))
        };
        !self.is_editable(element.part()) || name.is_some_and(is_pinned)
    }

    /// See [`Tree::mentions`].
    pub(super) fn is_in_kept_file(&self, name: &[u8], kind: Option<Kind>) -> bool {
        PARTS.iter().any(|&part| self.kept[part as usize] && self.tree(part).mentions(name, kind))
    }
}

impl State for Task {
    fn read(given: Vec<Bytes>) -> Result<Self, ReadError> {
        let arrangement = Arrangement::of(&given)?;
        let texts = arrangement.split(&given);
        let mut files = texts.clone().map(|text| File::new(text, OnceLock::new()));
        for (index, parts) in arrangement.0.iter().enumerate() {
            let mut before: &[u8] = b"";
            for &part in *parts {
                let text = &texts[part as usize];
                let tree = syntax::parse(text, part).map_err(|error| {
                    // With blanks for what comes before it, the error counts the whole file's lines.
                    let blank = |&byte: &u8| if byte == b'\n' { byte } else { b' ' };
                    let padded = before.iter().map(blank).chain(text.iter().copied()).collect();
                    let error = syntax::parse(&padded, part).err().unwrap_or(error);
                    ReadError::at(index, &padded, error.offset, error.message)
                })?;
                files[part as usize] = File::new(text.clone(), tree.into());
                before = text;
            }
        }
        Ok(Self { files, arrangement, kept: [false; 3], grounding: OnceLock::new() })
    }

    fn with_files(&self, files: Vec<Bytes>) -> Result<Self, ReadError> {
        Ok(Self { kept: self.kept, ..Self::read(files)? })
    }

    fn write(&self) -> Vec<Bytes> {
        self.arrangement.join(self.files.each_ref().map(|file| &file.text))
    }

    fn measure(&self) -> Option<Measure> {
        let counts = PARTS.into_iter().filter(|&part| self.has(part)).map(|part| {
            let file = &self.files[part as usize];
            *file.counts.get_or_init(|| Counts::of(&file.text, part))
        });
        Some(Counts::measure(counts.collect()))
    }

    fn cost(&self) -> Option<u64> {
        self.grounding().map(|estimate| estimate.size)
    }

    fn is_degenerate(&self) -> bool {
        self.grounding().is_some_and(|estimate| estimate.is_decided)
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.write().iter().map(|file| file.as_bstr())).finish()
    }
}
