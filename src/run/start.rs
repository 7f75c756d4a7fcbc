//! Settles the behaviour, the limits and the state that the search starts from: by a run on the
//! original, or from the journal and a run on the earlier result.

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use panga_coordinator::ContentId;
use panga_formats::{AnyState, counted};
use panga_proto::{Behaviour, Ending};

use super::history::{Record, Start};
use super::trail::Trail;
use super::{NOT_SAVED, Run};
use crate::describe;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MAY_HANG: &str = "Still waiting for the run on the original, which has no time limit. If the \
    behaviour is that it hangs, stop and give --hang with --timeout.";

impl Run<'_, '_> {
    pub(super) fn prepare(&mut self, original: &AnyState) -> Result<()> {
        let has_conditions = self.subject.has_conditions();
        let unchecked = self.recorder.borrow().history.unchecked();
        self.recorder.borrow_mut().void(unchecked).context(NOT_SAVED)?;
        let earlier = self.recorder.borrow().history.start.clone();
        match (earlier, self.best()) {
            (Some(start), Some(best)) => {
                self.announce(start.ending);
                self.take_up(start, best)?;
            }
            (Some(start), None) if self.change_since(&start).is_none() => {
                self.announce(start.ending)
            }
            _ => self.begin(original)?,
        }
        if !self.is_new {
            self.settings.save(&self.recorder.borrow().output)?;
        }
        let ending = self.start().ending;
        if ending.is_some() && self.best().is_none() {
            self.ensure_candidate_is_read(&self.subject.input.contents())?;
            self.save(&self.first_files()?)?;
        }
        // A command that exits 0 even on the smallest input is most likely the program under test.
        let is_in_doubt = !has_conditions && ending == Some(Ending::Exited(0));
        if is_in_doubt && !self.recorder.borrow().history.control_passed {
            let job = self.subject.job(self.smallest.clone(), self.limits().current());
            self.dispatcher.start_control(job)?;
        }
        Ok(())
    }

    /// Evaluates the original, unless it is not to be checked.
    fn begin(&mut self, original: &AnyState) -> Result<()> {
        let first_limits = |caps| self.options.evaluator.first_limits(caps);
        let (first, limits) = if self.options.no_initial_check {
            (None, first_limits(self.dispatcher.caps_for(first_limits)))
        } else {
            self.recorder.borrow_mut().progress.doing("checking the original");
            if self.options.evaluator.limits().timeout.is_none() {
                self.recorder.borrow_mut().progress.remind_at(60.0, MAY_HANG);
            }
            let (first, limits) = self.subject.check_original(
                &mut self.dispatcher,
                first_limits,
                self.smallest.clone(),
            )?;
            (Some(first), limits)
        };
        let ending = first.as_ref().and_then(|first| first.ending());
        let usage = first.map(|first| first.usage);
        let start = Start {
            panga_version: VERSION.into(),
            fingerprint: self.fingerprint,
            shipped: self.shipped,
            state: None,
            commits: 0,
            keeps_verdicts: false,
            ending,
            limits,
            usage,
        };
        self.recorder.borrow_mut().record(Record::Start(start)).context(NOT_SAVED)?;
        self.announce(ending);
        let size = self.original.in_unit(self.size_before);
        self.say(&format!("Starting from {size}: {}.", original.summary()));
        Ok(())
    }

    /// Says which behaviour is kept, given how the command ended on the original.
    fn announce(&mut self, ending: Option<Ending>) {
        if !self.subject.has_conditions() {
            let behaviour = ending.and_then(panga::convention);
            self.subject.evaluator.steps[0].behaviour =
                behaviour.unwrap_or(Behaviour::MachetliCodes);
        }
        let behaviour = describe::behaviour(&self.subject.evaluator);
        self.say(&format!("Keeping this behaviour: the command {behaviour}."));
    }

    pub(super) fn say(&self, text: &str) {
        self.recorder.borrow_mut().progress.say(text);
    }

