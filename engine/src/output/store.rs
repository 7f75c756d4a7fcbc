//! Listens to a run, and keeps its journal, its result and its reports in the output folder.

use std::io;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use panga_coordinator::Journal;
use panga_formats::input::Input;

use super::commits::CommitStore;
use super::{History, OutputFolder, Record, work_file};
use crate::report::{self, Report};
use crate::{Error, Event};

const JOURNAL: &str = "journal";

pub struct RunStore<'a> {
    pub folder: OutputFolder,
    pub commits: CommitStore,
    journal: Journal<Record>,
    input: &'a Input,
}

impl<'a> RunStore<'a> {
    /// Returns the history that earlier processes have left, too.
    pub fn open(folder: OutputFolder, input: &'a Input) -> Result<(Self, History), Error> {
        let path = work_file(folder.path(), JOURNAL);
        let (journal, records) =
            Journal::open(&path).map_err(|cause| Error::journal(&path, cause))?;
        let commits = CommitStore::new(work_file(folder.path(), "commits"), input.contents());
        Ok((Self { folder, commits, journal, input }, History::of(records)))
    }

    /// The history of the run in `folder`, which another process may be using.
    pub fn peek(folder: &Path) -> Result<History, Error> {
        let path = work_file(folder, JOURNAL);
        Ok(History::of(Journal::read(&path).map_err(|cause| Error::journal(&path, cause))?))
    }

    pub fn on_event(&mut self, event: &Event) -> io::Result<()> {
        match *event {
            Event::Recorded(record) => self.journal.append(record),
            Event::ResultChanged(id, files) => {
                self.folder.save(files).and_then(|()| self.commits.add(id, files))
            }
            Event::Restarted(id, files) => self.folder.keep(&id.to_string(), files),
            Event::Reported(report, files) => self.write_reports(report, files),
            _ => Ok(()),
        }
    }

    fn write_reports(&self, report: &Report, files: &[Bytes]) -> io::Result<()> {
        let folder = &self.folder;
        let shown = Vec::from_iter(self.input.result_files(files).into_iter().map(|file| file.1));
        folder.replace(&folder.report("json"), &serde_json::to_vec_pretty(report)?)?;
        folder.replace(&folder.report("html"), report::page(report, &shown).as_bytes())
    }

    /// Keeps the result and its reports in a new folder, before an earlier state replaces them.
    pub fn archive(&self, files: &[Bytes]) -> io::Result<PathBuf> {
        let labels = (1..).map(|number| format!("replaced-{number}"));
        let mut paths = labels.map(|label| work_file(self.folder.path(), &label));
        let path = paths.find(|path| !path.exists()).expect("the names never run out");
        super::write_result(&path, self.input, files.into())?;
        for report in ["json", "html"].map(|extension| self.folder.report(extension)) {
            if let Some(name) = report.file_name().filter(|_| report.exists()) {
                std::fs::copy(&report, path.join(name))?;
            }
        }
        Ok(path)
    }
}

/// The seconds and the size of each commit of the run in `folder`.
pub fn commit_sizes(folder: &Path) -> Result<Vec<(f64, u64)>, Error> {
    let commits = RunStore::peek(folder)?.commits.into_iter();
    Ok(commits.map(|(_, commit)| (commit.seconds, commit.size)).collect())
}
