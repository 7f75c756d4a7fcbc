//! Settles the behaviour, the limits and the state that the search starts from: by a run on the
//! original, or from the journal and a run on the earlier result.

use bytes::Bytes;
use panga_coordinator::SearchError::NotSaved;
use panga_formats::State;
use panga_proto::{Ending, Limits};

use super::confirmation::Check;
use super::pipeline::{Destination, Pipeline};
use super::recent::RecentStates;
use super::subject::size;
use super::tracker::EarlierResult;
use crate::output::{FolderError, Record, Start};
use crate::{Error, Event, Phase, describe};

impl<S: State> Pipeline<'_, '_, '_, S> {
    pub(super) fn prepare(&mut self) -> Result<(), Error> {
        let has_conditions = self.prepared.has_conditions();
        let from = match self.destination {
            Destination::Resumed { from, .. } => {
                from.map(|number| self.commit(number)).transpose()?
            }
            _ => None,
        };
        let unchecked = self.tracker.borrow().history.unchecked();
        self.tracker.borrow_mut().void(unchecked).map_err(NotSaved)?;
        let earlier = self.tracker.borrow().history.start.clone();
        match (earlier, self.best()) {
            (Some(start), Some(best)) => {
                self.settle(start.ending);
                self.resume(start, best, from)?;
            }
            (Some(start), None) if self.fingerprint.change_since(&start).is_none() => {
                self.settle(start.ending)
            }
            _ => self.begin()?,
        }
        if let (Destination::Resumed { .. }, Some(store)) =
            (self.destination, &self.tracker.borrow().store)
        {
            self.stored.save(&store.folder)?;
        }
        let start = self.start();
        if start.is_checked() && self.best().is_none() {
            self.ensure_candidate_is_read(&self.subject.input.contents())?;
            self.set_best(&self.first_files())?;
        }
        // A command that exits 0 even on the smallest input is most likely the program under test.
        if let Some(smallest) = self.subject.smallest.clone()
            && !has_conditions
            && start.ending == Some(Ending::Exited(0))
            && !self.tracker.borrow().history.control_passed
        {
            self.dispatcher.start_control(self.prepared.job(smallest, self.limits().current()))?;
        } else {
            self.emit(Event::Accepted);
        }
        Ok(())
    }

    /// Evaluates the original, unless it is not to be checked.
    fn begin(&mut self) -> Result<(), Error> {
        let prepared = &self.prepared;
        let first_limits = |caps| prepared.first_limits(caps);
        let (first, limits) = if self.config.evaluation.no_initial_check {
            (None, first_limits(self.dispatcher.caps_for(first_limits)))
        } else {
            let has_no_time_limit = prepared.limits.timeout.is_none();
            self.emit(Event::Phase(Phase::CheckingOriginal { has_no_time_limit }));
            let job = |caps| prepared.job(self.subject.input.contents(), first_limits(caps));
            let smallest = self.subject.smallest_or_empty();
            let (first, limits) =
                self.dispatcher.survey(job, smallest, |it| prepared.shown_behaviour(it))?;
            if prepared.shown_behaviour(&first).is_none() {
                return Err(prepared.no_behaviour(&first, &limits));
            }
            (Some(first), limits)
        };
        let ending = first.as_ref().and_then(|first| first.ending());
        let start = Start {
            ending,
            usage: first.as_ref().map(|first| first.usage),
            first_run: first
                .map(|first| describe::evaluation(&first, &prepared.evaluator, &limits)),
            ..Start::new(limits)
        };
        let mut tracker = self.tracker.borrow_mut();
        tracker.first_files = self.subject.input.contents();
        tracker.record(Record::Start(self.fingerprint.stamp(start).into())).map_err(NotSaved)?;
        drop(tracker);
        self.settle(ending);
        self.emit(Event::Started { summary: &(self.subject.summary)(&self.subject.original) });
        Ok(())
    }

    /// Says which behaviour is kept, given how the command ended on the original.
    fn settle(&mut self, ending: Option<Ending>) {
        self.prepared.settle(ending);
        self.emit(Event::BehaviourSettled(&self.prepared.evaluator));
    }

    /// The files of a commit, counted from 1, with its number.
    fn commit(&self, number: usize) -> Result<(usize, Vec<Bytes>), FolderError> {
        let tracker = self.tracker.borrow();
        let (commits, store) = (&tracker.history.commits, tracker.store.as_ref());
        let Some(index) = number.checked_sub(1) else {
            return Ok((0, self.subject.input.contents()));
        };
        let (id, _) = commits
            .get(index)
            .ok_or(FolderError::NoSuchCommit { wanted: number, commits: commits.len() })?;
        let store =
            store.filter(|it| it.commits.has(*id)).ok_or(FolderError::CommitNotKept(number))?;
        let cannot_read = FolderError::io("read that commit in", store.folder.path());
        Ok((number, store.commits.get(*id).map_err(cannot_read)?))
    }

    /// Checks the result of an earlier process, or the commit `from`, and decides how to go on.
    fn resume(
        &mut self,
        start: Start,
        best: Vec<Bytes>,
        from: Option<(usize, Vec<Bytes>)>,
    ) -> Result<(), Error> {
        let change = self.fingerprint.change_since(&start);
        // What the old evaluator needed says nothing of the new one.
        let limits = change.is_none().then(|| self.limits().highest());
        self.emit(Event::Phase(Phase::CheckingResult));
        let is_sent_back = from.is_some();
        let (files, check, has_held) = match from {
            Some((number, files)) => {
                let check = self.go_back_to(number, &files, &best, limits)?;
                (files, check, true)
            }
            None => self.result_or_earlier_state(best, limits)?,
        };
        let result =
            EarlierResult { id: check.id, size: size(&*self.subject.parse(files.clone())?) };

        let mut next = Start { keeps_verdicts: change.is_none() && has_held, ..start.clone() };
        if let Some(change) = change {
            self.notice(&format!("{change}, so the search goes on without the old verdicts."));
            (next.limits, next.usage) = (check.limits, Some(check.evaluation.usage));
        }
        // A race took a path that no replay would find again.
        if !next.keeps_verdicts
            || is_sent_back
            || self.config.search.race
            || self.path_has_changed(&start)?
        {
            self.start_from(&files, next)?;
        } else if files != self.first_files() {
            self.tracker.borrow_mut().behind = Some(result);
        }
        self.check = Some(check);
        let known = self.tracker.borrow().history.findings.len();
        self.emit(Event::Resumed { size: result.size, known });
        Ok(())
    }

    /// Whether other generators, or another version of the search, no longer lead to the last
    /// commit. A replay would then repeat the whole search by another way.
    fn path_has_changed(&self, start: &Start) -> Result<bool, Error> {
        let last = self.tracker.borrow().history.commits[start.commits..].last().map(|it| it.0);
        let Some(last) = last.filter(|_| !self.fingerprint.has_path_of(start)) else {
            return Ok(false);
        };
        let mut replayed = RecentStates::default();
        self.new_search()?.replay(&mut replayed)?;
        Ok(!replayed.latest_first().any(|files| self.subject.id(&files) == last))
    }

    fn go_back_to(
        &mut self,
        number: usize,
        files: &[Bytes],
        best: &[Bytes],
        limits: Option<Limits>,
    ) -> Result<Check, Error> {
        let check = self.evaluate(files, limits)?;
        if !check.holds() {
            return Err(Error::Unconfirmed(format!(
                "commit {number} does not show the behaviour.\n{}\nThe output folder is left as it \
                 was. Try an earlier commit, or check the conditions.",
                self.describe(&check)
            )));
        }
        let archived = self.tracker.borrow().store.as_ref().map(|store| store.archive(best));
        if let Some(path) = archived.transpose().map_err(NotSaved)? {
            self.notice(&format!(
                "Going back to commit {number}. The result so far is kept in {}.",
                path.display()
            ));
        }
        Ok(check)
    }

    /// The result if it still shows the behaviour, which the last value says, or else the latest
    /// state that does.
    fn result_or_earlier_state(
        &mut self,
        best: Vec<Bytes>,
        limits: Option<Limits>,
    ) -> Result<(Vec<Bytes>, Check, bool), Error> {
        let check = self.evaluate(&best, limits)?;
        if check.holds() && self.subject.parse(best.clone()).is_ok() {
            return Ok((best, check, true));
        }
        let problem = format!("does not show the behaviour now.\n{}", self.describe(&check));
        let mut replayed = RecentStates::default();
        self.new_search()?.replay(&mut replayed)?;
        let Some((files, check)) = self.latest_that_holds(replayed, &best, limits)? else {
            return Err(Error::Unconfirmed(format!(
                "the result so far {problem}\nNor does any earlier state, so the output folder is \
                 left as it was. Check that the command still works."
            )));
        };
        self.notice(&format!(
            "The result so far {problem}\nGoing back to the latest state that does."
        ));
        self.set_aside(&best)?;
        Ok((files, check, false))
    }

    /// Makes `files` the result, and the state that the search starts from.
    pub(super) fn start_from(&self, files: &[Bytes], start: Start) -> Result<(), Error> {
        let id = self.subject.id(files);
        let state = (files != self.subject.input.contents()).then_some(id);
        let is_new = state.is_some() && state != self.start().state;
        let tracker = &mut *self.tracker.borrow_mut();
        if is_new {
            tracker.publish(Event::Restarted(id, files)).map_err(NotSaved)?;
        }
        let history = &tracker.history;
        let commits =
            state.map_or(0, |id| history.commits_up_to(id).unwrap_or(history.commits.len()));
        let start = self.fingerprint.stamp(Start { state, commits, ..start });
        tracker.record(Record::Start(start.into())).map_err(NotSaved)?;
        (tracker.behind, tracker.recent) = Default::default();
        tracker.first_files = files.into();
        Ok(tracker.set_best(id, files).map_err(NotSaved)?)
    }
}
