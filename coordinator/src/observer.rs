//! What a run tells the one who follows it.

use std::io;

use panga_proto::Evaluator;

use crate::{Commit, ContentId, FailedCheck, Finding, Undo, Worker};

/// Whoever follows a run: shows its progress, saves its results, and may stop it.
pub trait Observer {
    /// A smaller state has shown the behaviour. An error ends the search.
    fn committed(&mut self, _commit: &Commit) -> io::Result<()> {
        Ok(())
    }

    /// An evaluation of the search has ended. An error ends the search.
    fn evaluated(&mut self, _finding: &Finding) -> io::Result<()> {
        Ok(())
    }

    /// A worker has passed a check. That covers all its findings so far, but for those that are
    /// among the latest `except` findings of the search.
    fn checked(&mut self, _worker: &Worker, _except: usize) -> io::Result<()> {
        Ok(())
    }

    /// A worker has failed a check with this evaluator.
    fn check_failed(&mut self, _failure: &FailedCheck, _evaluator: &Evaluator) {}

    /// The findings so far on these candidates count no longer. An error ends the search.
    fn voided(&mut self, _candidates: &[ContentId]) -> io::Result<()> {
        Ok(())
    }

    /// The latest commits are taken back. An error ends the search.
    fn undone(&mut self, _undo: &Undo) -> io::Result<()> {
        Ok(())
    }

    /// The job of [`Dispatcher::start_control`](crate::Dispatcher::start_control) did not show the behaviour.
    fn control_passed(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// The search is waiting for the verdict on a candidate of this generator.
    fn trying(&mut self, _generator: &str) {}

    /// A generator has had its first fault that counts, of which a notice has told.
    fn generator_failed(&mut self, _generator: &str, _fault: &str) {}

    /// Told several times a second how many jobs are under way, and how many may be.
    fn working(&mut self, _busy: usize, _slots: usize) {}

    /// So many bytes of a file that workers need have been uploaded. The last call has `total`.
    fn uploading(&mut self, _sent: u64, _total: u64) {}

    /// The environment has something to tell the user.
    fn notice(&mut self, _text: &str) {}

    /// Whether to try no more candidates. The search checks the verdicts so far before it stops, so
    /// that a later one can use them all.
    fn wants_to_wind_up(&mut self) -> bool {
        false
    }

    /// Asked several times a second.
    fn wants_to_stop(&mut self) -> bool {
        false
    }
}
