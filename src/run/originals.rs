//! Notices a command that shows the behaviour on any candidate at all. It accepts too much, or it
//! reads the user's input where that lies and not the candidate in its own folder.

use anyhow::Result;
use bytes::Bytes;
use panga_formats::{AnyState, State};

use super::Run;

#[derive(Debug, thiserror::Error)]
#[error(
    "the command reads the original {0} instead of the candidate, so it shows the behaviour whatever \
     the candidate holds.\n\
     Each candidate lies in a fresh folder, in which the command runs. Have the command use the \
     path that it is given, which is \"$1\" in a shell script."
)]
pub struct ReadsOriginal(pub String);

impl Run<'_, '_> {
    /// Refuses the run if an input was opened, and `state` shows the behaviour without that file.
    /// Opening alone proves nothing: a script may compare with the original, and so may the user.
    pub(super) fn ensure_candidate_is_read(&mut self, state: &[Bytes]) -> Result<()> {
        for file in self.opened.take() {
            let mut files = state.to_vec();
            files[file] = self.smallest[file].clone();
            let original = &self.subject.input.files[file];
            if files[file] != original.content
                && self.evaluate(&files, Some(self.limits().current()))?.holds()
                && self.opened.take().contains(&file)
            {
                return Err(ReadsOriginal(original.path.display().to_string()).into());
            }
        }
        Ok(())
    }

    /// A trivial result is suspect only if the smallest valid input shows the behaviour too.
    pub(super) fn check_trivial_result(&mut self) -> Result<()> {
        let Some(result) = self.best() else { return Ok(()) };
        if self.start().ending.is_none() {
            self.ensure_candidate_is_read(&result)?;
        }
        let is_trivial = self.searched.as_ref().is_some_and(|(best, _)| is_trivial(best));
        if !is_trivial || self.recorder.borrow().history.control_passed {
            return Ok(());
        }
        let (smallest, limits) = (self.smallest.clone(), self.limits().current());
        self.smallest_passes =
            result == smallest || self.evaluate(&smallest, Some(limits))?.holds();
        // A worker opens its own copy of a shipped input, which cannot be seen from here.
        let shipments = self.options.evaluator.shipments()?;
        match self.subject.input.files.iter().find(|file| shipments.cover(&file.path)) {
            Some(file) if self.smallest_passes && self.options.evaluator.uses_pool() => {
                Err(ReadsOriginal(format!("{}, which --ship sends along,", file.path.display()))
                    .into())
            }
            _ => Ok(()),
        }
    }
}

fn is_trivial(result: &AnyState) -> bool {
    let (files, smallest) = (result.write(), result.smallest());
    let is_no_larger = |smallest: AnyState| result.size() <= smallest.size();
    files.iter().all(|file| file.trim_ascii().is_empty())
        || files == smallest
        || result.with_files(smallest).is_ok_and(is_no_larger)
}
