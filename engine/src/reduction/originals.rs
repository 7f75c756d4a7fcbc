//! Notices a command that shows the behaviour on any candidate at all. It accepts too much, or it
//! reads the user's input where that lies and not the candidate in its own folder.

use bytes::Bytes;
use panga_formats::State;

use super::pipeline::Pipeline;
use super::subject::size;
use crate::Error;

impl<S: State> Pipeline<'_, '_, '_, S> {
    /// Refuses the run if an input was opened, and `state` shows the behaviour without that file.
    /// Opening alone proves nothing: a script may compare with the original, and so may the user.
    pub(super) fn ensure_candidate_is_read(&mut self, state: &[Bytes]) -> Result<(), Error> {
        for file in self.opened.take() {
            let mut files = state.to_vec();
            files[file] = self.subject.smallest_or_empty().swap_remove(file);
            let original = &self.subject.input.files[file];
            if files[file] != original.content
                && self.evaluate(&files, Some(self.limits().current()))?.holds()
                && self.opened.take().contains(&file)
            {
                return Err(Error::ReadsOriginal(original.path.display().to_string()));
            }
        }
        Ok(())
    }

    /// A trivial result is suspect only if the smallest valid input shows the behaviour too.
    pub(super) fn check_trivial_result(&mut self) -> Result<(), Error> {
        let Some(result) = self.best() else { return Ok(()) };
        if !self.start().is_checked() {
            self.ensure_candidate_is_read(&result)?;
        }
        let is_trivial = self.searched.as_ref().is_some_and(|(best, _)| self.is_trivial(best));
        if !is_trivial || self.tracker.borrow().history.control_passed {
            return Ok(());
        }
        let (smallest, limits) = (self.subject.smallest_or_empty(), self.limits().current());
        self.smallest_passes =
            result == smallest || self.evaluate(&smallest, Some(limits))?.holds();
        // A worker opens its own copy of a shipped input, which cannot be seen from here.
        match &self.shipped_input {
            Some(file) if self.smallest_passes => {
                Err(Error::ReadsOriginal(format!("{file}, which --ship sends along,")))
            }
            _ => Ok(()),
        }
    }

    fn is_trivial(&self, result: &S) -> bool {
        let files = result.write();
        let is_no_larger = |smallest: Vec<Bytes>| {
            files == smallest
                || self.subject.parse(smallest).is_ok_and(|it| size(result) <= size(&*it))
        };
        files.iter().all(|file| file.trim_ascii().is_empty())
            || self.subject.smallest.clone().is_some_and(is_no_larger)
    }
}
