//! A folder as a state. Its one file is an [`archive`], and each file in that is read in a format
//! of its own.

pub mod archive;
pub mod disk;
mod removal;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub use self::archive::{Entry, Node};
use self::removal::Remove;
use crate::input::{FileKind, InputFile};
use crate::parts::{Container, Part, common_unit};
use crate::registry::{self, FileFormat};
use crate::{
    About, AnyGenerator, AnyState, Bytes, Format, Measure, ReadError, Stage, State, counted,
};

/// A tree of files, any of which can go.
pub struct Folder {
    shape: Arc<Shape>,
    /// The positions of the original's entries that are still there.
    present: Arc<[usize]>,
    /// One for each plain file. Its id is the position of its entry.
    parts: Vec<Arc<Part>>,
}

/// What successors share with the folder that was read.
struct Shape {
    entries: Vec<Entry>,
    /// For each entry, the position after all that it holds.
    ends: Vec<usize>,
    /// For each entry that is a plain file, how it was read.
    formats: Vec<Option<&'static dyn FileFormat>>,
    unit: &'static str,
}

impl Folder {
    /// Reads each file in the first of the formats that `candidates` gives for it which takes it.
    fn parse<I: Iterator<Item = &'static dyn FileFormat>>(
        packed: &Bytes,
        candidates: impl Fn(&InputFile) -> I,
    ) -> Result<Self, ReadError> {
        let failed = |message: String| ReadError::at(0, b"", 0, message);
        let entries = archive::entries(packed).map_err(|error| failed(error.to_string()))?;
        let (mut parts, mut formats) = (Vec::new(), vec![None; entries.len()]);
        for (id, Entry { name, node }) in entries.iter().enumerate() {
            let Node::File { content, .. } = node else { continue };
            let files = [InputFile::new(name.clone(), content.clone())];
            let read = |format: &'static dyn FileFormat| Some((format, format.read(&files).ok()?));
            let label = name.display().to_string();
            let (format, state) = candidates(&files[0])
                .find_map(read)
                .ok_or_else(|| failed(format!("{label} is malformed")))?;
            let generators = state.generators().into();
            parts.push(Part::new(id, &label, state, generators));
            formats[id] = Some(format);
        }
        let (present, unit) = ((0..entries.len()).collect(), common_unit(&parts));
        let shape = Arc::new(Shape { ends: ends(&entries), entries, formats, unit });
        Ok(Self { shape, present, parts })
    }

    /// How many of its plain files are read in each format.
    pub fn formats(&self) -> BTreeMap<&'static str, usize> {
        let mut counts = BTreeMap::new();
        for format in self.parts.iter().filter_map(|part| self.shape.formats[part.id]) {
            *counts.entry(format.name()).or_default() += 1;
        }
        counts
    }

    /// The entries that are plain files or links.
    fn files(&self) -> impl Iterator<Item = usize> {
        self.present.iter().copied().filter(|&id| self.shape.entries[id].node != Node::Folder)
    }

    fn subtree(&self, id: usize) -> Range<usize> {
        id..self.shape.ends[id]
    }

    fn pack(&self) -> Bytes {
        let entry = |&id: &usize| {
            let mut entry = self.shape.entries[id].clone();
            if let (Node::File { content, .. }, Some(part)) = (&mut entry.node, self.part(id)) {
                *content = part.state.write().swap_remove(0);
            }
            entry
        };
        archive::pack(&Vec::from_iter(self.present.iter().map(entry)))
    }
}

/// For each entry, the position after all that it holds.
fn ends(entries: &[Entry]) -> Vec<usize> {
    let (mut ends, mut open) = (vec![entries.len(); entries.len()], Vec::<usize>::new());
    for (position, entry) in entries.iter().enumerate() {
        while let Some(closed) = open.pop_if(|outer| !entry.name.starts_with(&entries[*outer].name))
        {
            ends[closed] = position;
        }
        open.push(position);
    }
    ends
}

/// The formats that recognise a file, and text as the last. A file in UTF-16 is only text.
fn detected(file: &InputFile) -> impl Iterator<Item = &'static dyn FileFormat> + use<> {
    let own = registry::all().filter(|format| !file.is_utf16() && format.detects(file));
    Vec::from_iter(own.chain([registry::TEXT])).into_iter()
}

impl Container for Folder {
    fn parts(&self) -> &[Arc<Part>] {
        &self.parts
    }

    fn with_parts(&self, parts: Vec<Arc<Part>>) -> Self {
        Self { shape: self.shape.clone(), present: self.present.clone(), parts }
    }
}

impl State for Folder {
    fn read(files: Vec<Bytes>) -> Result<Self, ReadError> {
        Self::parse(&files.first().cloned().unwrap_or_default(), detected)
    }

    fn write(&self) -> Vec<Bytes> {
        vec![self.pack()]
    }

    /// Each file stays in its format. A new one is text.
    fn with_files(&self, files: Vec<Bytes>) -> Result<Self, ReadError> {
        let Shape { entries, formats, unit, .. } = &*self.shape;
        let known: foldhash::HashMap<_, _> =
            entries.iter().map(|entry| &entry.name).zip(formats).collect();
        let own = |file: &InputFile| {
            std::iter::once(
                known.get(&file.name).and_then(|format| **format).unwrap_or(registry::TEXT),
            )
        };
        let mut folder = Self::parse(&files.first().cloned().unwrap_or_default(), own)?;
        Arc::get_mut(&mut folder.shape).expect("it has no successor yet").unit = unit;
        Ok(folder)
    }

    /// The number of entries is the first tie-breaker, so that empty files and folders go too.
    fn measure(&self) -> Option<Measure> {
        let sum = Measure::sum(self.parts.iter().map(|part| part.measure()));
        let entries = [self.present.len() as u64];
        Some(Measure::new(sum.size(), entries.into_iter().chain(sum.tie_breakers())))
    }

    fn cost(&self) -> Option<u64> {
        self.cost_of_parts()
    }
}

impl Format for Folder {
    const NAME: &'static str = "folder";
    const UNIT: &'static str = "byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        vec![AnyGenerator::new(Remove::Files), AnyGenerator::new(Remove::Folders)]
    }

    /// Most files of a folder go whole, so edits within them wait.
    fn own_generators(&self) -> Vec<AnyGenerator<Self>> {
        let within =
            self.joined_generators().into_iter().map(|each| each.no_earlier_than(Stage::Fine));
        Self::generators().into_iter().chain(within).collect()
    }

    fn unit(&self) -> &'static str {
        self.shape.unit
    }

    fn summary(&self) -> String {
        let files = self.files().count();
        format!("{}, {}", counted(files, "file"), counted(self.present.len() - files, "subfolder"))
    }

    fn smallest(&self) -> Vec<Bytes> {
        vec![archive::pack(&[])]
    }

    fn count_named(&self, name: &str) -> usize {
        self.count_named_in_parts(name)
    }
}

pub(crate) struct FolderFormat;

impl FileFormat for FolderFormat {
    fn name(&self) -> &'static str {
        Folder::NAME
    }

    fn description(&self) -> &'static str {
        "A folder, with each file in its own format"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Folder>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        file.kind == FileKind::Folder
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        let Some(named) = files[0].inner_format else { return registry::read::<Folder>(files) };
        Folder::parse(&files[0].content, |_| [named, registry::TEXT].into_iter()).map(AnyState::new)
    }

    fn claim(&self, files: &[InputFile], _: bool) -> Vec<usize> {
        files.iter().position(|file| self.detects(file)).into_iter().collect()
    }
}