    pub(super) fn warn(&self, text: &str) {
        self.recorder.borrow_mut().progress.warn(text);
    }

    fn change_since(&self, start: &Start) -> Option<&'static str> {
        if start.panga_version != VERSION {
            return Some("Panga's version has changed");
        }
        if start.shipped.is_some_and(|shipped| Some(shipped) != self.shipped) {
            return Some("A file that --ship names has changed");
        }
        (start.fingerprint != self.fingerprint)
            .then_some("The evaluator or the search options have changed")
    }

    /// Checks the result of an earlier process, and decides how to go on from it.
    fn take_up(&mut self, start: Start, best: Vec<Bytes>) -> Result<()> {
        let change = self.change_since(&start);
        // What the old evaluator needed says nothing of the new one.
        let limits = change.is_none().then(|| self.limits().highest());
        self.recorder.borrow_mut().progress.doing("checking the result so far");
        let check = self.evaluate(&best, limits)?;
        let mark = self.mark(&best).filter(|_| check.holds());
        let (files, check) = match mark {
            Some(_) => (best, check),
            None => {
                let problem =
                    format!("does not show the behaviour now.\n{}", self.describe(&check));
                let mut trail = Trail::default();
                self.new_search(self.parse(self.first_files()?)?).replay(&mut trail)?;
                let Some(found) = self.latest_that_holds(trail, &best, limits)? else {
                    bail!(
                        "the result so far {problem}\nNor does any earlier state, so the output \
                         folder is left as it was. Check that the command still works."
                    );
                };
                self.warn(&format!(
                    "The result so far {problem}\nGoing back to the latest state that does."
                ));
                self.set_aside(&best)?;
                found
            }
        };

        let keeps_verdicts = change.is_none() && mark.is_some();
        if let Some(change) = change {
            self.warn(&format!("{change}, so the search goes on without the old verdicts."));
            let (limits, usage) = (check.limits, Some(check.evaluation.usage));
            let (panga_version, fingerprint, shipped) =
                (VERSION.into(), self.fingerprint, self.shipped);
            self.start_from(
                &files,
                Start {
                    panga_version,
                    fingerprint,
                    shipped,
                    keeps_verdicts,
                    limits,
                    usage,
                    ..start
                },
            )?;
        } else if !keeps_verdicts || self.options.race {
            // A race took a path that no replay would find again.
            self.start_from(&files, Start { keeps_verdicts, ..start })?;
        } else if files != self.first_files()? {
            self.recorder.borrow_mut().behind = mark;
        }
        self.check = Some(check);

        let size = mark.or_else(|| self.mark(&files)).map_or(0, |mark| mark.size);
        let known = counted(self.recorder.borrow().history.findings.len(), "evaluation");
        let (before, now) = (self.size_before, self.original.in_unit(size));
        self.say(&format!("Resuming at {now} of {before}, with {known} from the journal."));
        let mut recorder = self.recorder.borrow_mut();
        recorder.progress.size = size;
        recorder.progress.doing("replaying the journal");
        Ok(())
    }

    /// Makes `files` the result, and the state that the search starts from.
    pub(super) fn start_from(&self, files: &[Bytes], start: Start) -> Result<()> {
        let id = ContentId::of_state(&self.original, files);
        let state = (files != self.subject.input.contents()).then_some(id);
        let is_kept = state.is_none() || state == self.start().state;
        let recorder = &mut *self.recorder.borrow_mut();
        if !is_kept {
            recorder.output.keep(&id.to_string(), files).context(NOT_SAVED)?;
        }
        let history = &recorder.history;
        let commits =
            state.map_or(0, |id| history.commits_up_to(id).unwrap_or(history.commits.len()));
        recorder.record(Record::Start(Start { state, commits, ..start })).context(NOT_SAVED)?;
        (recorder.behind, recorder.trail) = Default::default();
        recorder.output.save(files).context(NOT_SAVED)
    }
}
