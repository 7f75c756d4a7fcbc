//! LaTeX in the registry: a main file, and every file that it names by a relative path.

use std::collections::HashSet;
use std::path::Path;

use super::{Document, References, has_class};
use crate::input::{Gathering, InputError, InputFile};
use crate::registry::{self, FileFormat, Layout};
use crate::{About, AnyState, Format, ReadError};

pub(crate) struct LatexFormat;

impl FileFormat for LatexFormat {
    fn name(&self) -> &'static str {
        Document::NAME
    }

    fn description(&self) -> &'static str {
        "A LaTeX document, with the files that it names"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Document>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        file.has_extension("tex")
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Document>(files)
    }

    /// A document may read any file, so all that were given belong to it.
    fn claim(&self, files: &[InputFile], is_named: bool) -> Vec<usize> {
        let is_document = is_named || self.detects(&files[0]);
        (0..files.len()).filter(|_| is_document).collect()
    }

    fn is_primary(&self) -> bool {
        true
    }

    fn gather(&self, files: &mut Vec<InputFile>, from: &mut Gathering) -> Result<(), InputError> {
        if files.len() > 1 {
            let main = files.iter().position(|file| has_class(&file.content)).unwrap_or(0);
            files[..=main].rotate_right(1);
        }
        let folder = files[0].path.parent().unwrap_or(Path::new("")).to_owned();
        let mut references = References::new(&files[0].name);
        let mut known: HashSet<_> = files.iter().map(|file| from.place(&file.path)).collect();
        let mut next = 0;
        while let Some(file) = files.get(next) {
            let searched = references.input_folders();
            for choices in references.in_file(&file.content) {
                let Some(named) = choices.iter().find(|path| from.is_file(&folder.join(path)))
                else {
                    continue;
                };
                let path = folder.join(named);
                if !known.insert(from.place(&path)) {
                    continue;
                }
                if named.is_absolute() {
                    from.warn(format!(
                        "{named:?} is not reduced, since the document names it by its full path."
                    ));
                } else {
                    files.push(from.read(&path)?);
                }
            }
            // Earlier files may name files in the folders that this one has added.
            next = if references.input_folders() > searched { 0 } else { next + 1 };
        }
        Ok(())
    }

    fn layout(&self, files: &[InputFile]) -> Layout {
        Layout {
            arguments: 1,
            required: 1,
            runs_beside_first: true,
            ..Layout::new(files.len(), &[])
        }
    }
}
