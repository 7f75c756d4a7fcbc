//! Access to the user's files while an input is read.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use super::{FileKind, FormatSettings, InputError, InputFile, MOST_BYTES, read_file, same_file};
use crate::folder::{Node, archive, disk};

/// A folder with one of these names holds a project's history, which only makes every job larger.
const VERSION_CONTROL: [&str; 5] = [".bzr", ".git", ".hg", ".jj", ".svn"];
/// An output folder keeps its own files under this name.
pub const WORK_FOLDER: &str = ".panga";

/// What a format may use to [gather](crate::registry::FileFormat::gather) its files. Paths are as
/// the user would give them.
pub struct Gathering<'a> {
    /// The settings of all formats.
    pub settings: &'a FormatSettings,
    /// What the user keeps, besides the inputs. A format may take one of these as its own.
    pub kept: Vec<InputFile>,
    pub(super) base: &'a Path,
    pub(super) warnings: Vec<String>,
    /// How many more bytes the input may have.
    room: u64,
}

impl<'a> Gathering<'a> {
    pub(super) fn new(base: &'a Path, settings: &'a FormatSettings) -> Self {
        Self { settings, kept: Vec::new(), base, warnings: Vec::new(), room: MOST_BYTES }
    }

    /// Reads a file. A folder is filled later, when it is known which files have a place of their own.
    pub fn read(&mut self, path: &Path) -> Result<InputFile, InputError> {
        let cannot_read = |cause| InputError::Unreadable { path: path.into(), cause };
        let metadata = self.base.join(path).metadata().map_err(cannot_read)?;
        let place = self.place(path);
        let name = place.file_name().ok_or_else(|| InputError::TooLarge(path.into()))?;
        let file = InputFile { path: path.into(), ..InputFile::new(name, "") };
        if metadata.is_dir() {
            return Ok(InputFile { kind: FileKind::Folder, ..file });
        }
        let too_large = || InputError::TooLarge(path.into());
        self.room.checked_sub(metadata.len()).ok_or_else(too_large)?;
        let content = read_file(&self.base.join(path)).map_err(cannot_read)?;
        self.room = self.room.checked_sub(content.len() as u64).ok_or_else(too_large)?;
        let is_executable = metadata.is_file() && metadata.permissions().mode() & 0o100 != 0;
        let kind = if is_executable { FileKind::Executable } else { FileKind::Plain };
        Ok(InputFile { kind, content, ..file })
    }

    /// Whether `path` leads to a plain file.
    pub fn is_file(&self, path: &Path) -> bool {
        self.base.join(path).is_file()
    }

    /// Whether two paths lead to the same file or folder.
    pub fn same_file(&self, one: &Path, other: &Path) -> bool {
        same_file(&self.base.join(one), &self.base.join(other))
    }

    /// The absolute form of `path`, without `.` and `..`. Links are not followed.
    pub fn place(&self, path: &Path) -> PathBuf {
        let mut place = PathBuf::new();
        for component in self.base.join(path).components() {
            match component {
                Component::ParentDir => drop(place.pop()),
                _ => place.push(component),
            }
        }
        place
    }

    /// Tells the user something about the input.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// Where `path` really is. For a link to a file, that is the link.
    pub(super) fn real(&self, path: &Path) -> PathBuf {
        let path = self.base.join(path);
        let of_file = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let real = if path.is_dir() { path.canonicalize().ok() } else { of_file() };
        real.unwrap_or_else(|| self.place(&path))
    }

    /// Fills the folders among `files`, which have their names. A folder leaves out the other
    /// files and those that are `excluded`.
    pub(super) fn fill_folders(
        &mut self,
        files: &mut [InputFile],
        excluded: &[PathBuf],
    ) -> Result<(), InputError> {
        let places: Vec<_> =
            files.iter().map(|file| (self.real(&file.path), file.name.clone())).collect();
        let excluded: HashSet<_> = excluded.iter().map(|path| self.real(path)).collect();
        let own: HashSet<_> = places.iter().map(|(real, _)| real.clone()).collect();
        for (file, (real, _)) in files.iter_mut().zip(&places) {
            if file.kind != FileKind::Folder {
                continue;
            }
            let mut left_out = Vec::new();
            let mut entries = disk::read(real, &mut self.room, &own, |entry| {
                let (path, kind) = (entry.path(), entry.file_type());
                if kind.is_dir() && path.join(WORK_FOLDER).is_dir() {
                    return false;
                }
                let is_unwanted = excluded.contains(path)
                    || VERSION_CONTROL
                        .iter()
                        .chain([&WORK_FOLDER])
                        .any(|name| entry.file_name() == *name)
                    || !(kind.is_file() || kind.is_dir() || kind.is_symlink());
                left_out.extend(
                    path.strip_prefix(real)
                        .ok()
                        .filter(|_| is_unwanted)
                        .map(|name| file.path.join(name)),
                );
                !is_unwanted
            })?;
            for entry in &mut entries {
                if let Node::Link(target) = &mut entry.node {
                    *target = self.moved_link(
                        &real.join(&entry.name),
                        &file.name.join(&entry.name),
                        target,
                        &places,
                    );
                }
            }
            file.content = archive::pack(&entries);
            if let Some(first) = left_out.first() {
                let more = if left_out.len() > 1 {
                    format!(" and {} more", left_out.len() - 1)
                } else {
                    String::new()
                };
                self.warn(format!(
                    "Left out of the input: {}{more}. If the command needs it, give --keep.",
                    first.display()
                ));
            }
        }
        Ok(())
    }

    /// The target that the link at `real` gets under its new `name`. One into the input leads to
    /// the candidate, and any other to what it leads to now.
    fn moved_link(
        &self,
        real: &Path,
        name: &Path,
        target: &Path,
        places: &[(PathBuf, PathBuf)],
    ) -> PathBuf {
        let folder = name.parent().unwrap_or(name);
        let direct = self.place(&real.with_file_name(target));
        let within = |path: &Path| {
            let holders = places
                .iter()
                .filter_map(|(real, name)| Some((name, path.strip_prefix(real).ok()?)));
            let (name, rest) = holders.min_by_key(|(_, rest)| rest.iter().count())?;
            pathdiff::diff_paths(PathBuf::from_iter(name.iter().chain(rest)), folder)
        };
        match within(&direct).or_else(|| within(&real.canonicalize().ok()?)) {
            Some(relative) if relative.as_os_str().is_empty() => ".".into(),
            Some(relative) => relative,
            None if target.is_absolute() => target.into(),
            None => direct,
        }
    }
}
