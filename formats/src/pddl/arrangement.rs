//! Which of a task's files holds its domain, its problem and its plan.

use bytes::Bytes;

use super::syntax::{self, Part};
use crate::{ReadError, counted};

pub(super) const PARTS: [Part; 3] = [Part::Domain, Part::Problem, Part::Plan];

/// The parts in each file, in their order. Only the first file can have two.
#[derive(Clone, Copy)]
pub(super) struct Arrangement(pub &'static [&'static [Part]]);

impl Arrangement {
    pub fn of(files: &[Bytes]) -> Result<Self, ReadError> {
        use Part::*;
        let first_of_two = files
            .first()
            .filter(|file| syntax::second_definition(file).is_some())
            .and_then(|file| Some(syntax::read_head(file).ok()?.part));
        Ok(Self(match (first_of_two, files.len()) {
            (None, 1) => &[&[Domain]],
            (None, 2) => &[&[Domain], &[Problem]],
            (None, 3) => &[&[Domain], &[Problem], &[Plan]],
            (Some(Domain), 1) => &[&[Domain, Problem]],
            (Some(Domain), 2) => &[&[Domain, Problem], &[Plan]],
            (Some(Problem), 1) => &[&[Problem, Domain]],
            (Some(Problem), 2) => &[&[Problem, Domain], &[Plan]],
            (_, count) => {
                let found = counted(count, "file");
                let message =
                    format!("expected a domain, a problem and a plan at most, found {found}");
                return Err(ReadError::at(0, b"", 0, message));
            }
        }))
    }

    /// The position of the file that holds `part`.
    pub fn file_of(self, part: Part) -> Option<usize> {
        self.0.iter().position(|parts| parts.contains(&part))
    }

    /// The text of each part. A part that the task lacks is empty.
    pub fn split(self, files: &[Bytes]) -> [Bytes; 3] {
        let mut texts = <[Bytes; 3]>::default();
        for (parts, file) in self.0.iter().zip(files) {
            let mut first = file.clone();
            if let [_, second] = parts {
                let start = syntax::second_definition(file).expect("edits keep both definitions");
                texts[*second as usize] = first.split_off(start);
            }
            texts[parts[0] as usize] = first;
        }
        texts
    }

    pub fn join(self, texts: [&Bytes; 3]) -> Vec<Bytes> {
        let file = |parts: &&[Part]| match **parts {
            [part] => texts[part as usize].clone(),
            _ => parts.iter().flat_map(|&part| texts[part as usize].iter().copied()).collect(),
        };
        self.0.iter().map(file).collect()
    }

    pub fn has_shared_file(self) -> bool {
        self.0[0].len() > 1
    }
}
