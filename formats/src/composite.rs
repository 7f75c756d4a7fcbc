//! An input whose files are in several formats, or some of whose files the user keeps.

use std::sync::Arc;

use serde_json::Value;

use crate::parts::{Container, Part, common_unit};
use crate::protection::guard;
use crate::{AnyGenerator, AnyState, Bytes, Format, Measure, ReadError, State};

/// One state among an input's files.
pub(crate) struct Member {
    /// What messages call it. The only one of an input needs no name.
    pub label: String,
    pub state: AnyState,
    /// The position of each of its files among the input's.
    pub files: Vec<usize>,
}

pub(crate) struct Composite {
    shape: Arc<Shape>,
    parts: Vec<Arc<Part>>,
}

/// What no edit changes.
struct Shape {
    /// For each of the input's files, its content if the user keeps it.
    kept: Vec<Option<Bytes>>,
    /// The positions of each part's files.
    files: Vec<Vec<usize>>,
    /// Whether the first part alone gives the size.
    has_primary: bool,
}

impl Composite {
    /// Each file has to be `kept`, or belong to one of the `members`, or both.
    pub fn new(members: Vec<Member>, kept: Vec<Option<Bytes>>, has_primary: bool) -> Self {
        let part = |(id, Member { label, state, files }): (usize, &Member)| {
            let fixed: Vec<_> = files.iter().map(|&file| kept[file].clone()).collect();
            Part::new(id, label, state.clone(), generators_that_keep(state, fixed))
        };
        let parts = members.iter().enumerate().map(part).collect();
        let files = members.into_iter().map(|member| member.files).collect();
        Self { shape: Arc::new(Shape { kept, files, has_primary }), parts }
    }

    /// The state of each member.
    pub fn states(&self) -> Vec<AnyState> {
        self.parts.iter().map(|part| AnyState::clone(&part.state)).collect()
    }

    fn primary(&self) -> Option<&Part> {
        self.parts.first().filter(|_| self.shape.has_primary).map(|part| &**part)
    }

    /// All files, given those of each part.
    fn assemble(&self, of_part: impl Fn(&Part) -> Vec<Bytes>) -> Vec<Bytes> {
        let mut all = self.shape.kept.clone();
        for (part, positions) in self.parts.iter().zip(&self.shape.files) {
            for (content, &position) in of_part(part).into_iter().zip(positions) {
                all[position].get_or_insert(content);
            }
        }
        all.into_iter().map(Option::unwrap_or_default).collect()
    }
}

/// The generators of `state`, less the edits that change one of its files that is `fixed`.
fn generators_that_keep(
    state: &AnyState,
    fixed: Vec<Option<Bytes>>,
) -> Arc<[AnyGenerator<AnyState>]> {
    if fixed.iter().all(Option::is_none) {
        return state.generators().into();
    }
    let holds = Arc::new(move |state: &AnyState| changed(&fixed, &state.write()).is_none());
    state.generators().into_iter().map(|generator| guard(generator, holds.clone())).collect()
}

/// The first of `files` that differs from its `kept` content.
fn changed(kept: &[Option<Bytes>], files: &[Bytes]) -> Option<usize> {
    kept.iter().zip(files).position(|(kept, file)| kept.as_ref().is_some_and(|kept| kept != file))
}

impl Container for Composite {
    fn parts(&self) -> &[Arc<Part>] {
        &self.parts
    }

    fn with_parts(&self, parts: Vec<Arc<Part>>) -> Self {
        Self { shape: self.shape.clone(), parts }
    }
}

impl State for Composite {
    fn read(_: Vec<Bytes>) -> Result<Self, ReadError> {
        Err(ReadError::at(0, b"", 0, "files of several formats cannot be read without their names"))
    }

    fn write(&self) -> Vec<Bytes> {
        self.assemble(|part| part.state.write())
    }

    fn with_files(&self, files: Vec<Bytes>) -> Result<Self, ReadError> {
        let Shape { kept, files: positions, .. } = &*self.shape;
        if files.len() != kept.len() {
            return Err(ReadError::at(0, b"", 0, format!("expected {} files", kept.len())));
        }
        if let Some(file) = changed(kept, &files) {
            return Err(ReadError::at(file, b"", 0, "this file is to be kept, but has changed"));
        }
        let read = |(part, positions): (&Arc<Part>, &Vec<usize>)| match part
            .state
            .with_files(positions.iter().map(|&file| files[file].clone()).collect())
        {
            Ok(state) => Ok(part.with(state)),
            Err(error) => {
                Err(ReadError { file: *positions.get(error.file).unwrap_or(&0), ..error })
            }
        };
        Ok(self.with_parts(self.parts.iter().zip(positions).map(read).collect::<Result<_, _>>()?))
    }

    fn settings(&self) -> Option<Bytes> {
        self.primary()?.state.settings()
    }

    /// Beside a primary part, the others only break ties.
    fn measure(&self) -> Option<Measure> {
        let others = &self.parts[usize::from(self.shape.has_primary)..];
        let others = Measure::sum(others.iter().map(|part| part.measure()));
        let Some(own) = self.primary().map(Part::measure) else { return Some(others) };
        let ties = own.tie_breakers().chain([others.size()]).chain(others.tie_breakers());
        Some(Measure::new(own.size(), ties))
    }

    fn cost(&self) -> Option<u64> {
        self.cost_of_parts()
    }

    fn is_degenerate(&self) -> bool {
        self.primary().is_some_and(|part| part.state.is_degenerate())
    }
}

impl Format for Composite {
    const NAME: &'static str = "files";
    const UNIT: &'static str = "byte";

    fn generators() -> Vec<AnyGenerator<Self>> {
        Vec::new()
    }

    fn own_generators(&self) -> Vec<AnyGenerator<Self>> {
        self.joined_generators()
    }

    fn unit(&self) -> &'static str {
        self.primary().map_or_else(|| common_unit(&self.parts), |part| part.state.unit())
    }

    fn summary(&self) -> String {
        let of_part = |part: &Arc<Part>| match &*part.label {
            "" => part.state.summary(),
            label => format!("{} in {label}", part.state.summary()),
        };
        Vec::from_iter(self.parts.iter().map(of_part)).join("; ")
    }

    fn smallest(&self) -> Vec<Bytes> {
        self.assemble(|part| part.state.smallest())
    }

    fn count_named(&self, name: &str) -> usize {
        self.count_named_in_parts(name)
    }

    fn to_plain(&self) -> Option<Value> {
        self.primary()?.state.to_plain()
    }

    fn files_of_plain(&self, edited: Value) -> Result<Vec<Bytes>, String> {
        let primary = self.primary().ok_or("this input has no task, only files")?;
        let mut files = self.write();
        for (content, &file) in
            primary.state.files_of_plain(edited)?.into_iter().zip(&self.shape.files[0])
        {
            files[file] = content;
        }
        Ok(files)
    }
}
