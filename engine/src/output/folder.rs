//! The output folder, which always holds one whole verified state.
//!
//! While a run lasts, the files of a state with several are links that lead through one further
//! link, so that a single rename switches them all. At the end they become plain files.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use panga_formats::input::{Input, InputFile, WORK_FOLDER as WORK};
use panga_proto::{FileKind, FileSpec};

use super::FolderError;
use super::files::{self, move_over, remove, stored_names, write_new};
use crate::command::{as_argument, file_specs};
use crate::describe;

const DEFAULT_NAME: &str = "panga-out";
/// The file that makes a folder that of a run.
pub const SETTINGS: &str = "settings.json";
pub(super) const CURRENT: &str = "current";
const REPORTS: [&str; 2] = ["json", "html"];
/// A process that has just been killed holds its lock a moment longer.
const LOCK_ATTEMPTS: usize = 20;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

/// The path of `name` among the files that the run in `folder` keeps for itself.
pub fn work_file(folder: &Path, name: &str) -> PathBuf {
    folder.join(WORK).join(name)
}

pub struct OutputFolder {
    path: PathBuf,
    /// All files of a state.
    specs: Vec<FileSpec>,
    /// The positions of the result's outermost files and folders that hold something to reduce.
    results: Vec<usize>,
    /// The positions of the other outermost ones, which are kept.
    fixed: Vec<usize>,
    /// The positions of the files that follow from the result.
    derived: Vec<usize>,
    created: bool,
    /// Whether this process has saved a state.
    saved: bool,
    best: Option<Vec<Bytes>>,
    _lock: File,
}

impl OutputFolder {
    /// Claims `path`, or else a new folder in `parent`, for a new run on `input`.
    pub fn claim(path: Option<&Path>, parent: &Path, input: &Input) -> Result<Self, FolderError> {
        let path = PathBuf::from(as_argument(path.map_or_else(|| unused_name(parent), Into::into)));
        let created = !path.exists();
        let results: Vec<_> = input.files.iter().map(|file| file.name.clone()).collect();
        if results.iter().any(|name| name.starts_with(WORK)) {
            return Err(FolderError::ReservedName);
        }
        let reports = REPORTS.map(|extension| report_name(&file_specs(&input.files), extension));
        let mut ours = results.iter().chain(&reports).map(|name| path.join(name));
        if let Some(taken) = ours.find(|file| file.symlink_metadata().is_ok()) {
            let run = path.join(WORK).is_dir().then(|| path.clone());
            return Err(FolderError::Exists { path: taken, run });
        }
        let cannot_write = FolderError::io("write to the output folder", &path);
        fs::create_dir_all(path.join(WORK)).map_err(cannot_write)?;
        let folder = Self { created, ..Self::open(&path, input)? };
        if work_file(&path, SETTINGS).exists() {
            Err(FolderError::OtherRun(path))
        } else {
            Ok(folder)
        }
    }

