//! Turns the commands that the user typed into ones that work in a job's folder, where the
//! candidate lies under the inputs' names.

mod machetli;
mod placeholders;
mod scripts;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use panga_formats::input::{self, Input, InputFile};
use panga_proto::{Evaluator, FileKind, FileSpec, Step};

use self::placeholders::Placeholders;
pub use self::scripts::{is_found_in, is_shell, judges, missing_command_hint};

/// A command has a placeholder of another format than its input's.
#[derive(Debug, thiserror::Error)]
#[error(
    "this input has no {{{role}}}, as it is read as {format}. Its placeholders are {known}. For the \
     text {{{role}}} itself, write {{{{{role}}}}}."
)]
pub struct UnknownPlaceholder {
    role: String,
    format: &'static str,
    known: String,
}

/// An evaluator's commands as a job has them.
#[derive(Default)]
pub struct ResolvedCommands {
    /// The steps, with every placeholder filled in.
    pub steps: Vec<Step>,
    /// The programs and scripts that the user named by a relative path, made absolute.
    pub found: Vec<PathBuf>,
    /// Arguments that name a file beside the user, which the job's folder lacks.
    pub left_behind: Vec<PathBuf>,
    /// The file that is their standard input.
    stdin: Option<usize>,
}

impl ResolvedCommands {
    /// `{}` stands for the files at the positions `arguments`. They are appended to a command that
    /// names none, unless it gets the file at the position `stdin` as its standard input.
    pub fn resolve(
        typed: &[Step],
        input: &Input,
        arguments: &[usize],
        stdin: Option<usize>,
    ) -> Result<Self, UnknownPlaceholder> {
        let placeholders = Placeholders::new(input, arguments);
        let mut resolved = Self { stdin, ..Self::default() };
        for step in typed {
            let command = resolved.resolve_one(&step.command, &placeholders, &input.base)?;
            let command = machetli::adapt(command, input);
            resolved.steps.push(Step { command, behaviour: step.behaviour.clone() });
        }
        Ok(resolved)
    }

    /// The evaluator that runs these commands on the files of `input`, and is allowed nothing more.
    pub fn evaluator(&self, input: &Input) -> Evaluator {
        Evaluator {
            steps: self.steps.clone(),
            files: file_specs(&input.files),
            directory: input.directory.clone(),
            stdin: self.stdin,
            ..Evaluator::default()
        }
    }

    fn resolve_one(
        &mut self,
        typed: &[OsString],
        placeholders: &Placeholders,
        base: &Path,
    ) -> Result<Vec<OsString>, UnknownPlaceholder> {
        let mut resolved = Vec::new();
        let mut names_candidate = self.stdin.is_some();
        let mut for_shell = false;
        for (index, word) in typed.iter().enumerate() {
            let path = Path::new(word);
            if let Some(filled) = placeholders.fill(word, index == 0, for_shell)? {
                if index == 0 && filled.names_candidate {
                    // A candidate that can no longer be started has to fail, and not stop the run.
                    resolved.extend(["/bin/sh", "-c", r#"exec "$0" "$@""#].map(OsString::from));
                }
                resolved.extend(filled.words);
                names_candidate |= filled.names_candidate;
            } else if path.is_relative() && is_found_in(base, path, index == 0) {
                let found = PathBuf::from_iter(base.join(path).components());
                resolved.push(found.clone().into());
                self.found.push(found);
            } else {
                if index > 0 && path.is_relative() && placeholders.is_left_behind(path) {
                    self.left_behind.push(path.into());
                }
                resolved.push(word.clone());
            }
            for_shell |= is_shell(path);
        }
        if !names_candidate {
            // A command such as `make` needs no word for the folder that it runs in.
            resolved.extend(placeholders.arguments().into_iter().filter(|word| word != "."));
        }
        Ok(placeholders.fill_value(resolved))
    }
}

/// The place and the kind of each file in a job.
pub fn file_specs(files: &[InputFile]) -> Vec<FileSpec> {
    let kind = |file: &InputFile| match file.kind {
        input::FileKind::Plain => FileKind::Plain,
        input::FileKind::Executable => FileKind::Executable,
        input::FileKind::Folder => FileKind::Folder,
    };
    files.iter().map(|file| FileSpec { name: file.name.clone(), kind: kind(file) }).collect()
}

/// A path as a word that no program takes for an option.
pub fn as_argument(path: PathBuf) -> OsString {
    match path.as_os_str().as_bytes() {
        [] => ".".into(),
        [b'-', ..] => Path::new(".").join(path).into(),
        _ => path.into(),
    }
}

/// The words as a shell would need them typed.
pub fn shell_words(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    let quote = |word: &OsStr| {
        shlex::bytes::try_quote(word.as_bytes()).expect("an argument holds no NUL").into_owned()
    };
    bstr::join(" ", words.into_iter().map(|word| quote(word.as_ref())))
}
