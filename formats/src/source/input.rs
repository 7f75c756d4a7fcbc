//! Each language in the registry of formats.

use super::{Language, Source};
use crate::input::InputFile;
use crate::registry::{self, FileFormat};
use crate::{About, AnyState, ReadError};

impl FileFormat for Language {
    fn name(&self) -> &'static str {
        self.name
    }

    fn description(&self) -> &'static str {
        self.description
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Source>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        Language::of_file(&file.name).is_some_and(|language| language.name == self.name)
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        let language = Language::named(self.name);
        let files = files.iter().map(|file| (language, file.content.clone()));
        Source::new(files.collect()).map(AnyState::new)
    }

    /// All files of the language make one state, so that a name is followed through them. A header
    /// that two languages share goes with the one that has other files.
    fn claim(&self, files: &[InputFile], is_named: bool) -> Vec<usize> {
        let is_taken = |file: &InputFile| {
            let mut others = Language::all().iter().filter(|other| other.name != self.name);
            others.any(|other| other.suits(&file.name) && files.iter().any(|it| other.detects(it)))
        };
        if !is_named && !files.iter().any(|file| self.detects(file) && !is_taken(file)) {
            return Vec::new();
        }
        let is_own = |file: &InputFile| is_named || self.detects(file) || self.suits(&file.name);
        (0..files.len()).filter(|&position| is_own(&files[position])).collect()
    }
}