    /// Takes over the folder of a run on `input`, with the result that it holds.
    pub fn open(path: &Path, input: &Input) -> Result<Self, FolderError> {
        let _lock = lock(path)?;
        let specs = file_specs(&input.files);
        let folders: HashSet<_> = specs
            .iter()
            .filter(|spec| spec.kind == FileKind::Folder)
            .map(|spec| &*spec.name)
            .collect();
        let is_outermost =
            |&at: &usize| !specs[at].name.ancestors().skip(1).any(|outer| folders.contains(outer));
        let is_reduced = |&at: &usize| {
            !input.files[at].is_kept
                || input
                    .files
                    .iter()
                    .any(|file| !file.is_kept && file.name.starts_with(&specs[at].name))
        };
        let (own, derived): (Vec<_>, Vec<_>) =
            (0..specs.len()).filter(is_outermost).partition(|&at| input.is_result(at));
        let (results, fixed) = own.into_iter().partition(is_reduced);
        let read = |(position, spec)| match &input.files[position] {
            InputFile { is_kept: true, content, .. } => Some(content.clone()),
            _ if input.is_result(position) => files::read(path, spec, &specs).ok(),
            _ => files::read(&work_file(path, CURRENT), spec, &specs).ok(),
        };
        let best = specs.iter().enumerate().map(read).collect();
        Ok(Self {
            path: path.into(),
            specs,
            results,
            fixed,
            derived,
            created: false,
            saved: false,
            best,
            _lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the result's files are.
    pub fn files(&self) -> Vec<PathBuf> {
        self.results.iter().map(|&at| self.path.join(&self.specs[at].name)).collect()
    }

    pub fn report(&self, extension: &str) -> PathBuf {
        self.path.join(report_name(&self.specs, extension))
    }

    /// A shell command that, run in this folder, copies the result to `"$d"` as a job has it.
    pub fn copying(&self) -> String {
        let first_parts = self
            .results
            .iter()
            .chain(&self.fixed)
            .flat_map(|&at| self.specs[at].name.iter().next());
        let words =
            BTreeSet::from_iter(first_parts).into_iter().map(|part| as_argument(part.into()));
        let mut command = format!(r#"cp -RP {} "$d""#, describe::command(&Vec::from_iter(words)));
        for name in self.derived.iter().map(|&at| &self.specs[at].name) {
            let source = describe::command(&[work_file(Path::new(""), CURRENT).join(name).into()]);
            command += &format!(" && cp {source} {}", describe::in_fresh_folder(name));
        }
        command
    }

    /// The state that is the result now.
    pub fn best(&self) -> Option<Vec<Bytes>> {
        self.best.clone()
    }

    /// Makes `files` the result, all in one step.
    pub fn save(&mut self, files: &[Bytes]) -> io::Result<()> {
        if !self.saved {
            REPORTS.iter().try_for_each(|extension| remove(&self.report(extension)))?;
            for &at in
                self.fixed.iter().filter(|&&at| !self.path.join(&self.specs[at].name).exists())
            {
                self.place(at, files, false)?;
            }
        }
        match (&self.results[..], &self.derived[..]) {
            (&[only], []) if self.specs[only].kind != FileKind::Folder => {
                self.place(only, files, false)?
            }
            _ => self.switch_links(files)?,
        }
        (self.saved, self.best) = (true, Some(files.into()));
        Ok(())
    }

    /// Three generations take turns, so the previous one stays for a reader that is just following
    /// the links to it.
    fn switch_links(&self, files: &[Bytes]) -> io::Result<()> {
        let current = work_file(&self.path, CURRENT);
        let last = fs::read_link(&current).ok().and_then(|last| last.to_str()?.parse::<u8>().ok());
        let generation = last.map_or(0, |last| (last % 3 + 1) % 3).to_string();
        let folder = work_file(&self.path, &generation);
        remove(&folder)?;
        self.write_within(&folder, &[&self.results[..], &self.derived].concat(), files)?;
        if last.is_none() {
            // Copying an output folder may have turned the link into a folder.
            remove(&current)?;
        }
        if !self.saved {
            for name in self.results.iter().map(|&at| &self.specs[at].name) {
                let up: PathBuf = name.iter().skip(1).map(|_| "..").collect();
                self.link(&up.join(WORK).join(CURRENT).join(name), &self.path.join(name))?;
            }
        }
        self.link(generation.as_ref(), &current)
    }

    fn link(&self, target: &Path, link: &Path) -> io::Result<()> {
        let draft = work_file(&self.path, "next");
        remove(&draft)?;
        symlink(target, &draft)?;
        move_over(&draft, link)
    }

    /// Writes the files at the `outermost` positions into `folder`, with those that lie within them.
    fn write_within(&self, folder: &Path, outermost: &[usize], files: &[Bytes]) -> io::Result<()> {
        let outer: HashSet<_> = outermost.iter().map(|&at| &*self.specs[at].name).collect();
        let is_within =
            |(spec, _): &(&FileSpec, _)| spec.name.ancestors().any(|name| outer.contains(name));
        let within = self.specs.iter().zip(files).filter(is_within);
        let (specs, files): (Vec<_>, Vec<_>) =
            within.map(|(spec, file)| (spec.clone(), file.clone())).unzip();
        write_new(folder, &specs, &files)
    }

    /// Puts the outermost file or folder at `position` in its place in one step.
    fn place(&self, position: usize, files: &[Bytes], durably: bool) -> io::Result<()> {
        let (staging, name) = (work_file(&self.path, "staging"), &self.specs[position].name);
        remove(&staging)?;
        self.write_within(&staging, &[position], files)?;
        if durably {
            File::open(staging.join(name))?.sync_data()?;
        }
        move_over(&staging.join(name), &self.path.join(name))?;
        remove(&staging)
    }

    /// Writes a file in the folder in one step.
    pub fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let draft = work_file(&self.path, "draft");
        fs::write(&draft, content)?;
        fs::rename(draft, path)
    }

    /// Keeps a whole state among the run's own files, under `label`.
    pub fn keep(&self, label: &str, files: &[Bytes]) -> io::Result<()> {
        self.store(label, &self.specs, files)
    }

    /// The same for any files.
    pub fn store(&self, label: &str, specs: &[FileSpec], files: &[Bytes]) -> io::Result<()> {
        let folder = work_file(&self.path, label);
        remove(&folder)?;
        write_new(
            &folder,
            &Vec::from_iter(stored_names(specs).into_iter().map(FileSpec::from)),
            files,
        )
    }

    /// The state that was kept under `label`.
    pub fn kept(&self, label: &str) -> io::Result<Vec<Bytes>> {
        let folder = work_file(&self.path, label);
        stored_names(&self.specs)
            .iter()
            .map(|name| fs::read(folder.join(name)).map(Bytes::from))
            .collect()
    }

    /// Leaves the result as plain files.
    pub fn finish(&self) -> io::Result<()> {
        let Some(best) = &self.best else { return Ok(()) };
        self.results.iter().try_for_each(|&at| self.place(at, best, true))
    }

    /// Leaves nothing of a new run, so that it can be tried again as it was typed.
    pub fn discard(&self) {
        if self.saved {
            let names = self.results.iter().chain(&self.fixed).map(|&at| &self.specs[at].name);
            names.clone().for_each(|name| drop(remove(&self.path.join(name))));
            let inner = names.flat_map(|name| name.ancestors().skip(1));
            let inner = inner.filter(|folder| !folder.as_os_str().is_empty());
            inner.for_each(|folder| drop(fs::remove_dir(self.path.join(folder))));
        }
        let _ = fs::remove_dir_all(self.path.join(WORK));
        if self.created {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// What the user types to go on with the run in `folder`.
pub fn resume_command(folder: &Path) -> String {
    describe::command(&["panga".into(), "resume".into(), folder.into()])
}

/// The system lifts the lock when the process ends, however it does.
fn lock(folder: &Path) -> Result<File, FolderError> {
    let cannot_lock = FolderError::io("lock the output folder", folder);
    let file = File::create(work_file(folder, "lock")).map_err(&cannot_lock)?;
    for _ in 0..LOCK_ATTEMPTS {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
            // Some clusters' file systems have no locks.
            Err(TryLockError::Error(error)) if error.kind() != ErrorKind::Unsupported => {
                return Err(cannot_lock(error));
            }
            _ => return Ok(file),
        }
    }
    Err(FolderError::InUse(folder.into()))
}

fn unused_name(parent: &Path) -> PathBuf {
    let numbered = (2..).map(|number| format!("{DEFAULT_NAME}-{number}"));
    let mut names =
        std::iter::once(DEFAULT_NAME.into()).chain(numbered).map(|name| parent.join(name));
    names.find(|name| name.symlink_metadata().is_err()).expect("the names never run out")
}

/// The report gives way to an input of its name.
fn report_name(inputs: &[FileSpec], extension: &str) -> PathBuf {
    let mut name = format!("report.{extension}");
    while inputs.iter().any(|input| input.name.starts_with(&name)) {
        name.insert_str(0, "panga-");
    }
    name.into()
}
