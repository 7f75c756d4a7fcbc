//! The user's files: which they are, what each is read as, and where a job gets them.
//!
//! [`Input::read`] lets the formats of the [registry] claim the files, and
//! [`Input::parse`] makes one state of them all.

mod detection;
mod error;
mod file;
mod gathering;
mod naming;
mod parsing;
mod reading;
mod stored;

use std::path::{Path, PathBuf};

pub use self::error::InputError;
pub use self::file::{FileKind, InputFile, MOST_BYTES, read_file, same_file};
pub use self::gathering::{Gathering, WORK_FOLDER};
pub use self::reading::{FormatSettings, InputRequest};
pub use self::stored::StoredInput;
use crate::composite::Composite;
use crate::folder::{Node, archive};
use crate::registry::{self, FileFormat, Layout};
use crate::{Bytes, Format};

/// A format, and the positions of its files.
type Members = (&'static dyn FileFormat, Vec<usize>);

/// The files of a run as they were at its start.
#[derive(Clone)]
pub struct Input {
    /// The files of the state, which are those that a job gets. What is only kept comes last.
    pub files: Vec<InputFile>,
    /// The file that says how to read them, if the format has one.
    pub settings_file: Option<InputFile>,
    /// Where the command runs, below the job's folder.
    pub directory: PathBuf,
    /// The folder that the files' paths start from.
    pub base: PathBuf,
    /// What was asked for, unless the input comes from an output folder.
    pub request: Option<InputRequest>,
    /// A primary one comes first. A file that is in none is kept.
    parts: Vec<InputPart>,
}

/// The files that one format reads as one state.
#[derive(Clone)]
struct InputPart {
    format: &'static dyn FileFormat,
    /// Positions among the input's files.
    files: Vec<usize>,
    layout: Layout,
}

impl Input {
    /// Files that are named already, as one text.
    pub fn plain(files: Vec<InputFile>, base: PathBuf) -> Self {
        let members = vec![(registry::TEXT, (0..files.len()).collect())];
        Self::assemble(base, files, members)
    }

    /// Takes a settings file out of `files`.
    fn assemble(base: PathBuf, mut files: Vec<InputFile>, members: Vec<Members>) -> Self {
        let (mut parts, mut settings) = (Vec::new(), None);
        for (format, mut positions) in members {
            let layout =
                format.layout(&Vec::from_iter(positions.iter().map(|&at| files[at].clone())));
            if layout.has_settings_file {
                settings = positions.pop();
            }
            parts.push(InputPart { format, files: positions, layout });
        }
        let settings_file = settings.map(|settings| {
            let all = parts.iter_mut().flat_map(|part| &mut part.files);
            all.filter(|file| **file > settings).for_each(|file| *file -= 1);
            files.remove(settings)
        });
        Self { files, settings_file, directory: PathBuf::new(), base, request: None, parts }
    }

    fn primary(&self) -> Option<&InputPart> {
        self.parts.first().filter(|part| part.format.is_primary())
    }

    /// The format of the primary files, or else the one that all files have.
    pub fn format(&self) -> Option<&'static dyn FileFormat> {
        let first = self.parts.first()?.format;
        let is_shared = || self.parts.iter().all(|part| part.format.name() == first.name());
        (first.is_primary() || is_shared()).then_some(first)
    }

    /// What reports and plug-ins call the input's format.
    pub fn format_name(&self) -> &'static str {
        self.format().map_or(Composite::NAME, |format| format.name())
    }

    /// The contents of the files.
    pub fn contents(&self) -> Vec<Bytes> {
        self.files.iter().map(|file| file.content.clone()).collect()
    }

    /// The positions of the files that `{}` stands for.
    pub fn arguments(&self) -> Vec<usize> {
        let of_part = |part: &InputPart| {
            part.files.iter().copied().take(part.layout.arguments).collect::<Vec<_>>()
        };
        let mut arguments: Vec<_> = self.parts.iter().flat_map(of_part).collect();
        arguments.sort_unstable();
        arguments
    }

    /// Each placeholder with the position of its file.
    pub fn roles(&self) -> Vec<(&'static str, usize)> {
        let of_part = |part: &InputPart| {
            part.layout.roles.iter().map(|&(role, at)| (role, part.files[at])).collect()
        };
        self.primary().map(of_part).unwrap_or_default()
    }

    /// The placeholder that stands for the first line of a file, with the position of that file.
    pub fn value_role(&self) -> Option<(&'static str, usize)> {
        let part = self.primary()?;
        part.layout.value_role.map(|(role, at)| (role, part.files[at]))
    }

    /// The position of the file that `--stdin` means: that of a task, or else the only argument.
    pub fn stdin(&self) -> Option<usize> {
        let part = self.primary().or(self.parts.first().filter(|_| self.parts.len() == 1))?;
        let file = part.files[part.layout.stdin];
        (part.layout.arguments == 1 && self.files[file].kind != FileKind::Folder).then_some(file)
    }

    /// Whether the file at `position` belongs in the result, and does not just follow from others.
    pub fn is_result(&self, position: usize) -> bool {
        self.primary().is_none_or(|part| {
            !part.files.iter().skip(part.layout.results).any(|&file| file == position)
        })
    }

    /// The name in a job's folder of what `path` leads to, if that is one of the user's files or
    /// lies in one of their folders.
    pub fn name_of(&self, path: &Path) -> Option<PathBuf> {
        let is_typed = |file: &&InputFile| file.path == path;
        if let Some(file) = self.files.iter().find(is_typed) {
            return Some(file.name.clone());
        }
        let path = self.base.join(path);
        let within = |real: PathBuf| {
            let holders = self.files.iter().filter_map(|file| {
                let rest =
                    real.strip_prefix(self.base.join(&file.path).canonicalize().ok()?).ok()?;
                Some((rest.iter().count(), PathBuf::from_iter(file.name.iter().chain(rest))))
            });
            holders.min_by_key(|(depth, _)| *depth).map(|(_, name)| name)
        };
        // A link within a folder is a file of that folder, wherever it leads.
        let as_link = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let link = path.is_symlink().then(as_link).flatten().and_then(within);
        link.or_else(|| within(path.canonicalize().ok()?))
    }

    /// The name and the content of each plain file of a result with these `contents`. A folder is
    /// replaced by the files in it, and what is only kept beside the input is left out.
    pub fn result_files(&self, contents: &[Bytes]) -> Vec<(PathBuf, Bytes)> {
        let own: usize = self.parts.iter().map(|part| part.files.len()).sum();
        let mut all = Vec::new();
        for (position, (file, content)) in self.files.iter().zip(contents).enumerate() {
            match file.kind {
                _ if position >= own || !self.is_result(position) => {}
                FileKind::Folder => {
                    for entry in archive::entries(content).unwrap_or_default() {
                        if let Node::File { content, .. } = entry.node {
                            all.push((file.name.join(entry.name), content));
                        }
                    }
                }
                _ => all.push((file.name.clone(), content.clone())),
            }
        }
        all
    }
}
