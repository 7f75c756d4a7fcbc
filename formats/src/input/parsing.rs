//! From an [`Input`] to its state.

use super::{FileKind, Input, InputError, InputFile, InputPart};
use crate::composite::{Composite, Member};
use crate::folder::Folder;
use crate::{AnyState, counted};

/// A list of more names than this only gives their number.
const MOST_NAMES: usize = 5;

impl Input {
    /// Makes one state of all files.
    pub fn parse(&self) -> Result<AnyState, InputError> {
        let (mut members, mut has_primary) = (Vec::new(), false);
        for part in &self.parts {
            let is_read = |&(at, &file): &(usize, &usize)| {
                at < part.layout.required || !self.files[file].is_kept
            };
            let positions: Vec<_> =
                part.files.iter().enumerate().filter(is_read).map(|(_, &file)| file).collect();
            let mut files: Vec<_> =
                positions.iter().map(|&file| self.files[file].clone()).collect();
            if files.iter().all(|file| file.is_kept) {
                continue;
            }
            let label = names(&files);
            files.extend(self.settings_file.clone().filter(|_| part.layout.has_settings_file));
            let state = part
                .format
                .read(&files)
                .map_err(|error| InputError::malformed(&files[error.file], error))?;
            has_primary |= part.format.is_primary();
            members.push(Member { label, state, files: positions });
        }
        let kept: Vec<_> =
            self.files.iter().map(|file| file.is_kept.then(|| file.content.clone())).collect();
        match &mut members[..] {
            [only] if kept.iter().all(Option::is_none) => return Ok(only.state.clone()),
            [only] => only.label.clear(),
            [primary, ..] if has_primary => primary.label.clear(),
            _ => {}
        }
        Ok(AnyState::new(Composite::new(members, kept, has_primary)))
    }

    /// A sentence that says which file is read as what, unless all files are one state of one
    /// format, and none is a plan. `state` is what [`Input::parse`] has made.
    pub fn reading(&self, state: &AnyState) -> Option<String> {
        let kept: Vec<_> = self.files.iter().filter(|file| file.is_kept).cloned().collect();
        let folder = |state: &AnyState| state.downcast::<Folder>();
        let plan = self.roles().into_iter().find(|(role, _)| *role == "plan");
        let plan =
            plan.map(|(_, file)| format!(" The plan is {}.", self.files[file].name.display()));
        if self.parts.len() == 1 && kept.is_empty() && plan.is_none() && folder(state).is_none() {
            return None;
        }
        let composite = state.downcast::<Composite>();
        let states = composite.as_ref().map_or(vec![state.clone()], |composite| composite.states());
        let mut folders = states.iter().filter_map(folder);
        let of_part = |part: &InputPart| {
            let files = Vec::from_iter(
                part.files
                    .iter()
                    .map(|&file| self.files[file].clone())
                    .filter(|file| !file.is_kept),
            );
            let how = match files.first()?.kind {
                FileKind::Folder => {
                    let counts = folders.next()?.formats().into_iter();
                    let counts = counts
                        .map(|(format, count)| format!("{} as {format}", counted(count, "file")));
                    format!("a folder ({})", Vec::from_iter(counts).join(", ")).replace(" ()", "")
                }
                _ => part.format.name().into(),
            };
            Some(format!("{} as {how}", names(&files)))
        };
        let read = Vec::from_iter(self.parts.iter().filter_map(of_part)).join("; ");
        let plan = plan.unwrap_or_default();
        Some(match kept.is_empty() {
            true => format!("Reading {read}.{plan}"),
            false => format!("Reading {read}.{plan} Keeping {} unchanged.", names(&kept)),
        })
    }
}

fn names(files: &[InputFile]) -> String {
    match files {
        [first, rest @ ..] if files.len() > MOST_NAMES => {
            format!("{} and {} more", first.name.display(), rest.len())
        }
        _ => Vec::from_iter(files.iter().map(|file| file.name.display().to_string())).join(", "),
    }
}
