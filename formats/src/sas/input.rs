//! SAS+ in the registry.

use bstr::ByteSlice;

use super::{Task, is_sas};
use crate::input::{Gathering, InputError, InputFile};
use crate::registry::{self, FileFormat};
use crate::{About, AnyState, Format, ReadError, pddl};

const BARE_RETURNS: &str =
    "this line ends in a bare carriage return. Save the file with line feeds";

pub(crate) struct SasFormat;

impl FileFormat for SasFormat {
    fn name(&self) -> &'static str {
        Task::NAME
    }

    fn description(&self) -> &'static str {
        "A task in Fast Downward's SAS+ format, with a plan"
    }

    fn generators(&self) -> Vec<About> {
        registry::abouts::<Task>()
    }

    fn detects(&self, file: &InputFile) -> bool {
        is_sas(&file.content)
    }

    fn read(&self, files: &[InputFile]) -> Result<AnyState, ReadError> {
        registry::read::<Task>(files).map_err(|error| {
            let content = &files[error.file].content;
            let is_bare = |&at: &usize| content.get(at + 1).is_some_and(|&next| next != b'\n');
            match content.find_iter("\r").find(is_bare) {
                Some(at) => {
                    let bare = ReadError::at(error.file, content, at, BARE_RETURNS);
                    if bare.line <= error.line { bare } else { error }
                }
                None => error,
            }
        })
    }

    /// The extension alone counts only for a file that is given alone, as other programs use it too.
    fn claim(&self, files: &[InputFile], is_named: bool) -> Vec<usize> {
        let tasks = Vec::from_iter((0..files.len()).filter(|&at| self.detects(&files[at])));
        let mut task = match files {
            _ if tasks.len() == 1 => tasks,
            _ if is_named => vec![tasks.first().copied().unwrap_or(0)],
            [file] if file.has_extension("sas") && pddl::part_of(&file.content).is_none() => {
                vec![0]
            }
            _ => return Vec::new(),
        };
        task.extend((0..files.len()).find(|&at| at != task[0] && pddl::holds_plan(&files[at])));
        task.sort_unstable();
        task
    }

    /// Leaves the plan last.
    fn gather(&self, files: &mut Vec<InputFile>, from: &mut Gathering) -> Result<(), InputError> {
        let plan = pddl::take_plan(files, from)?;
        files.extend(plan);
        Ok(())
    }

    fn is_primary(&self) -> bool {
        true
    }

    fn roles(&self) -> &'static [&'static str] {
        Task::ROLES
    }

    fn command_hint(&self) -> Option<&'static str> {
        Some("Write `< {}` if it reads the task from standard input, as `downward` does.")
    }
}
